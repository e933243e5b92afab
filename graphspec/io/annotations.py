"""Many terms a node, such as the functions of genes: from GMT files, tables and attributes."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.graph.partition import Partition
from graphspec.io.input import FilePath, InputFile, ReadOptions, as_utf8, load
from graphspec.io.lookup import folded, rows_of
from graphspec.io.node_tables import read_keyed
from graphspec.io.tables.columns import quoted_list, simplified
from graphspec.io.tables.writing import plain_values
from graphspec.runtime.arrays import is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, Phrase, counted

if TYPE_CHECKING:
    import pandas

AnnotationsLike: TypeAlias = "FilePath | Mapping[Any, Any] | pandas.DataFrame | pandas.Series"

# A file may cover a whole genome, or a few sets. So names count as another kind of identifier
# only if the matches are under this share of both the file's names and the graph's.
FEW_MATCHES = 0.1

# Commas are no separators: the names of many terms hold one.
_SEPARATOR = re.compile("[;|]")
_NO_TEXT = {"", "-", "na", "n/a", "nan", "null"}
_TERM_TITLES = re.compile(
    r"(term|go|goterm|geneset|set|pathway|complex|annotation|function|category|class|label)"
    r"(s|id|ids|accession)?"
)
_DESCRIPTION_TITLES = re.compile(r"(term|goterm|go|pathway|complex)(name|description)|description")
_PLACE = Option("annotations")


@dataclass(frozen=True, eq=False)
class Annotations:
    """Which node has which term.

    Attributes:
        has: Nodes × terms, with 1 where a node has a term.
        terms: Each term's identifier.
        descriptions: The words for those terms that have any.
        notes: How many names matched.
    """

    has: sparse.csr_array = field(repr=False)
    terms: Sequence[Any] = field(repr=False)
    descriptions: Mapping[Any, str] = field(default_factory=dict, repr=False)
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class _Sets:
    """Each term's names, before they are matched to a graph."""

    members: Mapping[Any, Collection[Hashable]]
    descriptions: Mapping[Any, str] = field(default_factory=dict)
    place: Phrase = _PLACE
    notes: tuple[Note, ...] = ()


def read_annotations(graph: Graph, source: AnnotationsLike) -> Annotations:
    """The terms of the graph's nodes, in any of the forms that `enrich` lists."""
    if isinstance(source, str) and source in graph.attributes:
        cells = plain_values(graph.attributes[source])
        return _matched(graph, _Sets(_by_term(graph.nodes, cells), place=source))
    if isinstance(source, str | os.PathLike):
        file = load(source)
        return _matched(graph, _gmt(file) if file.suffix == ".gmt" else _table(graph, file))
    if is_instance(source, "pandas", "DataFrame"):
        return _matched(graph, _frame(graph, source))
    if is_instance(source, "pandas", "Series"):
        return _matched(graph, _frame(graph, source.to_frame("term")))  # type: ignore[union-attr]
    if isinstance(source, Mapping):
        return _matched(graph, _mapping(graph, source))
    remedy = "pass a file, a node attribute's name, a table, or a mapping from terms to nodes"
    raise InputError(_PLACE, f"this {type(source).__name__} holds no terms", remedy)


def as_annotations(partition: Partition) -> Annotations:
    """A partition's values as terms, with each ``A;B`` counting for both A and B."""
    values = [terms_in(name) if is_several(name) else [name] for name in partition.names]
    with_term = _by_term(range(partition.k), values)
    # The extra row is for the label -1.
    has = _incidence(list(chain.from_iterable(with_term.values())), with_term, partition.k + 1)
    return Annotations(has[partition.labels], list(with_term))


def is_several(value: object) -> bool:
    """Whether it is a text such as ``A;B``."""
    return isinstance(value, str) and _SEPARATOR.search(value) is not None


def terms_in(cell: object) -> list[Any]:
    """The terms in a cell: none, one, those of a list, or those of a text such as ``A;B``."""
    if isinstance(cell, str):
        parts = map(str.strip, _SEPARATOR.split(cell))
        return [part for part in parts if part.lower() not in _NO_TEXT]
    if isinstance(cell, Iterable):
        return list(cell)
    return [] if cell is None or cell != cell else [cell]


def _gmt(file: InputFile) -> _Sets:
    """A line is a term, its description and its members, with tabs between them."""
    file = as_utf8(file, None)
    members: dict[str, list[str]] = defaultdict(list)
    descriptions = {}
    for number, line in enumerate(file.lines(), 1):
        if line.isspace() or line.startswith("#"):
            continue
        term, *cells = map(str.strip, line.split("\t"))
        if not term or not cells:
            remedy = "give a term, a description and the members, with tabs between them"
            raise InputError(f"{file.name}:{number}", "this is not a line of a GMT file", remedy)
        members[term] += filter(None, cells[1:])
        descriptions[term] = cells[0]
    return _Sets(members, descriptions, file.name, file.notes)


