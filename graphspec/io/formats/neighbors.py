"""Formats whose lines name a node and then its neighbours: SIF and adjacency lists."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import InputFile, ReadOptions, content_lines
from graphspec.io.tables.columns import named_ends, note_header
from graphspec.io.tables.rows import BLANKS, is_plain_comment, split_line
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option


def read_sif(file: InputFile, options: ReadOptions) -> EdgeList:
    """Cytoscape's ``node relation node ...``. If the file has any tab, names may hold spaces."""
    delimiter = "\t" if b"\t" in file.data else BLANKS
    notes = list(file.notes)

    def without_relations() -> Iterator[list[str]]:
        for index, (place, text) in enumerate(content_lines(file, ())):
            cells = [] if is_plain_comment(text) else split_line(text, delimiter)
            if index == 0 and (options.header or (options.header is None and _is_header(cells))):
                notes.append(note_header())
            elif len(cells) == 2:
                raise InputError(
                    place,
                    "a SIF line is 'node relation node'",
                    ("complete it, or pass ", Option("format", "edgelist")),
                )
            else:
                yield cells[:1] + cells[2:]

    return _edge_list("SIF", without_relations(), notes)


def read_adjacency_list(file: InputFile, options: ReadOptions) -> EdgeList:
    """``node neighbour neighbour ...``, as networkx writes it."""
    if re.search(rb" \{('.*)?\}\s*\Z|\}\r?\n\S+ \d+\r?\n", file.data[:4096]):
        raise InputError(file.name, "this is a multiline adjacency list", "give an edge list")
    rows = (split_line(text, BLANKS) for _, text in content_lines(file, "#"))
    return _edge_list("an adjacency list", rows, list(file.notes))


def _is_header(cells: list[str]) -> bool:
    if len(cells) != 3 or not re.search("interaction$|type$|relation", cells[1].lower()):
        return False
    return named_ends([cells[0], cells[2]]) is not None


def _edge_list(format: str, rows: Iterable[list[str]], notes: list[Note]) -> EdgeList:
    row_of: dict[str, int] = {}
    source: list[int] = []
    target: list[int] = []
    for names in rows:
        if numbers := [row_of.setdefault(name, len(row_of)) for name in names if name]:
            source += numbers[:1] * (len(numbers) - 1)
            target += numbers[1:]
    first, second = np.array([source, target], dtype=np.int32)
    notes = [Note(f"Read as {format}: no weights"), *notes]
    return EdgeList(object_array(row_of), first, second, notes=notes)
