"""Clusters joined along their edges: down to a number, up to a size, or into one piece each."""

from collections.abc import Callable

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph, lift, renumbered
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import inlined, kernel

# A round joins at most this share of the clusters, so that its scores do not go stale.
_SHARE_A_ROUND = 0.1


def joined_down_to(graph: CoarseGraph, labels: Ints, k: int, resolution: float) -> Ints:
    """Join the pairs of clusters that lose least at this resolution, until k are left."""
    clusters, groups = graph.contract(labels), np.arange(labels.max() + 1)
    while (count := len(clusters.masses)) > k:
        masses = clusters.masses
        scores = clusters.weights - resolution * masses[clusters.sources] * masses[clusters.indices]
        most = min(count - k, 1 + int(_SHARE_A_ROUND * count))
        joined = _round(clusters, scores, np.ones(count, dtype=bool), most)
        clusters, groups = clusters.contract(joined), joined[groups]
    return groups[labels]


def small_ones_joined(graph: CoarseGraph, labels: Ints, least: int, most: int) -> Ints:
    """Give each cluster of under `least` nodes to a neighbour, if they have `most` or fewer."""
    return _absorbed(graph, labels, lambda groups: np.bincount(groups) < least, most)


def in_one_piece(graph: CoarseGraph, labels: Ints) -> Ints:
    """The same number of clusters, each connected: all but its heaviest piece join a neighbour."""
    found = pieces(graph, labels)
    if found.max() == labels.max():
        return labels
    owners, masses = lift(labels, found), np.bincount(found, graph.masses)
    order = np.lexsort((-masses, owners))
    is_main = np.zeros(len(owners), dtype=bool)
    is_main[order[np.flatnonzero(np.diff(owners[order], prepend=-1))]] = True
    anchors = is_main[found]
    return _absorbed(graph, found, lambda groups: np.bincount(groups, anchors) == 0, len(labels))


def pieces(graph: CoarseGraph, labels: Ints) -> Ints:
    """The connected pieces of the clusters."""
    roots = np.arange(len(labels))
    _unite_inside(graph.indptr, graph.indices, labels.astype(np.int32), roots)
    return renumbered(roots)


def _absorbed(
    graph: CoarseGraph, labels: Ints, must_move: Callable[[Ints], Bools], most: int
) -> Ints:
    """Join each cluster that must move to the neighbour that gets most of its weight."""
    clusters = graph.contract(labels)
    while (movers := must_move(labels)).any():
        shares = clusters.weights / clusters.degrees[clusters.sources]
        joined = _round(clusters, shares, movers, len(movers), np.bincount(labels), most)
        if joined.max() + 1 == len(joined):
            break
        clusters, labels = clusters.contract(joined), joined[labels]
    return labels


def _round(
    clusters: CoarseGraph,
    scores: Floats,
    movers: Bools,
    joins: int,
    sizes: Ints | None = None,
    most: int = 0,
) -> Ints:
    """Each cluster's group after up to `joins` of the `movers` have taken their best edge."""
    sources, roots = clusters.sources, np.arange(len(movers))
    edges = np.flatnonzero(movers[sources])
    edges = edges[np.argsort(-scores[edges], kind="stable")]
    sizes = np.zeros_like(roots) if sizes is None else sizes
    _join(sources[edges], clusters.indices[edges], movers.copy(), joins, sizes, most, roots)
    return renumbered(roots)


@inlined
def _root(roots: Ints, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node


@kernel
def _join(
    sources: Ints, targets: Ints, free: Bools, joins: int, sizes: Ints, most: int, roots: Ints
) -> None:
    """A cluster that has moved, or been joined, is not free to move again in this round."""
    for edge in range(len(sources)):
        mover, host = sources[edge], _root(roots, targets[edge])
        if joins and free[mover] and sizes[mover] + sizes[host] <= most:
            roots[mover], free[mover], free[host] = host, False, False
            sizes[host] += sizes[mover]
            joins -= 1
    for node in range(len(roots)):
        roots[node] = _root(roots, node)


@kernel
def _unite_inside(indptr: Ints, indices: Ints, labels: Ints, roots: Ints) -> None:
    for node in range(len(labels)):
        own = _root(roots, node)
        for edge in range(indptr[node], indptr[node + 1]):
            if indices[edge] < node and labels[indices[edge]] == labels[node]:
                other = _root(roots, indices[edge])
                roots[max(own, other)] = min(own, other)
                own = min(own, other)
    for node in range(len(roots)):
        roots[node] = _root(roots, node)
