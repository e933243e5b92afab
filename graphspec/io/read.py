"""Any network file as a Graph."""

import math
from dataclasses import replace
from numbers import Real
from typing import Literal

import numpy as np

from graphspec.graph.edge_list import EdgeList, Negatives, Repeats, Symmetrize
from graphspec.graph.graph import Graph
from graphspec.graph.names import MAX_CHECKED_NAMES, lookalike_notes
from graphspec.io.formats.catalog import FORMATS, ReadFormat, list_edges
from graphspec.io.input import (
    EDGES,
    NODES,
    FilePath,
    InputFile,
    ReadOptions,
    archive_members,
    load,
    members_for,
    unzipped,
)
from graphspec.io.kinds import graph_of, settled
from graphspec.io.node_tables import join_nodes
from graphspec.io.objects.convert import as_graph
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Note, Option, Step, counted
from graphspec.runtime.threads import using_threads


def read(
    path: FilePath,
    *,
    format: ReadFormat | None = None,
    weight: str | int | None = None,
    unweighted: bool = False,
    symmetrize: Symmetrize | None = None,
    negatives: Negatives = "signed",
    repeats: Repeats | None = None,
    two_mode: bool | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    skip_incomplete: bool = False,
    nodes: FilePath | None = None,
    min_weight: float | None = None,
    largest_component: bool = False,
    threads: int | None = None,
) -> Graph:
    """Read a network. The graph's notes say how, and each option overrides one guess.

    Args:
        path: A file, which may be compressed with gzip, bzip2, xz or zip; ``-`` is standard input.
        format: The file's format, if its content should not decide.
        weight: The edge attribute to weigh by, or a column's name or its number from 1.
        unweighted: Give every listed edge the weight 1.
        symmetrize: Take the "sum", "max" or "mean" of each pair's two directions.
        negatives, repeats, two_mode: The kind of network, as in ``as_graph``.
        source, target: The node columns of a table, by name or by number from 1.
        header: Whether a table's first row names its columns.
        delimiter: One character, or "tab", "comma", "semicolon", "pipe" or "space".
        decimal: The decimal mark, "." or ",".
        encoding: The text encoding, such as "cp1250".
        sheet: A workbook's sheet, by name or by number from 1; or by name a file in a zip archive
            or a MATLAB variable.
        skip_incomplete: Pass over a table's rows that lack an end or the weight, and count them.
        nodes: A node table, whose columns become attributes and whose other nodes are added.
        min_weight: Drop the edges that weigh less once repeats are merged. Their nodes stay.
        largest_component: Keep only the largest component.
        threads: The number of threads; by default all that are available.

    Returns:
        The Graph. Its nodes' names are text, in the order in which the file first has them.

    Raises:
        InputError: The file is missing, damaged or no network, or an option does not fit it.

    Example:
        >>> gs.read(gs.list_datasets()["karate"].path, unweighted=True)
        <Graph: 34 nodes, 78 edges>
    """
    if format is not None:
        check_choice("format", format, FORMATS)
    if min_weight is not None and (not isinstance(min_weight, Real) or math.isnan(min_weight)):
        raise InputError(Option("min_weight"), f"{min_weight!r} is not allowed", "give a number")
    options = ReadOptions(
        format=format,
        weight=weight,
        unweighted=unweighted and min_weight is None,
        source=source,
        target=target,
        header=header,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
        skip_incomplete=skip_incomplete,
        symmetrize=symmetrize,
        negatives=negatives,
        repeats=repeats,
        two_mode=two_mode,
    )
    with using_threads(threads):
        edges, place, own_nodes = _read_edges(path, options)
        if min_weight is None:
            graph = graph_of(edges, options)
        else:
            graph = _heavy_graph(settled(edges, options), place, symmetrize, min_weight)
            graph = as_graph(graph, unweighted=unweighted)
        for table in (own_nodes, nodes):
            graph = graph if table is None else join_nodes(graph, table, encoding=encoding)
    return graph.largest_component() if largest_component else graph


def _read_edges(path: FilePath, options: ReadOptions) -> tuple[EdgeList, str, InputFile | None]:
    """The edges, their file's name, and any node table that is zipped up beside it.

    The file's bytes are freed before the edges are merged.
    """
    whole = load(path)
    file, members = unzipped(whole, options.sheet, EDGES), archive_members(whole)
    beside = [name for name in members_for(NODES, members) if not file.name.endswith(f"/{name}")]
    is_pair = len(beside) == len(members_for(EDGES, members)) == 1
    nodes = unzipped(whole, beside[0], NODES) if is_pair else None
    if len(members) > 1:
        options = replace(options, sheet=None)
    edges = list_edges(file, options)
    if len(edges.names) == 0:
        remedy = ("check the file, or set ", Option("format"))
        raise InputError(file.name, "there are no nodes", remedy)
    notes = [] if len(edges) else [Note("The file lists nodes but no edge")]
    if len(edges.names) <= MAX_CHECKED_NAMES:
        edges = replace(edges, names=object_array(edges.names.tolist()))
        notes += lookalike_notes(edges.names, "names")
    return edges.with_notes(*notes), file.name, nodes


def _heavy_graph(
    edges: EdgeList, place: str, symmetrize: Symmetrize | None, minimum: float
) -> Graph:
    """The graph of the edges that reach a weight. A threshold also settles negative weights."""
    if edges.weight is None and not edges.counts_repeats:
        remedy = ("name them with ", Option("weight"))
        raise InputError(place, (Option("min_weight"), " needs weights"), remedy)
    negative = (
        np.zeros(len(edges), bool) if edges.weight is None else edges.weight < min(0, minimum)
    )
    graph = edges.take(np.flatnonzero(~negative)).to_graph(symmetrize)
    adjacency = graph.adjacency.copy()
    adjacency.data[adjacency.data < minimum] = 0
    adjacency.eliminate_zeros()
    dropped = np.count_nonzero(negative) + graph.n_edges - adjacency.nnz // 2
    note = Step(f"Dropped {counted(dropped, 'edge')} of weight below {minimum:g}; their nodes stay")
    origin = graph.origin
    if origin and len(listed := origin.edges):
        kept = np.flatnonzero(adjacency[listed.source, listed.target])
        origin = replace(origin, edges=replace(listed.take(kept), locate=None))
    return replace(graph, adjacency=adjacency, origin=origin).with_notes(note)
