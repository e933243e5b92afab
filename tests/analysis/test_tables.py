"""The node table and the cluster table, against their definitions."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphspec as gs
from graphspec.analysis.tables import Tables, as_frame
from graphspec.graph.components import number_by_size


@given(st.integers(2, 30), st.integers(1, 6), st.integers(0, 10_000))
def test_tables_equal_their_definitions(n, k, seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(n, 0.3, seed=seed)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 4)) for edge in graph.edges}, "weight")
    labels = number_by_size(np.append(0, rng.integers(-1, k, n - 1)))
    tables = Tables(gs.as_graph(graph), labels)
    nodes, clusters = as_frame(tables.node_columns()), as_frame(tables.cluster_columns())

    links = {node: Counter() for node in graph}
    for node in graph:
        for other, edge in graph[node].items():
            links[node][labels[other]] += edge["weight"]
    assert nodes["degree"].tolist() == [links[node].total() for node in graph]
    assert nodes.loc[labels < 0, ["cluster", "rank", "participation"]].isna().all(axis=None)
    for row in clusters.itertuples():
        members = np.flatnonzero(labels == row.cluster).tolist()
        ranked = sorted(members, key=lambda node: -links[node][row.cluster])
        assert nodes["rank"][ranked].tolist() == list(range(1, len(members) + 1))
        assert row.central == ranked[:5]
        assert (row.size, row.volume) == (len(members), nx.volume(graph, members, "weight"))
        assert row.cut == nx.cut_size(graph, members, weight="weight")
        for node in members:
            shares = np.array(list(links[node].values())) / (links[node].total() or 1)
            expected = 1 - (shares**2).sum() if len(shares) else 0
            assert nodes["participation"][node] == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_participation_does_not_depend_on_the_unit_of_weight(scale):
    path = nx.to_scipy_sparse_array(nx.path_graph(4)) * scale
    columns = Tables(gs.as_graph(path), np.array([0, 0, 1, 1])).node_columns()
    assert columns["participation"].tolist() == [0, 0.5, 0.5, 0]


def test_attributes_named_like_our_columns_are_kept_under_another_name():
    graph = nx.path_graph(2)
    for name, value in [("cluster", "old"), ("cluster_2", "older"), ("node", "x")]:
        nx.set_node_attributes(graph, value, name)
    row = gs.analyze(graph, 1).node_table().iloc[1]
    assert row[["node", "cluster", "node_2"]].tolist() == [1, 0, "x"]
    assert row[["cluster_3", "cluster_2"]].tolist() == ["old", "older"]


def test_a_node_that_was_set_aside_has_no_cluster():
    graph = nx.planted_partition_graph(2, 60, 0.5, 0.02, seed=0)
    graph.add_node(("far", "away"))
    last = gs.analyze(graph).node_table().iloc[-1]
    assert (last["node"], last["component"]) == (("far", "away"), 1)
    assert last["cluster"] is pd.NA
