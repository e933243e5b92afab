"""Points together with their distance: all that a similarity graph needs to know of them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from graphspec.points.copies import Copies, find_copies
from graphspec.points.distances import Metric
from graphspec.points.neighbors import Neighbors, nearest_neighbors
from graphspec.runtime.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Space:
    """``points`` holds coordinates, or all distances if the metric is ``precomputed``.

    ``notes`` collects what the searches have to say.
    """

    points: Floats
    metric: Metric
    search: str = "auto"
    seed: int = 0
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def prepared(self) -> Floats:
        """The points between which the metric measures."""
        return self.metric.prepare(self.points)

    @cached_property
    def copies(self) -> Copies:
        """The groups of points that the metric cannot tell apart."""
        return find_copies(self.prepared)

    @property
    def distinct(self) -> Space:
        """The same space with one point of each such group."""
        if not self.copies.any:
            return self
        rows = self.copies.first
        points = self.points[np.ix_(rows, rows) if self.metric.precomputed else rows]
        return replace(self, points=points)

    def neighbors(self, k: int) -> Neighbors:
        """The k nearest other points of each point."""
        name, power = self.metric.name, self.metric.power
        found = nearest_neighbors(
            self.points, k, metric=name, p=power, search=self.search, seed=self.seed
        )
        self.notes.extend(found.notes)
        return found

    def distances(self, rows: slice | Ints) -> Floats:
        """The distances from some points to all."""
        if self.metric.precomputed:
            return self.points[rows]
        return self.metric.between(self.prepared[rows], self.prepared)
