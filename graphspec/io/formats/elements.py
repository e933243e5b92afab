"""Nodes and edges with named attributes, as GraphML, GEXF, GML and JSON hold them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, repeat
from typing import Any

import numpy as np

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList, note_unit_weights, settle_direction
from graphspec.io.input import LEAVE_OUT_WEIGHT, InputFile, ReadOptions
from graphspec.io.tables.columns import quoted_list, spare_weights
from graphspec.io.tables.numbers import is_missing, is_number, parse_numbers, typed_values
from graphspec.runtime.arrays import Floats, Ints, attribute_array, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, counted

# No drawing program nests groups nearly this deep.
MAX_DEPTH = 200

_WHOLE_TYPES = ("int", "integer", "long", "short", "byte")
_REAL_TYPES = ("float", "double", "bigdecimal")
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_NOT_WEIGHTS = (
    "id",
    "edge id",
    "suid",
    "key",
    "networkx_key",
    "label",
    "edge label",
    "name",
    "sign",
)
_JUDGED_VALUES = 200
_HEXADECIMAL = re.compile(r"\s*-?0x[01](\.[0-9a-f]*)?p[-+](\d{1,3}|10[01]\d|102[0-3])\s*")


class Attribute:
    """One attribute's texts by row, with the type and the default that the file declares."""

    def __init__(self) -> None:
        self.texts: dict[int, str] = {}
        self.type: str | None = None
        self.default: str | None = None

    def column(self, count: int) -> list[str | None]:
        """The text of each row, or None."""
        texts = list(map(self.texts.get, range(count), repeat(self.default)))
        if self.type in _REAL_TYPES and "0x" in "".join(
            islice(self.texts.values(), _JUDGED_VALUES)
        ):
            # graph-tool writes floats in hexadecimal.
            return [repr(float.fromhex(t)) if t and _HEXADECIMAL.fullmatch(t) else t for t in texts]
        return texts

    def is_numeric(self) -> bool:
        """Whether its values are numbers, whatever type is declared: OSMnx declares text."""
        texts = [*islice(self.texts.values(), _JUDGED_VALUES)] or [self.default or ""]
        texts = [text for text in texts if not _HEXADECIMAL.fullmatch(text)] or ["0"]
        present = [text.strip() for text in texts if not is_missing(text.strip())]
        return self.type != "boolean" and bool(present) and all(map(is_number, present))

    def values(self, count: int) -> np.ndarray:
        """The values in their declared type, or as text if any does not have that type."""
        texts = self.column(count)
        if self.type is None:
            return typed_values(texts)
        try:
            if self.type == "boolean":
                return object_array([_TRUTH[t.strip().lower()] if t else None for t in texts])
            if self.type in _WHOLE_TYPES + _REAL_TYPES:
                number = int if self.type in _WHOLE_TYPES else float
                return attribute_array([number(text) if text else None for text in texts])
        except (KeyError, ValueError):
            pass
        return object_array(texts)


