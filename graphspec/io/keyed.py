"""Tables with one row a node: node tables and partitions."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from graphspec.io.headers import is_number, simplified
from graphspec.io.lookalikes import as_seen
from graphspec.io.options import ReadOptions
from graphspec.io.source import Source
from graphspec.io.tables.numbers import typed_values
from graphspec.io.tables.rows import Row
from graphspec.io.tables.table import Table, as_list, open_table
from graphspec.runtime.errors import InputError

KEY_NAMES = re.compile(r"(node|vertex|gene|protein|sample|shared)?(id|name)?|vertices|nodes|key")
LABEL_NAMES = re.compile(
    r"(cluster|community|partition|group|module|modularityclass|class|membership|block|label)"
    r"(s|id|label|number)?"
)


@dataclass(frozen=True, eq=False)
class KeyedTable:
    """All of a table's columns, and the position of the one that names the nodes."""

    table: Table
    titles: list[str]
    cells: list[list[Any]]
    key: int

    def values(self, column: int) -> np.ndarray:
        """A column as numbers, where that loses nothing, else as text."""
        return typed_values(self.cells[column], self.table.decimal)

    def rows_by_name(self) -> dict[str, int]:
        """The row of each node. A row may be repeated, but not contradicted."""
        row_of: dict[str, int] = {}
        for row, name in enumerate(self.cells[self.key]):
            if name is None or name == "":
                raise InputError(
                    self.table.locate(row), "the row names no node", "add or remove it"
                )
            earlier = row_of.setdefault(str(name), row)
            if earlier != row and any(cells[earlier] != cells[row] for cells in self.cells):
                raise InputError(
                    self.table.locate(row), f"{name!r} has an earlier, different row", "keep one"
                )
        return row_of


def read_keyed(source: Source, options: ReadOptions, nodes: Collection[str]) -> KeyedTable:
    """Read a table whose rows are about ``nodes``, which may be empty if they are not known."""
    table = open_table(source, options, partial(_is_header, nodes))
    if not table.sample:
        raise InputError(table.place, "there is a header but no row", "check the file")
    titles = _titles(table)
    cells = [as_list(column) for column in table.columns(range(table.width))]

    def promise(column: int) -> tuple[bool, int, bool]:
        matches = len({name for name in map(str, cells[column]) if name in nodes})
        title = table.names[column] if table.names else ""
        named = bool(title and KEY_NAMES.fullmatch(simplified(title)))
        return named and matches > 0, matches, named or (column == 0 and not nodes and not title)

    key = max(range(table.width), key=promise)
    if table.width > 1 and not all(name in nodes for name in cells[key]):
        # Systems spell one accent in two ways, and pasted names bring other kinds of space.
        spelling = {as_seen(node): node for node in nodes}
        cells[key] = [
            name
            if name in nodes or not isinstance(name, str)
            else spelling.get(as_seen(name), name)
            for name in cells[key]
        ]
    return KeyedTable(table, titles, cells, key)


def _is_header(nodes: Collection[str], first: Row, body: list[Row]) -> bool:
    plain = [simplified(cell) for cell in first]
    has_key = any(cell and KEY_NAMES.fullmatch(cell) for cell in plain)
    has_label = any(map(LABEL_NAMES.fullmatch, plain))
    if has_key and has_label:
        return True
    if first[0] in nodes:
        return False
    if not set(first).isdisjoint(cell for row in body if row != first for cell in row):
        return False
    # A stranger above rows that are mostly nodes.
    known_below = len(first) > 1 and 2 * sum(row[0] in nodes for row in body) > len(body)
    return has_key or has_label or (known_below and not any(map(is_number, first)))


def _titles(table: Table) -> list[str]:
    titles: list[str] = []
    for number, name in enumerate(table.names or [""] * table.width, 1):
        titles.append(free_name(name or f"column {number}", titles))
    return titles


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, or else ``name_2``, ``name_3`` and so on."""
    candidate, number = name, 1
    while candidate in taken:
        candidate = f"{name}_{(number := number + 1)}"
    return candidate
