"""Write graphs, tables and spectra. Each file appears whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, cast, get_args

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.graph.names import free_name
from graphspec.io.formats.catalog import writer_for
from graphspec.io.input import FilePath, plain_suffix
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.io.output import atomic_output
from graphspec.io.tables.writing import delimited_table, json_table
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Option

if TYPE_CHECKING:
    import pandas
    from numpy.typing import ArrayLike

    from graphspec import Embedding, Spectrum
    from graphspec.graph.partition import PartitionLike

TableFormat: TypeAlias = Literal["csv", "tsv", "parquet", "json"]
GraphFormat: TypeAlias = Literal[
    "graphml", "gexf", "csv", "tsv", "txt", "edges", "edgelist", "parquet", "mtx", "npz"
]
TABLE_FORMATS: tuple[str, ...] = get_args(TableFormat)
GRAPH_FORMATS: tuple[str, ...] = get_args(GraphFormat)
# The formats that hold node attributes, and so clusters.
ATTRIBUTE_FORMATS = ("graphml", "gexf")


def write(
    path: FilePath,
    graph: GraphLike,
    labels: PartitionLike | None = None,
    *,
    attributes: Mapping[str, Collection[object]] | None = None,
    positions: ArrayLike | None = None,
    format: GraphFormat | None = None,
) -> None:
    """Write a graph in the format that the file's ending names; .gz, .bz2 or .xz may follow it.

    GraphML and GEXF hold the node attributes, and the direction and edge attributes of the
    graph's source. Edge lists hold names and weights, and list an isolated node as a self-loop.
    Matrix Market and .npz hold the weights alone.

    Args:
        path: The file, or ``-`` for standard output.
        graph: Anything that ``as_graph`` takes.
        labels: A partition, written as the attribute ``cluster``.
        attributes: More node attributes, each with one value a node.
        positions: Each node's x and y, one row a node, for Gephi to draw it at.
        format: The format, in place of the file's ending.

    Raises:
        InputError: The path cannot be written, or the format cannot hold what was given.
        GraphspecError: Writing failed, as on a full disk. An earlier file is left unchanged.

    Example:
        >>> gs.write("pair.graphml", [[0, 1], [1, 0]], labels=["a", "b"])
        >>> gs.read("pair.graphml").attributes["cluster"].tolist()
        ['a', 'b']
    """
    chosen = output_format(path, GRAPH_FORMATS, format)
    require_edges(graph, "write")
    graph = as_graph(graph)
    added: dict[str, Any] = {} if labels is None else {"cluster": _clusters(graph, labels)}
    added |= attributes or {}
    if chosen not in ATTRIBUTE_FORMATS and (added or positions is not None):
        text = f"a {chosen} file of edges cannot hold clusters or attributes"
        remedy = "write .graphml or .gexf, or a node table with write_table()"
        raise InputError(os.fspath(path), text, remedy)
    if added:
        graph = replace(graph, attributes=_with_added(graph, _checked(added, graph.n_nodes)))
    places = () if positions is None else (np.asarray(positions, dtype=np.float64),)
    if any(xy.shape != (graph.n_nodes, 2) or not np.isfinite(xy).all() for xy in places):
        raise InputError(Option("positions"), "they do not fit the nodes", "give x and y for each")
    _write_pieces(path, writer_for(chosen)(graph, *places))


def write_table(
    path: FilePath,
    table: pandas.DataFrame | Mapping[str, Collection[object]],
    *,
    format: TableFormat | None = None,
) -> None:
    """Write a DataFrame, or a mapping from names to columns, as CSV, TSV, Parquet or JSON.

    None, NaN and masked values are empty cells. A DataFrame's index is written if it is named.

    Raises:
        InputError: The path cannot be written, or the columns are missing or differ in length.
        GraphspecError: Writing failed. An earlier file is left unchanged.

    Example:
        >>> gs.write_table("ages.csv", {"node": ["Ann", "Bob"], "age": [31, None]})
    """
    chosen = output_format(path, TABLE_FORMATS, format)
    if hasattr(table, "reset_index") and hasattr(table, "index") and any(table.index.names):
        table = table.reset_index()
    columns = _checked(table, None)
    if not columns:
        raise InputError("table", "it has no columns", "give at least one")
    if chosen == "parquet":
        from graphspec.io.tables.parquet import parquet_table

        _write_pieces(path, parquet_table(columns))
    elif chosen == "json":
        _write_pieces(path, json_table(columns))
    else:
        _write_pieces(path, delimited_table(columns, "," if chosen == "csv" else "\t"))


def write_spectrum(
    path: FilePath,
    result: Spectrum | Embedding,
    graph: GraphLike | None = None,
    *,
    format: TableFormat | None = None,
) -> None:
    """Write a Spectrum's eigenvalues, or with its graph its vectors, or an Embedding's points.

    Raises:
        InputError: The path cannot be written, or the graph is not the one of the vectors.
        GraphspecError: Writing failed. An earlier file is left unchanged.

    Example:
        >>> karate = gs.load_dataset("karate")
        >>> gs.write_spectrum("eigenvalues.csv", gs.spectrum(karate))
        >>> gs.write_spectrum("eigenvectors.csv", gs.spectrum(karate), karate)
    """
    if hasattr(result, "coordinates"):
        embedding = cast("Embedding", result)
        names, vectors, prefix = embedding.graph.names, embedding.coordinates, "x"
    elif graph is not None:
        names, vectors, prefix = as_graph(graph).names, result.vectors, "v"
    else:
        first = 1 if result.lists_zeros else 1 + result.zeros
        index = np.arange(first, first + len(result.values))
        columns = {"index": index, "eigenvalue": result.values, "residual": result.residuals}
        write_table(path, columns, format=format)
        return
    columns = {f"{prefix}{number}": vector for number, vector in enumerate(vectors.T, 1)}
    write_table(path, {"node": names, **columns}, format=format)


def output_format(path: FilePath, formats: Collection[str], format: str | None = None) -> str:
    """The format that is asked for, or that the file's ending names. ``-`` gets CSV."""
    if format is not None:
        check_choice("format", format, formats)
        return format
    ending = "csv" if path == "-" else plain_suffix(path).removeprefix(".")
    if ending not in formats:
        known = ", ".join(f".{name}" for name in formats)
        raise InputError(
            os.fspath(path), "the ending names no format that fits", f"use one of {known}"
        )
    return ending


