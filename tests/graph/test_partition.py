"""Partitions in each form that callers pass."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import graphspec as gs
from graphspec.graph.components import number_by_size
from graphspec.graph.partition import as_partition


@pytest.fixture
def path():
    graph = nx.path_graph("wxyz")
    nx.set_node_attributes(graph, {"w": "a", "x": "b", "y": "c", "z": "c"}, "group")
    return gs.as_graph(graph)


@pytest.mark.parametrize(
    "partition",
    [
        [0, 1, 2, 2],
        (-1, 0, 1, 1),
        ["a", "b", "c", "c"],
        [(0, 0), (0, 1), (1, 1), (1, 1)],
        [1, 2.5, "1", "1"],
        np.array([-100, 0, 100, 100], dtype=np.int8),
        np.array([0, 10**15, 10**18, 10**18]),
        np.array([1, 2, 255, 255], dtype=np.uint8),
        np.array([-1.0, 0.5, 1.0, 1.0]),
        np.array(["a", "b", "c", "c"]),
        pd.Categorical(["a", "b", "c", "c"]),
        pd.Series([2, 2, 1, 0], index=list("zyxw")),
        pd.DataFrame({"node": list("zyxw"), "cluster": [2, 2, 1, 0]}),
        {"z": "c", "w": "a", "y": "c", "x": "b"},
        {"a": ["w"], "b": {"x"}, "c": ["z", "y"]},
        [{"w"}, {"x"}, {"y", "z"}],
        [["w"], [], ["x"], ["z", "y"]],
        [("w",), ("x",), ("y", "z")],
        igraph.VertexClustering(igraph.Graph(4), [0, 1, 2, 2]),
        "group",
    ],
    ids=lambda partition: type(partition).__name__,
)
def test_every_form_gives_the_same_clusters(path, partition):
    assert as_partition(path, partition).labels.tolist() == [0, 1, 2, 2]


def test_a_generator_of_node_sets():
    graph = nx.disjoint_union(nx.path_graph(3), nx.path_graph(2))
    assert gs.score(graph, nx.connected_components(graph)).labels.tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("partition", "unassigned"),
    [
        ([5, None, 7, 7], None),
        (np.array([5, np.nan, 7, 7]), None),
        (np.ma.masked_equal([5, 6, 7, 7], 6), None),
        (pd.Series([5, None, 7, 7], index=list("wxyz"), dtype="Int64"), None),
        (pd.Series(["a", None, "b", "b"], index=list("wxyz")), None),
        ([5, -1, 7, 7], -1),
        ([5, -1, 7, 7], "-1"),
        (["5", "-1", "7", "7"], -1),
        (["a", "?", "b", "b"], ["?", "unknown"]),
    ],
)
def test_unassigned_nodes(path, partition, unassigned):
    assert as_partition(path, partition, unassigned=unassigned).labels.tolist() == [0, -1, 1, 1]


def test_minus_one_is_unassigned_only_in_our_own_results():
    graph = nx.disjoint_union(nx.barbell_graph(40, 0), nx.empty_graph(1))
    clustering = gs.cluster(graph, 2)
    assert (gs.score(graph, clustering).k, gs.score(graph, clustering).unassigned) == (2, 1)
    assert gs.score(graph, clustering.labels).k == 3


def test_a_result_follows_named_nodes_into_another_order():
    graph = nx.relabel_nodes(nx.barbell_graph(4, 0), dict(enumerate("abcdefgh")))
    shuffled = nx.empty_graph("aebfcgdh")
    shuffled.add_edges_from(graph.edges)
    assert gs.score(shuffled, gs.cluster(graph, 2)).cut == 1
    assert gs.score(shuffled, gs.cluster(nx.to_scipy_sparse_array(shuffled), 2)).cut == 1


def test_numbers_match_names_that_were_read_as_text():
    graph = gs.as_graph(nx.path_graph(["2", "0", "1"]))
    assert as_partition(graph, {0: "a", 1: "a", 2: "b"}).labels.tolist() == [1, 0, 0]


def test_strangers_are_noted(path):
    found = as_partition(path, dict(zip("vwxyz", "aabbb", strict=True)))
    assert found.names == ("a", "b")
    assert "1 node that" in found.notes[0]


@pytest.mark.parametrize(
    ("partition", "cause"),
    [
        ([0, 1, 2], "3 labels for 4 nodes"),
        ([], "0 labels for 4 nodes"),
        ({"w": 0, "x": 0, "y": 1}, "no label for 1 of 4 nodes, such as 'z'"),
        ({}, "no label for 4 of 4 nodes"),
        (pd.Series([0, 0, 1, 1]), "no label for 4 of 4 nodes"),
        ([{"w", "x"}, {"x", "y", "z"}], "'x' is in two clusters"),
        (pd.Series([0, 1, 0, 1, 1], index=list("wwxyz")), "'w' is in two clusters"),
        ([[["w"]], [["x"]]], "a node is a list"),
        ([0, 1, [2], 3], "a label is a list"),
        ({"w", "x"}, "a single set"),
        (np.zeros((4, 2)), "ndarray is no partition"),
        (3, "int is no partition"),
        (None, "NoneType is no partition"),
        ("grop", "choose from 'group'"),
        ([None] * 4, "no node is assigned"),
    ],
)
def test_bad_partitions_name_their_cause(path, partition, cause):
    with pytest.raises(gs.InputError, match=cause):
        as_partition(path, partition)


def test_clusters_are_numbered_by_size_then_first_node():
    assert number_by_size(np.array([7, -1, 3, 5, 5, 3, 0])).tolist() == [2, -1, 0, 1, 1, 0, 3]
