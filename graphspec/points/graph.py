"""A Graph that was built from points, and knows them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from graphspec.clustering.methods import auto_method
from graphspec.graph.graph import Graph, Words
from graphspec.points.copies import check_distinct, find_copies, unite_copies
from graphspec.points.method import CloudAuto
from graphspec.points.rows import Rows
from graphspec.runtime.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SimilarityGraph(Graph):
    """The graph that joins similar points.

    Attributes:
        points: The scaled coordinates that it was built from; None if it came from a matrix.
        spacing: In the default kind of graph, each point's mean distance to its neighbours. Its
            weights are blind to density, and the spacing keeps what they leave out.
        flat: In that kind, whether the points fill no more than three dimensions.
        copy_of: In that kind, a number that a point shares with its copies and near-copies.
        counts: In a graph of landmarks, the number of points that follow each.
    """

    points: Rows | None = None
    spacing: Floats | None = None
    flat: bool = True
    copy_of: Ints | None = None
    counts: Floats | None = None

    words: ClassVar[Words] = Words(
        "cloud",
        "similarity graph",
        "point",
        "similarity edge",
        "an exponential draw for each of its ends",
    )
    takes_new_nodes: ClassVar[bool] = False

    @property
    def coordinates(self) -> Floats | None:
        return self.points if isinstance(self.points, np.ndarray) else None

    @cached_property
    def twins(self) -> Ints | None:
        if self.points is None:
            return None
        copies = find_copies(self.points)
        return copies.inverse if copies.any else None

    def united(self, labels: Ints) -> Ints:
        if self.points is None or self.twins is None:
            return labels
        assigned, united = labels >= 0, labels.copy()
        united[assigned] = unite_copies(self.points[assigned], labels[assigned])
        return united

    def check_k(self, k: int) -> None:
        super().check_k(k)
        if self.points is not None:
            check_distinct(self.points, k)

    def subgraph(self, rows: Ints | Bools | Iterable[Any]) -> Self:
        chosen = self._row_numbers(rows)
        part = super().subgraph(chosen)
        if part is self:
            return self
        by_point = {
            name: getattr(self, name) for name in ("points", "spacing", "copy_of", "counts")
        }
        return replace(
            part, **{name: one[chosen] for name, one in by_point.items() if one is not None}
        )

    def _edge_draws(self, source: Ints, target: Ints, rng: np.random.Generator) -> Floats:
        # What was sampled is the points. Draws by edge would average out around each of them.
        counts = rng.standard_exponential(self.n_nodes)
        return counts[source] * counts[target]


auto_method.register(SimilarityGraph, lambda graph: CloudAuto)
