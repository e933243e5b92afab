"""Adjacency matrices, dense or sparse, and the matrices that only look like one."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.edge_list import EdgeList, check_node_count, check_weights
from graphspec.graph.graph import Graph
from graphspec.graph.merging import is_symmetric
from graphspec.io.input import ReadOptions
from graphspec.io.kinds import ROWS_AND_COLUMNS, TWO_MODE, graph_of, two_mode_nodes
from graphspec.io.tables.columns import AS_POINTS, PRECOMPUTED
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, Phrase, counted

_REMEDY = "use similarity_graph() for points, or a DataFrame with source and target for edges"
# A row pointer, a name and a degree.
_BYTES_PER_NODE = 24
# A matrix, or a triangle, is full if this share of its cells is filled.
_FULL = 3 / 4
# Most weights among fewer nodes than this could be distances. More than that many show no more.
_TELLING_NODES, _JUDGED_NODES = 8, 300
# Groups give large positive eigenvalues to similarities, and large negative ones to distances.
# Random weights give both alike, and never the one so many times the other.
_LOPSIDED = 3


def from_matrix(matrix: Any, options: ReadOptions, names: Any = None, columns: Any = None) -> Graph:
    """The graph of a matrix. Without ``names``, its rows are numbered from 0.

    With ``columns``, their names, it is a two-mode network.
    """
    matrix = matrix if sparse.issparse(matrix) else _as_array(matrix)
    two_mode = options.two_mode or columns is not None
    _check_real(matrix, two_mode)
    dense, missing = isinstance(matrix, np.ndarray), 0
    if dense and (names is not None or _has_unit_diagonal(matrix)):
        missing = int((absent := np.isnan(matrix)).sum())
        matrix = np.where(absent, 0, matrix) if missing else matrix
    matrix = _canonical_copy(matrix)
    names = np.arange(matrix.shape[0]) if names is None else names
    if not two_mode and options.symmetrize is None:
        refuse_lookalikes(
            matrix, "graph", (Option("symmetrize", "max"), " in as_graph()"), dense=dense
        )
    if options.unweighted:
        matrix.data.fill(1)

    def locate(position: int) -> str:
        row = matrix.indptr.searchsorted(position, side="right") - 1
        return f"matrix entry ({row}, {matrix.indices[position]})"

    check_weights(matrix.data, locate)
    notes = note_missing(missing)
    if two_mode:
        columns = np.arange(matrix.shape[1]) if columns is None else columns
        edges = list_rectangle(matrix.tocoo(), names, columns)
    elif options.symmetrize or not is_symmetric(matrix, exactly=True):
        edges = list_square(matrix.tocoo(), names)
    elif matrix.diagonal().any() or matrix.data.min(initial=0) < 0:
        upper = sparse.triu(matrix, format="coo")
        edges = EdgeList(names, upper.row, upper.col, upper.data, directed=False)
    else:
        return Graph(matrix, names, notes=tuple(notes))  # there is nothing to merge
    return graph_of(edges.with_notes(*notes), options)


def list_square(entries: sparse.coo_array, names: Any) -> EdgeList:
    """A matrix has arcs, unless it is symmetric or gives each pair once in a full triangle."""
    symmetric = is_symmetric(entries.tocsr())
    directed = None if symmetric or _is_triangle(entries) else True
    return EdgeList(
        names, entries.row, entries.col, entries.data, directed=directed, mirrored=not directed
    )


def list_rectangle(entries: sparse.coo_array, rows: Any, columns: Any) -> EdgeList:
    """The two-mode network whose one side is the rows, and whose other side is the columns."""
    sides = np.arange(len(rows) + len(columns)) >= len(rows)
    names = object_array(rows.tolist() + columns.tolist())
    shared = len(set(map(str, names))) < len(names)
    nodes = two_mode_nodes(names, sides, ROWS_AND_COLUMNS, marked=shared)
    edges = EdgeList(None, entries.row, entries.col + len(rows), entries.data, directed=False)
    return replace(edges, **nodes)


def note_missing(count: int) -> list[Note]:
    """The note, if any is due, on a matrix's missing cells."""
    return [Note(f"Took {counted(count, 'missing cell')} for no edge")] if count else []


