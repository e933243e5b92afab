"""Sums over the edges in some rows of W: the whole matrix here, or one worker's share of it."""

import numpy as np
from scipy import sparse

from graphspec.graph.traversal import LARGE_MATRIX
from graphspec.linalg.blocks import LANES, copy_into, empty_block
from graphspec.linalg.operator import SparseOperator
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel
from graphspec.runtime.threads import parallel_map, row_chunks

# Temporary arrays of this many values stay in the cache.
_VALUES_A_STEP = 2**17
# A dense table of weights between this many clusters still fits in the cache.
_TABLE_CLUSTERS = 256
# The rows are summed in this many parts on any number of threads, and so in one order.
_PARTS = 16


def neighbor_sum(rows: sparse.csr_array, block: Floats) -> Floats:
    """rows @ block, in float64."""
    if rows.nnz < LARGE_MATRIX or block.ndim == 1 or block.shape[1] < 2:
        return rows @ block
    n, width = block.shape
    operator, result = SparseOperator(rows), np.empty((rows.shape[0], width))
    # One cache line of columns at a time is as quick as all at once, in a fraction of the memory.
    narrow, sums = (empty_block(size, LANES, np.float64) for size in (n, len(result)))
    narrow.fill(0)
    for columns in row_chunks(width, LANES):
        used = slice(columns.stop - columns.start)
        copy_into(narrow[:, used], block[:, columns])
        copy_into(result[:, columns], operator.product(narrow, out=sums)[:, used])
    return result


def weights_between(
    rows: sparse.csr_array, row_labels: Ints, labels: Ints, k: int
) -> sparse.csr_array:
    """HᵀWH, for the n × k indicator matrix H of ``labels``. A label of -1 is a row of zeros."""
    index, height = rows.indices.dtype, rows.shape[0]
    # Unassigned nodes gather in a spare cluster, which is cut off at the end.
    own, theirs = (np.where(one < 0, k, one).astype(index) for one in (row_labels, labels))
    if rows.nnz >= LARGE_MATRIX and k <= _TABLE_CLUSTERS:

        def table(part: slice) -> Floats:
            sums = np.zeros((k + 1, k + 1))
            pointers = rows.indptr[part.start : part.stop + 1]
            _add_to_table(pointers, rows.indices, rows.data, own[part], theirs, sums)
            return sums

        tables = parallel_map(table, row_chunks(height, -(-height // _PARTS)))
        return sparse.csr_array(np.sum(tables, axis=0)[:k, :k])
    # Renaming W's columns by cluster gives WH at once; the product below adds up the repeats.
    to_clusters = sparse.csr_array(
        (rows.data, theirs.take(rows.indices), rows.indptr), shape=(height, k + 1)
    )
    members = sparse.csr_array(
        (np.ones(height), (own, np.arange(height, dtype=index))), shape=(k + 1, height)
    )
    return (members @ to_clusters)[:k, :k]


def edge_energy(rows: sparse.csr_array, block: Floats, first_row: int = 0) -> Floats:
    """½ Σ abs(w_ij) sᵀs over some rows of W, for s = f_i - sign(w_ij) f_j and rows f of `block`."""
    total = np.zeros((block.shape[1], block.shape[1]))
    for entries in row_chunks(rows.nnz, max(_VALUES_A_STEP // block.shape[1], 1)):
        own = rows.indptr.searchsorted(np.arange(entries.start, entries.stop), side="right") - 1
        weights = rows.data[entries, None]
        steps = block[first_row + own] - np.sign(weights) * block[rows.indices[entries]]
        steps *= np.sqrt(np.abs(weights))
        total += steps.T @ steps
    return total / 2


@kernel(always=True)
def _add_to_table(
    indptr: Ints, indices: Ints, data: Floats, own: Ints, theirs: Ints, sums: Floats
) -> None:
    for row in range(len(own)):
        line = sums[own[row]]
        # Unsigned positions spare numba its test for a negative index.
        for entry in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            line[np.uint32(theirs[np.uint32(indices[entry])])] += data[entry]
