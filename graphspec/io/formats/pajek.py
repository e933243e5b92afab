"""Pajek networks (.net) and projects (.paj)."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList, settle_direction
from graphspec.io.input import InputFile, ReadOptions
from graphspec.io.names import check_declared_nodes, node_rows, numbered_names, whole_number
from graphspec.io.tables.layout import Layout
from graphspec.io.tables.numbers import is_number, parse_numbers, typed_values
from graphspec.io.tables.parsing import BLANKS, Syntax
from graphspec.io.tables.table import TextTable
from graphspec.runtime.arrays import Floats, Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

_HEADING = re.compile(rb"\n[ \t]*\*[ \t]*(\w*)(.*)")
_COMMENT = re.compile(rb"\n[ \t]*(?:[%#]|/\*).*")
_VERTEX = re.compile(r'(\S+)\s*(?:"(.*?)"(?!\S)|(\S*))\s*(\S*)\s*(\S*)')
# A line may start with the number of a relation. Drawing options, such as `c Blue`, and times,
# such as `[1-3]`, may follow its ends or its value.
_DECORATION = re.compile(rb'(?<=\n)[ \t]*\d+:|[ \t](?!(?i:nan|inf))[A-Za-z\["].*')
_IS_ARC = {"arcs": True, "edges": False, "arcslist": True, "edgeslist": False, "matrix": True}
_NODE_VALUES = ("partition", "vector")
_SKIPPED = ("network", "permutation", "cluster", "hierarchy", "description", "end")


@dataclass(frozen=True)
class _Section:
    """A ``*keyword`` line, and the text from its end to the next."""

    name: str
    line: int
    keyword: str
    arguments: str
    body: bytes

    def lines(self) -> list[tuple[str, str]]:
        lines = enumerate(map(str.strip, self.body.decode().split("\n")), self.line)
        return [(f"{self.name}:{number}", text) for number, text in lines if text]

    @property
    def place(self) -> str:
        return f"{self.name}:{self.line}"


class _Links(NamedTuple):
    """One section's edges. A value is NaN where the line has none."""

    source: Ints
    target: Ints
    values: Floats
    is_arc: bool
    locate: Callable[[int], str]


def read_pajek(file: InputFile, options: ReadOptions) -> EdgeList:
    """The first network, with all its relations. A project's partitions become attributes."""
    networks: list[list[_Section]] = []
    values, owner = [], None
    for section in _sections(file):
        keyword = section.keyword
        if keyword in _NODE_VALUES + _SKIPPED:
            owner = section
        elif keyword == "vertices" and (not owner or owner.keyword in ("network", "description")):
            networks.append([section])
        elif keyword == "vertices" and owner and owner.keyword in _NODE_VALUES:
            values += [(owner.arguments or owner.keyword, section)] * (len(networks) < 2)
        elif keyword in _IS_ARC and networks:
            networks[-1].append(section)
        elif keyword != "vertices":
            problem = "comes before *Vertices" if keyword in _IS_ARC else "is not a Pajek section"
            raise InputError(section.place, f"{'*' + keyword[:40]!r} {problem}", "correct the file")
    if not networks:
        remedy = ("add its *Vertices line, or set ", Option("format"))
        raise InputError(file.name, "there is no network", remedy)
    network = _Network(networks[0][0], options)
    for title, section in values:
        if len(lines := section.lines()) == network.count:
            network.attributes[title] = typed_values([text for _, text in lines])
    edges = network.edge_list(networks[0][1:]).with_notes(*file.notes)
    note = Note(f"Read only the first of the file's {len(networks)} networks")
    return edges.with_notes(note) if networks[1:] else edges


def _sections(file: InputFile) -> Iterator[_Section]:
    text = b"\n" + file.data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    title, *parts = _HEADING.split(_COMMENT.sub(b"\n", text))
    line = 1 + title.count(b"\n")
    for keyword, arguments, body in zip(parts[0::3], parts[1::3], parts[2::3], strict=True):
        yield _Section(file.name, line, keyword.decode().lower(), arguments.decode().strip(), body)
        line += 1 + body.count(b"\n")


