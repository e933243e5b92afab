"""DataFrames as Graphs: edge tables, and adjacency matrices with their nodes as both axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphspec.graph.edge_list import EdgeList, Symmetrize
from graphspec.graph.graph import Graph
from graphspec.io.input import ReadOptions
from graphspec.io.objects.matrices import from_matrix
from graphspec.io.tables.columns import SAMPLE_ROWS, EdgeColumns, choose_columns
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

if TYPE_CHECKING:
    import pandas as pd


def from_frame(
    frame: pd.DataFrame, *, weight: str | None, unweighted: bool, symmetrize: Symmetrize | None
) -> Graph:
    """The graph of a DataFrame. Nodes keep their own keys, in order of first appearance."""
    if (matrix := _as_adjacency(frame)) is not None:
        if weight is not None:
            raise InputError(
                Option("weight"), "an adjacency matrix has no named weights", "leave it out"
            )
        names = frame.index.to_numpy(copy=True)
        return from_matrix(matrix, names, unweighted=unweighted, symmetrize=symmetrize)
    columns = edge_columns(frame, weight=weight, unweighted=unweighted)
    return list_frame(frame, columns, is_whole=True).to_graph(symmetrize)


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
    return EdgeList(
        names, rows[0::2], rows[1::2], weights,
        timed=bool(columns.times), edge_attributes=data, notes=notes, locate=locate,
    )  # fmt: skip


def edge_columns(
    frame: pd.DataFrame, *, weight: str | None = None, unweighted: bool = False
) -> EdgeColumns:
    """The node and weight columns, judged by the first rows. Doubtful tables are refused."""
    remedy = "use similarity_graph() for points, or call the node columns source and target"
    if frame.shape[1] < 2:
        raise InputError("DataFrame", "edges need two columns", remedy)
    head = frame.head(SAMPLE_ROWS)
    sample = [list(map(str, column.astype(object).fillna(""))) for _, column in head.items()]
    unnamed = list(frame.columns) == list(range(frame.shape[1])) and weight is None
    columns = choose_columns(
        None if unnamed else [str(name) for name in frame.columns],
        sample,
        "DataFrame",
        ReadOptions(weight=None if weight is None else str(weight), unweighted=unweighted),
        remedy=remedy,
    )
    if columns.doubtful:
        raise InputError("DataFrame", "its numbers could be nodes or measurements", remedy)
    return columns


def _as_adjacency(frame: pd.DataFrame) -> Floats | None:
    """The values, if rows and columns are the same nodes. Empty cells are no edge."""
    rows, columns = frame.index, frame.columns
    if len(rows) != len(columns) or not all(kind.kind in "biuf" for kind in frame.dtypes):
        return None
    position = {str(name): i for i, name in enumerate(columns)}
    if len(position) < len(columns) or position.keys() != set(map(str, rows)):
        return None
    values = frame.to_numpy(dtype=np.float64, na_value=0.0)
    return values[:, [position[str(name)] for name in rows]]
