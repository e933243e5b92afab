"""The `auto` method for point clouds: Ng-Jordan-Weiss on a graph weighted by density."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from graphspec.clustering.gaps import FIRST_VALUES, Ranking
from graphspec.clustering.methods.base import SPLIT_COMPONENTS, Component, Method, Split, unit_rows
from graphspec.graph.components import number_by_size
from graphspec.graph.partition import UNASSIGNED
from graphspec.linalg.problem import Eigenpairs
from graphspec.measures.cuts import cluster_cuts
from graphspec.points.contraction import LARGE_CLOUD, Contraction
from graphspec.points.copies import Copies
from graphspec.points.gaps import Cloud, Trial, outliers, rank_gaps, stretched
from graphspec.points.linkage import absorb_groups, link_groups
from graphspec.points.rows import Rows
from graphspec.points.similarity.adaptive import WEAKEST_EDGE
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted
from graphspec.spectral.operator import Operator

if TYPE_CHECKING:
    from graphspec.points.graph import SimilarityGraph

# An edge weighs 1 / spacing to this power: enough to make a bridge of noise cheaper to cut than
# the waist of a long cluster. Higher powers begin to cut at chance gaps, in many
# dimensions from half of it on.
DENSITY_POWER = 8
# Spacings count up to this factor either side of the median, which keeps the range of the
# weights within what the eigensolver resolves.
SPACING_RANGE = 3.0
# Unless max_k says otherwise, the search for a gap ends at this many eigenvalues.
MOST_VALUES = 320
# LAPACK leaves residuals below this in a normalised Laplacian.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class _LargeComponent(Component):
    contraction: Contraction | None = None


class CloudAuto(Method):
    """Cuts where the points are sparse, and keeps a few outliers from using up a cluster."""

    graph: SimilarityGraph
    refines = False
    description = (
        "On the default similarity graph, each weight was divided by the larger spacing of its "
        f"two ends to the power {DENSITY_POWER}, or half that if the points filled over three "
        "dimensions. A point's spacing was its mean distance to its nearest neighbours, limited to "
        f"{SPACING_RANGE:g} times either side of the median. "
        "The coordinates were the first k eigenvectors of the symmetric normalised Laplacian, with "
        f"each row scaled to length 1; above {LARGE_CLOUD:,} points they were approximated on a "
        "contracted graph where that resolved them."
    )
    rule_description = (
        "k was placed at the best gap between the eigenvalues, taken as (λ^(1/8) + 4 λ^(1/2)) / 5. "
        "Each gap counted by how well its clusters kept their weight inside, and less if one of "
        "them was small."
    )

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
        rows = unit_rows(pairs.vectors)
        if (copy_of := self.graph.copy_of) is not None:
            # A copy weighs too little for the solver to get its entries right.
            copies = Copies.of(copy_of[component.rows])
            rows = rows[copies.first[copies.inverse]] if k <= copies.count else rows
        return pairs.values, rows

    def rank(self, k: int | None) -> Ranking:
        """Doubles the number of eigenvalues until the order of their gaps is settled."""
        max_k, count = self.settings.max_k, FIRST_VALUES
        most = MOST_VALUES if max_k is None else max(max_k + 1 - self.count, 0)
        points = self.graph.coordinates
        places = None if points is None else points[self._originals]
        cloud = Cloud(self._counts, places, self.graph.spacing is not None, cache(self._trial))
        while True:
            values = self._spectrum(count)[: self.count + most]
            gaps = rank_gaps(values, self.count, cloud)
            if not gaps.widen or count >= most:
                break
            count = min(2 * count, most)
        notes = []
        if gaps.widen and max_k is None and not gaps.clear:
            text = f"The structure goes on past the {count} eigenvalues that were ranked"
            notes.append(Note(text, (Option("max_k"), " looks for a gap further on")))
        if np.count_nonzero(self.graph.components.sizes[: self.count] > 1) > SPLIT_COMPONENTS:
            notes.append(Note(f"Looked for gaps in the {SPLIT_COMPONENTS} largest components only"))
        values = stretched(self._spectrum(max(count, (k or 0) + 1 - self.count)))
        exact = all(
            not isinstance(one, _LargeComponent)
            and one.solver.repeatable(1, self.tol).residuals.max() < _ROUNDING
            for one in self.components()
        )
        # A root has at most half the relative error of its eigenvalue.
        accuracy = 0.0 if exact else self.tol / 2 * float(values[-1])
        name = "Eigenvalue of L_sym, with the small ones stretched"
        return Ranking(gaps, values, name, accuracy, notes=tuple(notes))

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
        plain = self._plain(k)
        if not self.settings.makes_any_k:
            return plain
        wider, labels = k, plain.labels[self.kept]
        # The further clusters may go to further outliers.
        most = min(len(self._originals), k + FIRST_VALUES)
        while wider < (needed := k + int(self._outliers(labels, k).sum())) < most:
            wider, labels = needed, self._plain(needed).labels[self.kept]
        if (
            wider > k
            and np.count_nonzero(~self._outliers(labels, k)) >= k
            and self._gap_follows(wider, k)
        ):
            return self._joined(points, labels, k)
        return plain

    def _plain(self, k: int) -> Split:
        """The partition of the first k eigenvectors, in which outliers may have clusters."""
        if k not in self._plain_splits:
            self._plain_splits[k] = super()._split(k)
        return self._plain_splits[k]

    @cached_property
    def _plain_splits(self) -> dict[int, Split]:
        return {}

    def _spectrum(self, count: int) -> Floats:
        """A 0 for each component, and `count` more eigenvalues."""
        return np.append(np.zeros(self.count), self.smallest_values(count)[0])

    def _trial(self, k: int) -> Trial:
        labels = self._by_kmeans._plain(k).labels
        leaks, labels = cluster_cuts(self.graph, labels).ncuts, labels[self._originals]
        return Trial(labels, np.bincount(labels, self._counts, len(leaks)), leaks)

    @cached_property
    def _by_kmeans(self) -> CloudAuto:
        """The choice of k does not depend on the final step, which may not make every k."""
        if self.settings.assign == "kmeans":
            return self
        twin = copy(self)
        twin.settings, twin._plain_splits = replace(self.settings, assign="kmeans"), {}
        return twin

    @cached_property
    def _originals(self) -> Ints:
        """The rows of the points that are clustered, where copies count once."""
        rows = np.flatnonzero(self.kept)
        copy_of = self.graph.twins if self.graph.copy_of is None else self.graph.copy_of
        return rows if copy_of is None else rows[Copies.of(copy_of[rows]).first]

    @cached_property
    def _counts(self) -> Floats:
        """The points that each of those stands for."""
        counts = self.graph.counts
        return np.ones(len(self._originals)) if counts is None else counts[self._originals]

    def _outliers(self, labels: Ints, k: int) -> Bools:
        """Which clusters of the clustered points are too small to count as groups."""
        distinct = labels[(np.cumsum(self.kept) - 1)[self._originals]]
        return outliers(np.bincount(distinct, self._counts, labels.max() + 1), k)

    def _sharing(self, k: int) -> str:
        return super()._sharing(k) if self.graph.points is None else "the nearest were joined"

    def _finished(self, labels: Ints) -> Ints:
        rows, twins = self._parted_copies
        labels = labels.copy()
        labels[rows] = labels[twins]
        return number_by_size(self.graph.united(labels))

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

    def _gap_follows(self, wider: int, k: int) -> bool:
        """Whether the gap of `wider` beats that of k, or half its standard error.

        That asks little, since it is worse to merge two groups than to split one.
        """
        gaps = np.diff(stretched(self._spectrum(wider + 1 - self.count)))
        return bool(gaps[wider - 1] > min(gaps[k - 1], self._counts.sum() ** -0.5 / 2))

    def _joined(self, points: Rows, labels: Ints, k: int) -> Split:
        """Reduce more than k groups to k: outliers go first, then the nearest groups are joined."""
        points, absorbed = points[self.kept], self._outliers(labels, k)
        # The groups are numbered by falling size.
        absorbed[:k] = False
        if absorbed.any():
            labels = absorb_groups(points, labels, absorbed)
        if np.count_nonzero(~absorbed) > k:
            labels = link_groups(points, labels, k)
        return Split(self._finished(self.spread(labels, UNASSIGNED)))


def _weighted_by_density(graph: SimilarityGraph, spacing: Floats) -> SimilarityGraph:
    power = DENSITY_POWER if graph.flat else DENSITY_POWER / 2
    relative = spacing / np.median(spacing)
    density = relative.clip(1 / SPACING_RANGE, SPACING_RANGE) ** -power
    matrix = graph.adjacency
    weights = density.take(matrix.indices)
    np.minimum(weights, density.repeat(np.diff(matrix.indptr)), out=weights)
    weights *= matrix.data
    if (copy_of := graph.copy_of) is not None:
        # The spacing has counted the copies already. They follow their original, and add no volume.
        weights[copy_of.take(matrix.indices) == copy_of.repeat(np.diff(matrix.indptr))] *= (
            WEAKEST_EDGE
        )
    parts = weights, matrix.indices, matrix.indptr
    return replace(graph, adjacency=sparse.csr_array(parts, matrix.shape))
