"""Tables with one row a node: node attributes to join to a graph, and partitions."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.graph.names import as_seen, free_name
from graphspec.graph.partition import composed
from graphspec.io.input import NODES, FilePath, InputFile, ReadOptions, load
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.io.tables.columns import find_column, quoted_list, simplified
from graphspec.io.tables.layout import Subject
from graphspec.io.tables.numbers import as_float, is_number, typed_values
from graphspec.io.tables.parsing import Row
from graphspec.io.tables.table import TableReader, check_texts, open_table
from graphspec.runtime.arrays import Ints, attribute_array, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

# A Pajek partition is one label a line below these.
_PAJEK_HEADING = re.compile(rb"^\*(?=partition|vertices)", re.IGNORECASE | re.MULTILINE)

KEY_NAMES = re.compile(
    r"(node|vertex|gene|protein|sample|shared)?(id|name)?|vertices|nodes|key|index"
)
LABEL_NAMES = re.compile(
    r"(cluster|community|partition|group|module|modularityclass|class|membership|block|label)"
    r"(s|id|label|number)?"
)


@dataclass(frozen=True, eq=False)
class KeyedTable:
    """All of a table's columns, and the position of the one that names the nodes."""

    table: TableReader
    titles: list[str]
    cells: list[list[Any]]
    key: int

    def values(self, column: int) -> np.ndarray:
        """A column as numbers, where that loses nothing, else as text."""
        return typed_values(self.cells[column], self.table.decimal)

    def rows_by_name(self) -> dict[str, int]:
        """The row of each node. A row may be repeated, but not contradicted."""
        row_of: dict[str, int] = {}
        for row, name in enumerate(self.cells[self.key]):
            if name is None or name == "":
                raise InputError(
                    self.table.locate(row), "the row names no node", "add or remove it"
                )
            earlier = row_of.setdefault(str(name), row)
            if earlier != row and any(cells[earlier] != cells[row] for cells in self.cells):
                raise InputError(
                    self.table.locate(row), f"{name!r} has an earlier, different row", "keep one"
                )
        return row_of


def join_nodes(graph: Graph, path: FilePath | InputFile, *, encoding: str | None = None) -> Graph:
    """The graph with a table's columns as attributes, and the table's other nodes as isolated.

    Rows are matched by name, or by the file's own ids where labels name the nodes. A point
    cloud gains no nodes, since they would have no coordinates.
    """
    names = [str(name) for name in graph.nodes]
    ids = [str(id) for id in graph.attributes.get("id", ())]
    file = path if isinstance(path, InputFile) else load(path)
    keyed = read_keyed(file, ReadOptions(encoding=encoding), {*names, *ids})
    place, row_of = keyed.table.place, keyed.rows_by_name()
    keys = max(names, ids, key=lambda keys: sum(key in row_of for key in keys))
    rows = [row_of.get(key, -1) for key in keys]
    absent = [name for name, row in zip(names, rows, strict=True) if row < 0]
    if len(absent) == len(names):
        raise InputError(
            place,
            f"none of its names, such as {next(iter(row_of))!r}, is a node, such as {names[0]!r}",
            "give a table that has the nodes' names in one column",
        )
    known = {*keys, *names}
    extra = [name for name in row_of if name not in known]
    added = extra if graph.takes_new_nodes else []
    rows += [row_of[name] for name in added]

    own_rows = np.concatenate([np.arange(graph.n_nodes), np.full(len(added), -1)])
    attributes = {name: _take(values, own_rows) for name, values in graph.attributes.items()}
    for column, title in enumerate(keyed.titles):
        if column != keyed.key:
            attributes[free_name(title, attributes)] = _take(keyed.values(column), np.array(rows))

    notes = [
        Note(f"Joined the node table ({keyed.table.description}) on {keyed.titles[keyed.key]!r}")
    ]
    notes += keyed.table.notes
    if absent:
        notes.append(Note(f"The table lacks {counted(len(absent), 'node')}: {quoted_list(absent)}"))
    if extra:
        what = "Added from the table, without edges," if added else "Ignored in the table"
        notes.append(Note(f"{what} {counted(len(extra), 'other node')}: {quoted_list(extra)}"))
    if added:
        adjacency = graph.adjacency.copy()
        adjacency.resize(len(rows), len(rows))
        origin = graph.origin and graph.origin.with_new_nodes(len(added))
        nodes = object_array([*graph.nodes, *added])
        graph = replace(graph, adjacency=adjacency, names=nodes, origin=origin)
    return replace(graph, attributes=attributes).with_notes(*notes)


def _take(values: np.ndarray, rows: Ints) -> np.ndarray:
    """The values at the rows, where -1 is a missing value."""
    if rows.min() >= 0:
        return values[rows]
    cells: list[Any] = [*values.tolist(), None]
    return attribute_array([cells[row] for row in rows.tolist()])


