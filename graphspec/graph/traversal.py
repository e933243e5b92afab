"""Walks over an adjacency matrix: by SciPy where it is small, by kernels where it is large."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel

# From this many entries the eigensolver starts numba anyway, and kernels beat SciPy severalfold.
LARGE_MATRIX = 200_000


@dataclass(frozen=True, eq=False)
class Traversal:
    """A breadth-first search of each component in turn, from its first node.

    Attributes:
        ids: Each node's component, from 0.
        order: The nodes as they were reached.
        starts: Where each component starts in ``order``.
        depths: The number of levels in each component.
    """

    ids: Ints
    order: Ints
    starts: Ints
    depths: Ints


def traverse(adjacency: sparse.csr_array) -> Traversal:
    """Search the whole graph. This starts numba."""
    ids, order, starts, depths = (np.full(adjacency.shape[0], -1, np.int32) for _ in range(4))
    count = _breadth_first(adjacency.indptr, adjacency.indices, ids, order, starts, depths)
    return Traversal(ids, order, starts[:count].copy(), depths[:count].copy())


def small_component_ids(adjacency: sparse.csr_array) -> Ints:
    """An id, from 0, for each node's connected component, without numba."""
    from scipy.sparse.csgraph import connected_components

    # W is symmetric, so strong components are the components, found without a transpose.
    return connected_components(adjacency, directed=True, connection="strong")[1]


def submatrix(adjacency: sparse.csr_array, chosen: Ints) -> sparse.csr_array:
    """The chosen rows and the same columns, in the order given."""
    if adjacency.nnz < LARGE_MATRIX:
        part = adjacency[chosen][:, chosen]
    else:
        index = adjacency.indices.dtype
        position = np.full(adjacency.shape[0], -1, dtype=index)
        position[chosen] = np.arange(len(chosen))
        most = int(np.diff(adjacency.indptr)[chosen].sum())
        data, indices = np.empty(most), np.empty(most, index)
        indptr = np.zeros(len(chosen) + 1, index)
        whole = adjacency.data, adjacency.indices, adjacency.indptr
        _copy_rows(*whole, chosen.astype(index), position, data, indices, indptr)
        kept = slice(indptr[-1])
        part = sparse.csr_array((data[kept], indices[kept], indptr), shape=(len(chosen),) * 2)
    part.sort_indices()
    return part


@kernel(always=True)
def _breadth_first(
    indptr: Ints, indices: Ints, ids: Ints, order: Ints, starts: Ints, depths: Ints
) -> int:
    count = tail = 0
    # With every node that has an edge reached, the rows still queued can add nothing.
    unreached = 0
    for node in range(len(ids)):
        unreached += indptr[node + 1] > indptr[node]
    for root in range(len(ids)):
        if ids[root] >= 0:
            continue
        ids[root], order[tail], starts[count], depths[count] = count, root, tail, 1
        head, level_end, tail = tail, tail + 1, tail + 1
        unreached -= indptr[root + 1] > indptr[root]
        while head < tail and unreached:
            if head == level_end:
                level_end = tail
                depths[count] += 1
            node = order[head]
            head += 1
            # Unsigned positions spare numba its test for a negative index.
            for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                other = np.uint32(indices[entry])
                if ids[other] < 0:
                    ids[other], order[tail] = count, other
                    tail += 1
                    unreached -= 1
        count += 1
    return count


@kernel(always=True)
def _copy_rows(
    data: Floats,
    indices: Ints,
    indptr: Ints,
    chosen: Ints,
    position: Ints,
    new_data: Floats,
    new_indices: Ints,
    new_indptr: Ints,
) -> None:
    filled = 0
    for at in range(len(chosen)):
        for entry in range(indptr[chosen[at]], indptr[chosen[at] + 1]):
            column = position[indices[entry]]
            if column >= 0:
                new_indices[filled] = column
                new_data[filled] = data[entry]
                filled += 1
        new_indptr[at + 1] = filled
