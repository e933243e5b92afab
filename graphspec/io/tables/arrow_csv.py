"""The fast way through a chunk of regular rows: Arrow's CSV parser.

It gives the same cells as ``split_rows``, or declines the chunk.
"""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphspec.io.tables.rows import BLANKS, PADDING, Dialect

_COMMENT = re.compile(rb"[#%](?:[\s#%=*-]|$)")
_MARKED_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*[#%]")
_GUARD = re.compile(rb"'[\s=+\-@]")
_SPACE, _QUOTE, _FEED, _RETURN = b' "\n\r'


def parse_chunk(chunk: bytes, dialect: Dialect, columns: Sequence[int]) -> list[pa.Array] | None:
    """The given columns as arrays of text, or None if any row needs a closer look."""
    if dialect.dictionaries:
        lines = chunk.count(b"\n") + (not chunk.endswith(b"\n"))
        opening = dialect.delimiter.encode() + b"{"
        if b'"' in chunk or not chunk.count(opening) == chunk.count(b"{") == lines:
            return None
        chunk = chunk.replace(b"{", b'"{').replace(b"}", b'}"')
    if not _is_regular(chunk, dialect):
        return None
    if dialect.delimiter != BLANKS:
        return _trimmed(_parse(chunk, dialect, columns), chunk, dialect)
    if b'"' in chunk:
        return None if b"\t" in chunk or b"  " in chunk else _parse(chunk, dialect, columns)
    chunk = chunk.replace(b"\t", b" ")
    # Doubled spaces show as empty cells, but only in the columns that are read.
    if len(columns) < dialect.width and b"  " in chunk:
        chunk = _single_spaced(chunk)
    return _parse(chunk, dialect, columns) or _parse(_single_spaced(chunk), dialect, columns)


def _is_regular(chunk: bytes, dialect: Dialect) -> bool:
    if chunk.startswith(b"\xef\xbb\xbf"):  # Arrow would take it for a byte-order mark
        return False
    marked = b"#" in chunk or b"%" in chunk
    if marked and (
        _COMMENT.search(chunk)
        or ((dialect.numbered or dialect.width < 2) and _MARKED_LINE.search(chunk))
    ):
        return False
    if b"'" in chunk and _GUARD.search(chunk):
        return False
    if dialect.header_line and _contains(chunk, dialect.header_line.encode()):
        return False
    return b'"' not in chunk or _has_plain_quotes(chunk, dialect.delimiter)


def _contains(chunk: bytes, text: bytes) -> bool:
    """Looking for single bytes is ten times quicker, and mostly settles it."""
    return all(byte in chunk for byte in set(text)) and text in chunk


def _has_plain_quotes(chunk: bytes, delimiter: str) -> bool:
    """Whether quotation marks only enclose whole cells, or are doubled inside them."""
    codes = np.frombuffer(b"\n" + chunk + b"\n", dtype=np.uint8)
    marks = np.flatnonzero(codes == _QUOTE)
    outside = np.concatenate([codes[marks[0::2] - 1], codes[marks[1::2] + 1]])
    edges = [ord(delimiter), _QUOTE, _FEED, _RETURN]
    return len(marks) % 2 == 0 and bool(np.isin(outside, edges).all())


def _single_spaced(chunk: bytes) -> bytes:
    codes = np.frombuffer(b"\n" + chunk + b"\n", dtype=np.uint8)
    for neighbor in (-1, 1):  # drop each space that a gap follows, then each that a gap precedes
        gap = (codes == _SPACE) | (codes == _FEED) | (codes == _RETURN)
        codes = codes[(codes != _SPACE) | ~np.roll(gap, neighbor)]
    return codes.tobytes()


def _parse(chunk: bytes, dialect: Dialect, columns: Sequence[int]) -> list[pa.Array] | None:
    first_line = re.match(rb"[\r\n]*([^\r\n]*)", chunk)
    line = first_line[1] if first_line else b""
    delimiter = dialect.delimiter.encode()
    width = dialect.width
    if dialect.delimiter != BLANKS and line.endswith(delimiter) and b'"' not in line:
        width = max(width, line.count(delimiter) + 1)
    surplus = range(dialect.width, width)
    wanted = [str(column) for column in dict.fromkeys([*columns, *surplus])]
    try:
        table = csv.read_csv(
            pa.BufferReader(chunk),
            csv.ReadOptions(
                column_names=list(map(str, range(width))),
                use_threads=False,
                block_size=len(chunk) + 1,
            ),
            csv.ParseOptions(
                delimiter=dialect.delimiter,
                quote_char='"' if b'"' in chunk else False,
                newlines_in_values=b'"' in chunk,
            ),
            csv.ConvertOptions(
                include_columns=wanted,
                column_types=dict.fromkeys(wanted, pa.string()),
                check_utf8=False,
            ),
        )
    except pa.ArrowException:
        return None
    cells = {int(name): _whole(table[name]) for name in wanted}
    if any(cell_lengths(cells[column]).any() for column in surplus):
        return None
    # An empty cell may belong to a blank row, or between spaces be no cell at all.
    checked = columns if dialect.delimiter == BLANKS else columns[:1]
    if not all(cell_lengths(cells[column]).all() for column in checked):
        return None
    # A hashtag alone on its line, before nothing but delimiters, is a comment.
    if (b"#" in chunk or b"%" in chunk) and not cell_lengths(cells[columns[-1]]).all():
        return None
    return [cells[column] for column in columns]


def cell_lengths(cells: pa.Array) -> np.ndarray:
    """The length of each cell in bytes."""
    return np.from_dlpack(pc.binary_length(cells))


def _whole(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _trimmed(cells: list[pa.Array] | None, chunk: bytes, dialect: Dialect) -> list[pa.Array] | None:
    pads = PADDING.replace(dialect.delimiter, "")
    if cells is None or not any(pad.encode()[-1:] in chunk for pad in pads):
        return cells
    trimmed = [pc.utf8_trim(column, PADDING) for column in cells]
    if (b'"' in chunk and trimmed != cells) or not cell_lengths(trimmed[0]).all():
        return None
    return trimmed
