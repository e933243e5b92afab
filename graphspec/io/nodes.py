"""Join a node table to a graph."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.io.headers import quoted_list
from graphspec.io.keyed import free_name, read_keyed
from graphspec.io.options import ReadOptions
from graphspec.io.source import FilePath, load
from graphspec.runtime.arrays import Ints, attribute_array, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted


def join_nodes(graph: Graph, path: FilePath, *, encoding: str | None = None) -> Graph:
    """The graph with a table's columns as attributes, and the table's other nodes as isolated.

    Rows are matched by name, or by the file's own ids where labels name the nodes. A point
    cloud gains no nodes, since they would have no coordinates.
    """
    names = [str(name) for name in graph.nodes]
    ids = [str(id) for id in graph.attributes.get("id", ())]
    keyed = read_keyed(load(path), ReadOptions(encoding=encoding), {*names, *ids})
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

    notes = [f"Joined the node table ({keyed.table.description}) on {keyed.titles[keyed.key]!r}."]
    notes += keyed.table.notes
    if absent:
        notes.append(f"The table lacks {counted(len(absent), 'node')}: {quoted_list(absent)}.")
    if extra:
        what = "Added from the table, without edges," if added else "Ignored in the table"
        notes.append(f"{what} {counted(len(extra), 'other node')}: {quoted_list(extra)}.")
    if added:
        adjacency = graph.adjacency.copy()
        adjacency.resize(len(rows), len(rows))
        graph = replace(graph, adjacency=adjacency, names=object_array([*graph.nodes, *added]))
    return replace(graph, attributes=attributes).with_notes(*notes)


def _take(values: np.ndarray, rows: Ints) -> np.ndarray:
    """The values at the rows, where -1 is a missing value."""
    if rows.min() >= 0:
        return values[rows]
    cells: list[Any] = [*values.tolist(), None]
    return attribute_array([cells[row] for row in rows.tolist()])
