"""The sparse similarity graphs: each point linked to its nearest neighbours, or within a radius."""

import numpy as np
from scipy import sparse

from graphspec.points.neighbors import TREE_DIMENSIONS
from graphspec.points.space import Space
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.threads import parallel_map, row_chunks

# A pair, its distance and its weight, and then both directions of it in the matrix.
BYTES_PER_PAIR = 80
# Rows whose distances to all points tell how many pairs a radius will give.
SAMPLE_ROWS = 64
# Entries of the distance or similarity matrix that a thread holds at a time.
BLOCK_ENTRIES = 2**20
# The search reaches this much further, so that one formula decides on the pairs at the radius.
_ROUNDING = 1e-9


def neighbor_adjacency(indices: Ints, weights: Floats, *, mutual: bool = False) -> sparse.csr_array:
    """Join i and j if either lists the other as a neighbour, or with ``mutual`` if both do."""
    n, k = indices.shape
    index = sparse.get_index_dtype(maxval=2 * n * k + n)
    listed = sparse.csr_array(
        (weights.ravel(), indices.astype(index).ravel(), k * np.arange(n + 1, dtype=index)), (n, n)
    )
    # Transposing sorts each row, faster than sorting does.
    reverse = listed.T.tocsr()
    listed = reverse.T.tocsr()
    return listed.minimum(reverse) if mutual else listed.maximum(reverse)


def pair_adjacency(first: Ints, second: Ints, weights: Floats, n: int) -> sparse.csr_array:
    """The symmetric matrix of pairs that are listed once each."""
    index = sparse.get_index_dtype(maxval=max(n, 2 * len(first)))
    half = sparse.csr_array((weights, (first.astype(index), second.astype(index))), (n, n))
    return half + half.T


def pairs_within(space: Space, radius: float) -> tuple[Ints, Ints, Floats]:
    """Every pair i < j at a distance of at most ``radius``, with that distance."""
    n = len(space)
    sample = np.linspace(0, n - 1, min(n, SAMPLE_ROWS)).astype(np.intp)
    reached = [np.count_nonzero(space.distances(row[None]) <= radius) for row in sample]
    count = np.mean(reached) * n / 2
    what = f"a graph of about {count:,.0f} edges"
    require_memory(BYTES_PER_PAIR * count, what, "link fewer pairs, or use kind='knn'")
    if space.metric.precomputed or space.points.shape[1] > TREE_DIMENSIONS:
        return _scanned_pairs(space, radius)
    return _tree_pairs(space, radius)


def matrix_blocks(n: int) -> list[slice]:
    """The rows of an n × n matrix, in blocks of a bounded size."""
    return row_chunks(n, BLOCK_ENTRIES // n + 1)


def _tree_pairs(space: Space, radius: float) -> tuple[Ints, Ints, Floats]:
    from scipy.spatial import KDTree

    points, metric = space.prepared, space.metric
    reach = metric.to_measured(radius) * (1 + _ROUNDING)
    first, second = KDTree(points).query_pairs(reach, metric.power, output_type="ndarray").T
    distances = np.empty(len(first))
    for part in row_chunks(len(first), BLOCK_ENTRIES // TREE_DIMENSIONS):
        distances[part] = metric.along(points[first[part]] - points[second[part]])
    inside = distances <= radius
    return first[inside], second[inside], distances[inside]


def _scanned_pairs(space: Space, radius: float) -> tuple[Ints, Ints, Floats]:
    def scan(rows: slice) -> tuple[Ints, Ints, Floats]:
        distances = space.distances(rows)
        first, second = np.nonzero(np.triu(distances <= radius, rows.start + 1))
        return first + rows.start, second, distances[first, second]

    first, second, distances = zip(*parallel_map(scan, matrix_blocks(len(space))), strict=True)
    return np.concatenate(first), np.concatenate(second), np.concatenate(distances)
