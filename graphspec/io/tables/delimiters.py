"""Which character separates the cells of a table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from graphspec.io.headers import is_number
from graphspec.io.tables.rows import BLANKS, QUOTED
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option

# On a tie the earlier wins: commas are common inside cells, tabs are not.
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "pipe", BLANKS: "space"}

_OPAQUE = re.compile(rf"{QUOTED}|\{{(?:'.*)?\}}$|(?<=\s)# .*", re.MULTILINE)
_JUDGED_LINES = 100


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
    blank_width, blank_share = _usual_width(map(len, words))
    fits = {
        mark: _usual_width(line.count(mark) + 1 for line in bare)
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


def _usual_width(widths: Iterable[int]) -> tuple[int, float]:
    counts = Counter(widths)
    width = max(counts, key=lambda width: (counts[width], width))
    return width, counts[width] / counts.total()


def _has_only_decimal_commas(words: list[str]) -> bool:
    """As in ``a b 0,5`` or ``1,5 2,5``, but not ``1, 2`` or ``Room 1,2``."""
    with_comma = [i for i, word in enumerate(words) if "," in word]
    if not all(re.fullmatch(r"[+-]?[\d.]+,\d+([eE][+-]?\d+)?", words[i]) for i in with_comma):
        return False
    return len(words) > 2 or not with_comma or all(map(is_number, words))
