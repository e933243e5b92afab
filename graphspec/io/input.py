"""An input file's bytes, decompressed and as UTF-8, and the options for reading them."""

import io
import lzma
import math
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path, PurePath
from typing import TypeAlias

from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, Phrase

FilePath: TypeAlias = str | os.PathLike[str]

LEAVE_OUT_WEIGHT = ("leave out ", Option("weight"))
# What the sheets of a workbook and the files in an archive are called.
EDGES = r"edge|link|connection"
NODES = r"node|vert(ex|ices)"
ZIP_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError
)  # fmt: skip
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
# Networks compress 3 to 50 times. Past both of these limits, decompression is running away.
MAX_EXPANSION = 200
ALWAYS_EXPANDED = 256 * 2**20

_SIGNATURES = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ\x00"}
ZIP = b"PK\x03\x04"
# The members by which a zip archive is a workbook or SciPy's matrix, and so one file.
WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MATRIX_MEMBERS = {"format.npy"}
_PAPERWORK = re.compile(r"__MACOSX/|(^|/)(\.|readme|licen[cs]e|gprops)|/$|\.(md|pdf|html?)$", re.I)
_NOT_TEXT = {
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0{4}",
    "a PDF document": rb"%PDF-\d",
    "an SQLite database": rb"SQLite format 3\0",
    "R's own data": rb"RD[XA]\d\n|X\n\0\0\0",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "an Arrow file": rb"ARROW1\0",
    "a tar archive": rb".{257}ustar",
    "an archive or a compression that is not read": rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
}
# Names are too short a text to tell all code pages apart, so only these compete, in this order.
_ENCODINGS = ["utf_8", "cp1252", "cp1251", "cp932", "gb18030"]
_ENCODINGS += ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_PIECE = 16 * 2**20
# The bytes, their cells and the graph are in memory together.
_MEMORY_PER_BYTE = 3


@dataclass(frozen=True)
class InputFile:
    """An input. ``name`` is its place in messages; ``suffix`` is its ending before any ``.gz``."""

    name: str
    suffix: str
    data: bytes = field(repr=False)
    notes: tuple[Note, ...] = ()

    def lines(self) -> Iterator[str]:
        """The lines of a UTF-8 source, with their ends, which may be LF, CRLF or CR."""
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="")

    def line_at(self, offset: int) -> int:
        """The number of the line that holds a byte."""
        feeds, returns, both = (self.data.count(end, 0, offset) for end in (b"\n", b"\r", b"\r\n"))
        return 1 + feeds + returns - both


def plain_suffix(path: FilePath) -> str:
    """A file's ending in lower case, looking past that of its compression."""
    name = PurePath(os.fspath(path).lower())
    return PurePath(name.stem).suffix if name.suffix in COMPRESSORS else name.suffix


def load(path: FilePath) -> InputFile:
    """Read a file, or standard input for ``-``. Compression is told by content, not by name."""
    if not isinstance(path, str | os.PathLike):
        raise InputError("path", f"a {type(path).__name__} is not a path", "give a file's name")
    name = "standard input" if path == "-" else os.fspath(path)
    data = sys.stdin.buffer.read() if path == "-" else _read_file(Path(path).expanduser(), name)
    return _expanded(name, plain_suffix(path), data)


def _expanded(name: str, suffix: str, data: bytes) -> InputFile:
    for module, signature in _SIGNATURES.items():
        if re.match(signature, data):
            data = _decompress(data, module, name)
    if not data or data.isspace():
        raise InputError(name, "the file is empty", "check that it was saved or copied in full")
    return InputFile(name, suffix, data)


def as_utf8(file: InputFile, encoding: str | None) -> InputFile:
    """The same text as UTF-8, without a byte-order mark."""
    for what, signature in _NOT_TEXT.items():
        if re.match(signature, file.data, re.DOTALL):
            raise InputError(file.name, f"this is {what}", "give a table or a network file")
    data, notes = file.data, file.notes
    name = encoding or _encoding_of(file)
    if not encoding and name != "utf_8":
        notes += (Note(f"Took the encoding to be {name}", (Option("encoding"), " sets another")),)
    try:
        data = data.decode(name).encode() if encoding or name != "utf_8" else data
    except LookupError:
        text = f"{encoding!r} is not known"
        raise InputError(Option("encoding"), text, "try utf-8 or cp1252") from None
    except UnicodeError as error:
        place = f"{file.name}:{file.line_at(getattr(error, 'start', 0))}"
        raise InputError(place, f"the text is not {name}", ("set ", Option("encoding"))) from None
    # Ctrl-Z ends the text files of old DOS programs.
    return replace(file, data=data.removeprefix(b"\xef\xbb\xbf").rstrip(b"\x1a"), notes=notes)


