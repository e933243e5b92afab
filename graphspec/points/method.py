"""The `auto` method for point clouds: Ng-Jordan-Weiss on a graph weighted by density."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from graphspec.clustering.gaps import GapOrder
from graphspec.clustering.methods.auto import Auto
from graphspec.clustering.methods.base import Component, Split, unit_rows
from graphspec.graph.components import number_by_size
from graphspec.graph.partition import UNASSIGNED
from graphspec.linalg.problem import Eigenpairs
from graphspec.points.contraction import LARGE_CLOUD, Contraction
from graphspec.points.gaps import ROOT, is_gap, may_be_convex, rank_roots
from graphspec.points.linkage import absorb_groups, link_groups
from graphspec.points.similarity.adaptive import NEIGHBORS
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted
from graphspec.spectral.operator import Operator

if TYPE_CHECKING:
    from graphspec.points.graph import SimilarityGraph

# An edge weighs 1 / spacing to this power: enough to make a bridge of noise cheaper to cut than
# the waist of a long cluster. Higher powers begin to cut at chance gaps.
DENSITY_POWER = 8
# Spacings count up to this factor either side of the median, which keeps the range of the
# weights within what the eigensolver resolves.
SPACING_RANGE = 3.0
# Outliers are fewer than a neighbourhood and under this share of the mean cluster's,
_OUTLIER_SHARE = 0.05
# or under this share whatever their number.
_NEGLIGIBLE_SHARE = 0.001
# How often the search for more clusters is repeated when it finds further outliers.
_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class _LargeComponent(Component):
    contraction: Contraction | None = None


class CloudAuto(Auto):
    """Cuts where the points are sparse, and keeps a few outliers from using up a cluster."""

    graph: SimilarityGraph
    refines = False
    values_name = "Fifth root of the eigenvalue of L_sym, weighted by density"
    description = (
        "On the default similarity graph, each weight was divided by the larger spacing of its "
        f"two ends to the power {DENSITY_POWER}, where a point's spacing is its mean distance to "
        f"its neighbours, limited to {SPACING_RANGE:g} times either side of the median. The "
        "coordinates were the first k eigenvectors of the symmetric normalised Laplacian, with "
        f"each row scaled to length 1; above {LARGE_CLOUD:,} points they were approximated on a "
        "contracted graph where that resolved them."
    )
    rule_description = "k was placed at the widest gap between the fifth roots of the eigenvalues."

    @property
    def keeps_small(self) -> bool:
        """In the default graph no component is small: each holds whole neighbourhoods."""
        return self.settings.keep_small or self.graph.spacing is not None

    def prepare(self, index: int, rows: Ints) -> Component:
        graph = self.graph.subgraph(rows)
        if graph.spacing is None:
            solver = self.spectra.solver(self.spectra.normalized, index)
        else:
            graph = _weighted_by_density(graph, graph.spacing)
            solver = self.spectra.solver(Operator.normalized(graph))
        if graph.n_nodes <= LARGE_CLOUD:
            return Component(rows, graph, solver)
        return _LargeComponent(rows, graph, solver, contraction=Contraction(graph, self.spectra))

    def values(self, component: Component, k: int) -> Floats:
        contraction = getattr(component, "contraction", None)
        values = contraction.values(k) if contraction else None
        return super().values(component, k) if values is None else values

    def pairs(self, component: Component, k: int) -> Eigenpairs:
        what = f"{k:,} eigenvectors of {len(component.rows):,} points"
        landmarks = Option("landmarks", in_python="cluster_points() with landmarks")
        require_memory(8 * len(component.rows) * k, what, ("use a smaller k, or ", landmarks))
        contraction = getattr(component, "contraction", None)
        return (contraction and contraction.pairs(k)) or super().pairs(component, k)

    def rows(self, component: Component, k: int) -> tuple[Floats, Floats]:
        pairs = self.pairs(component, k)
        return pairs.values, unit_rows(pairs.vectors)

    def ranked(self, count: int) -> Floats:
        return super().ranked(count) ** (1 / ROOT)

    def order_gaps(self, values: Floats) -> GapOrder:
        n = sum(len(one.rows) for one in self.components())
        return rank_roots(values, self.count, max(n, self.count), self._may_be_convex)

    def accuracy(self, largest: float) -> float:
        large = any(isinstance(one, _LargeComponent) for one in self.components())
        return self.tol * largest if large else super().accuracy(largest)

    def notes(self, k: int | None = None) -> tuple[Note, ...]:
        notes = super().notes(k)
        if k is not None and (rejoined := len(self._parted_copies[0])):
            copies = counted(rejoined, "point")
            notes += (Note(f"Of those set aside, {copies} took the cluster of an identical point"),)
        return notes

    def _split(self, k: int) -> Split:
        points = self.graph.points
        if points is None or k == 1:
            return super()._split(k)
        if k < self.count:
            return self._joined(points, self._whole_components()[self.kept], k)
        plain = super()._split(k)
        if not self.settings.makes_any_k:
            return plain
        wider, labels = k, plain.labels[self.kept]
        for _ in range(_ROUNDS):
            needed = k + int(_outliers(labels, k).sum())
            if needed <= wider or needed >= len(labels):
                break
            wider, labels = needed, super()._split(needed).labels[self.kept]
        if wider > k and np.count_nonzero(~_outliers(labels, k)) >= k and self._gap_follows(wider):
            return self._joined(points, labels, k)
        return plain

    def _sharing(self, k: int) -> str:
        return super()._sharing(k) if self.graph.points is None else "the nearest were joined"

    def _finished(self, labels: Ints) -> Ints:
        rows, twins = self._parted_copies
        labels = labels.copy()
        labels[rows] = labels[twins]
        return number_by_size(self.graph.united(labels))

    @cached_property
    def _may_be_convex(self) -> bool:
        components = self.components()
        if not self.count == len(components) == 1:
            return False
        return may_be_convex(components[0].graph, self.pairs(components[0], 2))

    @cached_property
    def _parted_copies(self) -> tuple[Ints, Ints]:
        """Points set aside while an identical one is not, as in a mutual graph, and that one."""
        groups, kept = self.graph.twins, self.kept
        twins = np.full(len(kept), -1)
        if groups is not None:
            twins[groups[kept]] = np.flatnonzero(kept)
            twins = twins[groups]
        rows = np.flatnonzero(~kept & (twins >= 0))
        return rows, twins[rows]

    def _gap_follows(self, k: int) -> bool:
        lower, upper = np.append(0, self.smallest_values(k + 1 - self.count)[0])[-2:]
        return is_gap(lower, upper, int(self.kept.sum()))

    def _joined(self, points: Floats, labels: Ints, k: int) -> Split:
        """Reduce more than k groups to k: outliers go first, then the nearest groups are joined."""
        points, absorbed = points[self.kept], _outliers(labels, k)
        # The groups are numbered by falling size.
        absorbed[:k] = False
        if absorbed.any():
            labels = absorb_groups(points, labels, absorbed)
        if np.count_nonzero(~absorbed) > k:
            labels = link_groups(points, labels, k)
        return Split(self._finished(self.spread(labels, UNASSIGNED)))


def _weighted_by_density(graph: SimilarityGraph, spacing: Floats) -> SimilarityGraph:
    relative = spacing / np.median(spacing)
    density = relative.clip(1 / SPACING_RANGE, SPACING_RANGE) ** -DENSITY_POWER
    matrix = graph.adjacency
    weights = density.take(matrix.indices)
    np.minimum(weights, density.repeat(np.diff(matrix.indptr)), out=weights)
    weights *= matrix.data
    parts = weights, matrix.indices, matrix.indptr
    return replace(graph, adjacency=sparse.csr_array(parts, matrix.shape))


def _outliers(labels: Ints, k: int) -> Bools:
    """Which clusters are too small to count as groups."""
    mean = len(labels) / k
    least = max(min(NEIGHBORS, _OUTLIER_SHARE * mean), _NEGLIGIBLE_SHARE * mean)
    return np.bincount(labels) < least
