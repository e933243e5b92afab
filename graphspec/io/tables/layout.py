"""The top of a delimited file: comments, a title, a header, and the first rows below them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from graphspec.io.headers import is_number, is_numeric
from graphspec.io.objects.frames import SAMPLE_ROWS
from graphspec.io.options import ReadOptions
from graphspec.io.source import Source
from graphspec.io.tables.delimiters import find_delimiter, parse_delimiter
from graphspec.io.tables.heading import (
    MAX_TITLE_ROWS,
    HeaderTest,
    commented_header,
    count_titles,
    header_names,
    heads,
)
from graphspec.io.tables.rows import (
    BLANKS,
    QUOTED,
    BrokenRow,
    Dialect,
    Row,
    is_comment,
    is_marked,
    is_plain_comment,
    split_rows,
)
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted

_SAMPLE_CHARACTERS = 200_000
_OWN_HEADER = re.compile(r"(?:source|node)([,\t])\w+(?:\1|\s*$)")
_DICTIONARY = re.compile(r"[ \t,;]\{('.*)?\}\s*$")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')  # Excel's


@dataclass(frozen=True)
class Layout:
    """What the top of a file shows. The body starts at byte ``offset``."""

    dialect: Dialect
    names: Row | None
    sample: list[Row]
    offset: int
    comments: list[str]
    notes: list[str]


def find_layout(source: Source, options: ReadOptions, is_header: HeaderTest) -> Layout:
    """Work out the layout from the first rows; ``options`` override each guess."""
    lines, start, hint = _head(source)
    own = _has_own_comment(lines, start)
    delimiter = BLANKS if own else hint or _delimiter(lines, start)
    if options.delimiter is not None:
        delimiter = parse_delimiter(options.delimiter)
    dictionaries = bool(_DICTIONARY.search("".join(lines[start : start + 1])))
    dialect = Dialect(delimiter, dictionaries=dictionaries)
    numbers, rows = _sample(source, lines, start, dialect)
    width = _usual_width([row for row in rows if not is_marked(row[0])] or rows)

    top = 0 if own else count_titles(rows, width, is_header, options.header)
    top = top or int(_is_size_line(rows, width, source))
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
        dialect = replace(dialect, header_line=line)
    else:
        body, end = rows[top:], numbers[top] - 1
        names = None if options.header is False else commented_header(comments, delimiter, width)
    if names:
        width = len(names)
    elif delimiter != BLANKS:  # columns that are mostly empty still have their delimiters
        width = max(width, min(max(map(len, body)), lines[end].count(delimiter) + 1))
    elif options.unweighted and width == 2:  # only some edges may have a weight
        width = min(3, max(map(len, body)))
    numbered = all(is_number(row[0]) or is_marked(row[0]) for row in body)
    numbered = numbered and is_numeric([row[0] for row in body])
    dialect = replace(dialect, width=width, numbered=numbered)
    body = [row for row in body if not (is_marked(row[0]) and is_comment(row, dialect))]
    return Layout(
        dialect,
        names,
        [(row + [""] * width)[:width] for row in body],
        sum(len(line.encode()) for line in lines[:end]),
        comments,
        notes,
    )


def _head(source: Source) -> tuple[list[str], int, str | None]:
    """The first lines, how many of them are blank or comments, and any declared delimiter."""
    lines: list[str] = []
    stream, hint = source.lines(), None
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
    source: Source, lines: list[str], start: int, dialect: Dialect
) -> tuple[list[int], list[Row]]:
    found = []
    try:
        for number, cells in split_rows(lines[start:], dialect):
            if cells:
                found.append((start + number, cells))
    except BrokenRow as error:
        # The sample may end inside a quoted cell. A real fault is found when the body is read.
        if len(found) < 2:
            raise InputError(f"{source.name}:{start + error.line}", error.problem) from None
    if not found:
        raise InputError(source.name, "there are no rows, only comments", "check the file")
    return [number for number, _ in found], [cells for _, cells in found]


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (width > 1 or len(counts) == 1, counts[width], width))


def _is_size_line(rows: list[Row], width: int, source: Source) -> bool:
    """Whether the first row is no row of the table, but counts the lines below it."""
    if len(rows[0]) == width or len(rows[0]) > 3 or not all(map(str.isdecimal, rows[0])):
        return False
    below = sum(bool(line.strip()) and not is_marked(line) for line in source.lines()) - 1
    return rows[0][-1] == str(below)


def _title_note(rows: list[Row]) -> str:
    text = " ".join(filter(None, rows[0]))[:40]
    return f"Skipped {counted(len(rows), 'row')} above the table, starting with {text!r}."
