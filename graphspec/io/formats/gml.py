"""GML: nested lists of keys and values."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NoReturn

from graphspec.graph.edge_list import EdgeList
from graphspec.io.formats.elements import MAX_DEPTH, Attribute, Elements
from graphspec.io.input import InputFile, ReadOptions
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note

_GAP = r"(?:\s++|#[^\r\n]*+)*+"
# The standard has no backslash escapes, but Gephi and Cytoscape write \" for a quotation mark.
_TEXT = r'"((?:[^"\\]++|\\"(?![ \t]*+(?:[\r\n\]]|\Z))|\\)*+)"'
_ITEM = re.compile(
    rf'{_GAP}(?:(\])|([^\W\d][^\s\[\]"]*+){_GAP}(?:(\[)|{_TEXT}|([^\s\[\]"]++))|(\S)|\Z)'
)
# html.unescape alone would also change "R&copy", which has no semicolon.
_REFERENCE = re.compile(r"&#?\w{1,10};")

Record = dict[str, tuple[str, bool]]  # each value, and whether it was quoted


def read_gml(file: InputFile, options: ReadOptions) -> EdgeList:
    """The first graph in the file. Lists inside nodes and edges, such as graphics, are skipped."""
    elements = Elements(file)
    directed = False
    for kind, record, line in _records(file, elements.notes):
        if kind == "graph":
            directed, elements.is_multigraph = (
                record.get(key, ("0",))[0].lower() in ("1", "true")
                for key in ("directed", "multigraph")
            )
            continue
        required = ["id"] if kind == "node" else ["source", "target"]
        if missing := [key for key in required if key not in record]:
            raise InputError(f"{file.name}:{line}", f"the {kind} has no {missing[0]}", "add one")
        ids = [_id(*record.pop(key)) for key in required]
        if kind == "node":
            _store(elements.node_data, elements.add_node(ids[0], line), record)
        else:
            _store(elements.edge_data, elements.add_edge(ids[0], ids[1], None, line), record)
    elements.arcs = [directed] * len(elements.arcs)
    return elements.edge_list("GML", options)


def _id(text: str, quoted: bool) -> str:
    """Gephi may declare the node 7.0 and refer to it as 7."""
    return text if quoted else text.removesuffix(".0")


def _store(data: dict[str, Attribute], row: int, record: Record) -> None:
    for key, (text, quoted) in record.items():
        data[key].texts[row] = text
        if quoted:
            data[key].type = "string"


def _records(file: InputFile, notes: list[Note]) -> Iterator[tuple[str, Record, int]]:
    """The graph's nodes and edges and then the graph itself, each with its first line."""
    text = "\n".join(line.rstrip("\r\n") for line in file.lines())
    line, counted_to, graphs = 1, 0, 0
    open_lists: list[tuple[str, Record, int]] = [("", {}, 1)]

    def fail(position: int, problem: str, remedy: str) -> NoReturn:
        line = 1 + text.count("\n", 0, position)
        raise InputError(f"{file.name}:{line}", problem, remedy)

    for item in _ITEM.finditer(text):
        closing, key, opening, quoted, bare, stray = item.groups()
        if bare is not None:
            open_lists[-1][1][key] = bare, False
        elif quoted is not None:
            open_lists[-1][1][key] = _unescape(quoted), True
        elif opening:
            line += text.count("\n", counted_to, counted_to := item.start(2))
            open_lists.append((key.lower(), {}, line))
            graphs += len(open_lists) == 2 and key.lower() == "graph"
            if len(open_lists) > MAX_DEPTH:
                fail(counted_to, f"lists are nested over {MAX_DEPTH} deep", "flatten the file")
        elif closing and len(open_lists) > 1:
            path = [name for name, _, _ in open_lists[1:4]]
            if graphs == 1 and path in (["graph", "node"], ["graph", "edge"], ["graph"]):
                yield open_lists[-1]
            open_lists.pop()
        elif closing or stray:
            fail(item.end(), f"{closing or stray!r} is out of place", "GML has keys with values")
    if len(open_lists) > 1:
        fail(len(text), "the file ends inside a list", "check that it was copied in full")
    if graphs > 1:
        notes.append(Note(f"Read only the first of the file's {graphs} graphs"))


def _unescape(text: str) -> str:
    text = text.replace('\\"', '"')
    return _REFERENCE.sub(lambda match: unescape(match[0]), text) if "&" in text else text