class _Network:
    def __init__(self, section: _Section, options: ReadOptions) -> None:
        self.options, place = options, section.place
        counts, lines = section.arguments.split(), section.lines()
        self.count = whole_number(counts[0], place) if counts else len(lines)
        check_declared_nodes(self.count, place)
        two_modes = counts[1:] and counts[1].isdigit()
        self.first_mode = whole_number(counts[1], place) if two_modes else 0
        if self.first_mode > self.count:
            raise InputError(place, "the first mode has more nodes than both", "correct the line")
        vertices = [_VERTEX.findall(text)[0] for _, text in lines]
        # Some writers other than Pajek number from 0.
        self.first = 0 if vertices and vertices[0][0] == "0" else 1
        rows = self._rows([vertex[0] for vertex in vertices], lambda i: lines[i][0]).tolist()
        found = list(zip(rows, vertices, strict=True))
        self.labels = {row: quoted or bare for row, (_, quoted, bare, _, _) in found}
        self.attributes: dict[str, np.ndarray] = {}
        places = {row: one[3:] for row, one in found if is_number(one[3]) and is_number(one[4])}
        if len(set(places.values())) > 1:
            columns = zip(*(places.get(row, ("", "")) for row in range(self.count)), strict=True)
            self.attributes |= dict(zip("xy", map(typed_values, columns), strict=True))
        self.sides = np.arange(self.count) >= self.first_mode if self.first_mode else None
        if self.sides is not None:
            self.attributes["mode"] = 1 + self.sides

    def _rows(self, cells: object, locate: Callable[[int], str]) -> Ints:
        numbers = parse_numbers(cells, locate, "correct it")
        if (missing := np.isnan(numbers)).any():
            place = locate(int(missing.argmax()))
            raise InputError(place, "an edge needs two nodes", "complete or remove the line")
        return node_rows(numbers, self.count, locate, self.first)

    def _values(self, cells: object, locate: Callable[[int], str]) -> Floats:
        return parse_numbers(cells, locate, IGNORE_WEIGHTS, self.options.decimal)

    def _pairs(self, section: _Section) -> _Links:
        body = section.body
        if body.translate(None, b"0123456789.-+ \t\n"):
            body = _DECORATION.sub(b"", body)
        # Blank lines above keep each line's number. Most lines are as long as the first.
        width = max(2, len(body[:200].lstrip().partition(b"\n")[0].split()))
        above = b"\n" * (section.line - 1)
        layout = Layout(Syntax(BLANKS, min(width, 3)), None, [], len(above), [], [])
        table = TextTable(InputFile(section.name, "", above + body), layout, None)
        first, second, *third = table.columns(range(table.width))
        source, target = self._rows(first, table.locate), self._rows(second, table.locate)
        values = np.full(len(source), np.nan)
        if not self.options.unweighted:
            rows = np.arange(len(source)) if third else np.array([*table.surplus], dtype=int)
            cells = third[0] if third else list(table.surplus.values())
            values[rows] = self._values(cells, lambda i: table.locate(int(rows[i])))
        return _Links(source, target, values, _IS_ARC[section.keyword], table.locate)

    def _lists(self, section: _Section) -> _Links:
        lines = replace(section, body=_DECORATION.sub(b"", section.body)).lines()
        lists = [text.replace("-", "").split() for _, text in lines]
        line_of = np.arange(len(lists)).repeat([len(words[1:]) for words in lists])

        def locate(position: int) -> str:
            return lines[line_of[position]][0]

        source = self._rows([words[0] for words in lists for _ in words[1:]], locate)
        target = self._rows([word for words in lists for word in words[1:]], locate)
        return _Links(
            source, target, np.full(len(source), np.nan), _IS_ARC[section.keyword], locate
        )

    def _matrix(self, section: _Section) -> _Links:
        """Rows may wrap. In a two-mode network, they are the first mode and columns the second."""
        height, width = self.first_mode or self.count, self.count - self.first_mode
        words = section.body.decode().split()
        if len(words) != height * width:
            text = f"the matrix has {counted(len(words), 'value')}, not {height:,} × {width:,}"
            raise InputError(section.place, text, "check that the file is complete")
        values = self._values(words, lambda _: section.place)
        listed = np.flatnonzero(abs(values) > 0)
        rows, columns = np.divmod(listed, max(width, 1))
        is_arc, target = not self.first_mode, self.first_mode + columns
        return _Links(rows, target, values[listed], is_arc, lambda _: section.place)

    def edge_list(self, sections: list[_Section]) -> EdgeList:
        readers = {"arcs": self._pairs, "edges": self._pairs, "matrix": self._matrix}
        parts = [readers.get(section.keyword, self._lists)(section) for section in sections]
        source, target, values = (
            np.concatenate([np.empty(0, np.int32), *(part[i] for part in parts)]) for i in range(3)
        )
        starts = np.cumsum([0, *(len(part.source) for part in parts)])

        def locate(position: int) -> str:
            index = starts.searchsorted(position, side="right") - 1
            return parts[index].locate(position - starts[index])

        weighted = not (self.options.unweighted or np.isnan(values).all())
        labels = [self.labels.get(row) or None for row in range(self.count)] if self.labels else []
        named, notes = all(labels) and len(set(labels)) == self.count, []
        if any(labels) and not named:
            self.attributes["label"] = object_array(labels)
            notes.append(Note("Some nodes lack or share a label, so their numbers name them"))
        weights = "weights from the lines' values" if weighted else "no weights"
        read_as = f"Read as Pajek: names from the {'labels' if named else 'numbers'}, {weights}"
        arcs = np.repeat([part.is_arc for part in parts], np.diff(starts)).tolist()
        return EdgeList(
            object_array(labels) if named else numbered_names(self.count, self.first),
            source,
            target,
            np.where(np.isnan(values), 1, values) if weighted else None,
            directed=settle_direction(source, target, arcs),
            sides=self.sides,
            attributes=self.attributes,
            notes=[Note(read_as), *notes],
            locate=locate,
        )
