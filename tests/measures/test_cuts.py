"""Cut measures and their lower bounds, against closed forms, networkx and LAPACK."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import graphspec as gs
from graphspec.measures import score as bounds

seeds = st.integers(0, 10**6)


def test_a_path_in_three():
    path = nx.path_graph(4)
    assert gs.ratio_cut(path, [0, 1, 2, 2]) == approx(7 / 2)
    assert gs.ncut(path, [{0}, {1}, {2, 3}]) == approx(7 / 3)


@pytest.mark.parametrize("coded", [False, True])
def test_the_karate_club(coded):
    club = nx.karate_club_graph()
    signs = np.array([1 if side == "Officer" else -1 for _, side in club.nodes(data="club")])
    split = signs if coded else "club"
    plain = gs.score(gs.as_graph(club, unweighted=True), split)
    assert (plain.k, plain.cut) == (2, 11)
    assert plain.ratio_cut == approx(22 / 17)
    assert plain.ncut == approx(0.282469, abs=1e-6)
    assert gs.ncut(club, split) == approx(0.216596, abs=1e-6)


@given(seeds)
def test_every_measure_equals_networkx(partitioned, seed):
    graph, labels = partitioned(seed)
    groups = [set(np.flatnonzero(labels == c).tolist()) for c in range(labels.max() + 1)]
    cuts = np.array([nx.cut_size(graph, group, weight="weight") for group in groups])
    volumes = np.array([nx.volume(graph, group, weight="weight") for group in groups])
    found = gs.score(graph, labels, bounds=False)
    assert found.cut == approx(cuts.sum() / 2)
    assert found.ratio_cut == approx((cuts / np.bincount(labels)).sum())
    assert found.ncut == approx((cuts[volumes > 0] / volumes[volumes > 0]).sum())
    conductances = [
        nx.conductance(graph, group, weight="weight") if cut else 0
        for group, cut in zip(groups, cuts, strict=True)
    ]
    assert found.to_pandas()["conductance"].tolist() == approx(conductances)
    assert found.conductance == approx(max(conductances))
    if graph.number_of_edges():
        assert found.modularity == approx(nx.community.modularity(graph, groups))


@given(seeds)
def test_the_bounds_are_sums_of_eigenvalues_and_hold(partitioned, seed):
    graph, labels = partitioned(seed)
    found = gs.score(graph, labels)
    for value, bound, matrix in [
        (found.ratio_cut, found.ratio_cut_bound, nx.laplacian_matrix(graph)),
        (found.ncut, found.ncut_bound, nx.normalized_laplacian_matrix(graph)),
    ]:
        smallest = np.linalg.eigvalsh(matrix.toarray())[: found.k].sum()
        assert bound == approx(smallest, abs=1e-9)
        assert value >= smallest - 1e-9


@given(seeds)
def test_the_quadratic_form_of_a_two_way_split(partitioned, seed):
    graph, labels = partitioned(seed)
    inside = labels == labels[0]
    inside[-1] = False
    odds = (~inside).sum() / inside.sum()
    f = np.where(inside, odds**0.5, -(odds**-0.5))
    energy = f @ gs.laplacian(graph, kind="unnormalized") @ f
    assert energy == approx(sum(w * (f[i] - f[j]) ** 2 for i, j, w in graph.edges(data="weight")))
    assert energy == approx(len(f) * gs.ratio_cut(graph, inside), abs=1e-9)


def test_unassigned_nodes_add_no_term_and_count_as_outside():
    found = gs.score(nx.path_graph(4), [0, 0, None, 1])
    assert (found.k, found.unassigned) == (2, 1)
    assert (found.ratio_cut, found.ncut) == approx((1 / 2 + 1, 1 / 3 + 1))
    assert "1 of 4" in found.notes[-1]


def test_the_bounds_use_only_the_components_that_were_clustered():
    barbell = nx.barbell_graph(5, 0)
    graph = nx.disjoint_union(barbell, nx.path_graph(2))
    labels = [0] * 5 + [1] * 5
    alone = gs.score(barbell, labels)
    found = gs.score(graph, [*labels, None, None])
    assert found.ncut_bound == approx(alone.ncut_bound)
    assert found.ratio_cut_bound == approx(alone.ratio_cut_bound)


@pytest.mark.parametrize("laplacian", ["symmetric", "random-walk", "unnormalized"])
@pytest.mark.parametrize("n", [1, 10])
def test_an_analysis_gives_the_same_bounds(laplacian, n):
    graph = nx.disjoint_union(nx.cycle_graph(9), nx.path_graph(7))
    found = gs.analyze(graph, 4, n=n, laplacian=laplacian).score
    plain = gs.score(graph, found.labels)
    assert found.ncut_bound == approx(plain.ncut_bound)
    assert found.ratio_cut_bound == approx(plain.ratio_cut_bound)


@pytest.mark.parametrize("wanted", ["ncut", ["ncut"]])
def test_one_bound_alone(wanted):
    found = gs.score(nx.complete_graph(6), np.arange(6) // 2, bounds=wanted)
    assert found.bounds["ncut"] == approx([0, 1.2, 2.4])
    assert (found.ratio_cut_bound, found.notes) == (None, ())


def test_very_many_clusters_are_scored_without_bounds():
    k = bounds.MAX_EIGENVALUES + 2
    found = gs.score(nx.cycle_graph(10 * k), np.arange(10 * k) // 10)
    assert found.ncut == approx(k / 10)
    assert (found.ncut_bound, found.ratio_cut_bound) == (None, None)
    assert "No lower bounds" in found.notes[-1]


@pytest.mark.parametrize("size", [5, 200])
def test_a_tiny_cut_keeps_its_digits(size):
    graph = nx.barbell_graph(size, 0)
    nx.set_edge_attributes(graph, 1.0, "weight")
    graph.edges[size - 1, size]["weight"] = 1e-18
    expected = 2e-18 / (size * (size - 1))
    assert gs.ncut(graph, np.arange(2 * size) // size) == approx(expected, rel=1e-12, abs=0)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_the_unit_of_weight_scales_only_cut_and_ratio_cut(unit):
    matrix, labels = nx.to_scipy_sparse_array(nx.karate_club_graph()), np.arange(34) % 3
    plain, scaled = gs.score(matrix, labels), gs.score(matrix * unit, labels)
    for name in ("ncut", "ncut_bound", "conductance", "modularity"):
        assert getattr(scaled, name) == approx(getattr(plain, name))
    for name in ("cut", "ratio_cut", "ratio_cut_bound"):
        assert getattr(scaled, name) / unit == approx(getattr(plain, name))
