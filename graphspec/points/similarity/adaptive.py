"""The default similarity graph, which adapts to the density around each point."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from graphspec.points.copies import Copies
from graphspec.points.neighbors.search import Neighbors
from graphspec.points.similarity.edges import locally_scaled, neighbor_adjacency, pair_adjacency
from graphspec.points.similarity.space import NEIGHBORS, SCALE_NEIGHBOR, Space, positive
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel
from graphspec.runtime.threads import parallel_map, row_chunks

# Softer weights join the turns of a spiral; sharper ones break sparse groups apart.
SHARPNESS = 2.5
# The weight at which an edge stops falling. A far group then still counts as connected: a weight
# below rounding error would leave the spectrum with a spurious zero.
WEAKEST_EDGE = 1e-8
# A cloud is flat if it fills up to three dimensions, however many its columns are. In more, even
# near points share few neighbours, and a point's spacing says more of its noise than of density.
FLAT_DIMENSIONS = 3.5
# On a line no path leads around a chance gap, so neighbourhoods are up to this many times larger.
_LINE_WIDENING = 4
# Rows whose weights a thread computes at a time.
_CHUNK = 2**14


def adaptive_graph(
    space: Space, n_neighbors: int | None
) -> tuple[sparse.csr_array, Floats, bool, str]:
    """The adjacency matrix, each point's spacing, whether the cloud is flat, and a description.

    Neighbours are sought among the distinct points, and each copy is joined to its original.
    """
    distinct, copies = space.distinct, space.copies
    widening = 1
    if space.points.shape[1] == 1:
        widening = int(np.clip(len(distinct) // (_LINE_WIDENING * NEIGHBORS), 1, _LINE_WIDENING))
    k = min(n_neighbors or widening * NEIGHBORS, len(distinct) - 1)
    nearest = min(k, widening * SCALE_NEIGHBOR)
    if k == 0:
        return _copy_edges(copies), np.ones(len(space)), True, "graph of one point and its copies"
    found = distinct.neighbors(k)
    spacing = positive(found.distances[:, :nearest].mean(axis=1))
    flat = _is_flat(found)
    adjacency = neighbor_adjacency(found.indices, _weights(found, spacing, flat))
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
    shared = ", times the squared share of neighbours in common" if flat else ""
    return adjacency, spacing, flat, what + shared


def _is_flat(found: Neighbors) -> bool:
    """In D dimensions, the logarithm of a ball's radius over a point's within it averages 1 / D."""
    distances = positive(found.distances[:: len(found.distances) // _CHUNK + 1])
    logs = np.log(distances[:, -1:] / distances[:, :-1])
    return bool(FLAT_DIMENSIONS * logs.sum() >= logs.size)


def _weights(found: Neighbors, spacing: Floats, flat: bool) -> Floats:
    widths, indices = spacing / SHARPNESS**0.5, np.ascontiguousarray(found.indices, np.int32)
    weights = np.empty(indices.shape)

    def weigh(rows: slice) -> None:
        own = locally_scaled(found.distances[rows], widths[rows, None], widths[indices[rows]])
        if flat:
            shares = np.empty(own.shape)
            _share_in_common(indices, rows.start, np.zeros(len(indices), dtype=np.uint8), shares)
            own *= shares**2
        np.maximum(own, WEAKEST_EDGE, out=weights[rows])

    parallel_map(weigh, row_chunks(len(weights), _CHUNK))
    return weights


@kernel
def _share_in_common(indices: Ints, start: int, marks: Ints, shares: Floats) -> None:
    """How much of a point's neighbourhood, itself included, each of its neighbours has too.

    The ends of an edge that jumps from one ring or arm to the next have little in common.
    """
    count, k = shares.shape
    for row in range(count):
        point = start + row
        marks[point] = 1
        for place in range(k):
            marks[indices[point, place]] = 1
        for place in range(k):
            other, common = indices[point, place], 1.0
            for theirs in range(k):
                common += marks[indices[other, theirs]]
            shares[row, place] = common / (k + 1)
        marks[point] = 0
        for place in range(k):
            marks[indices[point, place]] = 0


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
