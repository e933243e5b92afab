"""JSON: the nodes and links of networkx and D3, and the elements of Cytoscape."""

import json
from dataclasses import replace
from typing import Any

from graphspec.graph.edge_list import EdgeList
from graphspec.io.formats.elements import Attribute, Elements
from graphspec.io.input import InputFile, ReadOptions
from graphspec.runtime.errors import InputError

Record = dict[str, Any]

_TYPES = {bool: "boolean", int: "long", float: "double"}


def read_json(file: InputFile, options: ReadOptions) -> EdgeList:
    """A link's ends are its nodes' ids, or else their names, or else their places in the list."""
    try:
        document = json.loads(file.data)
    except (ValueError, RecursionError) as error:
        place = f"{file.name}:{getattr(error, 'lineno', 1)}"
        text = f"the JSON is broken ({getattr(error, 'msg', error)})"
        raise InputError(place, text, "export the file again") from None
    nodes, links = _nodes_and_links(document, file.name)
    ends = [_id(link.pop(end)) for link in links for end in ("source", "target")]
    key = next((key for key in ("id", "key", "name") if all(key in node for node in nodes)), "")
    ids = [_id(node.pop(key)) if key else str(row) for row, node in enumerate(nodes)]
    by_place = {str(row): id for row, id in enumerate(ids)}
    if not {*ends} <= {*ids} and {*ends} <= by_place.keys():
        ends = [by_place[end] for end in ends]

    elements = Elements(file)
    directed = document.get("directed") if isinstance(document, dict) else None
    arc = directed if isinstance(directed, bool) else None
    for id, node in zip(ids, nodes, strict=True):
        _store(elements.node_data, elements.add_node(id, None), node)
    for source, target, link in zip(ends[0::2], ends[1::2], links, strict=True):
        _store(elements.edge_data, elements.add_edge(source, target, arc, 0), link)
    # JSON has no lines to speak of, so an error names an edge by its ends.
    return replace(elements.edge_list("JSON", options), locate=None)


def _nodes_and_links(document: Any, place: str) -> tuple[list[Record], list[Record]]:
    found = document.get("elements", document) if isinstance(document, dict) else document
    if isinstance(found, list):  # Cytoscape.js may mix both in one list
        records = _records(found)
        nodes = [one for one in records if "source" not in one]
        links = [one for one in records if "source" in one]
    else:
        parts = found if isinstance(found, dict) else {}
        nodes, links = (
            _records(parts.get("nodes")),
            _records(parts.get("links", parts.get("edges"))),
        )
        nodes = nodes if {"links", "edges"} & parts.keys() or "elements" in document else []
    if not (links or (nodes and isinstance(found, dict))):
        text = "this is JSON without nodes and links"
        raise InputError(place, text, "give node-link or Cytoscape JSON")
    if not all({"source", "target"} <= link.keys() for link in links):
        raise InputError(place, "a link lacks its source or its target", "add it")
    return nodes, links


def _records(items: Any) -> list[Record]:
    """Cytoscape keeps an element's values under ``data``. A node may be just its id."""
    records = [one if isinstance(one, dict) else {"id": one} for one in _as_list(items)]
    return [one["data"] if isinstance(one.get("data"), dict) else one for one in records]


def _as_list(items: Any) -> list[Any]:
    return items if isinstance(items, list) else []


def _id(value: Any) -> str:
    """D3 replaces a link's ends by the nodes themselves."""
    return str(
        value.get("id", value.get("name", value.get("index"))) if isinstance(value, dict) else value
    )


def _store(data: dict[str, Attribute], row: int, record: Record) -> None:
    for key, value in record.items():
        if value is not None:
            attribute, kind = data[key], _TYPES.get(type(value), "string")
            attribute.type = kind if attribute.type == kind or not attribute.texts else None
            attribute.texts[row] = value if isinstance(value, str) else json.dumps(value)
