"""A folder of outputs, whose files have names that we chose and may so be someone else's."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from graphspec.io.output import atomic_output
from graphspec.runtime.errors import InputError

# Lists the checksums of the files that we wrote, as sha256sum does.
RECORD = ".graphspec"

# Version 0.1 kept no record. It wrote these files in this order, each with this start.
_UNRECORDED = {
    "nodes.csv": b"node,cluster,component,degree,rank,participation",
    "clusters.csv": b"cluster,size,volume,cut,conductance,",
    "analysis.json": b'{\n  "graph": {"nodes": ',
}
_SECONDS_APART = 10


@dataclass(frozen=True)
class OutputFolder:
    """A folder, and the names of the files that a command will put there."""

    path: Path
    names: Sequence[str]

    def check(self) -> None:
        """Refuse to replace a file that we did not write, or that was changed since."""
        recorded = self._recorded()
        for name in self.names:
            file = self.path / name
            if file.is_file():
                ours = recorded[name] == _checksum(file) if name in recorded else self._is_old(name)
                if not ours:
                    text = "graphspec did not write this file as it now is, and will not replace it"
                    raise InputError(str(file), text, "move it away, or choose another folder")

    def record(self, drafts: Mapping[Path, Path]) -> None:
        """Write the record beside the drafts, each given with the file that it will replace."""
        draft_of = {target: draft for draft, target in drafts.items()}
        recorded = self._recorded()
        for name in self.names:
            if draft := draft_of.get((self.path / name).resolve()):
                recorded[name] = _checksum(draft)
        with atomic_output(self.path / RECORD) as file:
            file.write("".join(f"{sum}  {name}\n" for name, sum in recorded.items()).encode())

    def _recorded(self) -> dict[str, str]:
        record = self.path / RECORD
        lines = record.read_text(errors="replace").splitlines() if record.is_file() else []
        return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}

    def _is_old(self, name: str) -> bool:
        """Whether a file is one of a set from version 0.1, none of which was saved again later."""
        files = [self.path / one for one in _UNRECORDED if (self.path / one).is_file()]
        for file in files:
            with file.open("rb") as stream:
                if not stream.read(100).startswith(_UNRECORDED[file.name]):
                    return False
        gaps = [b.stat().st_mtime - a.stat().st_mtime for a, b in pairwise(files)]
        return name in _UNRECORDED and bool(gaps) and all(0 <= s <= _SECONDS_APART for s in gaps)


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        text = f"cannot be read ({error.strerror})"
        raise InputError(str(path), text, "choose another folder") from None
