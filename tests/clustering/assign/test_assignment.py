"""The final steps other than k-means."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import DBSCAN, AgglomerativeClustering, spectral_clustering
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.clustering.assign.rows import assign_rows, sweep


@pytest.mark.parametrize(("ours", "theirs"), [("qr", "cluster_qr"), ("discretize", "discretize")])
def test_the_rotations_equal_scikit_learn(ours, theirs):
    graph = gs.planted_partition([30, 40, 50, 60], 0.3, 0.03, seed=1)
    found = gs.cluster(graph, 4, method="ncut", assign=ours, refine=False)
    expected = spectral_clustering(
        graph.to_numpy(), n_clusters=4, assign_labels=theirs, random_state=0
    )
    assert adjusted_rand_score(expected, found.labels) == 1


@pytest.mark.parametrize("assign", ["kmeans", "qr", "discretize"])
@pytest.mark.parametrize("k", [1, 2, 12, 30])
def test_exactly_k_clusters_without_any_structure(assign, k):
    graph = nx.gnp_random_graph(30, 0.5, seed=0)
    labels = gs.cluster(graph, k, method="ncut", assign=assign, refine=False).labels
    assert sorted(set(labels)) == list(range(k))


@pytest.mark.parametrize("assign", ["kmeans", "qr", "discretize"])
def test_rows_and_columns_of_zeros(assign):
    rows = np.eye(3)[[0, 0, 1, 1, 2, 2]] * [1, 1, 0]
    assert adjusted_rand_score([0, 0, 1, 1, 2, 2], assign_rows(rows, 3, assign=assign)) == 1


@given(st.integers(0, 10**6), st.sampled_from(["ncut", "ratiocut"]))
def test_the_sweep_finds_the_best_threshold(partitioned, seed, objective):
    graph = gs.as_graph(partitioned(seed)[0])
    vector = np.random.default_rng(seed).normal(size=graph.n_nodes)
    measure = gs.ncut if objective == "ncut" else gs.ratio_cut
    best = min(measure(graph, vector > threshold) for threshold in np.sort(vector)[:-1])
    assert measure(graph, sweep(graph, vector, objective)) == pytest.approx(best, abs=1e-12)


def test_the_fiedler_sweep_meets_cheegers_inequality():
    graph = nx.lollipop_graph(12, 20)
    found = gs.cluster(graph, 2, method="ncut", assign="sweep", refine=False)
    assert found.cuts.conductance <= np.sqrt(2 * gs.spectrum(graph, 2).values[1])
    assert found.cuts.cut == 1


def test_any_estimator_and_its_noise():
    rows = np.array([[0.0], [0.1], [5.0], [5.1], [4.0]])
    for model in (AgglomerativeClustering(2), DBSCAN(0.2, min_samples=2)):
        assert adjusted_rand_score([0, 0, 1, 1, 1], assign_rows(rows, 2, assign=model)) == 1


@pytest.mark.parametrize(
    ("assign", "cause"),
    [
        ("sweep", "a sweep makes 2 clusters, not 3"),
        ("k-means", "use one of kmeans"),
        (AgglomerativeClustering, "is not known"),
        (AgglomerativeClustering(2), "made 2 clusters where k is 3"),
    ],
)
def test_bad_final_steps(assign, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.cluster(nx.karate_club_graph(), 3, assign=assign)
