"""Graphs from and to networkx, igraph, SciPy, NumPy and pandas."""

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import graphspec as gs

KARATE = nx.karate_club_graph()
WEIGHTS = nx.to_numpy_array(KARATE)


@pytest.mark.parametrize(
    "source",
    [
        KARATE,
        nx.MultiGraph(KARATE),
        KARATE.to_directed(),
        igraph.Graph.from_networkx(KARATE),
        WEIGHTS,
        WEIGHTS.astype(np.uint8),
        WEIGHTS.tolist(),
        np.triu(WEIGHTS),
        nx.to_scipy_sparse_array(KARATE),
        nx.to_pandas_adjacency(KARATE),
        *(sparse.coo_array(WEIGHTS).asformat(name) for name in ("coo", "csc", "lil", "dok", "dia")),
        sparse.csr_matrix(WEIGHTS, dtype=np.float32),
    ],
    ids=lambda source: type(source).__name__,
)
def test_every_source_gives_the_same_graph(source):
    graph = gs.as_graph(source)
    assert (graph.n_nodes, graph.n_edges, graph.nodes) == (34, 78, list(range(34)))
    np.testing.assert_array_equal(graph.to_numpy(), WEIGHTS)
    np.testing.assert_array_equal(gs.as_graph(source, unweighted=True).to_numpy(), WEIGHTS > 0)


@pytest.mark.parametrize("export", ["to_networkx", "to_igraph", "to_scipy", "to_pandas"])
def test_round_trip(export):
    graph = gs.as_graph(KARATE)
    again = gs.as_graph(getattr(graph, export)())
    order = np.argsort(again.nodes)
    np.testing.assert_array_equal(again.subgraph(order).to_numpy(), WEIGHTS)
    if export in ("to_networkx", "to_igraph"):
        assert again.attributes["club"].tolist() == [club for _, club in KARATE.nodes(data="club")]


def test_python_node_keys_keep_their_type_and_order():
    keys = [(1, 2), 7, "7", frozenset("a"), 2.5]
    graph = gs.as_graph(nx.path_graph(keys))
    assert graph.nodes == keys
    assert list(graph.to_networkx()) == keys


def test_the_callers_matrix_is_neither_changed_nor_shared():
    parts = np.array([2.0, 0.0, 5.0, 2.0]), np.array([1, 2, 0, 0]), np.array([0, 3, 4, 4])
    matrix = sparse.csr_array(tuple(part.copy() for part in parts), shape=(3, 3))
    graph = gs.as_graph(matrix)
    for given, original in zip((matrix.data, matrix.indices, matrix.indptr), parts, strict=True):
        np.testing.assert_array_equal(given, original)
    matrix.data[:] = 9
    assert graph.to_numpy().tolist() == [[0, 2, 0], [2, 0, 0], [0, 0, 0]]


def test_parallel_edges_add_up():
    assert gs.as_graph(nx.MultiGraph([(0, 1), (0, 1)])).degrees.tolist() == [2, 2]
    weighted = nx.MultiGraph([(0, 1, {"Weight": 2}), (1, 0, {"Weight": 2})])
    assert gs.as_graph(weighted).degrees.tolist() == [4, 4]


def test_other_numeric_attributes_are_offered_not_used():
    network = nx.Graph([(0, 1, {"count": 3})])
    assert not gs.as_graph(network).weighted
    assert "'count'" in gs.as_graph(network).notes[0]
    assert gs.as_graph(network, weight="count").degrees.tolist() == [3, 3]
    with pytest.raises(gs.InputError, match="use one of 'count'"):
        gs.as_graph(network, weight="cuont")


def test_rounding_does_not_double_a_symmetric_matrix():
    noisy = WEIGHTS * (1 + 1e-9 * np.random.default_rng(0).random(WEIGHTS.shape))
    matrix = gs.as_graph(noisy).to_numpy()
    np.testing.assert_array_equal(matrix, matrix.T)
    np.testing.assert_allclose(matrix, WEIGHTS, rtol=1e-8)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (np.ones((5, 2)), "similarity_graph"),
        (np.random.default_rng(0).random((6, 6)), "similarity_graph"),
        (np.random.default_rng(0).normal(size=(6, 6)), "similarity_graph"),
        ([[0, 1], [1]], "not a matrix of numbers"),
        (np.array([["a", "b"], ["c", "d"]]), "not real numbers"),
        (np.array([[0, 1j], [1j, 0]]), "not real numbers"),
        (np.array([[0, np.inf], [1, 0]]), r"entry \(0, 1\): weight inf is too large"),
        (nx.Graph(), "no nodes"),
        (igraph.Graph(), "no nodes"),
        (nx.Graph([(0, 1, {"weight": "heavy"})]), "not all values are numbers"),
        ("edges.csv", r"read\(\)"),
        (None, "not a network"),
    ],
)
def test_what_is_not_a_network_is_refused(source, message):
    with pytest.raises(gs.InputError, match=message):
        gs.as_graph(source)
