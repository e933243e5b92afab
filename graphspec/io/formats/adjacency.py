"""Adjacency matrices in tables, with or without names along their sides."""

from collections.abc import Iterator

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.merging import SAME_WEIGHT
from graphspec.io.input import LEAVE_OUT_WEIGHT, ReadOptions, either
from graphspec.io.names import numbered_names
from graphspec.io.objects.matrices import SQUARE_MEASUREMENTS
from graphspec.io.tables.columns import AS_POINTS, named_ends, says_edges, simplified
from graphspec.io.tables.numbers import (
    check_points,
    is_missing,
    is_number,
    is_numeric,
    parse_numbers,
)
from graphspec.io.tables.parsing import Row
from graphspec.io.tables.table import TableReader, TextTable
from graphspec.io.tables.writing import as_text
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

# A square table this narrow can also be an edge list: source, target, weight and time.
_NARROW = 4
_NO_EDGE = frozenset(["", "0", "0.0", "-", "0.000000000000000000e+00"])


def holds_matrix(table: TableReader, options: ReadOptions) -> bool:
    """Whether a table is an adjacency matrix: by the options, or else by its shape."""
    told = options.format not in (None, "table") or (options.source, options.target) != (None, None)
    return options.format == "matrix" or (not told and _is_matrix(table))


def _is_matrix(table: TableReader) -> bool:
    """Whether a table is square and numeric inside its names, and not plainly anything else."""
    sample, names = table.sample, table.names
    side = _has_row_names(table)
    size = table.width - side
    if not sample or size < 1 or (names and says_edges(names[:2])):
        return False
    if names and side and {_key(row[0]) for row in sample} <= set(map(_key, names[1:])):
        return True
    inside = [row[side:] for row in sample[: 5 * _NARROW]]
    if not all(is_number(cell) or is_missing(cell) for row in inside for cell in row):
        return False
    is_named = names and named_ends(names) and (names[0] or size <= _NARROW)
    if is_named or len(sample) > size or size < 3:
        return False
    if sum(1 for _ in _rows(table)) != size:
        return False
    corner = [row[: len(inside)] for row in inside]
    diagonal = {row[i] for i, row in enumerate(corner) if not is_missing(row[i])}
    symmetric = corner == [list(column) for column in zip(*corner, strict=True)]
    if size <= _NARROW:
        whole = all(cell.isdecimal() for row in inside for cell in row[:2])
        if (
            symmetric
            and whole
            and len(diagonal) == 1
            and not (diagonal <= _NO_EDGE or names or side)
        ):
            choices = either([Option("format", "matrix"), Option("format", "edgelist")])
            raise InputError(table.place, "the rows could be a matrix or edges", ("pass ", choices))
        return diagonal <= _NO_EDGE or (symmetric and len(diagonal) == 1)
    return diagonal <= _NO_EDGE or symmetric or not names


