"""The choice of k."""

import pickle

import networkx as nx
import numpy as np
import pytest

import graphspec as gs
from graphspec.spectral.noise import bulk_edge


@pytest.mark.parametrize(
    "graph",
    [
        gs.erdos_renyi(2000, 0.01, seed=1),
        nx.star_graph(15),
        nx.star_graph(1000),
        nx.complete_graph(2),
        nx.complete_graph(12),
        nx.complete_bipartite_graph(3, 3),
        nx.complete_bipartite_graph(7, 40),
    ],
    ids=str,
)
def test_a_graph_without_structure_is_one_cluster(graph):
    choice = gs.choose_k(graph)
    assert (choice.k, choice.clear) == (1, True)
    assert "no cluster structure" in choice.reason


@pytest.mark.parametrize(("n", "degree"), [(20, 8), (60, 8), (60, 30), (250, 8), (700, 15)])
def test_random_graphs_are_one_cluster(n, degree):
    draws = (gs.erdos_renyi(n, degree / (n - 1), seed=seed) for seed in range(8))
    assert {gs.cluster(graph).k for graph in draws} == {1}


@pytest.mark.parametrize(
    "graph",
    [
        *(nx.path_graph(n) for n in (10, 100, 20_000)),
        *(nx.cycle_graph(n) for n in (12, 100, 3000)),
        *(nx.grid_2d_graph(*sides) for sides in ((5, 5), (10, 10), (12, 40), (90, 90))),
        nx.grid_2d_graph(30, 30, periodic=True),
        nx.grid_graph([12, 12, 12]),
    ],
    ids=str,
)
def test_a_lattice_has_no_clear_gap(graph):
    choice = gs.cluster(graph).choice
    assert not choice.clear
    assert choice.reason.startswith("No clear gap")
    assert choice.k <= 24


@pytest.mark.parametrize("exponent", [None, 2.5])
@pytest.mark.parametrize("spread", [1, 4])
@pytest.mark.parametrize("k", [2, 7, 20, 21, 60])
def test_planted_groups_are_counted(k, spread, exponent):
    sizes = np.geomspace(40, 40 * spread, k).astype(int).tolist()
    graph = gs.planted_partition(sizes, degree=16, mixing=0.12, exponent=exponent, seed=k)
    choice = gs.cluster(graph).choice
    assert (choice.k, choice.clear) == (k, True)


@pytest.mark.parametrize(("count", "size"), [(2, 3), (3, 3), (2, 10), (8, 4), (30, 5), (150, 6)])
def test_joined_cliques_are_counted(count, size):
    graph = nx.barbell_graph(size, 0) if count == 2 else nx.ring_of_cliques(count, size)
    assert gs.cluster(graph).sizes.tolist() == [size] * count


@pytest.mark.parametrize("weight", [1, 1e-18])
def test_meshes_joined_by_one_edge_are_told_apart(weight):
    graph = nx.disjoint_union(nx.grid_2d_graph(30, 30), nx.grid_2d_graph(20, 20))
    graph.add_edge(0, 900, weight=weight)
    nx.set_edge_attributes(graph, {edge: 1 for edge in graph.edges if edge != (0, 900)}, "weight")
    assert gs.cluster(graph).sizes.tolist() == [900, 400]


@pytest.mark.parametrize(
    ("parts", "k"),
    [
        ([nx.path_graph(10)] * 2, 2),
        ([nx.cycle_graph(100), nx.grid_2d_graph(4, 4)], 2),
        ([nx.gnp_random_graph(100, 0.5, seed=1), nx.gnp_random_graph(80, 0.12, seed=1)], 2),
        ([nx.barbell_graph(8, 0), nx.ring_of_cliques(3, 8), nx.complete_graph(5)], 6),
        ([nx.complete_graph(3)] * 400, 400),
        ([nx.empty_graph(4)], 4),
        ([nx.empty_graph(1)], 1),
    ],
)
def test_components_are_clusters_unless_a_clear_gap_splits_them(parts, k):
    choice = gs.choose_k(nx.disjoint_union_all(parts))
    assert (choice.k, choice.clear) == (k, True)


@pytest.mark.parametrize("method", ["auto", "ncut"])
@pytest.mark.parametrize("rule", ["auto", "textbook"])
def test_candidates_carry_their_gaps_and_cuts(rule, method):
    graph = nx.les_miserables_graph()
    choice = gs.choose_k(graph, rule=rule, method=method)
    assert choice.candidates[0].k == choice.k
    assert len({candidate.k for candidate in choice.candidates}) == (6 if rule == "auto" else 5)
    for candidate in choice.candidates:
        assert candidate.gap == choice.values[candidate.k] - choice.values[candidate.k - 1]
        assert set(candidate.labels) == set(range(candidate.k))
        assert candidate.ncut == pytest.approx(gs.ncut(graph, candidate.labels))
        assert candidate.ratio_cut == pytest.approx(gs.ratio_cut(graph, candidate.labels))


@pytest.mark.parametrize("method", ["ncut", "ratiocut"])
def test_the_textbook_rule_takes_the_widest_gap_of_the_plain_spectrum(method):
    graph = nx.disjoint_union(nx.les_miserables_graph(), nx.karate_club_graph())
    spectrum = nx.laplacian_spectrum if method == "ratiocut" else nx.normalized_laplacian_spectrum
    values = spectrum(graph)[:22]
    choice = gs.choose_k(graph, rule="textbook", method=method)
    assert np.allclose(choice.values, values)
    assert choice.k == choice.textbook == np.diff(values).argmax() + 1
    assert gs.choose_k(graph, method=method).textbook == choice.k


def test_the_textbooks_answer_is_about_the_clustered_components():
    graph = nx.disjoint_union(nx.ring_of_cliques(6, 40), nx.path_graph(4))
    reused = gs.analyze(graph).choice
    assert reused.textbook == gs.choose_k(graph, rule="textbook").k == 6


@pytest.mark.parametrize("rule", ["auto", "textbook"])
def test_max_k_bounds_the_search_and_extends_it(rule):
    graph = nx.ring_of_cliques(26, 6)
    assert gs.choose_k(graph, rule=rule, max_k=26).k == 26
    assert max(one.k for one in gs.choose_k(graph, rule=rule, max_k=9).candidates) <= 9
    assert gs.choose_k(graph, rule=rule, max_k=1).k == 1
    assert gs.cluster(nx.empty_graph(5), rule=rule, max_k=2).k == 2


@pytest.mark.parametrize("k", [3, 40])
def test_a_given_k_is_among_the_candidates_and_is_not_changed_by_them(k):
    graph = gs.planted_partition([80] * 5, degree=12, mixing=0.3, seed=0)
    found = gs.cluster(graph, k, candidates=True)
    (own,) = (one for one in found.choice.candidates if one.k == k)
    assert found.choice.k == 5
    assert own.gap == found.choice.values[k] - found.choice.values[k - 1] > 0
    assert np.array_equal(own.labels, gs.cluster(graph, k).labels)


def test_a_choice_survives_pickling():
    choice = pickle.loads(pickle.dumps(gs.choose_k(nx.ring_of_cliques(4, 5))))
    assert choice.k == choice.textbook == 4


@pytest.mark.parametrize("degree", [3, 10, 40])
def test_the_bulk_edge_is_just_before_a_random_regular_graphs_second_eigenvalue(degree):
    graph = nx.random_regular_graph(degree, 500, seed=0)
    second = np.sort(nx.normalized_laplacian_spectrum(graph))[1]
    edge = bulk_edge(gs.as_graph(graph), np.full(500, degree**-0.5))
    assert second - 0.05 < edge < second
