"""Delimited text as cells, which Arrow's CSV parser alone makes.

Arrow knows nothing of comments, runs of blanks or padding, so the text is tidied of those first.
Tidying keeps every line in its place.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from graphspec.io.tables.numbers import is_number
from graphspec.runtime.arrays import Ints
from graphspec.runtime.errors import InputError

Row: TypeAlias = list[str]
# An Arrow array. The library is imported only once there is a table to read.
Column: TypeAlias = Any

BLANKS = " "  # as a delimiter: any run of spaces and tabs
QUOTED = r'"(?:[^"]++|"")*+"'
# A spreadsheet's cell holds 32,767 characters; a quote that is open for longer was never closed.
MAX_QUOTED = 100_000

# A spreadsheet's #N/A or #DIV/0! is a value.
_MARK = r"(?!#(?:N/A|[A-Z/0]{3,6}[!?]))[#%]"
# `# text` is a comment wherever it stands; `#text` may be a name.
_PLAIN_COMMENT = r"[#%]+(?:\s|$)|[#%][#%=*-]{2}"
# Leading apostrophes are looked past, so that a name which looks guarded is guarded in turn.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_HARMLESS = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|@\w+", re.ASCII)
_NO_BREAK_SPACE = "\xa0".encode()


class BrokenRow(Exception):
    """A quotation mark that leaves the rows in doubt."""

    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem

    def at(self, name: str, lines_before: int) -> InputError:
        """The error, with its place in the whole file."""
        return InputError(f"{name}:{lines_before + self.line}", self.problem, "close or remove it")


@dataclass(frozen=True)
class Syntax:
    """How the body of a table is written.

    Attributes:
        delimiter: One character, or ``BLANKS``.
        width: The number of columns, or 0 while that is not known.
        numbered: The first column holds numbers, so ``#7`` is not a name there.
        dictionaries: Rows end in a Python dictionary, as networkx writes them.
        header_line: The header's text, which recurs where files were joined.
    """

    delimiter: str
    width: int = 0
    numbered: bool = False
    dictionaries: bool = False
    header_line: str | None = None


def is_marked(text: str) -> bool:
    """Whether a line or a cell starts as a comment does."""
    return ("#" in text or "%" in text) and bool(re.match(_MARK, text.lstrip()))


def is_plain_comment(line: str) -> bool:
    """Whether a line is a comment in any table."""
    return bool(re.match(_PLAIN_COMMENT, line.lstrip()))


def is_comment(cells: Row, syntax: Syntax) -> bool:
    """Whether a marked row has the wrong shape for the table, or is a row of numbers set aside."""
    is_sentence = syntax.delimiter == BLANKS and len(cells) > syntax.width
    return len(cells) < 2 or is_sentence or (syntax.numbered and is_number(cells[0].lstrip("#%")))


def split_rows(text: bytes, syntax: Syntax) -> list[tuple[int, Row]]:
    """Each row's line number and cells, without trailing empty ones."""
    text, _ = _tidied(text, syntax)
    found: dict[int, Row] = {}
    for rows, _, columns in _parsed(text, syntax.delimiter, syntax.width or 1, None):
        cells = zip(*(column.to_pylist() for column in columns), strict=True)
        found.update(zip(rows.tolist(), map(list, cells), strict=True))
    lines = enumerate(text.split(b"\n"), 1)
    numbered = []
    for row, number in enumerate(number for number, line in lines if line):
        cells_of_row = found[row]
        for _ in range("".join(cells_of_row).count("\n")):
            next(lines)
        while cells_of_row and not cells_of_row[-1]:
            cells_of_row.pop()
        numbered.append((number, cells_of_row))
    return numbered


def split_line(line: str, delimiter: str) -> Row:
    """The cells of a line of prose, whose quotation marks need not pair up."""
    line = line.replace('"', "") if line.count('"') % 2 else line
    return [cell for _, row in split_rows(line.encode(), Syntax(delimiter)) for cell in row]


def split_columns(
    text: bytes, syntax: Syntax, positions: Sequence[int]
) -> tuple[list[Column], dict[int, str], int]:
    """Some columns, the first surplus cell of each row that has one, and the comments' count."""
    import pyarrow as pa

    text, comments = _tidied(text, syntax)
    parts = list(_parsed(text, syntax.delimiter, syntax.width, positions))
    surplus = {
        row: cell
        for rows, width, columns in parts
        if width > syntax.width
        for row, cell in zip(rows.tolist(), columns.pop().to_pylist(), strict=True)
        if cell
    }
    if len(parts) == 1:
        return parts[0][2], surplus, comments
    order = as_arrow(np.concatenate([rows for rows, _, _ in parts]).argsort())
    joined = zip(*(columns for _, _, columns in parts), strict=True)
    return [pa.concat_arrays(pieces).take(order) for pieces in joined], surplus, comments


