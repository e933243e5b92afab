"""Adjacency matrices, dense or sparse, as Graphs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.edge_list import Symmetrize, check_node_count, matrix_to_graph
from graphspec.graph.graph import Graph
from graphspec.graph.merging import SAME_WEIGHT
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option

SQUARE_MEASUREMENTS = (
    "is square but looks like measurements, with a filled diagonal and no symmetry"
)
_REMEDY = "use similarity_graph() for points, or a DataFrame with source and target for edges"
# A row pointer, a name and a degree.
_BYTES_PER_NODE = 24


def from_matrix(
    matrix: Any, names: Any = None, *, unweighted: bool, symmetrize: Symmetrize | None
) -> Graph:
    """The graph of an adjacency matrix. Without ``names``, its rows are numbered from 0."""
    matrix = matrix if sparse.issparse(matrix) else _as_array(matrix)
    _check_square_and_real(matrix)
    if isinstance(matrix, np.ndarray) and symmetrize is None:
        _refuse_measurements(matrix, unweighted)
    adjacency = _canonical_copy(matrix)
    if unweighted:
        adjacency.data.fill(1)
    names = np.arange(matrix.shape[0]) if names is None else names
    return matrix_to_graph(adjacency, names, symmetrize)


def _as_array(rows: Any) -> NDArray[Any]:
    try:
        array = np.asarray(rows)
        return array.astype(np.float64) if array.dtype in (object, np.float16) else array
    except (TypeError, ValueError) as error:
        raise InputError("graph", "the rows are not a matrix of numbers", _REMEDY) from error


def _check_square_and_real(matrix: Any) -> None:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError("graph", f"shape {matrix.shape} is not an adjacency matrix's", _REMEDY)
    if matrix.dtype.kind not in "biuf":
        raise InputError("graph", f"the matrix holds {matrix.dtype}, not real numbers", _REMEDY)
    n = matrix.shape[0]
    check_node_count(n)
    require_memory(_BYTES_PER_NODE * n, f"a graph of {n:,} nodes", "check the matrix's shape")


def _refuse_measurements(matrix: NDArray[Any], unweighted: bool) -> None:
    """A table of points can be square too. It is told by a full diagonal without symmetry."""
    signed = not unweighted and (matrix < 0).any()
    full = matrix.diagonal().all() and np.count_nonzero(matrix) > matrix.size * 3 / 4
    suspect = matrix.diagonal().any() and (signed or full)
    if suspect and not np.allclose(matrix, matrix.T, rtol=SAME_WEIGHT, atol=0, equal_nan=True):
        directed = ("pass ", Option("symmetrize", "sum"), " to as_graph() for a directed network")
        remedy = ("use similarity_graph() for points, or ", directed)
        raise InputError("graph", f"the array {SQUARE_MEASUREMENTS}", remedy)


def _canonical_copy(matrix: Any) -> sparse.csr_array:
    copy = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    copy.sum_duplicates()
    copy.eliminate_zeros()
    index = sparse.get_index_dtype(maxval=max(copy.shape[0], copy.nnz))
    copy.indices = copy.indices.astype(index, copy=False)
    copy.indptr = copy.indptr.astype(index, copy=False)
    return copy