def _table(graph: Graph, file: InputFile) -> _Sets:
    keyed = read_keyed(file, ReadOptions(), set(map(str, graph.nodes)))
    return _from_columns(keyed.titles, keyed.cells, keyed.key, file.name, tuple(keyed.table.notes))


def _frame(graph: Graph, frame: Any) -> _Sets:
    """The nodes are in the column, or the index, with the most matches."""
    if any(frame.index.names) or frame.shape[1] == 1:
        frame = frame.reset_index(allow_duplicates=True)
    columns = [plain_values(column) for _, column in frame.items()]
    key = int(np.argmax([_matches(graph, cells) for cells in columns] or [0]))
    return _from_columns(list(map(str, frame.columns)), columns, key, _PLACE)


def _from_columns(
    titles: list[str],
    columns: list[list[Any]],
    key: int,
    place: Phrase,
    notes: tuple[Note, ...] = (),
) -> _Sets:
    others = [column for column in range(len(titles)) if column != key]
    described = [i for i in others if _DESCRIPTION_TITLES.fullmatch(simplified(titles[i]))]
    named = [i for i in others if _TERM_TITLES.fullmatch(simplified(titles[i]))]
    candidates = named or [i for i in others if i not in described] or described
    if not candidates:
        raise InputError(
            place, "it has no column of terms", "give a node and its terms in each row"
        )
    if len(candidates) > 1:
        text = f"the terms could be in {quoted_list([titles[i] for i in candidates])}"
        raise InputError(place, text, "call one column 'term', or end a GMT file's name in .gmt")
    terms = columns[candidates[0]]
    words = zip(terms, columns[described[0]], strict=True) if described else ()
    descriptions = {term: text for term, text in words if isinstance(term, Hashable) and text}
    return _Sets(_by_term(columns[key], terms), descriptions, place, notes)


def _mapping(graph: Graph, mapping: Mapping[Any, Any]) -> _Sets:
    """From terms to nodes or from nodes to terms, whichever names more of the nodes."""
    listed = {key: terms_in(value) for key, value in mapping.items()}
    if _matches(graph, listed) > _matches(graph, chain.from_iterable(listed.values())):
        return _Sets(_by_term(listed, listed.values()))
    return _Sets(listed)


def _by_term(nodes: Iterable[Hashable], cells: Iterable[object]) -> dict[Any, list[Hashable]]:
    members = defaultdict(list)
    for node, cell in zip(nodes, cells, strict=True):
        for term in terms_in(cell):
            members[term].append(node)
    return members


def _matches(graph: Graph, names: Iterable[object]) -> int:
    return len(set(rows_of(graph, map(str, names))) - {-1})


def _matched(graph: Graph, sets: _Sets) -> Annotations:
    listed = list(chain.from_iterable(sets.members.values()))
    names = list(dict.fromkeys(listed))
    if not names:
        raise InputError(sets.place, "it gives no node a term", "check its content")
    row_of = dict(zip(names, rows_of(graph, names), strict=True))
    found = len(set(row_of.values()) - {-1})
    if found < FEW_MATCHES * min(len(names), graph.n_nodes):
        raise _other_names(graph, row_of, found, sets.place)
    has = _incidence(map(row_of.__getitem__, listed), sets.members, graph.n_nodes)
    text = f"{found:,} of {counted(graph.n_nodes, 'node')} have a term"
    if strangers := len(names) - found:
        text += f", and {counted(strangers, 'other name')} matched no node"
    descriptions = {term: text for term, text in sets.descriptions.items() if _is_words(text)}
    notes = (*sets.notes, Note(text, place=sets.place))
    return Annotations(has, list(sets.members), descriptions, notes)


def _incidence(
    listed: Iterable[Any], members: Mapping[Any, Collection[Any]], count: int
) -> sparse.csr_array:
    """Rows × terms, from the rows of each term's members in turn, with -1 for no row."""
    rows = np.fromiter(listed, np.int32)
    terms = np.arange(len(members)).repeat(list(map(len, members.values())))
    pairs, shape = (rows[rows >= 0], terms[rows >= 0]), (count, len(members))
    # As truth values, so that a pair which is listed twice counts once.
    return sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), shape).astype(np.int32)


def _other_names(graph: Graph, row_of: dict[Any, int], found: int, place: Phrase) -> InputError:
    theirs = [str(name) for name, row in row_of.items() if row < 0]
    ours = list(map(str, graph.nodes))
    text = (
        f"only {found:,} of its {counted(len(row_of), 'name')} are nodes: it has "
        f"{quoted_list(theirs)}, and the {graph.words.source} has {quoted_list(ours)}"
    )
    if len(set(map(folded, theirs)) & set(map(folded, ours))) > found:
        return InputError(place, text, "they differ in capitals or accents, so check the species")
    return InputError(place, text, "use the same kind of identifier in both")


def _is_words(description: object) -> bool:
    """Many GMT files have a placeholder or a web address there."""
    text = str(description).lower()
    return text not in _NO_TEXT and not text.startswith(("http://", "https://"))