def _write_pieces(path: FilePath, pieces: Iterable[str | bytes]) -> None:
    with atomic_output(path) as file:
        for piece in pieces:
            file.write(piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece)


def _checked(table: Any, count: int | None) -> dict[str, Any]:
    """The columns under distinct text names, sliceable by position and equally long."""
    columns: dict[str, Any] = {}
    for name, column in table.items():
        count = len(column) if count is None else count
        if len(column) != count:
            raise InputError(name, f"{len(column):,} values for {count:,} rows", "give one a row")
        if hasattr(column, "iloc"):
            plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb"
            column = column.to_numpy() if plain else column.tolist()
        columns[free_name(str(name), columns)] = column
    return columns


def _with_added(graph: Graph, added: dict[str, Any]) -> dict[str, Any]:
    """The new columns, then the graph's own, which get another name where theirs is taken."""
    columns = dict(added)
    for name, values in graph.attributes.items():
        columns[free_name(name, {*columns, *graph.attributes}) if name in added else name] = values
    return columns


def _clusters(graph: Graph, labels: PartitionLike) -> list[Any]:
    """The caller's own name for each node's cluster, or None."""
    from graphspec.graph.partition import as_partition

    partition = as_partition(graph, labels)
    names = [*partition.names, None]
    return [names[label] for label in partition.labels.tolist()]
