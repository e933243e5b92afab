"""stability: agreement under resampling of the edges."""

import networkx as nx
import numpy as np
import pytest

import graphspec as gs


@pytest.mark.parametrize("method", ["auto", "njw"])
def test_planted_groups_are_stable_and_noise_is_not(method):
    planted = gs.planted_partition([50] * 3, 0.4, 0.02, seed=0)
    noise = gs.erdos_renyi(150, 0.15, seed=0)
    firm, loose = (
        gs.stability(graph, gs.cluster(graph, 3, method=method), resamples=5)
        for graph in (planted, noise)
    )
    assert min(firm.ari, firm.clusters.min(), firm.nodes.mean()) > 0.95
    assert loose.ari < 0.25
    assert loose.clusters.max() < 0.5


def test_slices_of_one_blob_are_unstable_and_three_blobs_are_not():
    blob = np.random.default_rng(0).normal(size=(450, 2))
    firm, loose = (
        gs.stability(graph, gs.cluster(graph, 3, method="njw"), resamples=6).ari
        for graph in map(gs.similarity_graph, (blob + 5 * np.eye(3, 2).repeat(150, axis=0), blob))
    )
    assert firm > 0.9
    assert loose < 0.7


def test_a_node_between_two_groups_is_the_unstable_one():
    graph = nx.disjoint_union(nx.complete_graph(12), nx.complete_graph(12))
    graph.add_edges_from((24, other) for other in (0, 1, 12, 13))
    found = gs.stability(graph, gs.cluster(graph, 2), resamples=30)
    assert (found.nodes[:24] == 1).all()
    assert 0.2 < found.nodes[24] < 0.8


def test_unassigned_nodes_have_no_value():
    graph = nx.disjoint_union(nx.barbell_graph(40, 0), nx.empty_graph(1))
    table = gs.stability(graph, resamples=2).to_pandas()
    assert table["stability"][:80].eq(1).all()
    assert table.iloc[80].isna().tolist() == [False, True, True]


def test_whole_components_are_noted_as_untested():
    graph = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(5))
    assert "tests nothing" in gs.stability(graph, resamples=1).notes[0]


def test_the_seed_fixes_the_result():
    graph = nx.karate_club_graph()
    clustering = gs.cluster(graph, 5)
    runs = [gs.stability(graph, clustering, resamples=3, seed=seed).aris for seed in (1, 1, 2)]
    assert runs[0].tolist() == runs[1].tolist() != runs[2].tolist()


def test_a_resample_keeps_every_edge_and_varies_like_the_bootstrap():
    graph = gs.erdos_renyi(400, 0.2, seed=0)
    drawn = graph.resampled(np.random.default_rng(0)).adjacency
    assert np.array_equal(drawn.indices, graph.adjacency.indices)
    assert (drawn != drawn.T).nnz == 0
    assert (drawn.data.mean(), drawn.data.var()) == pytest.approx((1, 1), rel=0.1)
    assert (graph.adjacency.data == 1).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"resamples": 0}, "resamples: 0 is not allowed"),
        ({"clustering": [0, 0, 1]}, "pass the result of cluster"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.stability(nx.path_graph(3), **options)
