"""Edge tables: plain lists, and those of SNAP, KONECT, Gephi, networkx, STRING and BioGRID."""

import re
from dataclasses import replace

import numpy as np

from graphspec.io.columns import POINTS_OR_EDGES, EdgeColumns, choose_columns, spare_weights
from graphspec.io.headers import simplified
from graphspec.io.listing import IGNORE_WEIGHTS, Listing, settle_direction
from graphspec.io.naming import number_nodes, two_mode_nodes
from graphspec.io.networks.adjacency import is_matrix, read_matrix
from graphspec.io.networks.edge_header import first_row_note, is_edge_header
from graphspec.io.options import ReadOptions
from graphspec.io.source import Source
from graphspec.io.tables.numbers import parse_numbers
from graphspec.io.tables.table import Column, Table, as_list, open_table
from graphspec.io.tables.text import TextTable
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted

_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")
_ARC = {"directed": True, "undirected": False}
_DICTIONARY_NUMBER = re.compile(r"'([^']*)': (?:[\w.]+\()?([-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan))")
_MAYBE_POINTS = "Took the numbers for node names; if they are measurements, pass --points."
# The share of all ends that are different nodes: 0.8 is a random graph of mean degree 0.45.
_SCATTERED = 0.8
# With so many edges, being scattered is worth a note, and then a refusal.
_TELLING_EDGES = 10
_PROVING_EDGES = 100
# Arrow keeps the memory of the cells for reuse; past this, the analysis needs it more.
_MANY_EDGES = 2_000_000


def read_table(source: Source, options: ReadOptions) -> Listing:
    """A table of edges or an adjacency matrix, whichever its shape shows unless told."""
    table = open_table(source, options, is_edge_header)
    told = options.format == "edgelist" or (options.source, options.target) != (None, None)
    if options.format == "matrix" or (not told and is_matrix(table)):
        return read_matrix(table, options)
    if not table.sample:
        raise InputError(table.place, "there is a header but no edge", "check the file")
    listing = read_edges(table, options)
    if len(listing.source) > _MANY_EDGES:
        import pyarrow

        pyarrow.default_memory_pool().release_unused()
    if _MAYBE_POINTS in listing.notes and _is_scattered(listing, _PROVING_EDGES):
        raise InputError(
            f"{table.place}: this looks like measurements, not edges (hardly a number repeats); "
            + POINTS_OR_EDGES
        )
    # Only a bad weight needs its line, and naming lines keeps the whole file in memory.
    return replace(listing, locate=None) if listing.weight is None else listing


def read_edges(table: Table, options: ReadOptions) -> Listing:
    """A table's edges. Its header, comments and first rows alone decide how it is read."""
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
    listing = Listing(
        f"an edge list ({table.description}): {description}",
        names,
        source,
        target,
        None
        if weights is None
        else parse_numbers(weights, table.locate, IGNORE_WEIGHTS, table.decimal),
        directed=konect[1] == "asym" if konect else None,
        locate=table.locate,
    )
    if kinds is not None:
        arcs = [_ARC.get(str(kind).lower()) for kind in as_list(kinds)]
        listing = replace(listing, directed=settle_direction(source, target, arcs))
    if konect and konect[1] == "bip":
        listing = _split_sides(listing)
        notes.append("The file is bipartite, so row 1 and column 1 are different nodes.")
    return replace(listing, notes=notes + _doubts(table, chosen, listing, options))


def _direction_column(table: Table) -> int | None:
    """Gephi's ``Type``."""
    for position, name in enumerate(table.names or ()):
        if simplified(name) == "type" and table.sample[0][position].lower() in _ARC:
            return position
    return None


def _dictionary_weights(
    column: Column, wanted: str | int | None, place: str, notes: list[str]
) -> tuple[str | None, list[str] | None]:
    """The key and the weights in networkx's ``{'weight': 2}``."""
    cells = as_list(column)
    parsed = {cell: dict(_DICTIONARY_NUMBER.findall(cell)) for cell in dict.fromkeys(cells)}
    keys = list(dict.fromkeys(key for numbers in parsed.values() for key in numbers))
    key = next((key for key in keys if key.lower() == str(wanted or "weight").lower()), None)
    if key is None and wanted is not None:
        raise InputError(place, f"no edge has a number called {wanted!r}", "leave out --weight")
    if spare := [other for other in keys if other != key]:
        notes.append(spare_weights(spare))
    if key is None:
        return None, None
    # A value that is not a number stays as text, to be refused with its line.
    texts = [parsed[cell].get(key, cell if f"'{key}':" in cell else None) for cell in cells]
    if missing := texts.count(None):
        notes.append(f"Gave the weight 1 to {counted(missing, 'edge')} without {key!r}.")
    return key, [text or "1" for text in texts]


def _split_sides(listing: Listing) -> Listing:
    """Make the two columns' names different nodes, still in order of first appearance."""
    count, names = len(listing.names), listing.names.tolist()
    ends = np.column_stack([listing.source, listing.target + count]).ravel()
    used, first_seen, rows = np.unique(ends, return_index=True, return_inverse=True)
    sided, attributes = two_mode_nodes(
        [names[i] for i in used[used < count]], [names[i] for i in used[used >= count] - count]
    )
    order = first_seen.argsort()
    rows = order.argsort()[rows]
    attributes = {key: values[order] for key, values in attributes.items()}
    return replace(
        listing, names=sided[order], source=rows[0::2], target=rows[1::2], attributes=attributes
    )


def _doubts(table: Table, chosen: EdgeColumns, listing: Listing, options: ReadOptions) -> list[str]:
    """Notes on the other plausible readings."""
    notes = []
    if options.header is None and isinstance(table, TextTable):
        notes += first_row_note(table, listing)
    # Three columns of coordinates pass for weighted edges, but have rows where x equals y.
    suspect = table.width > 3 or (table.width == 3 and (listing.source == listing.target).any())
    unexplained = suspect and not table.comments and not chosen.notes
    if chosen.doubtful and (table.names or unexplained or _is_scattered(listing, _TELLING_EDGES)):
        notes.append(_MAYBE_POINTS)
    nodes, edges = table.sample[0][:2]
    if not (table.names or table.notes) and edges == str(len(listing.source) - 1):
        counts = [str(len(listing.names) - own) for own in range(3)]  # its numbers may be nodes too
        if nodes in counts and table.width == 2:
            notes.append("The first row may count the nodes and edges; --header would skip it.")
    return notes


def _is_scattered(listing: Listing, min_edges: int) -> bool:
    edges = len(listing.source)
    return edges >= min_edges and len(listing.names) > _SCATTERED * 2 * edges
