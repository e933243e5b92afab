"""Identical points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option


@dataclass(frozen=True, eq=False)
class Copies:
    """``points[first]`` are the distinct points in their order, and ``inverse`` maps back."""

    first: Ints
    inverse: Ints

    @property
    def count(self) -> int:
        """The number of distinct points."""
        return len(self.first)

    @property
    def any(self) -> bool:
        """Whether some point occurs more than once."""
        return len(self.first) < len(self.inverse)


def find_copies(points: Floats) -> Copies:
    """Group the rows that are equal."""
    rows = np.arange(len(points))
    suspects = _rows_with_repeats(points[:, 0])
    # Adding 0 turns -0.0 into 0.0, so that equal rows have equal bytes.
    values = np.ascontiguousarray(points[suspects] + 0.0)
    keys = values.view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, leaders, groups = np.unique(keys, return_index=True, return_inverse=True)
    original = rows.copy()
    original[suspects] = suspects[leaders][groups]
    is_first = original == rows
    return Copies(np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[original])


def check_distinct(points: Floats, k: int) -> None:
    """Refuse more clusters than there are distinct points."""
    if len(np.unique(points[: 2 * k], axis=0)) >= k:
        return
    count = find_copies(points).count
    if k > count:
        text = f"{k} is more than the {count} distinct points"
        raise InputError(Option("k"), text, f"choose k of at most {count}")


def unite_copies(points: Floats, labels: Ints) -> Ints:
    """Give identical points the label that most of them have, and leave no cluster empty."""
    copies = find_copies(points)
    if np.array_equal(labels[copies.first][copies.inverse], labels):
        return labels
    votes, counts = np.unique(np.column_stack([copies.inverse, labels]), axis=0, return_counts=True)
    votes = votes[np.lexsort((-counts, votes[:, 0]))]
    chosen = votes[np.flatnonzero(np.diff(votes[:, 0], prepend=-1)), 1]
    for emptied in np.setdiff1d(labels[labels >= 0], chosen):
        # It gets the point nearest to its former members, from a cluster that can spare one.
        _, clusters, sizes = np.unique(chosen, return_inverse=True, return_counts=True)
        spare = np.flatnonzero(sizes[clusters] > 1)
        offsets = np.abs(points[copies.first[spare]] - points[np.argmax(labels == emptied)])
        chosen[spare[offsets.sum(axis=1).argmin()]] = emptied
    return chosen[copies.inverse]


def _rows_with_repeats(column: Floats) -> Ints:
    """Only rows that agree in one column can be equal, and in measured data few do."""
    order = np.argsort(column)
    tied = np.flatnonzero(np.diff(column[order]) == 0)
    repeated = np.zeros(len(column), dtype=bool)
    repeated[order[tied]] = repeated[order[tied + 1]] = True
    return np.flatnonzero(repeated)
