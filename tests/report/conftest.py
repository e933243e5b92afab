"""Analyses that several of these tests draw."""

import networkx as nx
import pytest

import graphspec as gs

AWKWARD = [
    "<script>",
    "$x^$",
    "</script><img src=x onerror=alert(1)>",
    "R&amp;D",
    '"quoted" {{ 7*7 }}',
    "_under\\score",
    "日本語",
    "007",
]


@pytest.fixture(scope="session")
def awkward_names():
    return AWKWARD


@pytest.fixture(scope="session")
def awkward():
    """Four cliques in a ring, whose hubs, attribute and values have names that look like code."""
    network = nx.ring_of_cliques(4, 6)
    nx.set_node_attributes(network, {node: AWKWARD[node // 6] for node in network}, "<b>$a^$")
    names = {6 * (i // 2) + i % 2: name for i, name in enumerate(AWKWARD)}
    network = nx.relabel_nodes(network, lambda node: names.get(node, f"n{node}"))
    return gs.analyze(network, compare="<b>$a^$", stability=2)


@pytest.fixture(scope="session")
def scattered():
    """Three linked groups of 200, and 30 pairs that are set aside."""
    network = nx.planted_partition_graph(3, 200, 0.08, 0.003, seed=1)
    network.add_edges_from((f"a{i}", f"b{i}") for i in range(30))
    return gs.analyze(network)
