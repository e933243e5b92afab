"""Connected components, found by traversal."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from graphspec.runtime.arrays import Bools, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.messages import Note


@dataclass(frozen=True, eq=False)
class Components(Displayable):
    """The connected components, numbered from 0 by falling size, then by their first node.

    Attributes:
        count: How many there are. An isolated node is one.
        labels: Each node's component.
        sizes: The number of nodes in each component.
        notes: The graph's notes.
    """

    count: int
    labels: Ints = field(repr=False)
    sizes: Ints
    notes: tuple[Note, ...] = ()

    @classmethod
    def from_ids(cls, ids: Ints) -> Self:
        """Number the components that `ids` marks in any order."""
        labels = number_by_size(ids)
        sizes = np.bincount(labels)
        return cls(len(sizes), labels, sizes)

    def rows(self, number: int) -> Ints:
        """The nodes of one component, as a single row."""
        order, starts = self._by_component
        return order[None, starts[number] : starts[number + 1]]

    def rows_of(self, numbers: list[int]) -> Ints:
        """The nodes of some components of one size, a row for each."""
        order, starts = self._by_component
        return order[starts[numbers][:, None] + np.arange(self.sizes[numbers[0]])]

    @cached_property
    def _by_component(self) -> tuple[Ints, Ints]:
        return np.argsort(self.labels, kind="stable"), np.append(0, self.sizes.cumsum())

    def holding(self, labels: Ints) -> Bools:
        """Which components hold a node to which a partition gives a cluster."""
        return np.bincount(self.labels[labels >= 0], minlength=self.count) > 0


def number_by_size(labels: Ints) -> Ints:
    """Number the groups from 0 by falling size, ties by their first node; -1 stays."""
    rows = np.flatnonzero(labels >= 0)
    assigned = labels[rows]
    sizes = np.bincount(assigned)
    first_rows = np.full(len(sizes), len(labels))
    np.minimum.at(first_rows, assigned, rows)
    numbers = np.full(len(sizes) + 1, -1)
    numbers[np.lexsort((first_rows, -sizes))] = np.arange(len(sizes))
    return numbers[labels]
