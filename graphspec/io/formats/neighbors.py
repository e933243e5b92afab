"""Formats whose lines name a node and then its neighbours: SIF and adjacency lists."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import InputFile, ReadOptions, either
from graphspec.io.tables.columns import as_ends, named_ends, shared_stem
from graphspec.io.tables.layout import parse_delimiter
from graphspec.io.tables.numbers import is_missing, is_number
from graphspec.io.tables.parsing import BLANKS, BrokenRow, Row, Syntax, is_marked, split_rows
from graphspec.io.tables.table import TableReader, as_delimited
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

_JUDGED_LINES = 100


def read_sif(file: InputFile, options: ReadOptions) -> EdgeList:
    """Cytoscape's ``node relation node ...``. If the file has any tab, names may hold spaces."""
    rows = _rows(file, "\t" if b"\t" in file.data else BLANKS)
    if rows and (options.header or (options.header is None and _is_sif_header(rows[0][1]))):
        del rows[0]
    for line, cells in rows:
        if len(cells) == 2:
            remedy = ("complete it, or pass ", Option("format", "edgelist"))
            raise InputError(f"{file.name}:{line}", "a SIF line is 'node relation node'", remedy)
    edges = _edge_list("SIF", (cells[:1] + cells[2:] for _, cells in rows), file)
    relations = [cells[1] for _, cells in rows for name in cells[2:] if name]
    return replace(edges, edge_attributes={"interaction": object_array(relations)})


def read_adjacency_list(file: InputFile, options: ReadOptions) -> EdgeList:
    """``node neighbour neighbour ...``, as networkx writes it or as a table of nominations."""
    file, options, _ = as_delimited(file, options, "^$")
    if re.search(rb" \{('.*)?\}\s*\Z|\}\r?\n\S+ \d+\r?\n", file.data[:4096]):
        raise InputError(file.name, "this is a multiline adjacency list", "give an edge list")
    lines = [line for line in islice(file.lines(), _JUDGED_LINES) if not is_marked(line)]
    marks = (mark for mark in "\t;," if 2 * sum(mark in line for line in lines) > len(lines))
    delimiter = parse_delimiter(options.delimiter or next(marks, BLANKS))
    rows = [cells for _, cells in _rows(file, delimiter) if not cells[0].startswith("#")]
    above_numbers = len(rows) > 1 and not any(map(is_number, rows[0]))
    above_numbers = above_numbers and all(is_number(cells[0]) for cells in rows[1:])
    if options.header or (options.header is None and (above_numbers or heads_nominations(rows))):
        rows = rows[1:]
    # Short lists are filled up with NA, which is no node unless it has a row of its own.
    own = {cells[0] for cells in rows}
    rows = [[name for name in row if name in own or not is_missing(name)] for row in rows]
    return _edge_list("an adjacency list", rows, file)


def check_not_nominations(table: TableReader) -> None:
    """Refuse to take two columns of ``id, friend1, friend2`` for all the edges."""
    names, own = table.names or [], [row[0] for row in table.sample]
    if len(set(own)) == len(own) and heads_nominations([names, *table.sample]):
        ends = named_ends(names)
        if 2 * sum(row[1] in own for row in table.sample) > len(own) and ends in (None, (1, 2)):
            # A column of row numbers shares its values with any numbered nodes.
            if ends and all(map(is_number, own)):
                return
            first, second = ends or (0, 1)
            choices = either([Option("format", "adjlist"), as_ends(names[first], names[second])])
            text = "each row could be a node with its neighbours, or one edge"
            raise InputError(table.place, text, ("pass ", choices))


def _rows(file: InputFile, delimiter: str) -> list[tuple[int, Row]]:
    try:
        return [row for row in split_rows(file.data, Syntax(delimiter)) if row[1]]
    except BrokenRow as error:
        raise error.at(file.name, 0) from None


def heads_nominations(rows: list[Row]) -> bool:
    """A header numbers the neighbours' columns, and its words never recur."""
    if len(rows) < 2 or len(rows[0]) < 3 or not {*rows[0]}.isdisjoint(chain(*rows[1:])):
        return False
    stem = shared_stem(*rows[0][1:3])
    return bool(stem) and not any(name.lower().startswith(stem) for name in rows[1])


def _is_sif_header(cells: list[str]) -> bool:
    if len(cells) != 3 or not re.search("interaction$|type$|relation", cells[1].lower()):
        return False
    return named_ends([cells[0], cells[2]]) is not None


def _edge_list(format: str, rows: Iterable[list[str]], file: InputFile) -> EdgeList:
    row_of: dict[str, int] = {}
    source: list[int] = []
    target: list[int] = []
    for names in rows:
        if numbers := [row_of.setdefault(name, len(row_of)) for name in names if name]:
            source += numbers[:1] * (len(numbers) - 1)
            target += numbers[1:]
    first, second = np.array([source, target], dtype=np.int32)
    notes = [Note(f"Read as {format}: no weights"), *file.notes]
    return EdgeList(object_array(row_of), first, second, notes=notes)
