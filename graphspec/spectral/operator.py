"""The Laplacians, and every other matrix of the form diag(a) - diag(s) W diag(s)."""

from dataclasses import dataclass
from functools import cached_property, singledispatch
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.linalg.operator import BlockOperator, SparseOperator
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import check_choice
from graphspec.runtime.kernels import kernel
from graphspec.runtime.threads import parallel_map, row_chunks

Laplacian: TypeAlias = Literal["symmetric", "unnormalized", "random-walk"]
LAPLACIANS: tuple[Laplacian, ...] = get_args(Laplacian)
TITLES = {
    "symmetric": "Symmetric normalised Laplacian",
    "unnormalized": "Unnormalised Laplacian",
    "random-walk": "Random-walk Laplacian",
}

_CHUNK_ROWS = 16_384
_SORTED_ROWS = 2048


@dataclass(frozen=True, eq=False)
class Operator:
    """diag(diagonal) - diag(scale) · W · diag(scale), for the weights W of `graph`.

    Attributes:
        smooth: A positive vector whose piece on each balanced component, with the signs of the
            camps, is sent to zero, or nearly.
        singular: Whether those pieces are exact null vectors.
    """

    graph: Graph
    diagonal: Floats
    scale: Floats
    smooth: Floats
    singular: bool

    @classmethod
    def weighed(cls, graph: Graph, masses: Floats, regularization: float = 0.0) -> Self:
        """M^-½ (L + τ I) M^-½, for positive masses M and the regularisation τ."""
        roots, degrees = np.sqrt(masses), graph.degrees + regularization
        return cls(graph, degrees / masses, 1 / roots, roots, singular=not regularization)

    @classmethod
    def normalized(cls, graph: Graph, regularization: float = 0.0) -> Self:
        """L_sym, with τ added to every degree."""
        degrees = graph.degrees + regularization
        return cls.weighed(graph, np.where(degrees > 0, degrees, 1.0), regularization)

    @classmethod
    def mirrored_weights(cls, graph: Graph) -> Self:
        """d_max I - W, whose smallest eigenvalues belong to the largest of W."""
        ones = np.ones(graph.n_nodes)
        return cls(graph, ones * (graph.degrees.max() or 1.0), ones, ones, singular=False)

    @cached_property
    def camps(self) -> Floats:
        """The signs of the null vectors; all 1 if there are none to look for."""
        return self.graph.balance.camps if self.singular else np.ones(self.graph.n_nodes)

    def is_singular_on(self, rows: Ints) -> bool:
        """Whether the component on `rows`, or the first of several, has a null vector."""
        graph = self.graph
        return self.singular and bool(graph.balance.balanced[graph.components.labels[rows.flat[0]]])

    def smooth_on(self, rows: Ints) -> Floats:
        """The smooth vector of each component along the last axis, of length 1."""
        vectors = self.smooth[rows]
        vectors = vectors / vectors.max(axis=-1, keepdims=True)  # the squares could overflow
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True)
        return vectors * self.camps[rows]

    def dense(self, rows: Ints) -> Floats:
        """A stack with one matrix for each row of `rows`, which lists the nodes of a component."""
        count, size = rows.shape
        nodes = rows.ravel()
        links = self.graph.subgraph(nodes).gathered().adjacency.tocoo()
        stack = np.zeros((count * size, size))
        scale = self.scale[nodes]
        stack[links.row, links.col % size] = -links.data * scale[links.row] * scale[links.col]
        stack = stack.reshape(count, size, size)
        stack[:, np.arange(size), np.arange(size)] = self.diagonal[rows]
        return stack


def laplacian(graph: GraphLike, kind: Laplacian = "symmetric") -> sparse.csr_array:
    """A graph's Laplacian, for weights W and degrees D.

    ``unnormalized`` is L = D - W, ``symmetric`` is D^-½ L D^-½ and ``random-walk`` is D⁻¹ L.
    With negative weights, D sums their absolute values, which gives the signed Laplacians.
    An isolated node has a row of zeros in each, and so an eigenvalue 0 like any component.

    Returns:
        A SciPy sparse matrix, with the nodes in the graph's order.

    Raises:
        InputError: If `graph` is no graph, or `kind` is not one of the three.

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


@singledispatch
def component_matrix(
    graph: Any, rows: Ints, diagonal: Floats, scale: Floats
) -> tuple[Ints, BlockOperator]:
    """The matrix of the component on `rows`, and those rows in the order that it has them.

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
    matrix: Any,
    first_row: int,
    end_row: int,
) -> None:
    indptr, indices, weights = adjacency
    starts, columns, entries = matrix
    for row in range(first_row, end_row):
        node, at = order[row], np.uint64(starts[row])
        columns[at], entries[at] = row, diagonal[node]
        factor = -scale[node]
        for entry in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            at += np.uint64(1)
            other = np.uint32(indices[entry])
            columns[at], entries[at] = places[other], weights[entry] * factor * scale[other]
