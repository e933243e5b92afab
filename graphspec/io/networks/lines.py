"""Helpers for formats whose lines hold node numbers."""

from collections.abc import Iterator

from graphspec.io.options import ReadOptions
from graphspec.io.source import Source
from graphspec.runtime.errors import InputError

_MAX_DIGITS = 30


def content_lines(source: Source, comment: str | tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """The place and the trimmed text of each line that is not a comment."""
    for number, line in enumerate(source.lines(), 1):
        if not (text := line.strip()).startswith(comment):
            yield f"{source.name}:{number}", text


def whole_number(word: str, place: str) -> int:
    """A count from a header."""
    if not (word.isascii() and word.isdigit() and len(word) < _MAX_DIGITS):
        raise InputError(
            place, f"{word[:40]!r} is not a whole number", "correct it or set --format"
        )
    return int(word)


def node_row(word: str, count: int, place: str) -> int:
    """The row of a node that is numbered from 1 to ``count``."""
    number = whole_number(word, place)
    if not 1 <= number <= count:
        raise out_of_range(number, count, place)
    return number - 1


def out_of_range(number: float, count: int, place: str) -> InputError:
    """The error for a node number that the header does not allow."""
    return InputError(place, f"there is no node {number:.15g}", f"use numbers from 1 to {count:,}")


def refuse_named_weight(source: Source, options: ReadOptions, format: str) -> None:
    """Refuse ``--weight NAME`` for a format whose edges have at most one value."""
    if options.weight is not None and str(options.weight).lower() != "weight":
        raise InputError(source.name, f"{format} has no named weights", "leave out --weight")
