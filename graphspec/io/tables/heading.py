"""Which of a table's first rows are a title, which is the header, and which are data."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeAlias

from graphspec.io.headers import is_missing, is_number, is_numeric, named_ends, simplified
from graphspec.io.tables.rows import BLANKS, Row, is_marked, split_line

# Whether a row is the header of the rows below it, by what the table is known to hold.
HeaderTest: TypeAlias = Callable[[Row, list[Row]], bool]

MAX_TITLE_ROWS = 10
# A column with a smaller share of numbers may just as well hold names.
_NUMERIC_SHARE = 0.9
_COMPARED_ROWS = 50


def heads(first: Row, body: list[Row], is_header: HeaderTest) -> bool:
    """Whether a row is the header of those below."""
    if not first[0] and body and all(row[0] for row in body) and all(first[1:]):
        return True  # the empty corner above row names
    if is_header(first, body):
        return True
    # `a 7` above numbers is data with a stray word, but `id 2019 2020 2021 2022` is a header.
    wordy = not any(map(is_number, first[: 1 if len(first) > 4 else 2]))
    return wordy and not _recurs(first[:2], first, body) and any(words_above_numbers(first, body))


def words_above_numbers(first: Row, body: list[Row]) -> Iterator[str]:
    """The words of a row that top a column of numbers and are not seen again."""
    seen = {cell for row in body if row[: len(first)] != first for cell in row}
    for column, cell in enumerate(first):
        if not (is_number(cell) or is_missing(cell)):
            cells = [row[column] for row in body if column < len(row) and not is_marked(row[0])]
            cells = [below for below in cells if below != cell and not is_missing(below)]
            numeric = cells and sum(map(is_number, cells)) >= _NUMERIC_SHARE * len(cells)
            if numeric and cell not in seen:
                yield cell


def count_titles(rows: list[Row], width: int, is_header: HeaderTest, header: bool | None) -> int:
    """The rows above the table. Only a header, or numbers below words, prove them to be that."""
    top = 0
    while top < len(rows) - 1 and is_marked(rows[top][0]):
        if _is_marked_row(rows[top], rows[top + 1 :], width, is_header):
            break
        top += 1
    candidates = [
        (at, rows[top:at], rows[at], rows[at + 1 :])
        for at in range(top, min(top + MAX_TITLE_ROWS, len(rows)))
        if _fits(rows[at], width)
    ]
    for at, above, row, body in candidates if header is not False else ():
        edges_above = any(_fits(title, width) and _resembles(title, body) for title in above)
        if _names_ends(row, body) and not edges_above and heads(row, body, is_header):
            return at
    for at, above, row, body in candidates:
        if header is not False and _header_follows(row, body, width, is_header):
            continue
        headed = header or (header is None and heads(row, body, is_header))
        if headed or len(row) == width:
            data_above = any(
                all(map(is_number, title)) or _recurs(title[:1], title, body) for title in above
            )
            return at if not data_above and (headed or any(map(is_number, row))) else top
    return top


def header_names(row: Row, body: list[Row], width: int, cells: int) -> Row:
    """One name a column. ``cells`` counts those of the header's line, empty ones included."""
    names = [row[0].lstrip("#").strip(), *row[1:]]
    firsts = [other[0] for other in body]
    if len(names) == width - 1 and cells < width and len(set(firsts)) == len(firsts):
        # R leaves out the name of its row names, which are numbers or stand before measurements.
        counted = firsts[:1] == ["1"] and not is_number(names[0]) and is_numeric(firsts)
        if (counted and len(firsts) > 2) or (
            not named_ends(names)
            and is_numeric([cell for other in body[:1] for cell in other[1:2]])
        ):
            return ["", *names]
    return names + [""] * (min(width, cells) - len(names))


def commented_header(comments: list[str], delimiter: str, width: int) -> Row | None:
    """Column names in the last comment, as in ``# source target weight``."""
    text = comments[-1].lstrip("#% \t") if comments else ""
    for mark in (delimiter, BLANKS):
        names = split_line(text, mark)
        if len(names) == width and (named_ends(names) or "weight" in map(simplified, names[2:])):
            return names
    return None


def _fits(row: Row, width: int) -> bool:
    """A header may lack a name for the row names, or name columns that are mostly empty."""
    return len(row) >= width - 1 and sum(map(bool, row)) >= min(2, width - (not row[0]))


def _header_follows(row: Row, body: list[Row], width: int, is_header: HeaderTest) -> bool:
    """A row of the table's own width is a title only above a header that is beyond doubt."""
    if len(body) < 2 or len(body[0]) != width or _recurs(row[:1], row, body):
        return False
    below, rest = body[0], body[1:]
    if len(row) != width:
        return not _recurs(below[:2], below, rest) and heads(below, rest, is_header)
    if any(map(is_number, below)) or len(set(islice(words_above_numbers(below, rest), 2))) < 2:
        return False
    return is_header(below, rest)


def _names_ends(row: Row, body: list[Row]) -> bool:
    return bool(named_ends(row)) and not any(map(is_number, row)) and not _resembles(row, body)


def _recurs(cells: Row, row: Row, body: list[Row]) -> bool:
    """Whether one of a row's cells is seen again, other than in a copy of the row."""
    wanted = set(filter(None, cells))
    return any(not wanted.isdisjoint(other) for other in body if other != row)


def _resembles(row: Row, body: list[Row]) -> bool:
    """Whether a row shares a word with those below, as ``gene1`` does with ``gene7``."""

    def words(cells: Row) -> set[str]:
        return {cell.rstrip("0123456789") for cell in cells if cell}

    own = words(row)
    return any(own & words(other) for other in body[:_COMPARED_ROWS] if other != row)


def _is_marked_row(row: Row, body: list[Row], width: int, is_header: HeaderTest) -> bool:
    """Whether a leading ``#word ...`` is part of the table, as a header or a hashtag's edge."""
    if len(row) < max(width, 2) or (len(row) > width and not named_ends(row)):
        return False
    if named_ends(row) or (len(row) > 2 and row[0][0] == "#" and heads(row, body, is_header)):
        return True
    firsts = [other[0] for other in body if not is_marked(other[0])]
    return not is_numeric(firsts) and not _names_ends(body[0], body[1:])