def as_arrow(numbers: np.ndarray) -> Column:
    """``pa.array`` would import pandas, which takes as long as reading five million edges."""
    import pyarrow as pa

    kind = pa.from_numpy_dtype(numbers.dtype)
    return pa.Array.from_buffers(kind, len(numbers), [None, pa.py_buffer(numbers)])


def _parsed(
    text: bytes, delimiter: str, width: int, positions: Sequence[int] | None
) -> Iterator[tuple[Ints, int, list[Column]]]:
    """The rows of each length in turn, as Arrow takes but one: positions, length and columns.

    Short rows are filled up. Long ones also give their first surplus column, or else all.
    """
    odd: list[Any] = []
    columns = _read_csv(text, delimiter, width, positions, odd)
    regular = np.arange(len(columns[0]) + len(odd))
    yield np.delete(regular, [row.number - 1 for row in odd]) if odd else regular, width, columns
    by_length = defaultdict(list)
    for row in odd:
        by_length[max(width, row.actual_columns)].append(row)
    for length, rows in by_length.items():
        lines = "\n".join(row.text + delimiter * (length - row.actual_columns) for row in rows)
        wanted = [*positions, width] if positions and length > width else positions
        columns = _read_csv(lines.encode(), delimiter, length, wanted, [])
        yield np.array([row.number - 1 for row in rows]), length, columns


def _read_csv(
    text: bytes, delimiter: str, width: int, positions: Sequence[int] | None, odd: list[Any]
) -> list[Column]:
    import pyarrow as pa
    from pyarrow import csv

    def set_aside(row: Any) -> str:
        odd.append(row)
        return "skip"

    names = list(map(str, range(width)))
    wanted = names if positions is None else [names[position] for position in positions]
    # The line end keeps Arrow from refusing an empty text, or dropping a name's U+FEFF.
    text = b"\n" + text if text[:1] in b"\xef" else text
    quoted = b'"' in text
    table = csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(
            delimiter=delimiter,
            quote_char='"' if quoted else False,
            newlines_in_values=quoted,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(
            include_columns=list(dict.fromkeys(wanted)),
            column_types=dict.fromkeys(wanted, pa.string()),
            check_utf8=False,
        ),
    )
    columns = [_whole(table[name]) for name in wanted]
    if b"'" in text and re.search(rb"'[\s=+\-@]", text):
        return [pa.array(map(unguard_formula, one.to_pylist()), pa.string()) for one in columns]
    return columns


def _whole(column: Column) -> Column:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _tidied(text: bytes, syntax: Syntax) -> tuple[bytes, int]:
    """Text that Arrow splits rightly, and the number of comments that were blanked in it."""
    if not syntax.dictionaries and (b'"' not in text or _has_plain_quotes(text, syntax.delimiter)):
        text = _unix_lines(text)
        tidy, comments = _without_comments(_without_padding(text, syntax), syntax)
        if b'"' not in text or tidy == text:
            return tidy, comments
    # Quoted cells are taken out meanwhile, and leave a number between bytes that UTF-8 lacks.
    held: list[bytes] = []

    def hold(match: re.Match[bytes]) -> bytes:
        if match.lastgroup == "comment":
            return match[0]
        cell = match[match.lastgroup or 0]
        if match.lastgroup != "quoted":
            if match.lastgroup == "stray" and cell.count(b'"') < 2:
                raise _broken(match, "a quotation mark is never closed")
            cell = b'"%s"' % cell.rstrip().replace(b'"', b'""')
        elif _swallows_rows(cell, syntax):
            raise _broken(match, "a quotation mark is closed only in a later row")
        held.append(cell)
        return b"\xff%d\xff" % (len(held) - 1)

    header = (syntax.header_line or "").encode()
    bare = _unix_lines(_special_cells(syntax).sub(hold, text))
    bare, comments = _without_comments(_without_padding(bare, syntax), syntax)
    pieces = bare.split(b"\xff")
    pieces[1::2] = [held[int(number)] for number in pieces[1::2]]
    return _without_line(b"".join(pieces), header), comments


