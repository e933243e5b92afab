"""The `auto` method for point clouds: Ng-Jordan-Weiss on a graph weighted by density."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from graphspec.clustering.assign.rows import ANY_K
from graphspec.clustering.gaps import Ranking
from graphspec.clustering.methods.base import Clusterer, Split
from graphspec.clustering.methods.textbook import NgJordanWeiss, Part
from graphspec.graph.components import number_by_size
from graphspec.graph.graph import Graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.points.contraction import LARGE_CLOUD, cloud_eigenpairs
from graphspec.points.copies import find_copies
from graphspec.points.gaps import ROOT, is_gap, may_be_convex, rank_roots
from graphspec.points.graph import SimilarityGraph
from graphspec.points.linkage import absorb_groups, link_groups
from graphspec.points.similarity.adaptive import NEIGHBORS
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.messages import counted

# An edge weighs 1 / spacing to this power: enough to make a bridge of noise cheaper to cut than
# the waist of a long cluster. Higher powers begin to cut at chance gaps.
DENSITY_POWER = 8
# Spacings count up to this factor either side of the median, which keeps the range of the
# weights within what the eigensolver resolves.
SPACING_RANGE = 3.0


class CloudAuto(NgJordanWeiss):
    """Cuts where the points are sparse, whatever the shape of the groups."""

    values_name = "Fifth root of the eigenvalue of L_sym, weighted by density"
    tol = 1e-2
    description = (
        "On the default similarity graph, each weight was divided by the larger spacing of its "
        f"two ends to the power {DENSITY_POWER}, where a point's spacing is its mean distance to "
        f"its neighbours, limited to {SPACING_RANGE:g} times either side of the median. The "
        "coordinates were the first k eigenvectors of the symmetric normalised Laplacian, with "
        f"each row scaled to length 1; above {LARGE_CLOUD:,} points they were approximated on a "
        "contracted graph where that resolved them."
    )
    rule_description = "k was placed at the widest gap between the fifth roots of the eigenvalues."

    def prepare(self, graph: Graph) -> Graph:
        if graph.spacing is None:
            return graph
        relative = graph.spacing / np.median(graph.spacing)
        density = relative.clip(1 / SPACING_RANGE, SPACING_RANGE) ** -DENSITY_POWER
        matrix = graph.adjacency
        weights = density.take(matrix.indices)
        np.minimum(weights, density.repeat(np.diff(matrix.indptr)), out=weights)
        weights *= matrix.data
        adjacency = sparse.csr_array((weights, matrix.indices, matrix.indptr), matrix.shape)
        return SimilarityGraph(adjacency, graph.names, points=graph.points)

    def solve(self, graph: Graph, count: int, *, seed: int, solver: str) -> Eigenpairs:
        return cloud_eigenpairs(graph, count, tol=self.tol, seed=seed, solver=solver)

    def ranked(self, values: Floats) -> Floats:
        return values ** (1 / ROOT)

    def rank(self, parts: Sequence[Part], values: Floats, components: int) -> Ranking:
        n = sum(part.graph.n_nodes for part in parts)
        convex = components == len(parts) == 1 and may_be_convex(parts[0].graph, parts[0].pairs)
        return rank_roots(values, components, max(n, components), convex)


# Strays have fewer points than a neighbourhood and under this share of the mean cluster's,
_STRAY_SHARE = 0.05
# or under this share whatever their number.
_NEGLIGIBLE_SHARE = 0.001
# How often the search for more clusters is repeated when it finds further strays.
_ROUNDS = 3


class CloudClusterer(Clusterer):
    """Keeps a few stray points from using up a cluster while real groups have to share one."""

    def split(self, k: int) -> Split:
        points = self.selection.graph.points
        if points is None or k == 1:
            return super().split(k)
        if k < self.selection.count:
            return self._joined(points, self.selection.labels, k)
        plain = super().split(k)
        if self.options.assign not in ANY_K:
            return plain
        wider, labels = k, plain.labels[self.selection.kept]
        for _ in range(_ROUNDS):
            needed = k + int(_strays(labels, k).sum())
            if needed <= wider or needed >= self.pieces.most_clusters:
                break
            wider, labels = needed, super().split(needed).labels[self.selection.kept]
        if wider > k and np.count_nonzero(~_strays(labels, k)) >= k and self._gap_follows(wider):
            return self._joined(points, labels, k)
        return plain

    def notes(self, k: int) -> tuple[str, ...]:
        count, notes = self.selection.count, super().notes(k)
        if 1 < k < count and self.selection.graph.points is not None:
            note = f"There are {count:,} components for {k:,} clusters, so the nearest were joined."
            notes = (*self.selection.notes, note)
        if rejoined := len(self._parted_copies[0]):
            copies = counted(rejoined, "point")
            notes += (f"Of those set aside, {copies} took the cluster of an identical point.",)
        return notes

    @cached_property
    def _parted_copies(self) -> tuple[Ints, Ints]:
        """Points set aside while an identical one is not, as in a mutual graph, and that one."""
        points, kept = self.selection.whole.points, self.selection.kept
        twins = np.full(len(kept), -1)
        if points is not None and not kept.all():
            groups = find_copies(points).inverse
            twins[groups[kept]] = np.flatnonzero(kept)
            twins = twins[groups]
        rows = np.flatnonzero(~kept & (twins >= 0))
        return rows, twins[rows]

    def _finish(self, labels: Ints) -> Ints:
        labels, (rows, twins) = super()._finish(labels), self._parted_copies
        if not len(rows):
            return labels
        labels[rows] = labels[twins]
        return number_by_size(labels)

    def _gap_follows(self, k: int) -> bool:
        values = self.pieces.values(k + 1 - self.selection.count)
        return is_gap(values[k - 1], values[k], self.selection.graph.n_nodes)

    def _joined(self, points: Floats, labels: Ints, k: int) -> Split:
        """Reduce more than k groups to k: strays go first, then the nearest groups are joined."""
        absorbed = _strays(labels, k)
        # The groups are numbered by falling size.
        absorbed[:k] = False
        if absorbed.any():
            labels = absorb_groups(points, labels, absorbed)
        if np.count_nonzero(~absorbed) > k:
            labels = link_groups(points, labels, k)
        return Split(self._finish(labels))


def _strays(labels: Ints, k: int) -> Bools:
    mean = len(labels) / k
    return np.bincount(labels) < max(min(NEIGHBORS, _STRAY_SHARE * mean), _NEGLIGIBLE_SHARE * mean)
