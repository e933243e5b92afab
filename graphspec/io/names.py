"""Nodes that a file numbers, and the names that they get."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from graphspec.graph.merging import MAX_NODES
from graphspec.graph.names import free_name as free_name
from graphspec.runtime.arrays import Bools, Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option

# A name, a row pointer and the few vectors that any analysis keeps for each node.
_BYTES_PER_NODE = 100
# From here on, Arrow makes numbered names faster than Python, its import included.
_MANY_NAMES = 500_000

_MAX_DIGITS = 30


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
    from graphspec.io.tables.parsing import as_arrow

    return as_arrow(np.arange(first, first + count)).cast("large_string")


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


def node_rows(
    numbers: np.ndarray, count: int, locate: Callable[[int], str], first: int = 1
) -> Ints:
    """The rows of nodes that are numbered from ``first``."""
    if (
        wrong := ~((numbers >= first) & (numbers < first + count) & (numbers.round() == numbers))
    ).any():
        at, allowed = int(wrong.argmax()), f"use numbers from {first} to {first + count - 1:,}"
        raise InputError(locate(at), f"there is no node {numbers[at]:.15g}", allowed)
    return numbers.astype(np.int32) - first
