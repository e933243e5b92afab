"""Lines of delimited text as rows of cells.

The csv module cannot split on runs of blanks, tell a comment from a name that starts with ``#``,
or trim a bare cell while keeping a quoted one exact.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from graphspec.io.tables.numbers import is_number
from graphspec.runtime.messages import Phrase

Row: TypeAlias = list[str]

BLANKS = " "  # as a delimiter: any run of spaces and tabs
PADDING = " \t\xa0"
QUOTED = r'"((?:[^"]++|"")*+)"'
# A spreadsheet's cell holds 32,767 characters; a quote that is open for longer was never closed.
MAX_QUOTED = 100_000

# A spreadsheet's #N/A or #DIV/0! is a value.
_MARKED = re.compile(r"[ \t\xa0]*(?!#(?:N/A|[A-Z/0]{3,6}[!?]))[#%]")
_PLAIN_COMMENT = re.compile(r"[#%]+(?:\s|$)|[#%][#%=*-]{2}")
# Leading apostrophes are looked past, so that a name which looks guarded is guarded in turn.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_HARMLESS = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|@\w+", re.ASCII)


class BrokenRow(Exception):
    """A row that cannot be split. Whoever knows the file's name turns this into an InputError."""

    def __init__(self, line: int, problem: str, remedy: Phrase) -> None:
        self.line, self.problem, self.remedy = line, problem, remedy


@dataclass(frozen=True)
class Dialect:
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


def as_cell(value: object) -> str:
    """A typed table's value as a cell of text."""
    return "" if value is None else str(value)


def is_marked(text: str) -> bool:
    """Whether a line or a cell starts as a comment does."""
    return ("#" in text or "%" in text) and bool(_MARKED.match(text))


def is_plain_comment(line: str) -> bool:
    """``# text`` is a comment wherever it stands; ``#text`` may be a name."""
    return bool(_PLAIN_COMMENT.match(line.lstrip(PADDING)))


def is_comment(cells: Row, dialect: Dialect) -> bool:
    """Whether a marked row has the wrong shape for the table, or is a row of numbers set aside."""
    if not 2 <= len(cells) <= dialect.width:
        return True
    return dialect.numbered and is_number(cells[0].lstrip("#%"))


def split_rows(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and cells, without trailing empty ones. A comment has no cells."""
    numbered_lines = enumerate(lines, 1)
    delimiter, header_line = dialect.delimiter, dialect.header_line
    for number, whole in numbered_lines:
        line = whole.rstrip("\r\n")
        marked = is_marked(line)
        if line == header_line or (marked and is_plain_comment(line)):
            yield number, []
            continue
        if dialect.dictionaries and (brace := line.find("{")) > 0:
            cells = [*split_line(line[:brace].rstrip(delimiter), delimiter), line[brace:]]
        else:
            while '"' in line and _ends_in_quotes(line, delimiter):
                _, more = next(numbered_lines, (0, None))
                if more is None or len(whole) > MAX_QUOTED:
                    raise BrokenRow(
                        number, "a quotation mark is never closed", "close or remove it"
                    )
                whole += more
                if '"' in more:
                    line = whole.rstrip("\r\n")
            cells = split_line(line, delimiter)
        if marked and dialect.width and is_comment(cells, dialect):
            yield number, []
        elif cells:
            yield number, cells


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one row: trimmed or unquoted, and freed of any formula guard."""
    if '"' in line:
        cells = _split_quoted(line, delimiter)
    elif delimiter == BLANKS:
        cells = list(filter(None, line.replace("\t", " ").split(" ")))
        if "#" in cells[2:]:
            del cells[cells.index("#", 2) :]
    else:
        cells = [cell.strip(PADDING) for cell in line.split(delimiter)]
    while cells and not cells[-1]:
        cells.pop()
    return list(map(unguard_formula, cells)) if "'" in line else cells


def _split_quoted(line: str, delimiter: str) -> list[str]:
    if delimiter == BLANKS:
        line = line.strip(" \t")
    found = _cell_pattern(delimiter).findall(line + delimiter)
    return [bare.strip(PADDING) or quoted.replace('""', '"') for quoted, bare in found]


def _ends_in_quotes(line: str, delimiter: str) -> bool:
    return bool(_open_quote_pattern(delimiter).fullmatch(line + delimiter))


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    if delimiter == BLANKS:
        return re.compile(rf"(?:{QUOTED}|([^ \t]++))[ \t]++")
    mark = re.escape(delimiter)
    return re.compile(rf"(?: *+{QUOTED} *+|([^{mark}]*+)){mark}")


@cache
def _open_quote_pattern(delimiter: str) -> re.Pattern[str]:
    """Whole cells, then one whose opening quotation mark has no partner."""
    opened = r' *+"(?:[^"]++|"")*+'
    return re.compile(rf"[ ]*+(?:(?!{opened}\Z){_cell_pattern(delimiter).pattern})*+{opened}")


def guard_formula(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run."""
    return "'" + cell if _is_formula(cell) else cell


def unguard_formula(cell: str) -> str:
    """Undo ``guard_formula``."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell)
