"""DataFrames as Graphs: edge tables, and adjacency matrices with their nodes as both axes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.io.input import ReadOptions
from graphspec.io.kinds import TWO_MODE, graph_of
from graphspec.io.objects.matrices import from_matrix
from graphspec.io.tables.columns import SAMPLE_ROWS, EdgeColumns, choose_columns, is_rectangle
from graphspec.io.tables.modes import two_kinds
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

if TYPE_CHECKING:
    import pandas as pd


def from_frame(frame: pd.DataFrame, options: ReadOptions) -> Graph:
    """The graph of a DataFrame. Nodes keep their own keys, in order of first appearance."""
    if options.two_mode is None and two_kinds([str(frame.index.name), str(frame.columns.name)]):
        options = replace(options, two_mode=True)
    matrix, columns = None if options.two_mode else _as_adjacency(frame), None
    if matrix is None and _is_rectangle(frame, options):
        matrix, columns = frame.to_numpy(np.float64, na_value=np.nan), frame.columns
    if matrix is None:
        return graph_of(list_frame(frame, edge_columns(frame, options), is_whole=True), options)
    if options.weight is not None:
        text = "an adjacency matrix has no named weights"
        raise InputError(Option("weight"), text, "leave it out")
    return from_matrix(matrix, options, frame.index.to_numpy(copy=True), columns)


def list_frame(frame: pd.DataFrame, columns: EdgeColumns, *, is_whole: bool = False) -> EdgeList:
    """The edges in the chosen columns."""
    import pandas as pd

    def locate(position: int) -> str:
        return f"DataFrame row {frame.index[position : position + 1].tolist()[0]!r}"

    ends = [frame.iloc[:, columns.source], frame.iloc[:, columns.target]]
    if ends[0].dtype != ends[1].dtype:  # a common numeric type could round large ids
        ends = [end.astype(object) for end in ends]
    by_row = np.arange(2 * len(frame)).reshape(2, -1).T.ravel()
    rows, nodes = pd.factorize(pd.concat(ends, ignore_index=True).take(by_row))
    if (rows < 0).any():
        place = locate(int(rows.argmin()) // 2)
        raise InputError(place, "a node is missing", "fill it in or drop the row")
    columns = columns.settled("DataFrame", rows[0::2], rows[1::2], len(nodes) * is_whole)
    weights = None
    if columns.weight is not None:
        numbers = pd.to_numeric(frame.iloc[:, columns.weight], errors="coerce")
        weights = numbers.to_numpy(dtype=np.float64, na_value=np.nan)
    names = np.asarray(nodes, dtype=None if nodes.dtype.kind in "iuf" else object)
    notes = [Note(f"Read the DataFrame as an edge table: {columns.description}"), *columns.notes]
    data = {name: frame.iloc[:, at].to_numpy(copy=True) for name, at in columns.attributes.items()}
    edges = EdgeList(
        names, rows[0::2], rows[1::2], weights,
        counts_repeats=bool(columns.times), edge_attributes=data, notes=notes, locate=locate,
    )  # fmt: skip
    return columns.with_sides(edges, "DataFrame", is_whole=is_whole)


def edge_columns(frame: pd.DataFrame, options: ReadOptions) -> EdgeColumns:
    """The node and weight columns, judged by the first rows. Doubtful tables are refused."""
    remedy = (
        "use similarity_graph() for points, call the node columns source and target, or pass ",
        TWO_MODE,
        " for two kinds of node",
    )
    if frame.shape[1] < 2:
        raise InputError("DataFrame", "edges need two columns", remedy)
    weight = None if options.weight is None else str(options.weight)
    names = _titles(frame) if weight is None else list(map(str, frame.columns))
    options = replace(options, weight=weight)
    columns = choose_columns(names, _sample(frame), "DataFrame", options, remedy=remedy)
    if columns.doubtful:
        raise InputError("DataFrame", "its numbers could be nodes or measurements", remedy)
    return columns


def _titles(frame: pd.DataFrame) -> list[str] | None:
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    return None if unnamed else list(map(str, frame.columns))


def _sample(frame: pd.DataFrame) -> list[list[str]]:
    head = frame.head(SAMPLE_ROWS)
    return [list(map(str, column.astype(object).fillna(""))) for _, column in head.items()]


def _is_rectangle(frame: pd.DataFrame, options: ReadOptions) -> bool:
    """Whether the index is one side of a two-mode network and the columns are the other."""
    if not (frame.index.is_unique and frame.columns.is_unique and _is_numeric(frame)):
        return False
    # A crosstab's or a pivot table's axes have names, and they tell it from a list of edges.
    tabulated = None not in (frame.index.name, frame.columns.name)
    named = frame.index.dtype.kind not in "iuf" or tabulated
    rows = list(map(str, frame.index[:SAMPLE_ROWS])) if named else None
    cells = _sample(frame.iloc[:, :SAMPLE_ROWS])
    return is_rectangle(_titles(frame), rows, cells, options.two_mode, tabulated=tabulated)


def _is_numeric(frame: pd.DataFrame) -> bool:
    return all(kind.kind in "biuf" for kind in frame.dtypes)


def _as_adjacency(frame: pd.DataFrame) -> Floats | None:
    """The values, if rows and columns are the same nodes."""
    rows, columns = frame.index, frame.columns
    if len(rows) != len(columns) or not _is_numeric(frame):
        return None
    position = {str(name): i for i, name in enumerate(columns)}
    if len(position) < len(columns) or position.keys() != set(map(str, rows)):
        return None
    values = frame.to_numpy(dtype=np.float64, na_value=np.nan)
    return values[:, [position[str(name)] for name in rows]]
