"""A connected graph's partitions at every resolution, and from them one for any k.

Time and memory follow the edges, whatever k is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph
from graphspec.clustering.scales.joining import joined_down_to, pieces
from graphspec.clustering.scales.model import SAME_FIT, Fit, finest_groups
from graphspec.clustering.scales.potts import optimize
from graphspec.measures.cuts import ClusterCuts
from graphspec.runtime.arrays import Ints
from graphspec.runtime.seeding import generator

# Successive resolutions differ by this factor.
_STEP = 2.0


@dataclass(frozen=True, eq=False)
class Scale:
    """The connected clusters at one resolution."""

    labels: Ints
    resolution: float
    fit: Fit

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1


class Resolutions:
    """Starts at the partition that the model settles on, and steps coarser or finer from there."""

    def __init__(self, graph: CoarseGraph, seed: int) -> None:
        self._graph, self._seed = graph, seed
        self._finer: list[Scale] = []

    @cached_property
    def fitted(self) -> Scale:
        """The finest partition that bears out its own resolution."""
        return self._scale(*finest_groups(self._graph, generator(self._seed)))

    @cached_property
    def coarser(self) -> list[Scale]:
        """`fitted` and ever fewer unions of its clusters, down to one."""
        scales, rng = [self.fitted], generator(self._seed)
        labels, resolution = self.fitted.labels, self.fitted.resolution
        clusters, sizes = self._graph.contract(labels), np.bincount(labels)
        while len(sizes) > 1:
            resolution /= _STEP
            joined = pieces(clusters, optimize(clusters, resolution, rng))
            if joined.max() + 1 < len(sizes):
                clusters, labels = clusters.contract(joined), joined[labels]
                sizes = np.bincount(joined, sizes).astype(np.int64)
                fit = Fit.of(ClusterCuts(sizes, clusters.masses, clusters.degrees, 0.0))
                scales.append(Scale(labels.astype(np.int32), resolution, fit))
        return scales

    @property
    def best(self) -> Scale:
        """The finest of those that fits as well as any: one rate for all slights small clusters."""
        most = max(scale.fit.saved for scale in self.coarser)
        return next(one for one in self.coarser if one.fit.saved >= most - SAME_FIT * abs(most))

    def around(self, k: int) -> list[Scale]:
        """The scales from the coarsest on, up to the first with k clusters or more."""
        while (last := (self._finer or [self.fitted])[-1]).k < k:
            resolution = last.resolution * _STEP
            labels = optimize(self._graph, resolution, generator(self._seed))
            self._finer.append(self._scale(labels, resolution))
        scales = [*reversed(self.coarser), *self._finer]
        return scales[: next(at for at, scale in enumerate(scales) if scale.k >= k) + 1]

    def partition(self, k: int) -> Ints:
        """Exactly k connected clusters."""
        nearest, graph = self.around(k)[-1], self._graph
        found = [joined_down_to(graph, nearest.labels, k, nearest.resolution)]
        if self.best.k > nearest.k:
            # A low resolution can leave one giant beside some clumps. Joining avoids that.
            found.append(joined_down_to(graph, self.best.labels, k, 1 / float(graph.masses.sum())))
        return max(found, key=lambda labels: Fit.on(graph, labels).saved)

    def _scale(self, labels: Ints, resolution: float) -> Scale:
        labels = pieces(self._graph, labels)
        return Scale(labels, resolution, Fit.on(self._graph, labels))