def _special_cells(syntax: Syntax) -> re.Pattern[bytes]:
    """Cells that start with a quotation mark, and dictionaries. A comment has neither."""
    spaced = syntax.delimiter == BLANKS
    ends = r"\r\n \t" if spaced else r"\r\n" + re.escape(syntax.delimiter)
    pad = "" if spaced else " *+"
    dictionary = r"|(?P<dictionary>\{[^\r\n]*)" if syntax.dictionaries else ""
    return re.compile(
        rf"(?P<comment>(?<![^\r\n]) *(?={_PLAIN_COMMENT})[^\r\n]*)|(?<![^{ends}]){pad}"
        rf'(?:(?P<quoted>{QUOTED}){pad}(?![^{ends}])|(?P<stray>"[^{ends}]*){dictionary})'.encode()
    )


def _swallows_rows(cell: bytes, syntax: Syntax) -> bool:
    """Whether the lines in a quoted cell are rather rows, between two stray quotation marks."""
    if b"\n" not in cell and b"\r" not in cell:
        return False
    if len(cell) > MAX_QUOTED or (syntax.delimiter == "\t" and b"\t" in cell):
        return True
    mark = None if syntax.delimiter == BLANKS else syntax.delimiter.encode()
    lengths = [len(line.split(mark)) for line in cell.splitlines()[1:-1] if line]
    return syntax.width > 1 and 2 * lengths.count(syntax.width) > len(lengths)


def _broken(match: re.Match[bytes], problem: str) -> BrokenRow:
    line = 1 + _unix_lines(match.string[: match.start()]).count(b"\n")
    return BrokenRow(line, problem)


def _has_plain_quotes(text: bytes, delimiter: str) -> bool:
    """Whether no cell starts with a quotation mark, or else each pair encloses a one-line cell."""
    codes = np.frombuffer(b"\n" + text + b"\n", dtype=np.uint8)
    marks = np.flatnonzero(codes == ord('"'))
    ends = list(b"\r\n" + delimiter.encode())
    if not np.isin(codes[marks - 1], [*ends, *b" \t"]).any():
        return True
    outside = np.concatenate([codes[marks[0::2] - 1], codes[marks[1::2] + 1]])
    line_ends = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r")))
    spanning = (marks.searchsorted(line_ends) % 2).any()
    return bool(np.isin(outside, [*ends, *b'"']).all() and not spanning)


def _unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _without_line(text: bytes, line: bytes) -> bytes:
    # Looking for single bytes is ten times quicker, and mostly settles it.
    if not (line and all(byte in text for byte in set(line)) and line in text):
        return text
    return re.sub(rb"(?m)^%s$" % re.escape(line), b"", text)


def _without_padding(text: bytes, syntax: Syntax) -> bytes:
    """No blanks round cells, no row of nothing but delimiters, and no repeated header."""
    text = _without_line(text, (syntax.header_line or "").encode())
    mark = syntax.delimiter.encode()
    text = text.replace(b"\t", b" ") if syntax.delimiter == BLANKS else text
    codes = np.frombuffer(text, dtype=np.uint8)
    gaps = (codes <= ord(" ")) | (codes == ord(mark))
    ragged = gaps[:1].any() or text[-1:] in b" \t" or (gaps[1:] & gaps[:-1]).any()
    if not (ragged or b"\xa0" in text):
        return text
    pads = [pad for pad in (b" ", b"\t", _NO_BREAK_SPACE) if pad != mark and pad[-1:] in text]
    pads = [b" "] if syntax.delimiter == BLANKS else pads
    text, size = b"\n" + text + b"\n", 0
    while size != (size := len(text)):
        for pad, edge in ((pad, edge) for pad in pads for edge in (mark, b"\n")):
            text = text.replace(pad + edge, edge).replace(edge + pad, edge)
    return re.sub(rb"\n(?:%s)+(?=\n)" % re.escape(mark), b"\n", text)[1:-1]


def _without_comments(text: bytes, syntax: Syntax) -> tuple[bytes, int]:
    if b"#" not in text and b"%" not in text:
        return text, 0
    count = 0

    def blank(match: re.Match[bytes]) -> bytes:
        nonlocal count
        line = match[0][1:].decode(errors="replace")
        cells = line.rstrip(syntax.delimiter).split(syntax.delimiter)
        if is_plain_comment(line) or (syntax.width and is_comment(cells, syntax)):
            count += 1
            return b"\n"
        return match[0]

    if syntax.delimiter == BLANKS and b" # " in text:  # a remark after a row
        text = re.sub(rb"(?m)^(\S+ \S+.*?) # .*", rb"\1", text)
    return re.sub(rb"\n%s.*" % _MARK.encode(), blank, b"\n" + text)[1:], count


def guard_formula(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run."""
    return "'" + cell if _is_formula(cell) else cell


def unguard_formula(cell: str) -> str:
    """Undo ``guard_formula``."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell)
