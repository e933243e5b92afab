"""What a reader hands over: nodes and edges as the file lists them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphspec.runtime.arrays import Floats, Ints

IGNORE_WEIGHTS = "correct it, or pass --unweighted (unweighted=True) to ignore weights"


@dataclass(frozen=True, eq=False)
class Listing:
    """The arguments of ``from_edges``, with a phrase that says how the file was read."""

    description: str
    names: Any
    source: Ints
    target: Ints
    weight: Floats | None
    directed: bool | None = None
    locate: Callable[[int], str] | None = None
    attributes: dict[str, np.ndarray] = field(default_factory=dict)
    notes: Sequence[str] = ()


def settle_direction(source: Ints, target: Ints, arcs: Sequence[bool | None]) -> bool | None:
    """Whether a file whose edges each have their own direction counts as directed.

    Among arcs, undirected edges are all turned one way, in place, so that their repeats add up.
    """
    kinds = set(arcs)
    if len(kinds) <= 1:
        return next(iter(kinds), None)
    turned = np.array([arc is False for arc in arcs]) & (source > target)
    if not (np.array([arc is not False for arc in arcs]) & (source != target)).any():
        return False
    source[turned], target[turned] = target[turned], source[turned]
    return True
