"""METIS and Chaco graphs: line i lists the neighbours of node i."""

import re
from collections.abc import Iterator

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import InputFile, ReadOptions, either
from graphspec.io.names import check_declared_nodes, node_rows, numbered_names, whole_number
from graphspec.io.tables.numbers import parse_numbers
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

_HEADER = re.compile(r"\d{1,25}\s+\d{1,25}(\s+[01]{1,3}(\s+\d{1,3})?)?", re.ASCII)


def is_metis(file: InputFile, *, named: bool) -> bool:
    """Whether the header's counts are those of the lines and the numbers below it."""
    lines = (text for _, text in _content_lines(file))
    header = next(filter(None, lines), "")
    if not _HEADER.fullmatch(header):
        return False
    nodes, edges, leading, weighted = _header(header, "")
    expected, widths = nodes * len(leading) + 2 * edges * (1 + weighted), []
    for row, text in enumerate(lines):
        if text and row >= nodes:
            return False
        widths.append(len(text.split()))
    # Lines of one width could as well be an edge list under a line of counts; the name decides.
    return sum(widths) == expected and (named or len(set(widths[:nodes])) > 1)


def read_metis(file: InputFile, options: ReadOptions) -> EdgeList:
    """Nodes are named by their numbers from 1. Their sizes and weights become attributes."""
    lines = _content_lines(file)
    place, header = next((line for line in lines if line[1]), (file.name, ""))
    if not _HEADER.fullmatch(header):
        raise InputError(
            place, "this is not a METIS header, 'nodes edges'", ("set ", Option("format"))
        )
    count, edges, leading, weighted = _header(header, place)
    check_declared_nodes(count, place)

    places: list[str] = []
    parts: list[np.ndarray] = []
    for line_place, text in lines:
        numbers = _numbers(text, line_place)
        if len(parts) == count:
            if text:
                raise InputError(line_place, f"more than {count:,} nodes", "correct the header")
        elif len(numbers) < len(leading) or (weighted and (len(numbers) - len(leading)) % 2):
            raise InputError(line_place, "a weight is missing", "check the header's format code")
        else:
            places.append(line_place)
            parts.append(numbers)
    step = 1 + weighted
    degrees = [(len(numbers) - len(leading)) // step for numbers in parts]
    entries = np.concatenate([np.empty(0), *(numbers[len(leading) :] for numbers in parts)])
    rows: np.ndarray = np.arange(len(parts)).repeat(degrees)
    neighbors = node_rows(entries[::step], count, lambda i: places[rows[i]])
    values = {name: np.array([part[i] for part in parts]) for i, name in enumerate(leading)}
    title, nodes = "METIS", rows
    # A 1 in the hundreds puts first a node's size in METIS, and in Chaco the node's number.
    if np.array_equal(np.sort(values.get("size", [])), np.arange(1, count + 1)):
        own = values["size"].astype(np.int32) - 1
        readings = {"metis": rows, "chaco": own[rows]}
        fit = [name for name, ends in readings.items() if _is_mirrored(ends, neighbors)]
        fit = [options.format] if options.format in fit else fit
        if len(fit) > 1 and not np.array_equal(rows, own[rows]):
            choices = either([Option("format", name) for name in readings])
            text = "each line could start with its node's size or number"
            raise InputError(place, text, ("pass ", choices))
        if fit == ["chaco"]:
            title, nodes = "Chaco", own[rows]
            values = {name: one[own.argsort()] for name, one in values.items() if name != "size"}

    # Editors drop the blank lines of isolated nodes at the end; then no edge is missing.
    notes, complete = list(file.notes), len(rows) == 2 * edges
    if len(parts) < count and (leading or not complete):
        raise InputError(
            place,
            f"the header declares {count:,} nodes and the file lists {len(parts):,}",
            "check that it is complete",
        )
    if not complete and not _is_mirrored(nodes, neighbors) and len(rows) != edges:
        text = f"the header declares {counted(edges, 'edge')}, and some are listed at one end only"
        raise InputError(place, text, "check that the file is complete")
    if not complete:
        notes.append(
            Note(f"The header declares {counted(edges, 'edge')}; the lines list another number")
        )
    weighted = weighted and not options.unweighted
    weights = "weights from the lines" if weighted else "no weights"
    return EdgeList(
        numbered_names(count, 1),
        nodes,
        neighbors,
        entries[1::2] if weighted else None,
        locate=lambda i: places[rows[i]],
        attributes=values,
        notes=[Note(f"Read as {title}: {weights}"), *notes],
    )


def _is_mirrored(rows: np.ndarray, neighbors: np.ndarray) -> bool:
    """Whether each edge is listed at both its ends, as both formats demand."""
    first, second = rows.astype(np.int64), neighbors.astype(np.int64)
    return np.array_equal(np.sort(first << 32 | second), np.sort(second << 32 | first))


def _content_lines(file: InputFile) -> Iterator[tuple[str, str]]:
    """The place and the trimmed text of each line that is not a comment."""
    for number, line in enumerate(file.lines(), 1):
        if not (text := line.strip()).startswith("%"):
            yield f"{file.name}:{number}", text


def _numbers(text: str, place: str) -> np.ndarray:
    return parse_numbers(text.split(), lambda _: place, "correct it")


def _header(text: str, place: str) -> tuple[int, int, list[str], bool]:
    """Nodes, edges, the names of the numbers that start each line, and whether edges weigh."""
    words = text.split()
    nodes, edges = (whole_number(word, place) for word in words[:2])
    sized, node_weighted, weighted = (digit == "1" for digit in "".join(words[2:3]).zfill(3))
    weights = int(words[3]) if words[3:] else 1
    names = ["weight"] if weights <= 1 else [f"weight {i + 1}" for i in range(weights)]
    return nodes, edges, ["size"] * sized + names * node_weighted, weighted