def read_matrix(table: TableReader, options: ReadOptions) -> EdgeList:
    """Rows and columns are matched by name, so a rectangle with names is a two-mode network."""
    if options.weight is not None:
        raise InputError(table.place, "a matrix has no named weights", LEAVE_OUT_WEIGHT)
    side = _has_row_names(table)
    size = table.width - side
    row_names: list[str] = []
    places, columns, texts = [], [], []
    for place, cells in _rows(table):
        if len(cells) > table.width:
            text = f"{len(cells)} cells where the matrix has {counted(table.width, 'column')}"
            raise InputError(place, text, "correct the row")
        row_names.append(cells[0] if cells else "")
        filled = [j for j, cell in enumerate(cells[side:]) if cell not in _NO_EDGE]
        places.append(place)
        columns.append(np.array(filled, dtype=np.int32))
        texts += [cells[side + j] for j in filled]
    source = np.arange(len(places)).repeat([len(filled) for filled in columns])
    target = np.concatenate([np.empty(0, dtype=np.int32), *columns])
    if isinstance(table, TextTable) and table.syntax.delimiter == ";" and not table.decimal:
        check_points(texts, lambda i: places[source[i]])

    def cell(i: int) -> str:
        return f"{places[source[i]]}, column {target[i] + side + 1}"

    values = parse_numbers(texts, cell, "correct it", table.decimal)
    missing = int(np.isnan(values).sum())
    listed = abs(values) > 0
    source, target, values = source[listed], target[listed], values[listed]
    place_of = source

    def locate(position: int) -> str:
        return places[place_of[position]]

    notes = [Note(f"Read as an adjacency matrix ({table.description})"), *table.notes]
    if missing:
        notes.append(Note(f"Took {counted(missing, 'missing cell')} for no edge"))
    sides = None
    if side and table.names:
        across = table.names[1:]
        square = len(places) == size and set(across) != set(row_names)
        if square and (_name_alike(row_names, across) or _mirrored(source, target, values, size)):
            across = row_names
        names, rows, others = _match_names(row_names, across, table.place)
        source, target = rows[source], others[target]
        if len(names) > max(size, len(places)):
            notes.append(
                Note("Rows and columns have different names, so each name is its own node")
            )
        if len(names) == size + len(places):
            sides = np.arange(len(names)) >= len(places)
    elif len(places) != size:
        raise InputError(
            table.place,
            f"{len(places):,} rows of {size:,} numbers are not a square matrix",
            (
                "name the rows and columns of a two-mode network, or use ",
                AS_POINTS,
                " for measurements",
            ),
        )
    elif side or table.names:
        names = object_array(_distinct(row_names if side else table.names or [], table.place))
    else:
        names = numbered_names(size, 0)
    if options.format is None and not side:
        refuse_measurements(table.place, source, target, values, size, "matrix")
    weight = None if options.unweighted else values
    return EdgeList(names, source, target, weight, sides=sides, notes=notes, locate=locate)


def _has_row_names(table: TableReader) -> bool:
    firsts = [row[0] for row in table.sample]
    if table.names and (not table.names[0] or firsts == table.names[1 : len(firsts) + 1]):
        return True
    return not is_numeric(firsts) and not all(map(is_missing, firsts))


def _rows(table: TableReader) -> Iterator[tuple[str, Row]]:
    if isinstance(table, TextTable):
        yield from table.rows()
    else:
        columns = (column.to_pylist() for column in table.columns(range(table.width)))
        for row, values in enumerate(zip(*columns, strict=True)):
            yield table.locate(row), list(map(as_text, values))


def _key(name: str) -> str:
    """R turns the row name ``1-a`` into the column name ``X1.a``."""
    plain = simplified(name)
    return plain[1:] if plain[:1] == "x" and plain[1:2].isdigit() else plain


def _name_alike(rows: Row, columns: Row) -> bool:
    """Whether a square's columns are its rows as R spells them, or have only R's own names."""
    keys = list(map(_key, columns))
    return keys in (list(map(_key, rows)), [f"v{i + 1}" for i in range(len(rows))])


def _mirrored(source: np.ndarray, target: np.ndarray, values: np.ndarray, size: int) -> bool:
    """Whether the entries are symmetric, which a table of two kinds of node is only by chance."""
    mirror = np.argsort(target.astype(np.int64) * size + source)
    same_places = np.array_equal([source, target], [target[mirror], source[mirror]])
    off_diagonal = (source != target).any()
    return same_places and off_diagonal and np.allclose(values, values[mirror], SAME_WEIGHT, 0)


def _match_names(rows: Row, columns: Row, place: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    in_order = dict.fromkeys(_distinct(rows, place) + _distinct(columns, place))
    row_of = {name: row for row, name in enumerate(in_order)}
    down, across = (np.array([row_of[name] for name in side], int) for side in (rows, columns))
    return object_array(row_of), down, across


def _distinct(names: Row, place: str) -> Row:
    seen = set()
    for name in names:
        if not name or name in seen:
            problem = f"the name {name!r} is used twice" if name else "a row or column has no name"
            raise InputError(place, problem, "give each node a name of its own")
        seen.add(name)
    return names


def refuse_measurements(
    place: str, source: np.ndarray, target: np.ndarray, values: np.ndarray, size: int, format: str
) -> None:
    """A table of points can be square too. It is told by a full diagonal without symmetry."""
    full = np.count_nonzero(source == target) == size and len(values) > size**2 * 3 / 4
    if full and size > 1 and not _mirrored(source, target, values, size):
        remedy = ("use ", AS_POINTS, ", or ", Option("format", format), " for a network")
        raise InputError(place, f"the table {SQUARE_MEASUREMENTS}", remedy)
