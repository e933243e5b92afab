"""Multilevel refinement of NCut and RatioCut."""

import csv
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import graphspec as gs
from graphspec.clustering.refine.coarsening import CoarseGraph, coarsen, lift
from graphspec.clustering.refine.lower_cut import lower_cut
from graphspec.clustering.refine.moves import objective_value, shift_nodes

MEASURES = {"ncut": gs.ncut, "ratiocut": gs.ratio_cut}
seeds, objectives = st.integers(0, 10**6), st.sampled_from(list(MEASURES))


@settings(max_examples=150)
@given(seeds, objectives, st.sampled_from([1, 12, 40]))
def test_it_never_raises_the_objective_or_empties_a_cluster(partitioned, seed, objective, decades):
    graph, labels = partitioned(seed, decades=decades, most=40)
    graph, measure, start = gs.as_graph(graph), MEASURES[objective], labels.copy()
    found = lower_cut(graph, labels, objective=objective, seed=seed)
    assert set(found) == set(start)
    assert measure(graph, found) <= measure(graph, start)
    assert np.array_equal(labels, start)


@given(seeds, objectives)
def test_every_level_gives_the_same_objective(partitioned, seed, objective):
    graph, labels = partitioned(seed)
    expected, finest = (
        MEASURES[objective](graph, labels),
        CoarseGraph.from_graph(gs.as_graph(graph), objective),
    )
    levels, groupings = coarsen(finest, labels, np.random.default_rng(seed))
    assert objective_value(finest, shift_nodes(finest, labels)) <= expected + 1e-12
    for level, groups in zip(levels[1:], groupings, strict=True):
        labels = lift(labels, groups)
        assert objective_value(level, labels) == approx(expected)


@pytest.mark.parametrize("objective", MEASURES)
def test_it_nearly_always_reaches_the_optimum_of_a_tiny_graph(objective):
    members = np.eye(3)[list(product(range(3), repeat=9))]
    members = members[members.any(axis=1).all(axis=1)]
    reached = 0
    for seed in range(20):
        graph = nx.connected_watts_strogatz_graph(9, 4, 0.7, seed=seed)
        laplacian = nx.laplacian_matrix(graph).toarray()
        masses = laplacian.diagonal() if objective == "ncut" else np.ones(9)
        optimum = (((laplacian @ members) * members).sum(axis=1) / (masses @ members)).sum(1).min()
        reached += gs.cluster(graph, 3, method=objective).cuts.value(objective) == approx(optimum)
    assert reached >= 18


@pytest.mark.parametrize("objective", MEASURES)
def test_it_finds_a_ring_of_cliques_from_noise(objective):
    graph, truth = nx.ring_of_cliques(8, 6), np.arange(48) // 6
    noise = np.random.default_rng(0).permutation(truth)
    found = gs.refine(graph, noise, objective=objective)
    assert found.before == approx(MEASURES[objective](graph, noise))
    assert found.after == approx(MEASURES[objective](graph, truth))
    assert found.after == MEASURES[objective](graph, found)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
@pytest.mark.parametrize("objective", MEASURES)
def test_the_unit_of_weight_does_not_matter(objective, unit):
    matrix, start = nx.to_scipy_sparse_array(nx.les_miserables_graph()), np.arange(77) % 4
    found = gs.refine(matrix * unit, start, objective=objective)
    expected = gs.refine(matrix, start, objective=objective).after
    assert MEASURES[objective](matrix, found) == approx(expected)


def test_unassigned_nodes_stay_so():
    found = gs.refine(nx.barbell_graph(4, 1), dict(enumerate([0, 1, 0, 0, None, 1, 1, 0, 1])))
    assert np.count_nonzero(found.labels < 0) == 1
    assert found.after == approx(2 / 13)


def test_identical_points_move_as_one():
    points = np.random.default_rng(0).normal(size=(15, 2)).repeat(4, axis=0)
    graph = gs.similarity_graph(points, kind="knn", n_neighbors=6)
    found = gs.refine(graph, (np.arange(15) % 5).repeat(4))
    assert found.after < found.before
    assert (np.ptp(found.labels.reshape(15, 4), axis=1) == 0).all()


def test_thousands_of_clusters():
    sizes = np.resize([2, 6], 1200)
    found = gs.refine(nx.cycle_graph(sizes.sum()), np.arange(1200).repeat(sizes))
    assert len(set(found.labels)) == 1200
    assert found.after == approx(1200 / 4, rel=0.05)


def test_an_unknown_objective():
    with pytest.raises(gs.InputError, match="use one of ncut, ratiocut"):
        gs.refine(nx.path_graph(2), [0, 1], objective="modularity")


def test_ncut_is_never_above_scikit_learns_best(corpus):
    with (corpus / "BASELINES-ncut.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    ratios = []
    for row in rows:
        graph = gs.largest_component(gs.read(corpus / "networks" / row["name"] / "edges.tsv"))
        found = gs.cluster(graph, int(row["k"]), method="ncut")
        ratios.append(round(found.ncut, 4) / float(row["sklearn_best"]))
    assert max(ratios) <= 1
    assert np.exp(np.log(ratios).mean()) < 0.905
