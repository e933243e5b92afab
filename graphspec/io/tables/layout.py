"""The top of a delimited file: its delimiter, comments, title, header and first rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeAlias

from graphspec.io.input import InputFile, ReadOptions
from graphspec.io.tables.columns import SAMPLE_ROWS, named_ends
from graphspec.io.tables.numbers import is_missing, is_number, is_numeric
from graphspec.io.tables.parsing import (
    BLANKS,
    QUOTED,
    BrokenRow,
    Row,
    Syntax,
    is_comment,
    is_marked,
    is_plain_comment,
    split_line,
    split_rows,
)
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

# Whether a row is the header of the rows below it, by what the table is known to hold.
HeaderTest: TypeAlias = Callable[[Row, list[Row]], bool]

_SAMPLE_CHARACTERS = 200_000
_OWN_HEADER = re.compile(r"(?:source|node)([,\t])\w+(?:\1|\s*$)")
_DICTIONARY = re.compile(r"[ \t,;]\{('.*)?\}\s*$")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')  # Excel's

# On a tie the earlier wins: commas are common inside cells, tabs are not.
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe", BLANKS: "space"}

_OPAQUE = re.compile(rf"{QUOTED}|\{{(?:'.*)?\}}$|(?<=\s)# .*", re.MULTILINE)
_JUDGED_LINES = 100

MAX_TITLE_ROWS = 10
# A column with a smaller share of numbers may just as well hold names.
_NUMERIC_SHARE = 0.9


@dataclass(frozen=True)
class Subject:
    """What a table is about: how its header is told, and what its sheet or file is called."""

    is_header: HeaderTest
    is_header_comment: HeaderTest
    role: str = "^$"


@dataclass(frozen=True)
class Layout:
    """What the top of a file shows. The body starts at byte ``offset``."""

    syntax: Syntax
    names: Row | None
    sample: list[Row]
    offset: int
    comments: list[str]
    notes: list[Note]


def find_layout(file: InputFile, options: ReadOptions, subject: Subject) -> Layout:
    """Work out the layout from the first rows; ``options`` override each guess."""
    lines, start, hint = _head(file)
    is_header = subject.is_header
    own = _has_own_comment(lines, start)
    delimiter = BLANKS if own else hint or _delimiter(lines, start)
    if options.delimiter is not None:
        delimiter = parse_delimiter(options.delimiter)
    dictionaries = bool(_DICTIONARY.search("".join(lines[start : start + 1])))
    syntax = Syntax(delimiter, dictionaries=dictionaries)
    numbers, rows = _sample(file, lines, start, syntax)
    width = _usual_width([row for row in rows if not is_marked(row[0])] or rows)

    top = 0 if own else _count_titles(rows, width, is_header, options.header)
    notes = [_title_note(rows[:top])] if top else []
    comments = [line.strip() for line in lines[: numbers[top] - 1] if is_marked(line)]
    first, body = rows[top], rows[top + 1 :]
    has_header = options.header
    if has_header is None:
        has_header = not (own or dictionaries) and heads(first, body, is_header)
    if has_header:
        line = lines[numbers[top] - 1].rstrip("\r\n")
        cells = len(first) + (delimiter != BLANKS) * (len(line) - len(line.rstrip(delimiter)))
        names: Row | None = header_names(first, body, width, cells)
        end = numbers[top + 1] - 1 if body else len(lines)
        syntax = replace(syntax, header_line=line)
    else:
        body, end = rows[top:], numbers[top] - 1
        names = (
            None
            if options.header is False
            else _commented_header(comments, delimiter, width, body, subject)
        )
    if names:
        width = len(names)
    elif delimiter != BLANKS:  # columns that are mostly empty still have their delimiters
        width = max(width, min(max(map(len, body)), lines[end].count(delimiter) + 1))
    numbered = all(is_number(row[0]) or is_marked(row[0]) for row in body)
    numbered = numbered and is_numeric([row[0] for row in body])
    syntax = replace(syntax, width=width, numbered=numbered)
    body = [row for row in body if not (is_marked(row[0]) and is_comment(row, syntax))]
    return Layout(
        syntax,
        names,
        [(row + [""] * width)[:width] for row in body],
        sum(len(line.encode()) for line in lines[:end]),
        comments,
        notes,
    )


def _head(file: InputFile) -> tuple[list[str], int, str | None]:
    """The first lines, how many of them are blank or comments, and any declared delimiter."""
    lines: list[str] = []
    stream, hint = file.lines(), None
    for line in stream:
        if declared := _SEPARATOR_HINT.fullmatch(line):
            hint = parse_delimiter(declared[1])
        elif line.strip() and not is_plain_comment(line):
            return lines + list(_limited(chain([line], stream))), len(lines), hint
        lines.append(line)
    return lines, len(lines), hint


def _limited(lines: Iterator[str]) -> Iterator[str]:
    size = count = 0
    for line in lines:
        yield line
        size, count = size + len(line), count + bool(line.strip())
        if count >= SAMPLE_ROWS or (count > 2 * MAX_TITLE_ROWS and size > _SAMPLE_CHARACTERS):
            return


def _delimiter(lines: list[str], start: int) -> str:
    """The headers that graphspec writes settle the matter, whatever the names below hold."""
    if own := _OWN_HEADER.match("".join(lines[start : start + 1])):
        return own[1]
    return find_delimiter([line for line in lines[start:] if not is_marked(line)] or lines[start:])


def _has_own_comment(lines: list[str], start: int) -> bool:
    """Whether this is a spaced edge list of ours, whose header is a comment."""
    if start != 1 or lines[0] not in ("# source target\n", "# source target weight\n"):
        return False
    bare = re.sub(QUOTED, "_", "".join(lines[1 : 1 + MAX_TITLE_ROWS])).partition('"')[0]
    return not re.search("[,;|\t]|^source ", bare)


def _sample(
    file: InputFile, lines: list[str], start: int, syntax: Syntax
) -> tuple[list[int], list[Row]]:
    try:
        found = split_rows("".join(lines[start:]).encode(), syntax)
    except BrokenRow as error:
        # The sample may end inside a quoted cell. A real fault is found when the body is read.
        found = split_rows("".join(lines[start : start + error.line - 1]).encode(), syntax)
        if len(found) < 2:
            raise error.at(file.name, start) from None
    if not (found := [(start + number, cells) for number, cells in found if cells]):
        raise InputError(file.name, "there are no rows, only comments", "check the file")
    return [number for number, _ in found], [cells for _, cells in found]


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (width > 1 or len(counts) == 1, counts[width], width))


def _title_note(rows: list[Row]) -> Note:
    text = " ".join(filter(None, rows[0]))[:40]
    return Note(f"Skipped {counted(len(rows), 'row')} above the table, starting with {text!r}")


def parse_delimiter(wanted: str) -> str:
    """A delimiter given as itself, by its name, or as ``\\t``."""
    by_name = {name: mark for mark, name in DELIMITERS.items()} | {"\\t": "\t"}
    delimiter = by_name.get(wanted, wanted)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        names = ", ".join(DELIMITERS.values())
        raise InputError(
            Option("delimiter"), f"{wanted!r} is not allowed", f"give one character, or {names}"
        )
    return delimiter


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that gives most lines the same number of cells."""
    text = "\n".join(line.rstrip("\r\n") for line in lines[:_JUDGED_LINES])
    bare = [line for line in _OPAQUE.sub("_", text).split("\n") if line.strip()]
    if not bare:
        return ","
    words = [line.split() for line in bare]
    blank_width, blank_share = _commonest_width(map(len, words))
    fits = {
        mark: _commonest_width(line.count(mark) + 1 for line in bare)
        for mark in DELIMITERS
        if mark != BLANKS and 2 * sum(mark in line for line in bare) >= len(bare)
    }
    if not fits:
        return BLANKS if blank_width > 1 else ","
    best = max(fits, key=lambda mark: fits[mark][1])
    width, share = fits[best]
    if blank_width < 2 or blank_share < share:
        return best
    if best == "\t":
        mixed_rows = blank_width == width and blank_share > share
        mixed_cells = blank_width > width and all(is_number(word) for word in words[-1])
        return BLANKS if mixed_rows or mixed_cells else best
    if best == "," and all(map(_has_only_decimal_commas, words)):
        return BLANKS
    return best


