"""Connected components, found by traversal."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import as_graph
from graphspec.runtime.arrays import Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.messages import counted


@dataclass(frozen=True, eq=False)
class Components(Displayable):
    """The connected components, numbered from 0 by falling size, then by their first node.

    Attributes:
        count: How many there are. An isolated node is one.
        labels: Each node's component.
        sizes: The number of nodes in each component.
        notes: The graph's notes.
    """

    count: int
    labels: Ints = field(repr=False)
    sizes: Ints
    notes: tuple[str, ...] = ()


def components(graph: Any) -> Components:
    """The connected components of a graph."""
    graph = as_graph(graph)
    ids = graph.component_ids
    sizes = np.bincount(ids)
    first_nodes = np.full(len(sizes), len(ids))
    np.minimum.at(first_nodes, ids, np.arange(len(ids)))
    order = np.lexsort((first_nodes, -sizes))
    return Components(len(sizes), np.argsort(order)[ids], sizes[order], graph.notes)


def largest_component(graph: Any) -> Graph:
    """The subgraph on the largest component, with a note on what was left out."""
    graph = as_graph(graph)
    found = components(graph)
    if found.count == 1:
        return graph
    left_out = counted(graph.n_nodes - int(found.sizes[0]), "node")
    others = counted(found.count - 1, "other component")
    note = f"Kept the largest component, leaving out {left_out} in {others}."
    return graph.subgraph(found.labels == 0).with_notes(note)
