"""Edge tables: plain lists, and those of SNAP, KONECT, Gephi, networkx, STRING and BioGRID."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList, note_unit_weights, settle_direction
from graphspec.graph.graph import Graph
from graphspec.io.formats.adjacency import holds_matrix, read_matrix
from graphspec.io.input import LEAVE_OUT_WEIGHT, InputFile, ReadOptions
from graphspec.io.names import number_nodes, two_mode_nodes
from graphspec.io.tables.columns import (
    AS_POINTS,
    POINTS_OR_EDGES,
    EdgeColumns,
    choose_columns,
    named_ends,
    note_header,
    shared_stem,
    simplified,
    spare_weights,
)
from graphspec.io.tables.layout import words_above_numbers
from graphspec.io.tables.numbers import is_missing, is_number, parse_numbers
from graphspec.io.tables.rows import Row
from graphspec.io.tables.table import Column, TableReader, TextTable, as_list, open_table
from graphspec.io.tables.writing import ROWS_PER_PIECE, node_texts, quoted, weight_texts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option
from graphspec.runtime.threads import row_chunks

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")
_ARC = {"directed": True, "undirected": False}
_DICTIONARY_NUMBER = re.compile(r"'([^']*)': (?:[\w.]+\()?([-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan))")

# The share of all ends that are different nodes: 0.8 is a random graph of mean degree 0.45.
_SCATTERED = 0.8
# With so many edges, being scattered is worth a note, and then a refusal.
_TELLING_EDGES = 10
_PROVING_EDGES = 100
# Arrow keeps the memory of the cells for reuse; past this, the analysis needs it more.
_MANY_EDGES = 2_000_000

# Below this many rows, a first row that is spelled differently may be so by chance.
_TELLING_ROWS = 3
_COLUMN_WORDS = re.compile(
    r"(node|vertex|source|target|user|item|movie|gene|protein|drug|disease|person|actor|author|"
    r"paper|friend|hero|comic|character|plant|pollinator|host|parasite|species|customer|product|"
    r"group|member|event|student|course|country|company|name|type|weight|interaction|relation|"
    r"tag|hashtag)s?(id|name)?|id"
)

_COLUMNS = ("source", "target", "weight")


def read_table(file: InputFile, options: ReadOptions) -> EdgeList:
    """A table of edges or an adjacency matrix, whichever its shape shows unless told."""
    table = open_table(file, options, is_edge_header)
    if holds_matrix(table, options):
        return read_matrix(table, options)
    if not table.sample:
        raise InputError(table.place, "there is a header but no edge", "check the file")
    edges = read_edges(table, options, is_whole=True)
    if len(edges) > _MANY_EDGES:
        import pyarrow

        pyarrow.default_memory_pool().release_unused()
    # Only a bad weight needs its line, and naming lines keeps the whole file in memory.
    return replace(edges, locate=None) if edges.weight is None else edges


def read_edges(table: TableReader, options: ReadOptions, *, is_whole: bool) -> EdgeList:
    """A table's edges. Its header, comments and first rows alone decide how it is read.

    Only a table that ``is_whole`` is refused if few names repeat: in a piece, that is usual.
    """
    konect = _KONECT.match(table.comments[0]) if table.comments else None
    dictionaries = isinstance(table, TextTable) and table.dialect.dictionaries
    chosen = choose_columns(
        table.names,
        [[row[i] for row in table.sample] for i in range(table.width)],
        place=table.place,
        source=options.source,
        target=options.target,
        weight=None if dictionaries else options.weight,
        unweighted=options.unweighted,
        trusted=options.format == "edgelist" or bool(konect) or dictionaries,
    )
    weight_at = table.width - 1 if dictionaries and not options.unweighted else chosen.weight
    positions = (chosen.source, chosen.target, weight_at, _direction_column(table))
    wanted = [position for position in positions if position is not None]
    cells = dict(zip(wanted, table.columns(wanted), strict=True))
    first, second, weights, kinds = (None if at is None else cells[at] for at in positions)

    names, source, target = number_nodes(first, second, table.locate)
    description, notes = chosen.description, [*table.notes, *chosen.notes]
    if dictionaries and weights is not None:
        key, weights = _dictionary_weights(weights, options.weight, table.place, notes)
        description = (
            description.replace("no weights", f"weights from {key!r}") if key else description
        )
    if weights is not None:
        weights = parse_numbers(weights, table.locate, IGNORE_WEIGHTS, table.decimal)
    directed = konect[1] == "asym" if konect else None
    if kinds is not None:
        arcs = [_ARC.get(str(kind).lower()) for kind in as_list(kinds)]
        directed = settle_direction(source, target, arcs)
    edges = EdgeList(names, source, target, weights, directed=directed, locate=table.locate)
    if konect and konect[1] == "bip":
        edges = _split_sides(edges)
        notes.append(Note("The file is bipartite, so row 1 and column 1 are different nodes"))
    if is_whole and chosen.doubtful and _is_scattered(edges, _PROVING_EDGES):
        text = "this looks like measurements, not edges (hardly a number repeats)"
        raise InputError(table.place, text, POINTS_OR_EDGES)
    read_as = Note(f"Read as an edge list ({table.description}): {description}")
    return edges.with_notes(read_as, *notes, *_doubts(table, chosen, edges, options))


def _direction_column(table: TableReader) -> int | None:
    """Gephi's ``Type``."""
    for position, name in enumerate(table.names or ()):
        if simplified(name) == "type" and table.sample[0][position].lower() in _ARC:
            return position
    return None


