"""Nodes' names in files: numbering them, making them up, and telling them apart."""

import unicodedata
from collections.abc import Callable, Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np

from graphspec.graph.merging import MAX_NODES
from graphspec.runtime.arrays import Bools, Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted

# A name, a row pointer and the few vectors that any analysis keeps for each node.
_BYTES_PER_NODE = 100
# From here on, Arrow makes numbered names faster than Python, its import included.
_MANY_NAMES = 500_000

_MAX_DIGITS = 30

# Such slips come from typing and pasting, which larger networks are not made by.
MAX_CHECKED_NAMES = 50_000


def number_nodes(first: Any, second: Any, locate: Callable[[int], str]) -> tuple[Any, Ints, Ints]:
    """The distinct names, and the two ends of each edge as positions among them."""
    rows: Ints
    if isinstance(first, list):
        ends = list(chain.from_iterable(zip(first, second, strict=True)))
        row_of = {name: row for row, name in enumerate(dict.fromkeys(ends))}
        rows = np.fromiter(map(row_of.__getitem__, ends), dtype=np.int32, count=len(ends))
        names, blank = object_array(row_of), row_of.get("", -1)
    else:
        from graphspec.io.names_arrow import number_arrow_nodes

        names, rows, blank = number_arrow_nodes(first, second)
    if blank >= 0:
        place = locate(int((rows == blank).argmax()) // 2)
        raise InputError(place, "an edge needs two nodes", "complete or remove the row")
    return names, rows[0::2], rows[1::2]


def check_declared_nodes(count: int, place: str) -> None:
    """Refuse a header's number of nodes before anything of that size is made."""
    if not 0 < count <= MAX_NODES:
        raise InputError(
            place, f"the header declares {count:,} nodes", f"give from 1 to {MAX_NODES:,}"
        )
    require_memory(_BYTES_PER_NODE * count, f"{place} ({count:,} nodes)", "check the header")


def numbered_names(count: int, first: int) -> Any:
    """Names for nodes that have only numbers. Like all names in files, they are text."""
    if count < _MANY_NAMES:
        return object_array([str(number) for number in range(first, first + count)])
    from graphspec.io.names_arrow import numbers_as_text

    return numbers_as_text(np.arange(first, first + count))


def two_mode_nodes(names: Iterable[str], sides: Bools) -> dict[str, Any]:
    """An EdgeList's nodes, where the two sides are numbered separately and so share names."""
    words = ["column" if second else "row" for second in sides.tolist()]
    named = object_array([f"{word} {name}" for word, name in zip(words, names, strict=True)])
    return {"names": named, "sides": sides, "attributes": {"side": object_array(words)}}


def whole_number(word: str, place: str) -> int:
    """A count from a header."""
    if not (word.isascii() and word.isdigit() and len(word) < _MAX_DIGITS):
        raise InputError(
            place, f"{word[:40]!r} is not a whole number", ("correct it or set ", Option("format"))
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


def as_seen(name: str) -> str:
    """One spelling for composed and decomposed accents, and for all kinds of space."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name)


def lookalike_notes(names: Any) -> list[Note]:
    """A note on names such as ``Zoe`` and ``ZOE``, or ``7`` and ``7.0``, which stay two nodes."""
    if len(names) > MAX_CHECKED_NAMES:
        return []
    first_of: dict[str, str] = {}
    pairs = [
        (first, name)
        for name in names.tolist()
        if (first := first_of.setdefault(as_seen(name).lower().removesuffix(".0"), name)) != name
    ]
    if not pairs:
        return []
    example = " and ".join(map(ascii, pairs[0]))
    return [
        Note(
            f"Kept apart {counted(len(pairs), 'pair')} of names that look alike, such as {example}"
        )
    ]


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, or else ``name_2``, ``name_3`` and so on."""
    candidate, number = name, 1
    while candidate in taken:
        candidate = f"{name}_{(number := number + 1)}"
    return candidate
