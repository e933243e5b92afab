"""Matrix Market, as SuiteSparse, SciPy and Network Repository write it."""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList
from graphspec.graph.graph import Graph
from graphspec.io.input import InputFile, ReadOptions
from graphspec.io.names import (
    check_declared_nodes,
    numbered_names,
    out_of_range,
    two_mode_nodes,
    whole_number,
)
from graphspec.io.tables.layout import Layout
from graphspec.io.tables.numbers import parse_numbers
from graphspec.io.tables.rows import BLANKS, Dialect
from graphspec.io.tables.table import Column, TextTable
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

_VALUES_PER_ENTRY = {"pattern": 0, "real": 1, "double": 1, "integer": 1, "complex": 2}
_SYMMETRIES = ("general", "symmetric", "skew-symmetric", "hermitian")


def read_matrix_market(file: InputFile, options: ReadOptions) -> EdgeList:
    """Nodes are named by their numbers from 1. A rectangular matrix is a two-mode network."""
    dense, field, symmetry = _banner(file)
    if field == "complex" and not options.unweighted:
        remedy = ("pass ", Option("unweighted", True))
        raise InputError(f"{file.name}:1", "complex values are not weights", remedy)
    place, sizes, offset = _size_line(file, 2 if dense else 3)
    height, width = sizes[:2]
    check_declared_nodes(height if height == width else height + width, place)
    if symmetry != "general" and height != width:
        raise InputError(place, f"a {symmetry} matrix must be square", "correct the header")
    indices = 0 if dense else 2
    # Some published "pattern" files list a value all the same.
    dialect = Dialect(BLANKS, indices + max(1, _VALUES_PER_ENTRY[field]), numbered=True)
    if field == "pattern" and len(file.data[offset : offset + 200].split(b"\n")[0].split()) < 3:
        dialect = Dialect(BLANKS, max(1, indices), numbered=True)
    table = TextTable(file, Layout(dialect, None, [], offset, [], []), None)
    weighted = field != "pattern" and not options.unweighted
    columns = table.columns(range(indices + (weighted or dense)))

    below = symmetry == "skew-symmetric"
    stored = height * width if symmetry == "general" else height * (height + 1 - 2 * below) // 2
    if len(columns[0]) != (declared := stored if dense else sizes[2]):
        raise InputError(
            place,
            f"the header declares {counted(declared, 'entry', 'entries')} and the file has "
            f"{len(columns[0]):,}",
            "check that it is complete",
        )
    values: Floats | None = None
    if weighted or dense:
        values = parse_numbers(columns[-1], table.locate, IGNORE_WEIGHTS)
    locate = table.locate
    if dense and values is not None:
        listed = np.flatnonzero(values)
        rows, others = _dense_positions(listed, height, symmetry)
        values, locate = values[listed], lambda row: table.locate(int(listed[row]))
    else:
        rows, others = _rows(columns[0], height, table), _rows(columns[1], width, table)

    weights = "weights from the values" if weighted else "no weights"
    edges = EdgeList(
        numbered_names(height, 1),
        rows,
        others,
        values if weighted else None,
        directed=None if symmetry == "general" and height == width else False,
        notes=[Note(f"Read as Matrix Market ({field}, {symmetry}): {weights}"), *table.notes],
        locate=locate,
    )
    if height == width:
        return edges
    names = edges.names.tolist() + numbered_names(width, 1).tolist()
    nodes = two_mode_nodes(names, np.arange(height + width) >= height)
    note = Note("The matrix is not square, so row 1 and column 1 are different nodes")
    return replace(edges, target=others + height, **nodes).with_notes(note)


def _banner(file: InputFile) -> tuple[bool, str, str]:
    words = next(file.lines(), "").lstrip("% ").lower().split()
    if len(words) >= 4 and words[1] == "matrix" and words[2] in ("coordinate", "array"):
        field, symmetry = [*words[3:], "general"][:2]
        if field in _VALUES_PER_ENTRY and symmetry in _SYMMETRIES:
            return words[2] == "array", field, symmetry
    raise InputError(
        f"{file.name}:1",
        "this is not a banner like '%%MatrixMarket matrix coordinate real general'",
        ("correct it, or pass ", Option("format", "edgelist")),
    )


def _size_line(file: InputFile, count: int) -> tuple[str, list[int], int]:
    offset = 0
    for number, line in enumerate(file.lines(), 1):
        offset += len(line.encode())
        words, place = line.split(), f"{file.name}:{number}"
        if number > 1 and words and not words[0].startswith("%"):
            if len(words) != count:
                raise InputError(place, f"the size line needs {count} numbers", "correct it")
            return place, [whole_number(word, place) for word in words], offset
    raise InputError(file.name, "the size line is missing", "check that the file is complete")


def _rows(column: Column, count: int, table: TextTable) -> Ints:
    numbers = parse_numbers(column, table.locate, "correct it")
    with np.errstate(invalid="ignore"):
        rows = numbers.astype(np.int32)
    if (wrong := (rows != numbers) | (rows < 1) | (rows > count)).any():
        first = int(wrong.argmax())
        raise out_of_range(numbers[first], count, table.locate(first))
    return rows - 1


def _dense_positions(listed: Ints, height: int, symmetry: str) -> tuple[Ints, Ints]:
    """Values run down each column in turn; a symmetric matrix has its lower triangle only."""
    if symmetry == "general":
        return listed % height, listed // height
    columns, rows = np.triu_indices(height, symmetry == "skew-symmetric")
    return rows[listed], columns[listed]


def write_matrix_market(graph: Graph) -> Iterator[bytes]:
    """The lower triangle of the adjacency matrix. Nodes are numbered, not named."""
    from scipy.io import mmwrite

    text = io.BytesIO()
    field = "real" if graph.weighted else "pattern"
    mmwrite(text, sparse.tril(graph.adjacency), field=field, symmetry="symmetric")
    yield text.getvalue()