def _commonest_width(widths: Iterable[int]) -> tuple[int, float]:
    counts = Counter(widths)
    width = max(counts, key=lambda width: (counts[width], width))
    return width, counts[width] / counts.total()


def _has_only_decimal_commas(words: list[str]) -> bool:
    """As in ``a b 0,5`` or ``1,5 2,5``, but not ``1, 2`` or ``Room 1,2``."""
    with_comma = [i for i, word in enumerate(words) if "," in word]
    if not all(re.fullmatch(r"[+-]?[\d.]+,\d+([eE][+-]?\d+)?", words[i]) for i in with_comma):
        return False
    return len(words) > 2 or not with_comma or all(map(is_number, words))


def heads(first: Row, body: list[Row], is_header: HeaderTest) -> bool:
    """Whether a row is the header of those below."""
    if not first[0] and all(row[0] for row in body) and all(first[1:]):
        return True  # the empty corner above row names
    if is_header(first, body):
        return True
    # `a 7` above numbers is data with a stray word, but `id 2019 2020 2021 2022` is a header.
    wordy = not any(map(is_number, first[: 1 if len(first) > 4 else 2]))
    if not wordy or _recurs(first[:2], first, body):
        return False
    # Databases mark their header as a comment. A hashtag's edge would not be the only one.
    marked = len(first) > 2 and first[0][:1] == "#" and not any(is_marked(row[0]) for row in body)
    return (marked and not _recurs(first, first, body) and not any(map(is_number, first))) or any(
        words_above_numbers(first, body)
    )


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


