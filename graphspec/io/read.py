"""Any network file as a Graph."""

import math
from dataclasses import replace
from numbers import Real

import numpy as np

from graphspec.graph.edge_list import from_edges
from graphspec.graph.graph import Graph
from graphspec.io.formats.catalog import FORMATS, reader_for
from graphspec.io.input import FilePath, ReadOptions, load
from graphspec.io.listing import Listing
from graphspec.io.names import lookalike_notes
from graphspec.io.node_tables import join_nodes
from graphspec.io.objects.convert import as_graph
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Option, counted
from graphspec.runtime.threads import using_threads


def read(
    path: FilePath,
    *,
    format: str | None = None,
    weight: str | int | None = None,
    unweighted: bool = False,
    symmetrize: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    nodes: FilePath | None = None,
    min_weight: float | None = None,
    largest_component: bool = False,
    threads: int | None = None,
) -> Graph:
    """Read a network. The graph's notes say how, and each option overrides one guess.

    Args:
        path: A file, which may be compressed with gzip, bzip2 or xz, or ``-`` for standard input.
        format: One of ``FORMATS``.
        weight: The edge attribute to weigh by, or a column's name or its number from 1.
        unweighted: Give every listed edge the weight 1.
        symmetrize: Take the "sum", "max" or "mean" of each pair's two directions.
        source, target: The node columns of a table, by name or by number from 1.
        header: Whether a table's first row names its columns.
        delimiter: One character, or "tab", "comma", "semicolon", "pipe" or "space".
        decimal: The decimal mark, "." or ",".
        encoding: The text encoding, such as "cp1250".
        sheet: A workbook's sheet, by name or by number from 1.
        nodes: A node table, whose columns become attributes and whose other nodes are added.
        min_weight: Drop the edges that weigh less once repeats are merged. Their nodes stay.
        largest_component: Keep only the largest component.
        threads: The number of threads; by default all that are available.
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
    )
    with using_threads(threads):
        listing, place = _list_edges(path, options)
        if len(listing.names) == 0:
            raise InputError(place, "there are no nodes", "check the file, or set --format")
        if min_weight is None:
            graph = _build(listing, symmetrize)
        else:
            graph = _build_heavy(listing, place, symmetrize, min_weight)
            graph = as_graph(graph, unweighted=unweighted)
        if nodes is not None:
            graph = join_nodes(graph, nodes, encoding=encoding)
    return graph.largest_component() if largest_component else graph


def _list_edges(path: FilePath, options: ReadOptions) -> tuple[Listing, str]:
    file = load(path)
    return reader_for(file, options)(file, options), file.name


def _build(listing: Listing, symmetrize: str | None) -> Graph:
    return from_edges(
        listing.source,
        listing.target,
        listing.weight,
        names=listing.names,
        attributes=listing.attributes,
        directed=listing.directed,
        symmetrize=symmetrize,
        locate=listing.locate,
        notes=[f"Read as {listing.description}.", *listing.notes, *lookalike_notes(listing.names)],
    )


def _build_heavy(listing: Listing, place: str, symmetrize: str | None, minimum: float) -> Graph:
    """The graph of the edges that reach a weight. A threshold also settles negative weights."""
    if listing.weight is None:
        raise InputError(place, "--min-weight needs weights", "name them with --weight")
    negative = (listing.weight < 0) & (listing.weight < minimum)
    kept = np.flatnonzero(~negative)
    locate = listing.locate
    listing = replace(
        listing,
        source=listing.source[kept],
        target=listing.target[kept],
        weight=listing.weight[kept],
        locate=locate and (lambda position: locate(int(kept[position]))),
    )
    graph = _build(listing, symmetrize)
    adjacency = graph.adjacency.copy()
    adjacency.data[adjacency.data < minimum] = 0
    adjacency.eliminate_zeros()
    dropped = np.count_nonzero(negative) + graph.n_edges - adjacency.nnz // 2
    note = f"Dropped {counted(dropped, 'edge')} of weight below {minimum:g}; their nodes stay."
    return replace(graph, adjacency=adjacency).with_notes(note)
