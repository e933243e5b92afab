"""The smallest tight groups, such as protein complexes, and groups of a size that one can study."""

from dataclasses import replace

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph, renumbered
from graphspec.clustering.scales.joining import pieces, small_ones_joined
from graphspec.clustering.scales.nesting import split_by_fit
from graphspec.clustering.scales.potts import optimize
from graphspec.graph.partition import UNASSIGNED
from graphspec.measures.cuts import cluster_sums, ratio
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel
from graphspec.runtime.seeding import generator

# A member must be tied to its group by this much a fellow member, where a firm edge counts 1.
DENSITY = 0.2
# A pair is only an edge.
LEAST_SIZE = 3
# In a network that is denser than that as a whole, a group must nearly reach the whole's density.
_NEARLY = 0.99
# A cluster that is too large is split at resolutions that rise by this factor.
_STEP = 1.5


def tight_groups(graph: CoarseGraph, rng: np.random.Generator, within: Ints | None = None) -> Ints:
    """Connected groups under the constant Potts model, `within` some clusters if they are given.

    An edge counts for more if its ends share neighbours, as chance or false edges seldom do.
    """
    n = len(graph.masses)
    shared = np.zeros(len(graph.weights))
    _shared_neighbors(*graph.edges, np.zeros(n), np.zeros(n), np.zeros(n), shared)
    weights = graph.weights * np.sqrt(shared)
    firm = replace(graph, weights=weights, masses=np.ones(n))
    density = max(DENSITY, _NEARLY * float(weights.sum()) / max(n * (n - 1), 1))
    firm = firm if within is None else firm.inside(within)
    return pieces(firm, optimize(firm, density, rng))


def within_sizes(graph: CoarseGraph, labels: Ints, least: int, most: int, seed: int) -> Ints:
    """Connected clusters of up to `most` nodes, with those under `least` joined where they can.

    A large cluster is split into the groups that its edges bear out, and only then by force.
    """
    labels = pieces(graph, labels)
    while (finer := split_by_fit(graph, labels, seed, most + 1)) is not None:
        labels = finer
    return small_ones_joined(
        graph, split_down_to(graph, labels, most, generator(seed)), least, most
    )


def split_down_to(graph: CoarseGraph, labels: Ints, most: int, rng: np.random.Generator) -> Ints:
    """Split each cluster of over `most` nodes by its own modularity, ever more finely."""
    labels, resolution = pieces(graph, labels), 1.0
    while (large := (np.bincount(labels) > most)[labels]).any():
        part = graph.inside(np.where(large, labels, UNASSIGNED))
        # In these units one resolution serves clusters of any volume.
        volumes = cluster_sums(labels, part.degrees)[labels]
        part = replace(part, masses=ratio(part.degrees, np.sqrt(volumes)))
        found = pieces(part, optimize(part, resolution, rng))
        finer = renumbered(np.where(large, len(labels) + found, labels))
        resolution *= 1 if finer.max() > labels.max() and resolution == 1 else _STEP
        labels = finer
    return labels


def without_small(labels: Ints, least: int) -> Ints:
    """The nodes of clusters under `least` nodes become unassigned."""
    kept = np.bincount(labels) >= least
    return np.where(kept, np.cumsum(kept) - 1, UNASSIGNED)[labels]


@kernel
def _shared_neighbors(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    loops: Floats,
    lengths: Floats,
    own: Floats,
    cosines: Floats,
) -> None:
    """For each edge, the cosine between its ends' rows, with each node its own closest neighbour.

    A pair is summed along the row of the end with fewer edges, so that hubs cost little.
    """
    for node in range(len(loops)):
        for edge in range(indptr[node], indptr[node + 1]):
            loops[node] = max(loops[node], weights[edge])
            lengths[node] += weights[edge] ** 2
        lengths[node] = (lengths[node] + loops[node] ** 2) ** 0.5
    for node in range(len(loops)):
        for edge in range(indptr[node], indptr[node + 1]):
            own[indices[edge]] = weights[edge]
        own[node], count = loops[node], indptr[node + 1] - indptr[node]
        for edge in range(indptr[node], indptr[node + 1]):
            other = indices[edge]
            if (indptr[other + 1] - indptr[other], other) < (count, node):
                total, back = weights[edge] * loops[other], edge
                for step in range(indptr[other], indptr[other + 1]):
                    total += weights[step] * own[indices[step]]
                    back = step if indices[step] == node else back
                scale = lengths[node] * lengths[other]
                cosines[edge] = cosines[back] = total / scale if scale > 0 else 0.0
        for edge in range(indptr[node], indptr[node + 1]):
            own[indices[edge]] = 0.0
        own[node] = 0.0
