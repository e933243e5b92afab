"""Tables with one edge a row."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList, note_unit_weights, settle_direction
from graphspec.graph.graph import Graph
from graphspec.graph.merging import SAME_WEIGHT, merge_edges
from graphspec.graph.names import MAX_CHECKED_NAMES
from graphspec.io.formats.adjacency import holds_matrix, read_matrix
from graphspec.io.formats.dialects import (
    DIALECTS,
    Dialect,
    dialect_of,
    find,
    matching,
    shows,
    top_of,
)
from graphspec.io.formats.neighbors import check_not_nominations, heads_nominations
from graphspec.io.input import EDGES, LEAVE_OUT_WEIGHT, InputFile, ReadOptions, either
from graphspec.io.kinds import split_sides
from graphspec.io.tables.columns import (
    AS_POINTS,
    EdgeColumns,
    as_ends,
    as_measurements,
    choose_columns,
    named_ends,
    quoted_list,
    shared_stem,
    simplified,
    spare_weights,
)
from graphspec.io.tables.layout import Subject
from graphspec.io.tables.modes import two_kinds
from graphspec.io.tables.numbering import number_ends, plain_whole_numbers, renumber
from graphspec.io.tables.numbers import is_missing, is_number, parse_numbers, typed_values
from graphspec.io.tables.parsing import Column, Row, as_arrow
from graphspec.io.tables.table import TableReader, TextTable, check_numbers, open_table, splits_text
from graphspec.io.tables.writing import ROWS_PER_PIECE, node_texts, quoted, weight_texts
from graphspec.runtime.arrays import Bools, Floats, Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.threads import row_chunks

_ARC = {"directed": True, "undirected": False}
_DICTIONARY_ITEM = re.compile(r"'([^']*)': (?:[\w.]+\()?(?:'([^']*)'|([^,)}]*))")
# What a spreadsheet makes of MARCH1 or SEPT2, and of a number with more digits than it shows.
_MANGLED = (
    r"\d{4}-\d\d-\d\d( 00:00:00)?|"
    r"\d\d?-(Jan|Feb|Mar|Apr|Sep|Oct|Nov|Dec)(-\d+)?|\d\.\d+(?-i:E)\+[1-9]\d"
)
SKIP_INCOMPLETE = Option("skip_incomplete", True)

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
    r"symbol|tag|hashtag)s?(id|name)?|id"
)

_WORDS = re.compile(r"#*[^\W\d_]{2,}([ _.][^\W\d_]+)*")
_COLUMNS = ("source", "target", "weight")


def read_table(file: InputFile, options: ReadOptions) -> EdgeList:
    """A table of edges or an adjacency matrix, whichever its shape shows unless told."""
    table = open_table(file, options, EDGE_TABLE)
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
    """A table's edges. Its header, comments and first rows decide how it is read.

    Only a table that ``is_whole`` is also judged by all its rows: a piece may look like anything.
    """
    named = dialect_of(table, options)
    dialect, top = named or Dialect("an edge list"), top_of(table)
    ends_given = (options.source, options.target) != (None, None)
    in_dictionaries = isinstance(table, TextTable) and table.syntax.dictionaries
    told = options.format == "edgelist" or bool(named) or in_dictionaries
    if not (told or ends_given):
        check_not_nominations(table)
    given = dialect.applied(table, replace(options, weight=None) if in_dictionaries else options)
    sample = [[row[i] for row in table.sample] for i in range(table.width)]
    chosen = choose_columns(table.names, sample, table.place, given, trusted=told)
    if dialect.time and dialect.time <= table.width and not ends_given:
        chosen = replace(chosen, times=[dialect.time - 1], spare=[], flags=[])

    kinds = {rule: find(table, rule[1]) for rule in (*dialect.skipped, *dialect.counted)}
    # A piece's graph keeps no attributes, so it needs only those that bear on the edges.
    keeps_all = is_whole or dialect.renamed
    kept = {
        k: at
        for k, at in chosen.attributes.items()
        if keeps_all or simplified(k) in ("type", "sign")
    }
    last = table.width - 1 if in_dictionaries else None
    others = {chosen.weight, last, *kept.values(), *chosen.flags, *kinds.values()}
    wanted = [at for at in range(table.width) if at in others]
    ends = table.columns([chosen.source, chosen.target, *wanted])
    cells = {at: ends.pop() for at in reversed(wanted)}
    edges = _numbered(ends, table)
    if table.names and not (told or ends_given):
        _check_one_header(table, sample[chosen.source], sample[chosen.target])
    if not (named or ends_given):
        _check_long_rows(table, chosen, edges)
    if not named:
        nodes = len(edges.names) if is_whole else 0
        chosen = chosen.settled(table.place, edges.source, edges.target, nodes)

    edges = replace(
        edges,
        directed=True if shows(dialect.arcs, top) else False if shows(dialect.links, top) else None,
        mirrored=dialect.mirrored,
        counts_repeats=bool(chosen.times),
        edge_attributes={name: cells[at] for name, at in kept.items() if at != chosen.weight},
    )
    description = chosen.description
    if in_dictionaries:
        edges, key = _with_dictionaries(edges, cells[table.width - 1], options, table.place)
        if key:
            description = replace(chosen, titles=[*chosen.titles, key], weight=-1).description
    elif chosen.weight is not None:
        check_numbers(table, {chosen.weight: cells[chosen.weight]})
        weight = parse_numbers(cells[chosen.weight], table.locate, IGNORE_WEIGHTS, table.decimal)
        edges = replace(edges, weight=weight)
    edges = _with_gephi_types(edges)
    marked = {rule: matching(cells[at], rule[2]) for rule, at in kinds.items() if at is not None}
    edges = _without_skipped(edges, dialect, marked, options.skip_incomplete)
    if dialect.renamed and not ends_given:
        edges = dialect.renamed(edges, is_whole)
    if shows(dialect.sides, top):
        edges = split_sides(edges, marked=True)
    doubts = _check_whole(table, chosen, edges, options) if is_whole else []
    if edges.sides is None:
        edges = chosen.with_sides(edges, table.place, is_whole=is_whole)
    read_as = Note(f"Read as {dialect.title} ({table.description}): {description}")
    return replace(edges, notes=[read_as, *table.notes, *chosen.notes, *edges.notes, *doubts])


def _numbered(columns: list[Column], table: TableReader) -> EdgeList:
    """The two columns as edges, with notes on names that another program has rewritten."""
    names, ends = number_ends(columns)
    notes = []
    mangled = np.flatnonzero(matching(names, _MANGLED) if len(names) <= MAX_CHECKED_NAMES else [])
    if 0 < len(mangled) < len(names):
        shown = quoted_list(names.take(as_arrow(mangled)).to_pylist())
        text = f"A spreadsheet seems to have made dates or rounded numbers of {shown}"
        notes.append(Note(text, "restore the names, in cells formatted as text"))
    if (plain := plain_whole_numbers(names)) is not None:
        merged = plain.dictionary_encode()
        names, ends = merged.dictionary, np.from_dlpack(merged.indices)[ends].astype(np.int32)
        notes.append(Note("All names are whole numbers, so 1e+05 is 100000 and 2.0 is 2"))
    return EdgeList(names, ends[0::2], ends[1::2], notes=notes, locate=table.locate)


def _check_one_header(table: TableReader, sources: list[str], targets: list[str]) -> None:
    """Refuse two words above columns of numbers, which would become an edge between two titles."""
    first, *rest = zip(sources, targets, strict=True)
    if len(rest) > 1 and not any(map(is_number, first)) and all(map(is_number, chain(*rest))):
        remedy = ("keep one header, or to read it as an edge pass ", Option("format", "edgelist"))
        raise InputError(table.locate(0), "this row looks like a second header", remedy)


def _check_long_rows(table: TableReader, chosen: EdgeColumns, edges: EdgeList) -> None:
    """Refuse a row whose extra cell may as well come from a name that holds the delimiter."""
    if not (isinstance(table, TextTable) and table.surplus and splits_text(table)):
        return
    long = np.array(sorted(table.surplus))
    known = np.zeros(len(edges.names), dtype=bool)
    known[np.delete(edges.source, long)] = known[np.delete(edges.target, long)] = True
    for row in long[~(known[edges.source[long]] & known[edges.target[long]])].tolist():
        ends = [edges.names[int(end[row])].as_py() for end in (edges.source, edges.target)]
        if not all(map(is_number, ends)):
            options = as_ends(chosen.titles[chosen.source], chosen.titles[chosen.target])
            raise InputError(
                table.locate(row),
                "the row has extra cells, or a name in it holds the delimiter",
                ("quote the name, or to read {!r} - {!r} pass ".format(*ends), options),
            )


def _with_gephi_types(edges: EdgeList) -> EdgeList:
    """A column ``Type`` may give each edge's direction."""
    for name, kinds in edges.edge_attributes.items():
        if simplified(name) == "type" and len(edges) and str(kinds[0]).lower() in _ARC:
            arcs = [_ARC.get(str(kind).lower()) for kind in kinds.to_pylist()]
            others = {key: cells for key, cells in edges.edge_attributes.items() if key != name}
            directed = settle_direction(edges.source, edges.target, arcs)
            return replace(edges, directed=directed, edge_attributes=others)
    return edges


