"""GEXF 1.0 to 1.3, Gephi's own format."""

from collections.abc import Iterator
from functools import partial

from graphspec.graph.edge_list import EdgeList, edges_to_write
from graphspec.graph.graph import Graph
from graphspec.io.formats.elements import MAX_DEPTH, Attribute, Elements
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

_SPACE = "http://www.gexf.net/1.2draft"
_DIRECTED = {"directed": True, "undirected": False, "mutual": False}


def read_gexf(file: InputFile, options: ReadOptions) -> EdgeList:
    """Nested nodes are flattened, and a dynamic graph is taken over its whole time."""
    parser = XmlParser(file, options.encoding)
    reader = _Reader(parser)
    parser.parse(reader.start, reader.end)
    elements = reader.elements
    if reader.changing:
        elements.notes.append(
            Note("Some values change over time: added up those of edges, and kept each node's last")
        )
    return elements.edge_list("GEXF", options, name_keys=["label"], weight_keys=["weight"])


class _Reader:
    def __init__(self, parser: XmlParser) -> None:
        self.parser = parser
        self.elements = Elements(parser.file)
        self.data = {"node": self.elements.node_data, "edge": self.elements.edge_data}
        self.titles: dict[tuple[str, str], str] = {}
        self.owners: list[tuple[str, int]] = [("", 0)]  # each open element's node or edge
        self.directed = False
        self.domain = "node"
        self.declared = Attribute()
        self.seen: set[str] = set()
        self.changing = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, owner = tag.rpartition(":")[2], self.owners[-1]
        self.parser.text.clear()
        if tag == "edge":
            owner = self._add_edge(attributes)
        elif tag == "attvalue" and owner[0]:
            self._add_value(*owner, attributes)
        elif tag == "node":
            row = self.elements.add_node(attributes["id"], self.parser.expat.CurrentLineNumber)
            owner = "node", row
            self.seen.clear()
            if "label" in attributes:
                self.data["node"]["label"].texts[row] = attributes["label"]
                self.data["node"]["label"].type = "string"
        elif tag == "graph":
            self.directed = _DIRECTED.get(attributes.get("defaultedgetype", "").lower(), False)
        elif tag == "attributes":
            self.domain = attributes.get("class", "node").lower()
        elif tag == "attribute" and self.domain in self.data:
            id = attributes["id"]
            # Gephi declares a weight that changes over time as an attribute with this id.
            title = (
                "weight" if (self.domain, id) == ("edge", "weight") else attributes.get("title", id)
            )
            self.titles[self.domain, id] = title
            self.declared = self.data[self.domain][title]
            self.declared.type = attributes.get("type")
        self.owners.append(owner)
        if len(self.owners) > MAX_DEPTH:
            self.parser.fail_too_deep()

    def end(self, tag: str) -> None:
        self.owners.pop()
        if tag.endswith("default"):
            self.declared.default = "".join(self.parser.text) or None

    def _add_edge(self, attributes: dict[str, str]) -> tuple[str, int]:
        arc = _DIRECTED.get(attributes.get("type", "").lower(), self.directed)
        line = self.parser.expat.CurrentLineNumber
        edge = self.elements.add_edge(attributes["source"], attributes["target"], arc, line)
        if "weight" in attributes:
            weight = self.data["edge"]["weight"]
            weight.texts[edge] = attributes["weight"]
            weight.default = weight.default or "1"  # the format's own default
        for key in ("label", "kind"):
            if attributes.get(key):
                self.data["edge"][key].texts[edge] = attributes[key]
        self.seen.clear()
        return "edge", edge

    def _add_value(self, domain: str, row: int, attributes: dict[str, str]) -> None:
        # Version 1.0 has `id` where later ones have `for`.
        id = attributes["for"] if "for" in attributes else attributes["id"]
        title, value = self.titles.get((domain, id), id), attributes["value"]
        texts = self.data[domain][title].texts
        if title in self.seen and row in texts:
            self.changing = True
            value = _total(texts[row], value) if domain == "edge" else value
        self.seen.add(title)
        texts[row] = value


def _total(earlier: str, later: str) -> str:
    try:
        return repr(float(earlier) + float(later))
    except ValueError:
        return later


def write_gexf(graph: Graph, positions: Floats | None = None) -> Iterator[str]:
    """Version 1.2, which both Gephi and networkx read."""
    names, edges = node_texts(graph.nodes, xml_text), edges_to_write(graph)
    of_nodes = typed_columns(graph.attributes, reserved=["label"])
    of_edges = typed_columns(edges.edge_attributes, reserved=["weight", "key"])
    yield DECLARATION + f'<gexf xmlns="{_SPACE}" xmlns:viz="{_SPACE}/viz" version="1.2">\n'
    yield f'  <graph defaultedgetype="{"" if edges.directed else "un"}directed" mode="static">\n'
    for domain, attributes in (("node", of_nodes), ("edge", of_edges)):
        if attributes:
            yield f'    <attributes class="{domain}" mode="static">\n'
            for i, one in enumerate(attributes):
                type = "integer" if one.type == "int" else one.type
                yield f'      <attribute id="{i}" title="{one.title}" type="{type}"/>\n'
            yield "    </attributes>\n"
    yield "    <nodes>\n"
    for row, name in enumerate(names):
        inside = _attvalues(of_nodes, row)
        if positions is not None:
            inside += '<viz:position x="{}" y="{}" z="0"/>'.format(*positions[row].tolist())
        yield f'      <node id="{name}" label="{name}">{inside}</node>\n'
    yield "    </nodes>\n    <edges>\n"
    weight = "" if edges.weight is None else ' weight="{3}"'
    element = '      <edge id="{0}" source="{1}" target="{2}"' + weight
    element += ">{4}</edge>\n" if of_edges else "/>\n"
    yield from edge_elements(edges, names, element, of_edges and partial(_attvalues, of_edges))
    yield "    </edges>\n  </graph>\n</gexf>\n"


def _attvalues(attributes: list[TypedColumn], row: int) -> str:
    values = [f'<attvalue for="{i}" value="{text}"/>' for i, text in values_of(attributes, row)]
    return f"<attvalues>{''.join(values)}</attvalues>" if values else ""
