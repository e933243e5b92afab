"""Graphs whose clusters are known, and on which the usual recipes go wrong."""

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.clustering.methods.textbook import TEXTBOOK

METHODS = ["auto", *TEXTBOOK]
EXERCISE = [
    *[(1, 2), (1, 3), (1, 4), (1, 5), (2, 4), (2, 5), (3, 4), (4, 5)],
    *[(6, 7), (6, 8), (9, 10)],
]


def path(n):
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1]).tocsr()


@pytest.mark.parametrize("rule", ["auto", "textbook"])
@pytest.mark.parametrize("method", METHODS)
def test_three_random_blocks_are_three_clusters_without_a_cut(method, rule):
    found = gs.cluster(nx.Graph(EXERCISE), method=method, rule=rule)
    assert found.labels.tolist() == [0] * 5 + [1] * 3 + [2] * 2
    assert found.ncut == found.ratio_cut == 0


@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize("method", METHODS)
def test_two_paths_and_a_lone_node_are_the_three_clusters(method, refine):
    graph = nx.disjoint_union_all([nx.path_graph(10), nx.path_graph(10), nx.empty_graph(1)])
    labels = gs.cluster(graph, 3, method=method, refine=refine).labels
    assert labels.tolist() == [0] * 10 + [1] * 10 + [2]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("tail", [3, 12])
def test_a_dangling_tail_is_not_a_cluster(tail, seed):
    graph = nx.planted_partition_graph(2, 200, 0.1, 0.02, seed=seed)
    nx.add_path(graph, [0, *range(400, 400 + tail)])
    labels = gs.cluster(graph, 2).labels[:400]
    assert adjusted_rand_score(np.arange(400) // 200, labels) > 0.97


@pytest.mark.parametrize("seed", range(3))
def test_political_blogs_are_split_as_well_as_by_the_best_published_method(corpus, seed):
    folder = corpus / "networks" / "polblogs"
    graph = gs.read(folder / "edges.tsv")
    side = gs.read_partition(folder / "labels.tsv", graph)
    found = gs.cluster(graph, 2, seed=seed)
    main = found.labels >= 0
    wrong = (found.labels != np.array([int(side[node]) for node in graph.nodes]))[main].sum()
    assert main.sum() == 1222
    assert min(wrong, 1222 - wrong) <= 58


def test_small_components_do_not_use_up_the_clusters(corpus):
    graph = gs.read(corpus / "networks" / "yeast_vonmering" / "edges.tsv")
    main = gs.components(graph).labels == 0
    labels = gs.cluster(graph, 13).labels
    assert set(labels[main]) == set(range(13))
    assert set(labels[~main]) == {-1}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [1, 12, 29, 30])
def test_a_graph_without_structure_still_gives_k_clusters(method, k):
    found = gs.cluster(nx.gnp_random_graph(30, 0.5, seed=1), k, method=method)
    assert found.k == k
    assert set(found.labels) == set(range(k))


def test_a_sparse_matrix_with_64_bit_indices_is_accepted():
    graph = nx.karate_club_graph()
    matrix = nx.to_scipy_sparse_array(graph)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    assert np.array_equal(gs.cluster(matrix, 2).labels, gs.cluster(graph, 2).labels)


def test_the_karate_club_splits_into_its_two_factions():
    graph = nx.karate_club_graph()
    found = gs.cluster(graph)
    officer = np.array([club == "Officer" for _, club in graph.nodes(data="club")])
    assert found.k == 2
    # Member 8 sided with the officer, but joined the other club to keep his rank.
    assert np.flatnonzero(officer != (found.labels == found.labels[33])).tolist() == [8]


@pytest.mark.parametrize(("n", "k"), [(200, 2), (20_000, 2), (20_000, 7)])
def test_a_path_is_cut_into_even_stretches(n, k):
    found = gs.cluster(path(n), k)
    assert np.count_nonzero(np.diff(found.labels)) == k - 1
    assert found.sizes.min() > 0.7 * n / k


def test_a_long_grid_is_cut_across():
    grid = sparse.kron(path(200), sparse.eye(30)) + sparse.kron(sparse.eye(200), path(30))
    found = gs.cluster(grid, 2)
    assert found.cuts.cut <= 33
    assert found.sizes.min() > 2700


def test_a_few_huge_weights_do_not_hide_the_groups():
    graph = gs.planted_partition([60] * 4, 0.3, 0.02, seed=0)
    upper = sparse.triu(graph.adjacency).tocsr()
    upper.data = np.random.default_rng(0).lognormal(0, 1, upper.nnz)
    upper.data[::200] = 1e9
    labels = gs.cluster(upper + upper.T, 4).labels
    assert adjusted_rand_score(graph.attributes["block"], labels) > 0.85