def _dictionary_weights(
    column: Column, wanted: str | int | None, place: str, notes: list[Note]
) -> tuple[str | None, list[str] | None]:
    """The key and the weights in networkx's ``{'weight': 2}``."""
    cells = as_list(column)
    parsed = {cell: dict(_DICTIONARY_NUMBER.findall(cell)) for cell in dict.fromkeys(cells)}
    keys = list(dict.fromkeys(key for numbers in parsed.values() for key in numbers))
    key = next((key for key in keys if key.lower() == str(wanted or "weight").lower()), None)
    if key is None and wanted is not None:
        raise InputError(place, f"no edge has a number called {wanted!r}", LEAVE_OUT_WEIGHT)
    if spare := [other for other in keys if other != key]:
        notes.append(spare_weights(spare))
    if key is None:
        return None, None
    # A value that is not a number stays as text, to be refused with its line.
    texts = [parsed[cell].get(key, cell if f"'{key}':" in cell else None) for cell in cells]
    notes += note_unit_weights(texts.count(None), key)
    return key, [text or "1" for text in texts]


def _split_sides(edges: EdgeList) -> EdgeList:
    """Make the two columns' names different nodes, still in order of first appearance."""
    count, names = len(edges.names), edges.names.tolist()
    ends = np.column_stack([edges.source, edges.target + count]).ravel()
    used, first_seen, rows = np.unique(ends, return_index=True, return_inverse=True)
    order = first_seen.argsort()
    rows, used = order.argsort()[rows], used[order]
    nodes = two_mode_nodes((names[i] for i in used % count), used >= count)
    return replace(edges, source=rows[0::2], target=rows[1::2], **nodes)


def _doubts(
    table: TableReader, chosen: EdgeColumns, edges: EdgeList, options: ReadOptions
) -> list[Note]:
    """Notes on the other plausible readings."""
    notes = []
    if options.header is None and isinstance(table, TextTable):
        notes += first_row_note(table, edges)
    # Three columns of coordinates pass for weighted edges, but have rows where x equals y.
    suspect = table.width > 3 or (table.width == 3 and (edges.source == edges.target).any())
    unexplained = suspect and not table.comments and not chosen.notes
    if chosen.doubtful and (table.names or unexplained or _is_scattered(edges, _TELLING_EDGES)):
        remedy = ("if they are measurements, use ", AS_POINTS)
        notes.append(Note("Took the numbers for node names", remedy))
    nodes, declared = table.sample[0][:2]
    if not (table.names or table.notes) and declared == str(len(edges) - 1):
        counts = [str(len(edges.names) - own) for own in range(3)]  # its numbers may be nodes too
        if nodes in counts and table.width == 2:
            skip = (Option("header", True), " would skip it")
            notes.append(Note("The first row may count the nodes and edges", skip))
    return notes


def _is_scattered(edges: EdgeList, min_edges: int) -> bool:
    return len(edges) >= min_edges and len(edges.names) > _SCATTERED * 2 * len(edges)


