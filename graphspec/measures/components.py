"""The connected components of whatever graph the caller holds."""

from dataclasses import replace

from graphspec.graph.components import Components
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph


def components(graph: GraphLike) -> Components:
    """Find the connected components of a graph.

    Returns:
        Their `count` and `sizes`, and each node's component in `labels`.

    Raises:
        InputError: If `graph` is no graph.

    >>> components([[0, 1, 0], [1, 0, 0], [0, 0, 0]]).sizes
    array([2, 1])
    """
    graph = as_graph(graph)
    found = graph.components
    # The graph keeps its own arrays, which the caller's changes must not reach.
    return replace(found, labels=found.labels.copy(), sizes=found.sizes.copy(), notes=graph.notes)


def largest_component(graph: GraphLike) -> Graph:
    """Keep only the largest connected component.

    Returns:
        The subgraph, with a note on what was left out.

    Raises:
        InputError: If `graph` is no graph.

    >>> largest_component([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    <Graph: 2 nodes, 1 edge>
    """
    return as_graph(graph).largest_component()