class Elements:
    """A parser fills this in; ``edge_list`` then chooses the names and the weight."""

    def __init__(self, file: InputFile) -> None:
        self.place = file.name
        self.notes = list(file.notes)
        self.row_of: dict[str, int] = {}
        self.ends: list[str] = []  # both ids of each edge in turn
        self.arcs: list[bool | None] = []
        self.lines: list[int] = []
        self.is_multigraph = False
        self.node_data: dict[str, Attribute] = defaultdict(Attribute)
        self.edge_data: dict[str, Attribute] = defaultdict(Attribute)

    def add_node(self, id: str, line: int | None) -> int:
        """Declare a node, and return its row."""
        if id in self.row_of:
            raise InputError(
                self.place + f":{line}" * bool(line), f"node {id!r} is declared twice", "keep one"
            )
        row = self.row_of[id] = len(self.row_of)
        return row

    def add_edge(self, first: str, second: str, arc: bool | None, line: int) -> int:
        """List an edge between two ids, and return its position."""
        self.ends += first, second
        self.arcs.append(arc)
        self.lines.append(line)
        return len(self.lines) - 1

    def locate(self, edge: int) -> str:
        """``file:line``."""
        return f"{self.place}:{self.lines[edge]}"

    def edge_list(
        self,
        format: str,
        options: ReadOptions,
        *,
        name_keys: Sequence[str] = ("name", "label"),
        weight_keys: Sequence[str] = ("weight", "value", "sign"),
    ) -> EdgeList:
        """The edges, with names and weights from the first of the given keys that serves."""
        rows = self._rows_of_ends()
        source, target = rows[0::2], rows[1::2]
        count = len(self.row_of)
        cells = count * len(self.node_data) + len(source) * len(self.edge_data)
        require_memory(16 * cells, f"{self.place} ({cells:,} values)", "remove some attributes")
        names, name_key = self._names(name_keys)
        weight_key = None if options.unweighted else self._weight_key(options.weight, weight_keys)
        weight = None if weight_key is None else self._weights(weight_key, options.decimal)
        attributes = {
            key: attribute.values(count)
            for key, attribute in self.node_data.items()
            if key != name_key and (attribute.texts or attribute.default)
            if key != "label" or attribute.column(count) != names
        }
        edge_attributes = {
            key: attribute.values(len(source))
            for key, attribute in self.edge_data.items()
            if key != weight_key and (attribute.texts or attribute.default)
        }
        if name_key is not None and not _only_count(list(self.row_of), names):
            attributes.setdefault("id", object_array(self.row_of))
        weights = "no weights" if weight_key is None else f"weights from {weight_key!r}"
        named = repr(name_key) if name_key else "the ids"
        return EdgeList(
            object_array(names),
            source,
            target,
            weight,
            directed=settle_direction(source, target, self.arcs),
            counts_repeats=self.is_multigraph,
            attributes=attributes,
            edge_attributes=edge_attributes,
            notes=[Note(f"Read as {format}: names from {named}, {weights}"), *self.notes],
            locate=self.locate,
        )

    def _rows_of_ends(self) -> Ints:
        declared = len(self.row_of)
        rows = np.fromiter(map(self.row_of.get, self.ends, repeat(-1)), np.int32, len(self.ends))
        for end in np.flatnonzero(rows < 0).tolist():
            rows[end] = self.row_of.setdefault(self.ends[end], len(self.row_of))
        if added := list(self.row_of)[declared:]:
            nodes = counted(len(added), "node")
            self.notes.append(Note(f"Added {nodes} that only edges mention: {quoted_list(added)}"))
        return rows

    def _names(self, keys: Sequence[str]) -> tuple[list[Any], str | None]:
        unfit = []
        for key in _spellings(keys, self.node_data):
            texts = self.node_data[key].column(len(self.row_of))
            if all(texts) and len(set(texts)) == len(texts):
                return texts, key
            if any(texts):
                unfit.append(key)
        if unfit:
            self.notes.append(
                Note(f"Some nodes lack or share a {unfit[0]!r}, so the ids name them")
            )
        return list(self.row_of), None

    def _weight_key(self, wanted: str | int | None, keys: Sequence[str]) -> str | None:
        used = {key: data for key, data in self.edge_data.items() if data.texts or data.default}
        if wanted is not None:
            if found := _spellings([str(wanted)], used):
                return found[0]
            remedy = f"use one of {quoted_list(list(used))}" if used else LEAVE_OUT_WEIGHT
            raise InputError(self.place, f"no edge has the attribute {wanted!r}", remedy)
        numeric = [key for key, data in used.items() if data.is_numeric()]
        fit = (key for key in _spellings(keys, used) if key.lower() == "weight" or key in numeric)
        chosen = next(fit, None)
        if spare := [key for key in numeric if key != chosen and key.lower() not in _NOT_WEIGHTS]:
            self.notes.append(spare_weights(spare))
        return chosen

    def _weights(self, key: str, decimal: str | None) -> Floats:
        texts = self.edge_data[key].column(len(self.lines))
        if notes := note_unit_weights(texts.count(None), key):
            self.notes += notes
            texts = ["1" if text is None else text for text in texts]
        return parse_numbers(texts, self.locate, IGNORE_WEIGHTS, decimal)


def _spellings(wanted: Sequence[str], keys: dict[str, Attribute]) -> list[str]:
    """The keys that match in any letter case, in the wanted order and exact spellings first."""
    return [
        key
        for name in wanted
        for key in sorted(keys, key=name.__ne__)
        if key.casefold() == name.casefold()
    ]


def _only_count(ids: list[str], names: list[str]) -> bool:
    """Whether ids say nothing of their own: they repeat the names, or run n0, n1, n2."""
    first = re.fullmatch(r"(\D*)([01])", ids[0]) if ids else None
    running = first and all(id == f"{first[1]}{i}" for i, id in enumerate(ids, int(first[2])))
    return bool(running) or ids == names
