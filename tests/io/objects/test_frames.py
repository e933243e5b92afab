"""DataFrames as edge tables and as adjacency matrices."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from file_samples import edges_of, noted

import graphspec as gs


@pytest.mark.parametrize("convert", [nx.to_pandas_edgelist, nx.to_pandas_adjacency])
@pytest.mark.parametrize("network", [nx.karate_club_graph(), nx.les_miserables_graph()])
def test_as_networkx_makes_them(convert, network):
    frame = convert(network)
    before = frame.copy()
    assert edges_of(gs.as_graph(frame)) == edges_of(gs.as_graph(network))
    assert edges_of(gs.as_graph(frame.iloc[:, ::-1])) == edges_of(gs.as_graph(network))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "nodes",
    [
        [5, 3, 9],
        ["b", "a", "c"],
        [(1, 2), (0, 0), (3, 4)],
        [7, "7", 2**70],
        pd.Categorical([*"bac"]),
    ],
)
def test_nodes_keep_their_keys_and_order(nodes):
    frame = pd.DataFrame({"From": nodes[:2], "To": nodes[1:]})
    assert gs.as_graph(frame).nodes == list(nodes)


def test_weights():
    frame = pd.DataFrame({"a": [*"xy"], "b": [*"yz"], "calls": [2, 3]})
    assert not gs.as_graph(frame).weighted and noted(gs.as_graph(frame), "'calls'")
    weighted = {("x", "y"): 2, ("y", "z"): 3}
    assert edges_of(gs.as_graph(frame, weight="calls")) == weighted
    assert edges_of(gs.as_graph(frame.set_axis(range(3), axis=1))) == weighted


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(np.arange(20).reshape(10, 2) / 3), "similarity_graph"),
        (pd.DataFrame({"age": [30, 41], "income": [10, 20]}), "similarity_graph"),
        (pd.DataFrame({"x": [1.5]}), "similarity_graph"),
        (pd.DataFrame({"source": ["a", None], "target": [*"bc"]}), "row 1: a node is missing"),
        (
            pd.DataFrame({"source": [1], "target": [2], "weight": [1e999]}, ["r"]),
            "row 'r': weight inf",
        ),
        (pd.DataFrame({"source": [], "target": []}), "no nodes"),
    ],
)
def test_refusals(frame, message):
    with pytest.raises(gs.InputError, match=message):
        gs.as_graph(frame)
