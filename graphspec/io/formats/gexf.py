"""GEXF 1.0 to 1.3, Gephi's own format."""

from collections.abc import Iterator

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.io.formats.elements import MAX_DEPTH, Attribute, Elements
from graphspec.io.formats.xml import (
    DECLARATION,
    XmlParser,
    edge_elements,
    typed_columns,
    values_of,
    xml_text,
)
from graphspec.io.input import InputFile, ReadOptions
from graphspec.io.tables.writing import node_texts
from graphspec.runtime.messages import Note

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
        self.directed: bool | None = None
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
            self.directed = _DIRECTED.get(attributes.get("defaultedgetype", "").lower())
        elif tag == "attributes":
            self.domain = attributes.get("class", "node").lower()
        elif tag == "attribute" and self.domain in self.data:
            id = attributes["id"]
            title = self.titles[self.domain, id] = attributes.get("title", id)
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


def write_gexf(graph: Graph) -> Iterator[str]:
    """Version 1.2, which both Gephi and networkx read."""
    names = node_texts(graph.nodes, xml_text)
    attributes = typed_columns(graph.attributes, reserved="label")
    yield DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield '  <graph defaultedgetype="undirected" mode="static">\n'
    if attributes:
        yield '    <attributes class="node" mode="static">\n'
        for i, one in enumerate(attributes):
            type = "integer" if one.type == "int" else one.type
            yield f'      <attribute id="{i}" title="{one.title}" type="{type}"/>\n'
        yield "    </attributes>\n"
    yield "    <nodes>\n"
    for row, name in enumerate(names):
        values = [f'<attvalue for="{i}" value="{text}"/>' for i, text in values_of(attributes, row)]
        inside = f"<attvalues>{''.join(values)}</attvalues>" if values else ""
        yield f'      <node id="{name}" label="{name}">{inside}</node>\n'
    yield "    </nodes>\n    <edges>\n"
    ending = ' weight="{3}"/>\n' if graph.weighted else "/>\n"
    yield from edge_elements(
        graph, names, '      <edge id="{0}" source="{1}" target="{2}"' + ending
    )
    yield "    </edges>\n  </graph>\n</gexf>\n"