def is_edge_header(first: Row, body: list[Row]) -> bool:
    """A header's words do not recur as nodes, and are familiar or unlike the names below."""
    ends = named_ends(first)
    pair = [first[end] for end in ends] if ends else first[:2]
    if list(map(simplified, pair)) == ["source", "target"]:
        return True
    if _heads_matrix(first, body):
        return True
    below = {cell for row in body if row != first for cell in row}
    if len(pair) < 2 or any(map(is_number, first)) or not below.isdisjoint(pair):
        return False
    if len(pair[0]) == 1 and any(len(cell) == 1 and cell.isalpha() for cell in below):
        return False
    if stem := shared_stem(*pair):
        numbered = re.compile(rf"{re.escape(stem)}(\d+|\w)")
        if any(numbered.fullmatch(simplified(cell)) for cell in below):
            return False
        if ends or (body and ((len(stem) > 2 and min(pair)[-1] in "1A") or stem in "vxn")):
            return True
    if ends or all(_COLUMN_WORDS.fullmatch(simplified(cell)) for cell in pair):
        return True
    styles = {_style(cell) for row in body for cell in row[:2]}
    wordy = all(re.fullmatch(r"[^\W\d_]+([ _.][^\W\d_]+)*", cell) for cell in pair)
    return len(body) >= _TELLING_ROWS and wordy and styles.isdisjoint(map(_style, pair))


def first_row_note(table: TextTable, edges: EdgeList) -> list[Note]:
    """The decision on the first row, where the other one was plausible too."""
    names, sample = table.names, table.sample
    if names:
        plain = {"source", "target"} <= set(map(simplified, names))
        if plain or table.dialect.header_line is None or any(words_above_numbers(names, sample)):
            return []
        return [note_header()]
    if any(map(is_number, sample[0])) or len(sample) < 2:
        return []
    # The first row's nodes are rows 0 and 1.
    if np.minimum(edges.source[1:], edges.target[1:]).min() < 2:
        return []
    skip = (Option("header", True), " skips it")
    return [Note("Took the first row for an edge, though its names never recur", skip)]


def _heads_matrix(first: Row, body: list[Row]) -> bool:
    """A matrix's header repeats its row names, after any corner, above nothing but numbers."""
    row_names = [row[0] for row in body]
    if (
        len(body) < 2
        or is_number(first[0])
        or row_names not in (first[: len(body)], first[1 : len(body) + 1])
    ):
        return False
    return all(is_number(cell) or is_missing(cell) for row in body[:3] for cell in row[1:])


def _style(name: str) -> tuple[bool, ...]:
    """The kind of spelling: ``TP53``, ``Alice`` and ``alice`` are three."""
    return name.isupper(), name.islower(), any(map(str.isdigit, name))


def write_delimited(graph: Graph, delimiter: str) -> Iterator[str]:
    """A header and one line an edge. With spaces the header is a comment, as networkx needs."""

    def escape(name: str) -> str:
        spaced = delimiter == " " and bool(re.search(r"\s", name))
        return quoted(name, always=spaced or name in _COLUMNS)

    names = node_texts(graph.nodes, escape)
    header = delimiter.join(_COLUMNS[: 2 + graph.weighted]) + "\n"
    yield "# " + header if delimiter == " " else header
    source, target, weight = _edges_and_loops(graph)
    for rows in row_chunks(len(source), ROWS_PER_PIECE):
        columns = [names[source[rows]].tolist(), names[target[rows]].tolist()]
        if graph.weighted:
            columns.append(weight_texts(weight[rows]))
        yield "\n".join(map(delimiter.join, zip(*columns, strict=True))) + "\n"


write_csv = partial(write_delimited, delimiter=",")
write_tsv = partial(write_delimited, delimiter="\t")
write_spaced = partial(write_delimited, delimiter=" ")


def write_parquet(graph: Graph) -> Iterator[bytes]:
    """The edge list with the names as text."""
    import pyarrow as pa

    from graphspec.io.tables.parquet import parquet_table

    names = pa.array(node_texts(graph.nodes, str), pa.large_string())
    source, target, weight = _edges_and_loops(graph)
    columns = (names.take(source), names.take(target), weight)
    return parquet_table(dict(zip(_COLUMNS[: 2 + graph.weighted], columns, strict=False)))


def _edges_and_loops(graph: Graph) -> tuple[Ints, Ints, Floats]:
    """An isolated node is listed as a self-loop of weight 0, so that reading brings it back."""
    source, target, weight = graph.edges()
    isolated = np.flatnonzero(graph.degrees == 0).astype(source.dtype)
    source, target = np.append(source, isolated), np.append(target, isolated)
    return source, target, np.append(weight, np.zeros(len(isolated)))