def _with_dictionaries(
    edges: EdgeList, column: Column, options: ReadOptions, place: str
) -> tuple[EdgeList, str | None]:
    """The edges with the data in networkx's ``{'weight': 2}``, and the weights' key."""
    coded = column.combine_chunks().dictionary_encode()
    items = [_DICTIONARY_ITEM.findall(cell) for cell in coded.dictionary.to_pylist()]
    parsed = [{key: text or bare for key, text, bare in found} for found in items]
    data = {
        key: object_array([values.get(key) for values in parsed])[coded.indices.to_pylist()]
        for key in dict.fromkeys(key for values in parsed for key in values)
    }
    key = next((k for k in data if k.lower() == str(options.weight or "weight").lower()), None)
    if key is None and options.weight is not None:
        raise InputError(place, f"no edge has a number called {options.weight!r}", LEAVE_OUT_WEIGHT)
    if key is None or options.unweighted:
        key = None
    else:
        texts = data.pop(key).tolist()
        weight = parse_numbers([text or "1" for text in texts], edges.place, IGNORE_WEIGHTS)
        edges = replace(edges, weight=weight).with_notes(*note_unit_weights(texts.count(None), key))
    spare = [name for name, texts in data.items() if is_number(next(filter(None, texts), ""))]
    if spare and not options.unweighted:
        edges = edges.with_notes(spare_weights(spare))
    typed = {name: typed_values(texts.tolist()) for name, texts in data.items()}
    return replace(edges, edge_attributes=typed), key


