"""A graph with its node attributes, as GraphML or GEXF."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from graphspec.graph.graph import Graph
from graphspec.io.escaping import xml_text
from graphspec.io.keyed import free_name
from graphspec.io.writers.cells import (
    ROWS_PER_PIECE,
    as_text,
    node_texts,
    plain_values,
    weight_texts,
)
from graphspec.runtime.threads import row_chunks

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# Cytoscape and Gephi have 32-bit and 64-bit integers.
_WHOLE_TYPES = {"int": 2**31, "long": 2**63}


@dataclass(frozen=True)
class _Attribute:
    title: str
    type: str
    values: list[Any]

    def text(self, row: int) -> str:
        value = self.values[row]
        if self.type == "boolean":
            return str(value).lower()
        if self.type == "double" and math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return xml_text(as_text(value)) if self.type == "string" else str(value)


def graphml(graph: Graph, columns: Mapping[str, Any]) -> Iterator[str]:
    """Each node's name is both its id and its ``name``, which Cytoscape and igraph go by."""
    names = node_texts(graph.nodes, xml_text)
    attributes = _attributes(columns, reserved="name")
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    yield '  <key id="name" for="node" attr.name="name" attr.type="string"/>\n'
    for i, one in enumerate(attributes):
        yield f'  <key id="d{i}" for="node" attr.name="{one.title}" attr.type="{one.type}"/>\n'
    if graph.weighted:
        yield '  <key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield '  <graph id="G" edgedefault="undirected">\n'
    for row, name in enumerate(names):
        data = "".join(f'<data key="d{i}">{text}</data>' for i, text in _present(attributes, row))
        yield f'    <node id="{name}"><data key="name">{name}</data>{data}</node>\n'
    ending = '><data key="weight">{3}</data></edge>\n' if graph.weighted else "/>\n"
    yield from _edges(graph, names, '    <edge source="{1}" target="{2}"' + ending)
    yield "  </graph>\n</graphml>\n"


def gexf(graph: Graph, columns: Mapping[str, Any]) -> Iterator[str]:
    """Version 1.2, which both Gephi and networkx read."""
    names = node_texts(graph.nodes, xml_text)
    attributes = _attributes(columns, reserved="label")
    yield _DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield '  <graph defaultedgetype="undirected" mode="static">\n'
    if attributes:
        yield '    <attributes class="node" mode="static">\n'
        for i, one in enumerate(attributes):
            type = "integer" if one.type == "int" else one.type
            yield f'      <attribute id="{i}" title="{one.title}" type="{type}"/>\n'
        yield "    </attributes>\n"
    yield "    <nodes>\n"
    for row, name in enumerate(names):
        values = [f'<attvalue for="{i}" value="{text}"/>' for i, text in _present(attributes, row)]
        inside = f"<attvalues>{''.join(values)}</attvalues>" if values else ""
        yield f'      <node id="{name}" label="{name}">{inside}</node>\n'
    yield "    </nodes>\n    <edges>\n"
    ending = ' weight="{3}"/>\n' if graph.weighted else "/>\n"
    yield from _edges(graph, names, '      <edge id="{0}" source="{1}" target="{2}"' + ending)
    yield "    </edges>\n  </graph>\n</gexf>\n"


def _edges(graph: Graph, names: Any, template: str) -> Iterator[str]:
    """The template takes an edge's number, its two ends and its weight."""
    source, target, weight = graph.edges()
    for rows in row_chunks(len(source), ROWS_PER_PIECE):
        ends = names[source[rows]], names[target[rows]]
        numbers = range(rows.start, rows.stop)
        yield "".join(map(template.format, numbers, *ends, weight_texts(weight[rows])))


def _attributes(columns: Mapping[str, Any], reserved: str) -> list[_Attribute]:
    attributes = []
    for title, column in columns.items():
        values = plain_values(column)
        title = free_name(title, columns) if title == reserved else title
        attributes.append(_Attribute(xml_text(title), _type(values), values))
    return attributes


def _present(attributes: list[_Attribute], row: int) -> Iterator[tuple[int, str]]:
    return ((i, one.text(row)) for i, one in enumerate(attributes) if one.values[row] is not None)


def _type(values: list[Any]) -> str:
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {bool}:
        return "boolean"
    if kinds == {int}:
        largest = max(map(abs, present))
        return next((name for name, end in _WHOLE_TYPES.items() if largest < end), "string")
    return "double" if kinds and kinds <= {int, float} else "string"
