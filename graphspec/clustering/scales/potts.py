"""Partitions at a given resolution, by moving nodes and then whole groups (Blondel et al.).

The objective is Σ weight inside a cluster - resolution · mass(cluster)² / 2. With degrees for
masses it is the likelihood of the planted-partition model, and with masses of 1 the constant
Potts model.
"""

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph, renumbered
from graphspec.measures.cuts import cluster_sums
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import kernel

# A gain below this share may be rounding, and could cycle for ever.
_ROUNDING = 1e-10
# Later sweeps move next to nothing that the next level would not.
_MAX_SWEEPS = 10
# Nodes that are visited one after another.
_RUN = 256


def optimize(
    graph: CoarseGraph, resolution: float, rng: np.random.Generator, start: Ints | None = None
) -> Ints:
    """Move nodes, do the same with the clusters as nodes, and then move the nodes once more."""
    labels = move_nodes(graph, resolution, rng, start)
    count = int(labels.max()) + 1
    if count == len(labels):
        return labels
    joined = optimize(graph.contract(labels), resolution, rng)
    if joined.max() + 1 == count:
        return labels
    return move_nodes(graph, resolution, rng, joined[labels])


def move_nodes(
    graph: CoarseGraph, resolution: float, rng: np.random.Generator, start: Ints | None = None
) -> Ints:
    """Move single nodes to their best cluster, from `start` or from a cluster each."""
    n = len(graph.masses)
    labels = (np.arange(n) if start is None else start).astype(np.int32)
    # A node that is better off alone takes the number n above its own, if that is free.
    clusters = cluster_sums(labels, graph.masses, 2 * n), np.bincount(labels, minlength=2 * n)
    order, active = visiting_order(n, rng), np.ones(n, dtype=bool)
    scratch = np.zeros(2 * n), np.empty(n + 1, dtype=np.int32)
    for _ in range(_MAX_SWEEPS):
        if not _sweep(
            *graph.edges, graph.masses, order, labels, active, *clusters, resolution, *scratch
        ):
            break
    return renumbered(labels)


def visiting_order(n: int, rng: np.random.Generator) -> Ints:
    """The nodes in random order, but near ones together, whose edges then share the cache."""
    runs = rng.permutation(-(-n // _RUN))[:, None] * _RUN
    order = (runs + rng.permutation(_RUN)).ravel()
    return order[order < n]


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    masses: Floats,
    order: Ints,
    labels: Ints,
    active: Bools,
    totals: Floats,
    sizes: Ints,
    resolution: float,
    links: Floats,
    linked: Ints,
) -> int:
    """Move each active node to its best cluster, wake its neighbours, and count the moves."""
    moves = 0
    for node in order:
        if not active[node]:
            continue
        active[node] = False
        own, count = labels[node], 0
        for edge in range(indptr[node], indptr[node + 1]):
            cluster = labels[indices[edge]]
            linked[count] = cluster
            count += links[cluster] == 0
            links[cluster] += weights[edge]
        sizes[own] -= 1
        totals[own] = totals[own] - masses[node] if sizes[own] else 0.0
        price = resolution * masses[node]
        target, best = own, links[own] * (1 + _ROUNDING) - price * totals[own] * (1 - _ROUNDING)
        if best < 0 and sizes[len(labels) + node] == 0:
            target, best = len(labels) + node, 0.0
        for i in range(count):
            cluster = linked[i]
            gain = links[cluster] - price * totals[cluster]
            links[cluster] = 0.0
            if gain > best:
                target, best = cluster, gain
        sizes[target] += 1
        totals[target] += masses[node]
        if target != own:
            labels[node] = target
            moves += 1
            for edge in range(indptr[node], indptr[node + 1]):
                active[indices[edge]] |= labels[indices[edge]] != target
    return moves