def read_partition(
    path: FilePath,
    graph: "GraphLike | None" = None,
    *,
    column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> dict[Any, Any]:
    """Read each node's label; an empty cell gives None, which leaves the node unassigned.

    Args:
        path: A table of nodes and labels, such as a node table that graphspec wrote.
        graph: With it, the keys are the graph's own, every node must be present, and the file
            may also be one label a line in the graph's order, as METIS and Pajek write.
        column: The labels' column, by name or by number from 1, if there are several.
        header, delimiter, encoding, sheet: As in ``read``.

    Returns:
        A dictionary from node to label, which every function that takes a partition accepts.

    Raises:
        InputError: The file lacks a node of the graph, or the labels' column is in doubt.

    Example:
        >>> gs.write_table("teams.csv", {"node": ["Ann", "Bob"], "team": ["red", None]})
        >>> gs.read_partition("teams.csv")
        {'Ann': 'red', 'Bob': None}
    """
    nodes = [] if graph is None else as_graph(graph).nodes
    node_named = {str(node): node for node in nodes}
    file = load(path)
    if file.data.startswith(b"*"):
        file = replace(file, data=_PAJEK_HEADING.sub(b"% ", file.data))
    options = ReadOptions(header=header, delimiter=delimiter, encoding=encoding, sheet=sheet)
    keyed = read_keyed(file, options, node_named)
    values = keyed.values(_label_column(keyed, column)).tolist()
    labels = [_as_label(value) for value in values]
    if len(keyed.titles) == 1:
        if len(labels) != len(nodes):
            wanted = f"for {counted(len(nodes), 'node')}" if nodes else "and no graph"
            raise InputError(
                file.name,
                f"one column of {counted(len(labels), 'label')} {wanted}",
                "give a table of nodes and labels, or one label for each node",
            )
        return dict(zip(nodes, labels, strict=True))
    row_of = keyed.rows_by_name()
    if missing := [name for name in node_named if name not in row_of]:
        raise InputError(
            file.name,
            f"it lacks {len(missing):,} of {len(nodes):,} nodes: {quoted_list(missing)}",
            "add a row for each, with an empty label if it has none",
        )
    return {node_named.get(name, name): labels[row] for name, row in row_of.items()}


def _label_column(keyed: KeyedTable, wanted: str | int | None) -> int:
    table = keyed.table
    if wanted is not None:
        return find_column(wanted, table.names, table.width, table.place)
    others = [i for i in range(table.width) if i != keyed.key] or [0]
    if table.names and len(others) > 1 and not table.names[others[0]]:
        del others[0]  # row numbers
    named = [i for i in others if LABEL_NAMES.fullmatch(simplified(keyed.titles[i]))]
    # In Gephi's node tables, `Label` is a display name.
    named = [i for i in named if simplified(keyed.titles[i]) != "label"] or named
    ours = [i for i in named if keyed.titles[i] == "cluster"]
    candidates = ours or named or others
    if len(candidates) > 1:
        titles = quoted_list([keyed.titles[i] for i in candidates])
        raise InputError(
            table.place, f"the labels could be in {titles}", ("choose with ", Option("column"))
        )
    return candidates[0]


def _as_label(value: Any) -> Any:
    if value != value:
        return None
    return int(value) if isinstance(value, float) and value.is_integer() else composed(value)


def read_keyed(file: InputFile, options: ReadOptions, nodes: Collection[str]) -> KeyedTable:
    """Read a table whose rows are about ``nodes``, which may be empty if they are not known."""
    table = open_table(
        file, options, Subject(partial(_is_header, nodes), _is_header_comment, NODES)
    )
    if not table.sample:
        raise InputError(table.place, "there is a header but no row", "check the file")
    titles = _titles(table)
    cells = [column.to_pylist() for column in table.columns(range(table.width))]
    check_texts(table)

    def promise(column: int) -> tuple[bool, int, bool]:
        matches = len({name for name in map(str, cells[column]) if name in nodes})
        title = table.names[column] if table.names else ""
        named = bool(title and KEY_NAMES.fullmatch(simplified(title)))
        return named and matches > 0, matches, named or (column == 0 and not nodes and not title)

    key = max(range(table.width), key=promise)
    if table.width > 1 and not all(name in nodes for name in cells[key]):
        spelling = {as_seen(node): node for node in nodes}
        cells[key] = [
            name if name is None or name in nodes else spelling.get(_plainly(str(name)), name)
            for name in cells[key]
        ]
    return KeyedTable(table, titles, cells, key)


def _plainly(name: str) -> str:
    """Systems spell one accent in two ways, and R and pandas write 100000 as 1e+05 or 100000.0."""
    is_float = ("." in name or "+" in name) and as_float(name).is_integer()
    return str(int(as_float(name))) if is_float else as_seen(name)


def _is_header_comment(names: Row, body: list[Row]) -> bool:
    return bool(names[0] and KEY_NAMES.fullmatch(simplified(names[0])))


def _is_header(nodes: Collection[str], first: Row, body: list[Row]) -> bool:
    plain = [simplified(cell) for cell in first]
    has_key = any(cell and KEY_NAMES.fullmatch(cell) for cell in plain)
    has_label = any(map(LABEL_NAMES.fullmatch, plain))
    if has_key and has_label:
        return True
    if first[0] in nodes:
        return False
    if not set(first).isdisjoint(cell for row in body if row != first for cell in row):
        return False
    # A stranger above rows that are mostly nodes.
    known_below = len(first) > 1 and 2 * sum(row[0] in nodes for row in body) > len(body)
    return has_key or has_label or (known_below and not any(map(is_number, first)))


def _titles(table: TableReader) -> list[str]:
    titles: list[str] = []
    for number, name in enumerate(table.names or [""] * table.width, 1):
        titles.append(free_name(name or f"column {number}", titles))
    return titles
