"""Ever coarser copies of a graph, in which one node stands for a tight group of nodes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.measures.cuts import Objective, cluster_sums, node_masses
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel

# A level that keeps more than this share of its nodes is the last.
_STALLED = 0.9


@dataclass(frozen=True)
class CoarseGraph:
    """A graph in CSR form without self-loops. A cluster's term is its cut over its mass."""

    indptr: Ints
    indices: Ints
    weights: Floats
    degrees: Floats
    masses: Floats

    @classmethod
    def from_graph(cls, graph: Graph, objective: Objective) -> "CoarseGraph":
        """Return the finest level, on the one set of types that the kernels are compiled for."""
        return cls.from_matrix(graph.adjacency, graph.degrees, node_masses(graph, objective))

    @classmethod
    def from_matrix(
        cls, matrix: sparse.csr_array, degrees: Floats | None = None, masses: Floats | None = None
    ) -> "CoarseGraph":
        """The same for an adjacency matrix. By default the masses are the degrees."""
        degrees = matrix.sum(axis=1) if degrees is None else degrees
        return cls(
            np.require(matrix.indptr, np.int64, ["C", "W"]),
            np.require(matrix.indices, np.int32, ["C", "W"]),
            np.require(matrix.data, np.float64, ["C", "W"]),
            degrees.copy(),
            (degrees if masses is None else masses).copy(),
        )

    @property
    def edges(self) -> tuple[Ints, Ints, Floats]:
        """The three CSR arrays, as the kernels take them."""
        return self.indptr, self.indices, self.weights

    def outward(self, labels: Ints) -> Floats:
        """The weight of each node's edges to other clusters."""
        outward = np.empty(len(labels))
        _sum_outward(*self.edges, labels, outward)
        return outward

    @property
    def sources(self) -> Ints:
        """The node in whose row each entry of `indices` stands."""
        return np.arange(len(self.masses), dtype=np.int32).repeat(np.diff(self.indptr))

    def inside(self, labels: Ints) -> "CoarseGraph":
        """The same nodes and masses, with only the edges inside the clusters."""
        sources = self.sources
        kept = (labels[sources] == labels[self.indices]) & (labels[sources] >= 0)
        sources, weights, n = sources[kept], self.weights[kept], len(labels)
        indptr = np.append(0, np.bincount(sources, minlength=n).cumsum())
        degrees = cluster_sums(sources, weights, n)
        return CoarseGraph(indptr, self.indices[kept], weights, degrees, self.masses)

    def contract(self, groups: Ints) -> "CoarseGraph":
        """Merge each group into one node. Any union of groups keeps its cut and its mass."""
        count = int(groups.max()) + 1
        indptr, degrees = np.zeros(count + 1, dtype=np.int64), np.zeros(count)
        indices, weights = np.empty_like(self.indices), np.empty_like(self.weights)
        first, following, slots = np.full(count, -1), np.empty_like(groups), np.full(count, -1)
        _contract(*self.edges, groups, first, following, slots, indptr, indices, weights, degrees)
        used = slice(indptr[-1])
        return CoarseGraph(
            indptr, indices[used], weights[used], degrees, cluster_sums(groups, self.masses)
        )


def coarsen(
    level: CoarseGraph, regions: Ints, rng: np.random.Generator
) -> tuple[list[CoarseGraph], list[Ints]]:
    """Group nodes within their regions, over and over, until each region is about one node.

    Returns the levels, finest first, and for each but the last its nodes' groups in the next.
    """
    levels = [level]
    groupings: list[Ints] = []
    while True:
        n = len(regions)
        groups = np.full(n, -1)
        # Light nodes choose first, so that a dangling group closes before the core absorbs it.
        order = np.argsort(level.degrees * rng.uniform(0.5, 1.5, n))
        count = _group(*level.edges, level.masses, regions, order, groups, np.zeros(n))
        if count > _STALLED * n:
            return levels, groupings
        level, regions = level.contract(groups), lift(regions, groups)
        levels.append(level)
        groupings.append(groups)


def renumbered(labels: Ints) -> Ints:
    """The same clusters, numbered from 0 without gaps."""
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def lift(labels: Ints, groups: Ints) -> Ints:
    """Return each group's label, given that of its nodes."""
    lifted = np.empty(groups.max() + 1, dtype=np.int64)
    lifted[groups] = labels
    return lifted


@kernel
def _sum_outward(
    indptr: Ints, indices: Ints, weights: Floats, labels: Ints, outward: Floats
) -> None:
    for node in range(len(labels)):
        total = 0.0
        for edge in range(indptr[node], indptr[node + 1]):
            total += weights[edge] * (labels[indices[edge]] != labels[node])
        outward[node] = total


@kernel
def _group(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    masses: Floats,
    regions: Ints,
    order: Ints,
    groups: Ints,
    group_masses: Floats,
) -> int:
    """Join each free node to the neighbour in its region with the largest w/m_u + w/m_v.

    A neighbour that is already in a group counts with that group's mass. Joining it is allowed,
    because pairs alone would shrink a star by one leaf a level.
    """
    count = 0
    for node in order:
        if groups[node] >= 0:
            continue
        partner, best = node, 0.0
        for edge in range(indptr[node], indptr[node + 1]):
            other = indices[edge]
            if regions[other] == regions[node]:
                mass = masses[other] if groups[other] < 0 else group_masses[groups[other]]
                rating = weights[edge] / masses[node] + weights[edge] / mass
                if rating > best:
                    partner, best = other, rating
        if groups[partner] < 0:
            groups[partner] = count
            group_masses[count] = masses[partner]
            count += 1
        groups[node] = groups[partner]
        group_masses[groups[node]] += masses[node]
    return count


@kernel
def _contract(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    groups: Ints,
    first: Ints,
    following: Ints,
    slots: Ints,
    new_indptr: Ints,
    new_indices: Ints,
    new_weights: Floats,
    new_degrees: Floats,
) -> None:
    """Sum the edges between groups. `first` and `following` chain each group's nodes."""
    for node in range(len(groups)):
        following[node] = first[groups[node]]
        first[groups[node]] = node
    filled = 0
    for group in range(len(first)):
        start, degree, node = filled, 0.0, first[group]
        while node >= 0:
            for edge in range(indptr[node], indptr[node + 1]):
                other = groups[indices[edge]]
                if other == group:
                    continue
                if slots[other] < start:
                    slots[other] = filled
                    new_indices[filled], new_weights[filled] = other, 0.0
                    filled += 1
                new_weights[slots[other]] += weights[edge]
                degree += weights[edge]
            node = following[node]
        new_indptr[group + 1], new_degrees[group] = filled, degree