def _without_skipped(
    edges: EdgeList, dialect: Dialect, marked: dict[Any, Bools], skip_incomplete: bool
) -> EdgeList:
    """The edges but for incomplete rows, and those that the dialect says are no edge."""
    from pyarrow import compute

    def lacking(blank: Bools) -> Bools | None:
        return blank[edges.source] | blank[edges.target] if blank.any() else None

    skipped = {rule[0]: marked.get(rule) for rule in dialect.skipped}
    if dialect.blank:
        skipped["partnerless row"] = lacking(matching(edges.names, dialect.blank))
    incomplete = lacking(np.from_dlpack(compute.binary_length(edges.names)) == 0)
    problem = "an edge needs two nodes"
    if edges.weight is not None and (unweighed := np.isnan(edges.weight)).any():
        problem = "the weight is missing" if incomplete is None else problem
        incomplete = unweighed if incomplete is None else incomplete | unweighed & skip_incomplete
    if incomplete is not None and not skip_incomplete:
        remedy = ("complete the row, or pass ", SKIP_INCOMPLETE)
        raise InputError(edges.place(int(incomplete.argmax())), problem, remedy)
    skipped["incomplete row"] = incomplete

    dropped, notes = np.zeros(len(edges), dtype=bool), []
    for what, rows in skipped.items():
        if rows is not None and (count := int((rows & ~dropped).sum())):
            notes.append(Note(f"Skipped {counted(count, what)}"))
            dropped |= rows
    for rule in dialect.counted:
        if rule in marked and (count := int((marked[rule] & ~dropped).sum())):
            without = (Option("format", "biogrid-physical"), " leaves them out")
            text = f"The rows include {counted(count, rule[0])}"
            notes.append(Note(text, without if dialect is DIALECTS["biogrid"] else ""))
    if dropped.any():
        edges = edges.take(np.flatnonzero(~dropped))
        ends = np.column_stack([edges.source, edges.target]).ravel()
        names = edges.names.take(as_arrow(renumber(ends)))
        edges = replace(edges, names=names, source=ends[0::2], target=ends[1::2])
    return edges.with_notes(*notes)


def _check_whole(
    table: TableReader, chosen: EdgeColumns, edges: EdgeList, options: ReadOptions
) -> list[Note]:
    """Refuse a table whose rows together leave it in doubt, and note one that may be points."""
    scattered = len(edges.names) > _SCATTERED * 2 * len(edges)
    if chosen.doubtful and scattered and len(edges) >= _PROVING_EDGES:
        ends = chosen.titles[chosen.source], chosen.titles[chosen.target]
        raise as_measurements(table.place, "hardly a number repeats", *ends)
    bare = options.header is None and not (table.names or table.comments) and len(edges) > 2
    if bare and (what := _other_first_row(table.sample[0], edges)):
        choices = either([Option("header", True), Option("header", False)])
        text = f"the first row could be {what} or an edge"
        raise InputError(table.locate(0), text, ("pass ", choices))
    # Three columns of coordinates pass for weighted edges, but have rows where x equals y.
    suspect = table.width > 3 or (table.width == 3 and (edges.source == edges.target).any())
    suspect = suspect and all(map(is_number, table.sample[0]))
    unexplained = suspect and not (table.comments or chosen.spare or chosen.times)
    scattered = scattered and len(edges) >= _TELLING_EDGES
    if chosen.doubtful and (table.names or unexplained or scattered):
        return [Note("Took the numbers for node names", ("for measurements, use ", AS_POINTS))]
    return []


