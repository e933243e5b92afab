"""What every command does around its work: check the output paths first, and print last."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from graphspec.io.output import check_output
from graphspec.report.strict_json import to_json
from graphspec.runtime.errors import GraphspecError, InputError
from graphspec.runtime.messages import printable

if TYPE_CHECKING:
    from graphspec.spectral.multiplicity import Multiplicity

STANDARD_STREAM = "-"


@dataclass
class Run:
    """The options that all commands share."""

    seed: int
    json: bool
    quiet: bool
    _stdout_taken: bool = False

    def check_outputs(self, inputs: Sequence[str], *paths: str | None) -> None:
        """Refuse an output that cannot be written, or that would replace an input or another."""
        seen = set()
        for path in filter(None, paths):
            if path == STANDARD_STREAM:
                if self.json:
                    raise InputError("--json", "- already fills standard output", "name a file")
                self._stdout_taken = True
            else:
                check_output(path, inputs=inputs)
            place = os.path.realpath(path)
            if place in seen:
                raise InputError(path, "named for two outputs", "give each a name of its own")
            seen.add(place)

    def emit(self, record: Mapping[str, Any], text: str, notes: Iterable[str] = ()) -> None:
        """Print the notes on standard error, and the result unless a table was sent to ``-``."""
        if not self.quiet:
            for note in notes:
                click.echo(f"note: {printable(note)}", err=True)
        if not self._stdout_taken:
            click.echo(to_json(record) if self.json else text)

    def check_verdict(self, check: Multiplicity) -> None:
        """End with status 1, once the result is out, if the multiplicity check failed."""
        if check.verdict == "fails":
            raise GraphspecError("the multiplicity check fails", check.reason)
