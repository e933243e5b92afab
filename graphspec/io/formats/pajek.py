"""Pajek networks (.net) and projects (.paj)."""

import re

import numpy as np

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList, settle_direction
from graphspec.io.input import InputFile, ReadOptions, content_lines
from graphspec.io.names import check_declared_nodes, node_row, numbered_names, whole_number
from graphspec.io.tables.numbers import is_number, parse_numbers, typed_values
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

Lines = list[tuple[str, str]]

_VERTEX = re.compile(r'(\S+)\s*(?:"(.*?)"(?!\S)|(\S*))\s*(.*)')
_IS_ARC = {"arcs": True, "edges": False, "arcslist": True, "edgeslist": False, "matrix": True}
_NODE_VALUES = ("partition", "vector")
_SKIPPED = ("network", "permutation", "cluster", "hierarchy", "description", "end")


def read_pajek(file: InputFile, options: ReadOptions) -> EdgeList:
    """The first network, with all its relations. A project's partitions become attributes."""
    network: _Network | None = None
    notes, others, owner, title = list(file.notes), 0, "network", ""
    for place, keyword, arguments, lines in _sections(file):
        if keyword in _NODE_VALUES + _SKIPPED:
            owner, title = keyword, arguments
        elif keyword == "vertices" and owner in _NODE_VALUES:
            if network and not others and len(lines) == network.count:
                network.attributes[title or owner] = typed_values([text for _, text in lines])
        elif keyword == "vertices" and owner in ("network", "description"):
            others += network is not None
            network = network or _Network(place, arguments.split(), lines)
        elif keyword in _IS_ARC and network:
            if not others:
                network.add_section(place, keyword, lines)
        elif keyword != "vertices":
            problem = "comes before *Vertices" if keyword in _IS_ARC else "is not a Pajek section"
            raise InputError(place, f"{'*' + keyword[:40]!r} {problem}", "correct the file")
    if network is None:
        raise InputError(
            file.name, "there is no *Vertices line", ("add it, or set ", Option("format"))
        )
    if others:
        notes.append(Note(f"Read only the first of the file's {others + 1} networks"))
    return network.edge_list(options, notes)


def _sections(file: InputFile) -> list[tuple[str, str, str, Lines]]:
    # Text above the first section is a title.
    sections: list[tuple[str, str, str, Lines]] = []
    for place, text in content_lines(file, ("%", "#", "/*")):
        if heading := re.match(r"\*\s*(\w*)\s*(.*)", text):
            sections.append((place, heading[1].lower(), heading[2], []))
        elif text and sections:
            sections[-1][3].append((place, text))
    return sections


class _Network:
    def __init__(self, place: str, counts: list[str], vertices: Lines) -> None:
        self.count = whole_number(counts[0], place) if counts else len(vertices)
        check_declared_nodes(self.count, place)
        self.first_mode = (
            whole_number(counts[1], place) if counts[1:] and counts[1].isdigit() else 0
        )
        if self.first_mode > self.count:
            raise InputError(place, "the first mode has more nodes than both", "correct the line")
        self.labels: dict[int, str] = {}
        self.attributes: dict[str, np.ndarray] = {}
        self.links: list[tuple[int, int, str | None, bool, str]] = []
        # Some writers other than Pajek number from 0.
        self.from_zero = bool(vertices) and vertices[0][1].split()[0] == "0"
        positions: dict[str, dict[int, str]] = {"x": {}, "y": {}}
        for place, text in vertices:
            number, quoted, bare, rest = _VERTEX.findall(text)[0]
            row = self._row(number, place)
            self.labels[row] = quoted or bare
            if len(numbers := rest.split()[:2]) == 2 and all(map(is_number, numbers)):
                positions["x"][row], positions["y"][row] = numbers
        if len({(positions["x"][row], y) for row, y in positions["y"].items()}) > 1:
            for axis, texts in positions.items():
                self.attributes[axis] = typed_values([*map(texts.get, range(self.count))])
        self.sides = np.arange(self.count) >= self.first_mode if self.first_mode else None
        if self.sides is not None:
            self.attributes["mode"] = 1 + self.sides

    def _row(self, word: str, place: str) -> int:
        if self.from_zero:
            word = str(whole_number(word, place) + 1)
        return node_row(word, self.count, place)

    def add_section(self, place: str, keyword: str, lines: Lines) -> None:
        if keyword == "matrix":
            self._add_matrix(place, lines)
            return
        arc = _IS_ARC[keyword]
        for place, text in lines:
            words = text.split()
            if words[0].endswith(":"):  # the number of a relation
                del words[0]
            if len(words) < (1 if keyword.endswith("list") else 2):
                raise InputError(place, "an edge needs two nodes", "complete or remove the line")
            first = self._row(words[0], place)
            if keyword.endswith("list"):
                rows = [self._row(word.removeprefix("-"), place) for word in words[1:]]
                self.links += [(first, second, None, arc, place) for second in rows]
            else:
                # Drawing options, such as `c Blue`, and times, such as `[1-3]`, may follow.
                valued = len(words) > 2 and not re.match(r"(?!nan|inf)[a-z\[]", words[2].lower())
                weight = words[2] if valued else None
                self.links.append((first, self._row(words[1], place), weight, arc, place))

    def _add_matrix(self, place: str, lines: Lines) -> None:
        """Rows may wrap. In a two-mode network, they are the first mode and columns the second."""
        height, width = self.first_mode or self.count, self.count - self.first_mode
        filled = 0
        for line_place, text in lines:
            for position, word in enumerate(words := text.split(), filled):
                if word.strip("0.") and position < height * width:
                    row, column = divmod(position, width)
                    arc = not self.first_mode
                    self.links.append((row, self.first_mode + column, word, arc, line_place))
            filled += len(words)
        if filled != height * width:
            raise InputError(
                place,
                f"the matrix has {counted(filled, 'value')}, not {height:,} × {width:,}",
                "check that the file is complete",
            )

    def edge_list(self, options: ReadOptions, notes: list[Note]) -> EdgeList:
        firsts, seconds, texts, arcs, places = (
            zip(*self.links, strict=True) if self.links else [()] * 5
        )
        source, target = np.array(firsts, dtype=np.int32), np.array(seconds, dtype=np.int32)
        weight = None
        if any(texts) and not options.unweighted:
            cells = [text or "1" for text in texts]
            weight = parse_numbers(cells, places.__getitem__, IGNORE_WEIGHTS, options.decimal)
        labels = [self.labels.get(row) or None for row in range(self.count)] if self.labels else []
        named = all(labels) and len(set(labels)) == self.count
        if any(labels) and not named:
            self.attributes["label"] = object_array(labels)
            notes.append(Note("Some nodes lack or share a label, so their numbers name them"))
        weights = "no weights" if weight is None else "weights from the lines' values"
        read_as = f"Read as Pajek: names from the {'labels' if named else 'numbers'}, {weights}"
        return EdgeList(
            object_array(labels) if named else numbered_names(self.count, 1 - self.from_zero),
            source,
            target,
            weight,
            directed=settle_direction(source, target, arcs),
            sides=self.sides,
            attributes=self.attributes,
            notes=[Note(read_as), *notes],
            locate=places.__getitem__,
        )