def refuse_lookalikes(matrix: Any, place: str, as_network: Phrase, *, dense: bool) -> None:
    """Refuse a square of distances, or of measurements if its source was ``dense``."""
    n, loops = matrix.shape[0], np.count_nonzero(matrix.diagonal())
    if n < 2 or matrix.nnz <= _FULL * n * (n - 1) / 2:
        return
    matrix, network = matrix.tocsr(), (", or ", as_network, " for a network")
    is_triangle = _is_triangle(matrix.tocoo())
    undirected = is_triangle or is_symmetric(matrix)
    if dense and loops == n and matrix.nnz > _FULL * n**2 and not undirected:
        text = "it is square but looks like measurements, with a filled diagonal and no symmetry"
        raise InputError(place, text, ("use ", AS_POINTS, network))
    if not loops and undirected and _are_distances(matrix + matrix.T):
        text = "the entries look like distances, and an edge's weight is a similarity"
        raise InputError(place, text, ("use ", AS_POINTS, " ", PRECOMPUTED, network))


def _are_distances(matrix: sparse.csr_array) -> bool:
    """Whether a symmetric matrix is full, and small entries join nodes that are otherwise alike."""
    step = -(-matrix.shape[0] // _JUDGED_NODES)
    cells = matrix[::step][:, ::step].toarray()
    n, filled = len(cells), cells[cells != 0]
    if n < _TELLING_NODES or len(filled) <= _FULL * n * (n - 1):
        return False
    if not 0 < filled.min() < filled.max() < np.inf:
        return False
    cells /= filled.max()
    excess = cells / (cells.sum() / (n * (n - 1))) - 1 + np.eye(n)
    centring = np.eye(n) - 1 / n
    values = np.linalg.eigvalsh(centring @ excess @ centring)
    # Schoenberg: no value is above 1 if the entries are squared distances in some space.
    in_space = values[-1] < 1.01 and (values**3).sum() < 0
    return bool(in_space or -values[0] > _LOPSIDED * values[-1])


def _is_triangle(entries: sparse.coo_array) -> bool:
    n = entries.shape[0]
    above, below = int((entries.row < entries.col).sum()), int((entries.row > entries.col).sum())
    return not (above and below) and above + below > max(1, _FULL * n * (n - 1) / 2)


def _has_unit_diagonal(matrix: NDArray[Any]) -> bool:
    """Correlations do, and are missing for a variable that never varies."""
    diagonal = matrix.diagonal()[~np.isnan(matrix.diagonal())]
    return len(diagonal) > 0 and np.allclose(diagonal, 1)


def _as_array(rows: Any) -> NDArray[Any]:
    try:
        array = np.asarray(rows)
        return array.astype(np.float64) if array.dtype in (object, np.float16) else array
    except (TypeError, ValueError) as error:
        raise InputError("graph", "the rows are not a matrix of numbers", _REMEDY) from error


def _check_real(matrix: Any, two_mode: bool) -> None:
    if matrix.ndim != 2 or not (two_mode or matrix.shape[0] == matrix.shape[1]):
        remedy = (_REMEDY, ", or pass ", TWO_MODE, " if rows and columns are two kinds of node")
        raise InputError("graph", f"shape {matrix.shape} is not an adjacency matrix's", remedy)
    if matrix.dtype.kind not in "biuf":
        raise InputError("graph", f"the matrix holds {matrix.dtype}, not real numbers", _REMEDY)
    n = sum(matrix.shape) if two_mode else matrix.shape[0]
    check_node_count(n)
    require_memory(_BYTES_PER_NODE * n, f"a graph of {n:,} nodes", "check the matrix's shape")


def _canonical_copy(matrix: Any) -> sparse.csr_array:
    copy = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    copy.sum_duplicates()
    copy.eliminate_zeros()
    index = sparse.get_index_dtype(maxval=max(sum(copy.shape), copy.nnz))
    copy.indices = copy.indices.astype(index, copy=False)
    copy.indptr = copy.indptr.astype(index, copy=False)
    return copy