def _encoding_of(file: InputFile) -> str:
    # ASCII, the common case, is spared a decoded copy. UTF-16 is told from it by its zero bytes.
    is_wide = 10 * file.data.count(0, 0, 4096) > min(len(file.data), 4096)
    if file.data.isascii() and not is_wide:
        return "utf_8"
    from charset_normalizer import from_bytes

    readings = from_bytes(
        file.data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Other text is hardly ever valid UTF-8 by chance.
    ranked = [
        (name != "utf_8" or is_wide, reading.chaos, _ENCODINGS.index(name))
        for reading in readings
        for name in reading.could_be_from_charset
    ]
    if not ranked:
        text = "this is not text in a known encoding"
        raise InputError(file.name, text, ("set ", Option("encoding")))
    return _ENCODINGS[min(ranked)[2]]


def unzipped(file: InputFile, wanted: str | int | None, role: str) -> InputFile:
    """The member of a zip archive that is ``wanted``, or alone, or named for its ``role``.

    Any other file is returned as it is.
    """
    if not (names := archive_members(file)):
        return file
    fitting = members_for(role, names) or names
    if wanted is not None and len(names) > 1:
        fitting = [name for name in names if wanted in (name, PurePath(name).name)] or names
    if len(fitting) > 1:
        choices = either([Option("sheet", name) for name in fitting])
        raise InputError(file.name, f"the archive holds {len(names)} files", ("pass ", choices))
    try:
        data = zipfile.ZipFile(io.BytesIO(file.data)).read(fitting[0])
    except ZIP_DAMAGE as error:
        raise damaged(file.name, "archive", error) from None
    return _expanded(f"{file.name}/{fitting[0]}", plain_suffix(fitting[0]), data)


def archive_members(file: InputFile) -> list[str]:
    """The data files in a zip archive; none if this is something else, such as a workbook."""
    names = check_archive(file) if file.data.startswith(ZIP) else []
    if not (WORKBOOK_MEMBERS | _MATRIX_MEMBERS).isdisjoint(names):
        return []
    if "[Content_Types].xml" in names:
        raise InputError(file.name, "this is a document", "give a table or a network file")
    return [name for name in names if not _PAPERWORK.search(name)] or names


def members_for(role: str, names: list[str]) -> list[str]:
    """The sheets or files that are named for a role, which is a pattern such as ``EDGES``."""
    return [name for name in names if re.search(role, PurePath(name).name, re.IGNORECASE)]


def either(choices: Sequence[Phrase]) -> Phrase:
    """``a, or b, or c``, cut short if there are many."""
    return tuple(part for choice in choices[:8] for part in (", or ", choice))[1:]


def check_archive(file: InputFile) -> list[str]:
    """The names in a zip archive, once the sizes that it declares are known to be sane."""
    try:
        members = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
    except ZIP_DAMAGE as error:
        raise damaged(file.name, "archive", error) from None
    check_expansion(file.name, len(file.data), sum(member.file_size for member in members))
    return [member.filename for member in members]


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    """Refuse runaway decompression, and contents that do not fit in memory."""
    if unpacked > max(ALWAYS_EXPANDED, MAX_EXPANSION * packed):
        raise InputError(
            name,
            f"it expands to over {MAX_EXPANSION} times its size",
            "if that is intended, store it uncompressed",
        )
    _require_room(name, unpacked)


def damaged(name: str, what: str, error: Exception) -> InputError:
    """The error for a file that a library could not decode."""
    reason = " ".join(str(error).split()) or type(error).__name__
    return InputError(name, f"the {what} is damaged ({reason})", "save or download it again")


def _require_room(name: str, size: int) -> None:
    require_memory(_MEMORY_PER_BYTE * size, name, "use a smaller file or a larger machine")


def _read_file(path: Path, name: str) -> bytes:
    try:
        _require_room(name, path.stat().st_size)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(name, "no such file", "check the name and the folder") from None
    except IsADirectoryError:
        raise InputError(name, "this is a folder", "name a file in it") from None
    except OSError as error:
        raise InputError(name, f"cannot be read ({error.strerror})", "check the path") from None


def _decompress(data: bytes, module: str, name: str) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    try:
        with import_module(module).open(packed) as stream:
            while piece := stream.read(_PIECE):
                check_expansion(name, packed.tell(), unpacked.tell() + len(piece))
                unpacked.write(piece)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise damaged(name, "compressed file", error) from None
    return unpacked.getvalue()


@dataclass(frozen=True)
class ReadOptions:
    """See ``read``. None leaves the matter to the file."""

    format: str | None = None
    weight: str | int | None = None
    unweighted: bool = False
    source: str | int | None = None
    target: str | int | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    skip_incomplete: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(
                Option("decimal"), f"{self.decimal!r} is not a decimal mark", "give '.' or ','"
            )
