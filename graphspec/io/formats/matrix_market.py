"""Matrix Market, as SuiteSparse, SciPy and Network Repository write it."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

from scipy import sparse
from scipy.io import mminfo, mmread, mmwrite

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.io.input import InputFile, ReadOptions
from graphspec.io.names import check_declared_nodes, numbered_names
from graphspec.io.objects.matrices import list_rectangle, list_square, refuse_lookalikes
from graphspec.io.tables.columns import UNWEIGHTED
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

_HEADER = re.compile(rb"(?:\s*+%.*+)*+\s*+.*+")


def read_matrix_market(file: InputFile, options: ReadOptions) -> EdgeList:
    """Nodes are named by their numbers from 1. A rectangular matrix is a two-mode network."""
    data = file.data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") + b"\n"
    body = _HEADER.match(data).end()  # type: ignore[union-attr]
    # SciPy would read 2,5 as 2, and likewise 2.5 among integers.
    if (comma := data.find(b",", body)) >= 0 or (comma := data.find(b"\0")) >= 0:
        place = f"{file.name}:{1 + data.count(10, 0, comma)}"
        raise InputError(place, "this is not a row of plain numbers", "write decimals with a point")
    data = re.sub(rb"\A(.*?)(?i:(unsigned-)?integer)", rb"\1real", data, count=1)
    try:
        height, width, entries, _, field, symmetry = mminfo(io.BytesIO(data))
        check_declared_nodes(height if height == width else height + width, file.name)
        if entries > len(data):
            raise ValueError(f"the header declares {counted(entries, 'entry', 'entries')}")
        if symmetry != "general" and height != width:
            raise ValueError(f"a {symmetry} matrix must be square")
        matrix = sparse.coo_array(mmread(io.BytesIO(data), spmatrix=False))
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        text = f"this is not valid Matrix Market ({str(error).rstrip('.')})"
        raise InputError(file.name, text, "check that the file is complete") from None
    if field == "complex" and not options.unweighted:
        raise InputError(f"{file.name}:1", "complex values are not weights", ("pass ", UNWEIGHTED))
    weighted = field != "pattern" and not options.unweighted
    weights = "weights from the values" if weighted else "no weights"
    names = numbered_names(height, 1)
    if weighted and height == width and not (options.format or options.two_mode):
        refuse_lookalikes(matrix, file.name, Option("format", "mtx"), dense=False)
    if height != width or options.two_mode:
        edges = list_rectangle(matrix, names, numbered_names(width, 1))
    elif symmetry == "general":
        edges = list_square(matrix, names)
    else:
        matrix = sparse.tril(matrix, format="coo")
        edges = EdgeList(names, matrix.row, matrix.col, directed=False)
    return replace(
        edges,
        weight=matrix.data if weighted else None,
        notes=[Note(f"Read as Matrix Market ({symmetry}): {weights}"), *file.notes],
        locate=lambda i: f"{file.name}: entry ({matrix.row[i] + 1}, {matrix.col[i] + 1})",
    )


def write_matrix_market(graph: Graph) -> Iterator[bytes]:
    """The lower triangle of the adjacency matrix. Nodes are numbered, not named."""
    text = io.BytesIO()
    field = "real" if graph.weighted else "pattern"
    mmwrite(text, sparse.tril(graph.adjacency), field=field, symmetry="symmetric")
    yield text.getvalue()
