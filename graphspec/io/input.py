"""An input file's bytes, decompressed and as UTF-8, and the options for reading them."""

import codecs
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path, PurePath
from typing import TypeAlias

from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option

FilePath: TypeAlias = str | os.PathLike[str]

LEAVE_OUT_WEIGHT = ("leave out ", Option("weight"))
COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
# Networks compress 3 to 50 times. Past both of these limits, decompression is running away.
MAX_EXPANSION = 200
ALWAYS_EXPANDED = 256 * 2**20

_SIGNATURES = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh\d(1AY&SY|\x17rE8P)", "lzma": rb"\xfd7zXZ\x00"}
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
        return text_lines(self.data)

    def line_at(self, offset: int) -> int:
        """The number of the line that holds a byte."""
        feeds, returns, both = (self.data.count(end, 0, offset) for end in (b"\n", b"\r", b"\r\n"))
        return 1 + feeds + returns - both


def text_lines(data: bytes) -> Iterator[str]:
    """The lines of UTF-8 text, decoded only as far as they are read."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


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
    for module, signature in _SIGNATURES.items():
        if re.match(signature, data):
            data = _decompress(data, module, name)
    if not data or data.isspace():
        raise InputError(name, "the file is empty", "check that it was saved or copied in full")
    return InputFile(name, plain_suffix(path), data)


def as_utf8(file: InputFile, encoding: str | None) -> InputFile:
    """The same text as UTF-8, without a byte-order mark."""
    data, notes = file.data, file.notes
    if encoding is None and (b"\0" in data[:4096] or not _is_utf8(data)):
        encoding = _guess_encoding(file)
        notes += (
            Note(f"Took the encoding to be {encoding}", (Option("encoding"), " sets another")),
        )
    if encoding is not None:
        try:
            data = data.decode(encoding).encode()
        except LookupError:
            raise InputError(
                Option("encoding"), f"{encoding!r} is not known", "try utf-8 or cp1252"
            ) from None
        except UnicodeError as error:
            place = f"{file.name}:{file.line_at(getattr(error, 'start', 0))}"
            raise InputError(
                place, f"the text is not {encoding}", ("set ", Option("encoding"))
            ) from None
    # Ctrl-Z ends the text files of old DOS programs.
    return replace(file, data=data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a"), notes=notes)


def check_archive(file: InputFile) -> list[str]:
    """The names in a zip archive, once the sizes that it declares are known to be sane."""
    try:
        members = zipfile.ZipFile(io.BytesIO(file.data)).infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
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


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _guess_encoding(file: InputFile) -> str:
    from charset_normalizer import from_bytes

    # Names are too short a text to tell all code pages apart, so only likely ones compete.
    likely = ["cp1252", "cp1251", "cp932", "gb18030", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
    match = from_bytes(file.data, cp_isolation=likely, threshold=1.0).best()
    if match is None:
        raise InputError(
            file.name, "this is not text in a known encoding", ("set ", Option("encoding"))
        )
    return match.encoding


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

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(
                Option("decimal"), f"{self.decimal!r} is not a decimal mark", "give '.' or ','"
            )


def content_lines(file: InputFile, comment: str | tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The place and the trimmed text of each line that is not a comment."""
    for number, line in enumerate(file.lines(), 1):
        if not (text := line.strip()).startswith(comment):
            yield f"{file.name}:{number}", text
