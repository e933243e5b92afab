"""Columns of names as row numbers, in order of first appearance."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from graphspec.graph.merging import MAX_NODES
from graphspec.runtime.arrays import Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory

# A name, a row pointer and the few vectors that any analysis keeps for each node.
_BYTES_PER_NODE = 100
# From here on, Arrow makes numbered names faster than Python, its import included.
_MANY_NAMES = 500_000


def number_nodes(first: Any, second: Any, locate: Callable[[int], str]) -> tuple[Any, Ints, Ints]:
    """The distinct names, and the two ends of each edge as positions among them."""
    rows: Ints
    if isinstance(first, list):
        ends = list(chain.from_iterable(zip(first, second, strict=True)))
        row_of = {name: row for row, name in enumerate(dict.fromkeys(ends))}
        rows = np.fromiter(map(row_of.__getitem__, ends), dtype=np.int32, count=len(ends))
        names, blank = object_array(row_of), row_of.get("", -1)
    else:
        from graphspec.io.naming_arrow import number_arrow_nodes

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
    from graphspec.io.naming_arrow import as_text

    return as_text(np.arange(first, first + count))


def two_mode_nodes(rows: Sequence[str], columns: Sequence[str]) -> tuple[Any, dict[str, Any]]:
    """Names and the attribute ``side`` for a network whose two sides are numbered separately."""
    names = [f"row {name}" for name in rows] + [f"column {name}" for name in columns]
    sides = ["row"] * len(rows) + ["column"] * len(columns)
    return object_array(names), {"side": object_array(sides)}
