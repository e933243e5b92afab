"""Identical points."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphspec.points.distances import EUCLIDEAN
from graphspec.points.rows import Rows
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option


@dataclass(frozen=True, eq=False)
class Copies:
    """``points[first]`` are the distinct points in their order, and ``inverse`` maps back."""

    first: Ints
    inverse: Ints

    @classmethod
    def of(cls, groups: Ints) -> Copies:
        """From any number that the copies of a point share."""
        _, leaders, inverse = np.unique(groups, return_index=True, return_inverse=True)
        return cls.led_by(leaders[inverse])

    @classmethod
    def led_by(cls, original: Ints) -> Copies:
        """From the row of each point's first copy."""
        is_first = original == np.arange(len(original))
        return cls(np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[original])

    def then(self, among_first: Copies) -> Copies:
        """These groups, joined as their first points are."""
        return Copies(self.first[among_first.first], among_first.inverse[self.inverse])

    @property
    def count(self) -> int:
        """The number of distinct points."""
        return len(self.first)

    @property
    def any(self) -> bool:
        """Whether some point occurs more than once."""
        return len(self.first) < len(self.inverse)


def find_copies(points: Rows) -> Copies:
    """Group the rows that are equal."""
    if not isinstance(points, np.ndarray):
        seen: dict[tuple[bytes, bytes], int] = {}
        spans = (slice(*ends) for ends in pairwise(points.indptr.tolist()))
        keys = ((points.indices[one].tobytes(), points.data[one].tobytes()) for one in spans)
        return Copies.of(np.array([seen.setdefault(key, len(seen)) for key in keys]))
    suspects = _rows_with_repeats(points[:, 0])
    # Adding 0 turns -0.0 into 0.0, so that equal rows have equal bytes.
    values = np.ascontiguousarray(points[suspects] + 0.0)
    whole_rows = values.view(f"V{values.itemsize * values.shape[1]}").ravel()
    _, leaders, groups = np.unique(whole_rows, return_index=True, return_inverse=True)
    original = np.arange(len(points))
    original[suspects] = suspects[leaders][groups]
    return Copies.led_by(original)


def check_distinct(points: Rows, k: int) -> None:
    """Refuse more clusters than there are distinct points."""
    if find_copies(points[: 2 * k]).count >= k:
        return
    count = find_copies(points).count
    if k > count:
        text = f"{k} is more than the {count} distinct points"
        raise InputError(Option("k"), text, f"choose k of at most {count}")


def unite_copies(points: Rows, labels: Ints) -> Ints:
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
        if not len(spare):
            break
        former = points[[np.argmax(labels == emptied)]]
        chosen[spare[EUCLIDEAN.toward(points[copies.first[spare]])(former).argmin()]] = emptied
    return chosen[copies.inverse]


def _rows_with_repeats(column: Floats) -> Ints:
    """Only rows that agree in one column can be equal, and in measured data few do."""
    order = np.argsort(column)
    tied = np.flatnonzero(np.diff(column[order]) == 0)
    repeated = np.zeros(len(column), dtype=bool)
    repeated[order[tied]] = repeated[order[tied + 1]] = True
    return np.flatnonzero(repeated)
