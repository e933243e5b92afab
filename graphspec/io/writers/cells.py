"""Columns of values as Python values and as text."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphspec.runtime.arrays import is_instance
from graphspec.runtime.errors import InputError

# Output is made and written this many rows at a time, which bounds memory and answers Ctrl-C.
ROWS_PER_PIECE = 50_000


def plain_values(column: Any) -> list[Any]:
    """Python's own values, with None for whatever is masked, NaN or missing."""
    values = column.tolist() if hasattr(column, "tolist") else list(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "iubU":
        return values
    if set(map(type, values)) <= {str, int}:
        return values
    return [_plain(value) for value in values]


def as_text(value: Any) -> str:
    """A plain value in a text file. Floats keep every digit, and lists are joined."""
    if isinstance(value, list):
        return "; ".join(map(as_text, value))
    return "" if value is None else str(value)


def weight_texts(weights: np.ndarray) -> list[str]:
    """Whole weights are written without a decimal point."""
    whole = (weights < 2**53).all() and (weights % 1 == 0).all()
    return list(map(str, (weights.astype(np.int64) if whole else weights).tolist()))


def node_texts(nodes: Sequence[Any], escape: Callable[[str], str]) -> np.ndarray:
    """The nodes' names as a file has them, where they must still tell the nodes apart."""
    texts = [escape(str(node)) for node in nodes]
    if len(distinct := set(texts)) < len(texts):
        name = Counter(texts).most_common(1)[0][0]
        raise InputError("graph", f"two nodes would both be written as {name!r}", "rename one")
    if escape("") in distinct:
        raise InputError("graph", "a node's name is empty, which files cannot hold", "rename it")
    return np.array(texts, dtype=object)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if value is None or is_instance(value, "pandas.api.typing", "NAType") or value != value:
        return None
    return value if isinstance(value, str | int | float) else str(value)
