"""networkx and igraph graphs as EdgeLists."""

from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from graphspec.graph.edge_list import IGNORE_WEIGHTS, EdgeList, note_unit_weights
from graphspec.runtime.arrays import Floats, attribute_array, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option


def list_networkx(network: Any, *, weight: str | None, unweighted: bool) -> EdgeList:
    """Any networkx graph class, with its node keys as names and its node attributes."""
    row_of = {node: row for row, node in enumerate(network)}
    source, target, data = [], [], []
    for first, second, values in network.edges(data=True):
        source.append(row_of[first])
        target.append(row_of[second])
        data.append(values)
    columns = {
        key: [edge.get(key) for edge in data] for key in dict.fromkeys(chain.from_iterable(data))
    }
    nodes = [values for _, values in network.nodes(data=True)]
    attributes = {
        str(key): attribute_array([values.get(key) for values in nodes])
        for key in dict.fromkeys(chain.from_iterable(nodes))
    }
    return EdgeList(
        object_array(row_of),
        np.array(source),
        np.array(target),
        directed=network.is_directed(),
        counts_repeats=network.is_multigraph(),
        attributes=attributes,
        **_edge_data(columns, weight, unweighted),
    )


def list_igraph(network: Any, *, weight: str | None, unweighted: bool) -> EdgeList:
    """An igraph graph, named by its vertices' ``name`` if all have their own, else by index."""
    ends = np.fromiter(chain.from_iterable(network.get_edgelist()), dtype=np.int64)
    data = _edge_data(
        {key: network.es[key] for key in network.edge_attributes()}, weight, unweighted
    )
    columns = {key: network.vs[key] for key in network.vertex_attributes()}
    names = np.arange(network.vcount())
    if len(set(columns.get("name", ())) - {None}) == network.vcount():
        names = object_array(columns.pop("name", ()))
    elif "name" in columns:
        data["notes"].append(
            Note("Named the nodes by index, because some names are missing or repeated")
        )
    return EdgeList(
        names,
        ends[0::2],
        ends[1::2],
        directed=network.is_directed(),
        counts_repeats=network.has_multiple(),
        attributes={key: attribute_array(values) for key, values in columns.items()},
        **data,
    )


def _edge_data(
    columns: dict[Any, list[Any]], wanted: str | None, unweighted: bool
) -> dict[str, Any]:
    """An EdgeList's weights, edge attributes and notes."""
    weights, notes = (None, []) if unweighted else _edge_weights(columns, wanted)
    others = {str(key): object_array(values) for key, values in columns.items()}
    return {"weight": weights, "edge_attributes": others, "notes": notes}


def _edge_weights(
    columns: dict[Any, list[Any]], wanted: str | None
) -> tuple[Floats | None, list[Note]]:
    """The weights, taken out of the wanted column or ``weight``, and notes on the choice."""
    keys = list(columns)
    if wanted is not None and wanted not in keys:
        known = f"use one of {', '.join(map(repr, keys))}" if keys else "leave it out"
        raise InputError(Option("weight"), f"no edge has the attribute {wanted!r}", known)
    if wanted is None:
        spellings = [key for key in keys if str(key).lower() == "weight"]
        signs = "sign" if _is_numeric(columns.get("sign", [])) else None
        wanted = max(spellings, default=signs)  # lower case sorts last
    if wanted is not None:
        return _as_weights(columns.pop(wanted), wanted)
    numeric = ", ".join(repr(key) for key in keys if _is_numeric(columns[key]))
    remedy = (f"to weigh edges by {numeric}, pass ", Option("weight", "NAME"))
    return None, [Note("Took the graph as unweighted", remedy)] if numeric else []


def _as_weights(values: list[Any], key: str) -> tuple[Floats, list[Note]]:
    if notes := note_unit_weights(sum(value is None for value in values), key):
        values = [1.0 if value is None else value for value in values]
    try:
        return np.fromiter(values, dtype=np.float64, count=len(values)), notes
    except (TypeError, ValueError, OverflowError) as error:
        text = f"not all values are numbers ({error})"
        raise InputError(f"edge attribute {key!r}", text, IGNORE_WEIGHTS) from error


def _is_numeric(values: list[Any]) -> bool:
    kinds = set(map(type, values)) - {type(None)}
    return bool(kinds) and all(issubclass(kind, Real) and kind is not bool for kind in kinds)
