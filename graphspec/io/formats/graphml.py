"""GraphML, as yEd, Gephi, Cytoscape, igraph, networkx and OSMnx write it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from graphspec.graph.edge_list import EdgeList, edges_to_write
from graphspec.graph.graph import Graph
from graphspec.io.formats.elements import MAX_DEPTH, Elements
from graphspec.io.formats.xml import (
    DECLARATION,
    TypedColumn,
    XmlParser,
    edge_elements,
    typed_columns,
    values_of,
    xml_text,
)
from graphspec.io.input import InputFile, ReadOptions
from graphspec.io.tables.writing import node_texts
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import Note

_DIRECTED = {"directed": True, "undirected": False, "true": True, "false": False}
_DIRECTED |= {"1": True, "0": False}

Texts = dict[str, dict[int, str]]


@dataclass
class _Key:
    name: str
    domain: str
    type: str | None
    default: str | None = None


def read_graphml(file: InputFile, options: ReadOptions) -> EdgeList:
    """The first graph in the file, with every nested graph flattened into it."""
    parser = XmlParser(file, options.encoding)
    reader = _Reader(parser)
    parser.parse(reader.start, reader.end)
    reader.apply_keys()
    return reader.elements.edge_list("GraphML", options)


class _Reader:
    """Data is gathered by key id and named at the end, since some writers declare keys last."""

    def __init__(self, parser: XmlParser) -> None:
        self.parser, self.text = parser, parser.text
        self.elements = Elements(parser.file)
        self.keys: dict[str, _Key] = {}
        self.node_texts: Texts = defaultdict(dict)
        self.edge_texts: Texts = defaultdict(dict)
        self.drawn_labels: dict[int, str] = {}
        # For each open element: where data inside it goes, and the owner's row.
        self.owners: list[tuple[Texts | None, int]] = [(None, 0)]
        self.directions: list[bool | None] = [None]
        self.key = ""
        self.graphs = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        owners = self.owners
        if tag == "data":
            self.key = attributes["key"]
            self.text.clear()
            owners.append((None, -1))
        elif tag == "edge" and self.graphs == 1:
            arc = self.directions[-1]
            if "directed" in attributes:
                arc = _DIRECTED.get(attributes["directed"], arc)
            line = self.parser.expat.CurrentLineNumber
            edge = self.elements.add_edge(attributes["source"], attributes["target"], arc, line)
            owners.append((self.edge_texts, edge))
        elif ":" in tag and owners[-1][1] >= 0:
            self.start(tag.rpartition(":")[2], attributes)
        else:
            owners.append(self._start_other(tag, attributes))
        if len(owners) > MAX_DEPTH:
            self.parser.fail_too_deep()

    def _start_other(self, tag: str, attributes: dict[str, str]) -> tuple[Texts | None, int]:
        if self.owners[-1][1] < 0:  # markup inside a value, such as yEd's drawing of a node
            self.key = ""
            if tag.endswith("NodeLabel"):
                self.text.clear()
            return None, -1
        if tag == "node" and self.graphs == 1:
            line = self.parser.expat.CurrentLineNumber
            return self.node_texts, self.elements.add_node(attributes["id"], line)
        if tag == "graph":
            self.graphs += len(self.directions) == 1
            default = _DIRECTED.get(attributes.get("edgedefault", ""), self.directions[-1])
            self.directions.append(default)
        elif tag == "key":
            self.key = attributes["id"]
            name, domain = attributes.get("attr.name", self.key), attributes.get("for", "all")
            self.keys[self.key] = _Key(name, domain, attributes.get("attr.type"))
        elif tag == "default":
            self.text.clear()
            return None, -1
        elif tag == "hyperedge":
            self.parser.fail("a hyperedge joins more than two nodes", "replace it with edges")
        return None, 0

    def end(self, tag: str) -> None:
        owners = self.owners
        owners.pop()
        if tag == "edge":
            return
        if tag != "data":
            tag = tag.rpartition(":")[2]
        if tag == "data":
            texts, row = owners[-1]
            if texts is not None and self.key:
                texts[self.key][row] = "".join(self.text)
        elif tag == "NodeLabel":
            rows = [row for texts, row in owners if texts is self.node_texts]
            if rows and (label := "".join(self.text).strip()):
                self.drawn_labels.setdefault(rows[-1], label)
        elif owners[-1][1] >= 0:
            if tag == "graph":
                self.directions.pop()
            elif tag == "default" and self.key in self.keys:
                self.keys[self.key].default = "".join(self.text)

    def apply_keys(self) -> None:
        """Name the data. networkx declares one name twice where its values have two types."""
        elements = self.elements
        for domain, found, data in (
            ("node", self.node_texts, elements.node_data),
            ("edge", self.edge_texts, elements.edge_data),
        ):
            declared = [id for id, key in self.keys.items() if key.domain in (domain, "all")]
            for id in dict.fromkeys([*found, *declared]):
                key = self.keys.get(id, _Key(id, domain, None))
                attribute = data[key.name]
                mixed = attribute.texts and attribute.type != key.type
                attribute.type = None if mixed else key.type
                attribute.texts = attribute.texts | found[id] if attribute.texts else found[id]
                if key.default and key.default.strip() and id in declared:
                    attribute.default = key.default
        if self.drawn_labels and not elements.node_data["label"].texts:
            elements.node_data["label"].texts = self.drawn_labels
            elements.node_data["label"].type = "string"
        if self.graphs > 1:
            elements.notes.append(Note(f"Read only the first of the file's {self.graphs} graphs"))


def write_graphml(graph: Graph, positions: Floats | None = None) -> Iterator[str]:
    """A node's name is its id, its ``name`` for Cytoscape and igraph, and its ``label`` for Gephi.

    Gephi takes ``x`` and ``y`` for the position, and any key with the id ``d3`` for the label.
    """
    names, edges = node_texts(graph.nodes, xml_text), edges_to_write(graph)
    ours: dict[str, Any] = {"name": list(map(str, graph.nodes))}
    if "label" not in map(str.lower, graph.attributes):
        ours["label"] = ours["name"]
    if positions is not None:
        ours["x"], ours["y"] = positions.T
    of_nodes = typed_columns(ours, []) + typed_columns(graph.attributes, [*ours, "suid"])
    of_edges = typed_columns(edges.edge_attributes, reserved=["weight", "suid"])
    yield DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    key = '  <key id="{}" for="{}" attr.name="{}" attr.type="{}"/>\n'
    for domain, attributes in (("node", of_nodes), ("edge", of_edges)):
        for i, one in enumerate(attributes):
            yield key.format(f"{domain[0]}{i}", domain, one.title, one.type)
    weight = "" if edges.weight is None else '<data key="weight">{3}</data>'
    if weight:
        yield key.format("weight", "edge", "weight", "double")
    yield f'  <graph id="G" edgedefault="{"" if edges.directed else "un"}directed">\n'
    for row, name in enumerate(names):
        yield f'    <node id="{name}">{_data("n", of_nodes, row)}</node>\n'
    element = '    <edge source="{1}" target="{2}"'
    element += f">{weight}{{4}}</edge>\n" if weight or of_edges else "/>\n"
    yield from edge_elements(edges, names, element, of_edges and partial(_data, "e", of_edges))
    yield "  </graph>\n</graphml>\n"


def _data(prefix: str, attributes: list[TypedColumn], row: int) -> str:
    return "".join(
        f'<data key="{prefix}{i}">{text}</data>' for i, text in values_of(attributes, row)
    )
