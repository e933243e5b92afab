"""Adjacency matrices in tables, with or without names along their sides."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.merging import is_symmetric
from graphspec.io.input import LEAVE_OUT_WEIGHT, ReadOptions, either
from graphspec.io.kinds import TWO_MODE
from graphspec.io.names import numbered_names
from graphspec.io.objects.matrices import (
    list_rectangle,
    list_square,
    note_missing,
    refuse_lookalikes,
)
from graphspec.io.tables.columns import (
    AS_POINTS,
    SAMPLE_ROWS,
    is_rectangle,
    named_ends,
    says_edges,
    simplified,
)
from graphspec.io.tables.modes import is_id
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
    return options.format == "matrix" or (
        not told and (_is_rectangle(table, options.two_mode) or _is_matrix(table))
    )


def _is_rectangle(table: TableReader, two_mode: bool | None) -> bool:
    names, side = table.names, _has_row_names(table)
    if not table.sample or table.width < 3:
        return False
    first, *others = zip(*(row[:SAMPLE_ROWS] for row in table.sample), strict=True)
    if not side:
        return is_rectangle(names, None, [first, *others], two_mode, tabulated=False)
    # Under an empty corner, numbers may as well be the row numbers of a list.
    rows = None if is_numeric(first) else first
    tabulated = names is not None and not names[0]
    return is_rectangle(names and names[1:], rows, others, two_mode, tabulated=tabulated)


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
    side = _has_row_names(table) or bool(options.two_mode and is_id((table.names or [""])[0]))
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
    entries = sparse.coo_array((values, (source, target)), (len(places), size))
    rows = row_names if side else None
    across = table.names[side:] if table.names else None
    edges = _named_edges(entries, rows, across, table.place, options)
    notes = [Note(f"Read as an adjacency matrix ({table.description})"), *table.notes]
    return replace(
        edges,
        weight=None if options.unweighted else values,
        notes=[*notes, *note_missing(missing), *edges.notes],
        locate=lambda position: places[source[position]],
    )


def _named_edges(
    entries: sparse.coo_array,
    rows: Row | None,
    columns: Row | None,
    place: str,
    options: ReadOptions,
) -> EdgeList:
    """The entries as edges, by the names that the rows and the columns have, if any."""
    height, width = entries.shape
    rows, columns = (names and _distinct(names, place) for names in (rows, columns))
    square = height == width
    if rows and columns and square and not options.two_mode and set(rows) != set(columns):
        mirrored = (entries.row != entries.col).any() and is_symmetric(entries.tocsr())
        # A table of two kinds of node is symmetric only by chance.
        columns = rows if mirrored or _name_alike(rows, columns) else columns
    if options.two_mode or (rows and columns and set(rows).isdisjoint(columns)):
        down, across = (
            object_array(names) if names else numbered_names(count, 0)
            for names, count in ((rows, height), (columns, width))
        )
        return list_rectangle(entries, down, across)
    notes = []
    if rows and columns:
        if not (square or options.format or options.two_mode is False) and is_numeric(rows):
            text = "row 1 and column 1 could be two kinds of node, or one node"
            raise InputError(place, text, ("pass ", either([TWO_MODE, Option("two_mode", False)])))
        row_of = {name: row for row, name in enumerate(dict.fromkeys(rows + columns))}
        target = np.array([row_of[name] for name in columns])[entries.col]
        entries = sparse.coo_array((entries.data, (entries.row, target)), [len(row_of)] * 2)
        names = object_array(row_of)
        if len(names) > max(height, width):
            text = "Rows and columns have different names, so each name is its own node"
            notes.append(Note(text, (TWO_MODE, " also keeps apart the names that they share")))
    elif square:
        names = object_array(rows or columns or numbered_names(width, 0))
    else:
        text = f"{height:,} rows of {width:,} numbers are not a square matrix"
        remedy = (
            "pass ",
            TWO_MODE,
            " for two kinds of node, or use ",
            AS_POINTS,
            " for measurements",
        )
        raise InputError(place, text, remedy)
    if options.format is None:
        # Names along its rows show that a square is no measurements.
        refuse_lookalikes(entries, place, Option("format", "matrix"), dense=not rows)
    return list_square(entries, names).with_notes(*notes)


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


def _distinct(names: Row, place: str) -> Row:
    seen = set()
    for name in names:
        if not name or name in seen:
            problem = f"the name {name!r} is used twice" if name else "a row or column has no name"
            raise InputError(place, problem, "give each node a name of its own")
        seen.add(name)
    return names
