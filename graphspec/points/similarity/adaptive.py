"""The default similarity graph, which adapts to the density around each point."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from graphspec.points.copies import Copies
from graphspec.points.neighbors.search import Neighbors
from graphspec.points.similarity.edges import locally_scaled, neighbor_adjacency, pair_adjacency
from graphspec.points.similarity.space import SCALE_NEIGHBOR, Space, positive
from graphspec.runtime.arrays import Floats
from graphspec.runtime.threads import parallel_map, row_chunks

# Fewer make the density too noisy to follow; more cost time and gain nothing.
NEIGHBORS = 15
# Softer weights join the turns of a spiral; sharper ones break sparse groups apart.
SHARPNESS = 2.5
# The weight at which an edge stops falling. A far group then still counts as connected: a weight
# below rounding error would leave the spectrum with a spurious zero.
WEAKEST_EDGE = 1e-8
# On a line no path leads around a chance gap, so neighbourhoods are up to this many times larger.
_LINE_WIDENING = 4
# Rows whose weights are computed at a time, within the cache.
_CHUNK = 4096


def adaptive_graph(space: Space, n_neighbors: int | None) -> tuple[sparse.csr_array, Floats, str]:
    """The adjacency matrix, each point's spacing, and a phrase that says how they were made.

    Neighbours are sought among the distinct points, and each copy is joined to its original.
    """
    distinct, copies = space.distinct, space.copies
    widening = 1
    if space.points.shape[1] == 1:
        widening = int(np.clip(len(distinct) // (_LINE_WIDENING * NEIGHBORS), 1, _LINE_WIDENING))
    k = min(n_neighbors or widening * NEIGHBORS, len(distinct) - 1)
    nearest = min(k, widening * SCALE_NEIGHBOR)
    if k == 0:
        return _copy_edges(copies), np.ones(len(space)), "graph of one point and its copies"
    found = distinct.neighbors(k)
    weights = _weights(found, nearest)
    adjacency = neighbor_adjacency(found.indices, weights)
    spacing = positive(found.distances.mean(axis=1))
    if copies.any:
        edges = sparse.triu(adjacency, format="coo")
        ends = copies.first[edges.row], copies.first[edges.col]
        adjacency = pair_adjacency(*ends, edges.data, len(space)) + _copy_edges(copies)
        crowding = _crowding(copies, found) ** (1 / space.points.shape[1])
        spacing = (spacing / crowding)[copies.inverse]
    what = (
        f"{k}-nearest-neighbour graph with weights exp(-{SHARPNESS:g} d² / σ_i σ_j), where σ_i is "
        f"the mean distance to the nearest {nearest}"
    )
    return adjacency, spacing, what


def _weights(found: Neighbors, nearest: int) -> Floats:
    scales = positive(found.distances[:, :nearest].mean(axis=1))
    widths = scales / SHARPNESS**0.5
    weights = np.empty(found.indices.shape)

    def weigh(rows: slice) -> None:
        ends = widths[rows, None], widths[found.indices[rows]]
        np.maximum(locally_scaled(found.distances[rows], *ends), WEAKEST_EDGE, out=weights[rows])

    parallel_map(weigh, row_chunks(len(weights), _CHUNK))
    return weights


def _copy_edges(copies: Copies) -> sparse.csr_array:
    n = len(copies.inverse)
    later = np.delete(np.arange(n), copies.first)
    return pair_adjacency(copies.first[copies.inverse[later]], later, np.ones(len(later)), n)


def _crowding(copies: Copies, found: Neighbors) -> Floats:
    """How often the points around each one are repeated: in rounded data, that is the density.

    A geometric mean keeps one much-repeated point from making a peak.
    """
    logs = np.log(np.bincount(copies.inverse))
    nearest = logs[found.indices[:, :SCALE_NEIGHBOR]]
    return np.exp((logs + nearest.sum(axis=1)) / (1 + nearest.shape[1]))
