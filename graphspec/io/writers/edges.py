"""A graph's edges alone: edge lists and sparse matrices."""

import io
import re
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.io.writers.cells import ROWS_PER_PIECE, node_texts, weight_texts
from graphspec.io.writers.tables import parquet_table, quoted
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.threads import row_chunks

_COLUMNS = ("source", "target", "weight")


def edge_list(graph: Graph, delimiter: str) -> Iterator[str]:
    """A header and one line an edge. With spaces the header is a comment, as networkx needs."""

    def escape(name: str) -> str:
        spaced = delimiter == " " and bool(re.search(r"\s", name))
        return quoted(name, always=spaced or name in _COLUMNS)

    names = node_texts(graph.nodes, escape)
    header = delimiter.join(_COLUMNS[: 2 + graph.weighted]) + "\n"
    yield "# " + header if delimiter == " " else header
    source, target, weight = _edges_and_loops(graph)
    for rows in row_chunks(len(source), ROWS_PER_PIECE):
        columns = [names[source[rows]].tolist(), names[target[rows]].tolist()]
        if graph.weighted:
            columns.append(weight_texts(weight[rows]))
        yield "\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n"


def parquet_edges(graph: Graph) -> Iterator[bytes]:
    """The edge list with the names as text."""
    import pyarrow as pa

    names = pa.array(node_texts(graph.nodes, str), pa.large_string())
    source, target, weight = _edges_and_loops(graph)
    columns = (names.take(source), names.take(target), weight)
    return parquet_table(dict(zip(_COLUMNS[: 2 + graph.weighted], columns, strict=False)))


def matrix_market(graph: Graph) -> Iterator[bytes]:
    """The lower triangle of the adjacency matrix. Nodes are numbered, not named."""
    from scipy.io import mmwrite

    text = io.BytesIO()
    field = "real" if graph.weighted else "pattern"
    mmwrite(text, sparse.tril(graph.adjacency), field=field, symmetry="symmetric")
    yield text.getvalue()


def sparse_archive(graph: Graph) -> Iterator[bytes]:
    """The adjacency matrix for ``scipy.sparse.load_npz``. Nodes are numbered, not named."""
    archive = io.BytesIO()
    sparse.save_npz(archive, graph.adjacency, compressed=False)
    yield archive.getvalue()


def _edges_and_loops(graph: Graph) -> tuple[Ints, Ints, Floats]:
    """An isolated node is listed as a self-loop of weight 0, so that reading brings it back."""
    source, target, weight = graph.edges()
    isolated = np.flatnonzero(graph.degrees == 0).astype(source.dtype)
    source, target = np.append(source, isolated), np.append(target, isolated)
    return source, target, np.append(weight, np.zeros(len(isolated)))