def _count_titles(rows: list[Row], width: int, is_header: HeaderTest, header: bool | None) -> int:
    """The rows above the table. Only a header, or numbers below words, prove them to be that."""
    top = 0
    while top < len(rows) - 1 and is_marked(rows[top][0]):
        if _is_marked_row(rows[top], rows[top + 1 :], width, is_header):
            break
        top += 1
    starts, beyond_doubt = [], []
    for at in range(top, min(top + MAX_TITLE_ROWS, len(rows))):
        row, body = rows[at], rows[at + 1 :]
        # A header may lack a name for the row names, or name columns that are mostly empty.
        if len(row) >= width - 1 and sum(map(bool, row)) >= min(2, width - (not row[0])):
            headed = header is not False and heads(row, body, is_header)
            if header or headed or len(row) == width:
                starts.append(at if header or headed or any(map(is_number, row)) else top)
            # A title may be as wide as the table, but only above a header that is beyond doubt.
            if headed and named_ends(row):
                return at
            if headed and len(row) == width and len({*words_above_numbers(row, body)}) > 1:
                beyond_doubt.append(at)
        if all(map(is_number, row)) or _recurs(row[:1], row, body):
            break  # data, which nothing below can make a title
    # A row that names groups of columns has gaps, and the header below it has none.
    beyond_doubt.sort(key=lambda at: not all(rows[at][1:]))
    return next(iter(beyond_doubt or starts), top)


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


def _commented_header(
    comments: list[str], delimiter: str, width: int, body: list[Row], subject: Subject
) -> Row | None:
    """Column names in the last comment, as in ``# source target weight``."""
    text = comments[-1].lstrip("#% \t") if comments else ""
    for mark in (delimiter, BLANKS) if text else ():
        names = split_line(text, mark)
        if len(set(names)) == len(names) == width and subject.is_header_comment(names, body):
            return names
    return None


def _recurs(cells: Row, row: Row, body: list[Row]) -> bool:
    """Whether one of a row's cells is seen again, other than in a copy of the row."""
    wanted = set(filter(None, cells))
    return any(not wanted.isdisjoint(other) for other in body if other != row)


def _is_marked_row(row: Row, body: list[Row], width: int, is_header: HeaderTest) -> bool:
    """Whether a leading ``#word ...`` is part of the table, as a header or a hashtag's edge."""
    if len(row) < max(width, 2) or (len(row) > width and not named_ends(row)):
        return False
    if named_ends(row) or (len(row) > 2 and row[0][0] == "#" and heads(row, body, is_header)):
        return True
    firsts = [other[0] for other in body if not is_marked(other[0])]
    return not is_numeric(firsts) and not (named_ends(body[0]) and is_header(body[0], body[1:]))
