"""The diagonal blocks of a Laplacian, one for each component, as the solvers take them.

Every Laplacian here is diag(diagonal) - diag(scale) · W · diag(scale).
"""

from functools import singledispatch
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import as_graph, require_edges
from graphspec.linalg.operator import BlockOperator, SparseOperator
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import check_choice
from graphspec.runtime.kernels import kernel
from graphspec.runtime.threads import parallel_map, row_chunks

_CHUNK_ROWS = 16_384
_SORTED_ROWS = 2048


def dense_blocks(graph: Graph, rows: Ints, diagonal: Floats, scale: Floats) -> Floats:
    """A stack with one matrix for each row of `rows`, which lists the nodes of a component."""
    count, size = rows.shape
    nodes = rows.ravel()
    links = graph.subgraph(nodes).gathered().adjacency.tocoo()
    stack = np.zeros((count * size, size))
    scale = scale[nodes]
    stack[links.row, links.col % size] = -links.data * scale[links.row] * scale[links.col]
    stack = stack.reshape(count, size, size)
    stack[:, np.arange(size), np.arange(size)] = diagonal[rows]
    return stack


@singledispatch
def block_operator(
    graph: Any, rows: Ints, diagonal: Floats, scale: Floats
) -> tuple[Ints, BlockOperator]:
    """The block of the component on `rows`, and those rows in the order that the block has them.

    The order is breadth-first, which keeps the vectors of neighbours close in memory.
    """
    adjacency, search = graph.adjacency, graph.traversal
    component = search.ids[rows[0]]
    order = search.order[search.starts[component] :][: len(rows)]
    lengths = adjacency.indptr[order + 1] - adjacency.indptr[order]
    # Rows of one length in a run spare the processor a mispredicted branch at each row's end.
    runs = np.arange(len(order)) // _SORTED_ROWS
    by_length = np.lexsort(
        (lengths.clip(max=255).astype(np.uint8), runs.astype(np.min_scalar_type(runs[-1])))
    )
    order, lengths = order[by_length], lengths[by_length]
    places = np.empty(graph.n_nodes, np.int32)
    places[order] = np.arange(len(order))
    starts = np.concatenate([[0], np.cumsum(lengths + 1)])
    columns, entries = np.empty(starts[-1], np.int32), np.empty(starts[-1])
    arguments = (
        (adjacency.indptr, adjacency.indices, adjacency.data),
        order,
        places,
        diagonal,
        scale,
    )
    parallel_map(
        lambda chunk: _fill(*arguments, (starts, columns, entries), chunk.start, chunk.stop),
        row_chunks(len(rows), _CHUNK_ROWS),
    )
    # SciPy would widen the columns to match int64 row starts.
    narrow = starts.astype(np.int32) if starts[-1] < 2**31 else starts
    matrix = sparse.csr_array((entries, columns, narrow), shape=(len(rows), len(rows)))
    return order, SparseOperator(matrix, int(search.depths[component]))


@kernel(always=True)
def _fill(
    adjacency: Any,
    order: Ints,
    places: Ints,
    diagonal: Floats,
    scale: Floats,
    block: Any,
    first_row: int,
    end_row: int,
) -> None:
    indptr, indices, weights = adjacency
    starts, columns, entries = block
    for row in range(first_row, end_row):
        node, at = order[row], np.uint64(starts[row])
        columns[at], entries[at] = row, diagonal[node]
        factor = -scale[node]
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            at += np.uint64(1)
            other = np.uint32(indices[entry])
            columns[at], entries[at] = places[other], weights[entry] * factor * scale[other]


TITLES = {
    "symmetric": "Symmetric normalised Laplacian",
    "unnormalized": "Unnormalised Laplacian",
    "random-walk": "Random-walk Laplacian",
}
LAPLACIANS = tuple(TITLES)


def laplacian(graph: Any, kind: str = "symmetric") -> sparse.csr_array:
    """A graph's Laplacian, for weights W and degrees D.

    ``unnormalized`` is L = D - W, ``symmetric`` is D^-½ L D^-½ and ``random-walk`` is D⁻¹ L.
    An isolated node has a row of zeros in each, and so an eigenvalue 0 like any component.

    >>> laplacian([[0, 1, 0], [1, 0, 1], [0, 1, 0]], "random-walk").toarray()
    array([[ 1. , -1. ,  0. ],
           [-0.5,  1. , -0.5],
           [ 0. , -1. ,  1. ]])
    """
    check_choice("kind", kind, LAPLACIANS)
    require_edges(graph, "laplacian")
    graph = as_graph(graph)
    matrix, degrees = -graph.adjacency, graph.degrees
    if kind == "unnormalized":
        return matrix + sparse.diags_array(degrees)
    row_degrees = degrees.repeat(np.diff(matrix.indptr))
    if kind == "random-walk":
        matrix.data /= row_degrees
    else:
        # One product of two roots: it cannot overflow, and is the same for (i, j) and (j, i).
        matrix.data /= np.sqrt(row_degrees) * np.sqrt(degrees)[matrix.indices]
    return matrix + sparse.diags_array(np.sign(degrees))