def _other_first_row(row: Row, edges: EdgeList) -> str | None:
    """What a first row may be that counts the others, or has the only words that never recur."""
    if row[1:] == [str(len(edges) - 1)]:
        counts = [str(len(edges.names) - own) for own in range(3)]  # its numbers may be nodes too
        return "a count of nodes and edges" if row[0] in counts else None
    if not all(map(_WORDS.fullmatch, row)):
        return None
    degrees = np.bincount(np.concatenate([edges.source, edges.target]))
    alone = np.flatnonzero((degrees[edges.source] == 1) & (degrees[edges.target] == 1))
    return "a header" if alone.tolist() == [0] else None


def is_edge_header(first: Row, body: list[Row]) -> bool:
    """A header's words do not recur as nodes, and are familiar or unlike the names below."""
    ends = named_ends(first)
    pair = [first[end] for end in ends] if ends else first[:2]
    if list(map(simplified, pair)) == ["source", "target"]:
        return True
    if _heads_matrix(first, body) or heads_nominations([first, *body]):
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
    # `Starting_gene_symbol` and `Partner name` end in a word for a column.
    endings = [re.split(r"[\W_]+", cell.lower())[-1] for cell in pair]
    if (
        ends
        or two_kinds(pair) is not False
        or any(
            all(map(_COLUMN_WORDS.fullmatch, words)) for words in (map(simplified, pair), endings)
        )
    ):
        return True
    styles = {_style(cell) for row in body for cell in row[:2]}
    wordy = all(map(_WORDS.fullmatch, pair))
    return len(body) >= _TELLING_ROWS and wordy and styles.isdisjoint(map(_style, pair))


def _is_header_comment(names: Row, body: list[Row]) -> bool:
    return bool(named_ends(names)) or "weight" in map(simplified, names[2:])


EDGE_TABLE = Subject(is_edge_header, _is_header_comment, EDGES)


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
    titles, source, target, weight = _edge_table(graph)
    yield "# " * (delimiter == " ") + delimiter.join(titles) + "\n"
    for rows in row_chunks(len(source), ROWS_PER_PIECE):
        columns = [names[source[rows]].tolist(), names[target[rows]].tolist()]
        if titles[2:]:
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
    titles, source, target, weight = _edge_table(graph)
    columns = (names.take(source), names.take(target), weight)
    return parquet_table(dict(zip(titles, columns, strict=False)))


def _edge_table(graph: Graph) -> tuple[list[str], Ints, Ints, Floats]:
    """The titles and the rows of a table that is read as the same graph, of the same kind.

    An isolated node has an edge of weight 0: to itself, or in a two-mode network to the other side.
    """
    titles, sides = [*_COLUMNS], graph.sides
    source, target, weight = _arcs_or_edges(graph)
    isolated = partners = np.flatnonzero(graph.degrees == 0).astype(source.dtype)
    weighted = (weight != 1).any()
    if sides is not None and sides.any() and not sides.all():
        firsts = np.array([sides.argmin(), sides.argmax()])
        partners, weighted = firsts[1 - sides[isolated]], weighted or len(isolated)
        modes = [str(mode) for mode in graph.attributes["mode"][firsts]]
        titles[:2] = modes if two_kinds(modes) and "".join(modes).isidentifier() else titles[:2]
    source, target = np.append(source, isolated), np.append(target, partners)
    if sides is not None:
        source, target = np.where(sides[source], [target, source], [source, target])
    return titles[: 3 if weighted else 2], source, target, np.append(weight, 0.0 * isolated)


def _arcs_or_edges(graph: Graph) -> tuple[Ints, Ints, Floats]:
    """The arcs, unless an option has merged them in a way that reading them would not."""
    if graph.arcs is not None:
        arcs = graph.arcs.tocoo()
        merged, _ = merge_edges(arcs.row, arcs.col, arcs.data, graph.n_nodes, None)
        if not (abs(merged - graph.adjacency) > SAME_WEIGHT * abs(merged)).nnz:
            return arcs.row, arcs.col, arcs.data
    return graph.edges()
