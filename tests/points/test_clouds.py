"""`auto` and the choice of k on clouds whose groups are known, and the awkward cases."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score as ari

import graphspec as gs

METHODS = ["auto", "ncut", "ratiocut", "njw"]
TRIANGLE = [(0, 0), (12, 0), (6, 10)]


def blobs(sizes, centres, spreads=1.0):
    return datasets.make_blobs(sizes, centers=centres, cluster_std=spreads, random_state=0)


def bars_in_noise():
    """Two long bars, whose waists are narrower than the noise between them is wide."""
    rng = np.random.default_rng(0)
    bars = rng.random((1600, 2)) * [12, 1] + np.repeat([[0, 0], [0, 1.8]], 800, axis=0)
    noise = rng.random((200, 2)) * [14, 5] - 1
    return np.vstack([bars, noise]), np.repeat([0, 1, -1], [800, 800, 200])


def rounded_blobs():
    """Every cell of the grid is taken, so only the repeats show where the groups are."""
    points, groups = blobs([4000, 4000], [(0, 0), (11, 0)], 2.5)
    return np.round(points), groups


SHAPES = {
    "moons": lambda: datasets.make_moons(500, noise=0.07, random_state=0),
    "nested circles": lambda: datasets.make_circles(700, noise=0.06, factor=0.5, random_state=0),
    "dense beside sparse": lambda: blobs([150, 150], [(0, 0), (4, 0)], [0.1, 1]),
    "large beside small": lambda: blobs([2000, 25], [(0, 0), (12, 0)]),
    "36 blobs": lambda: blobs([50] * 36, list(product(range(0, 33, 6), repeat=2))),
    "one column": lambda: blobs([400] * 3, [[0], [7], [14]]),
    "40 columns": lambda: blobs([80] * 5, 7 * np.eye(5, 40)),
    "ten points": lambda: blobs([5, 5], [(0, 0), (20, 0)]),
    "bars in noise": bars_in_noise,
    "rounded": rounded_blobs,
}


def labels_of(points, k="auto", method="auto", **options):
    return gs.cluster(gs.similarity_graph(points, **options), k, method=method).labels


@pytest.mark.parametrize("shape", SHAPES)
def test_groups_are_found_with_k_given_and_chosen(shape):
    points, groups = SHAPES[shape]()
    graph, known = gs.similarity_graph(points), groups >= 0
    for k in (groups.max() + 1, "auto"):
        found = gs.cluster(graph, k)
        assert (found.k, found.unassigned) == (groups.max() + 1, 0)
        assert ari(groups[known], found.labels[known]) > 0.9


def test_the_chosen_k_is_at_the_widest_gap_that_is_shown():
    choice = gs.choose_k(gs.similarity_graph(blobs([100] * 4, [(0, 0), (6, 0), (0, 6), (6, 6)])[0]))
    gaps = np.diff(choice.values)
    assert (choice.k, choice.clear) == (4, True)
    assert 2 + gaps[1:].argmax() == 4
    ks = np.sort([each.k for each in choice.candidates])
    assert len(ks) > 3
    assert (ks[1:] / ks[:-1] > 1.3).all()
    assert choice.candidates[0].gap == gaps[3]


@pytest.mark.parametrize("d", [2, 3, 20])
@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_a_single_group_has_one_cluster(draw, d):
    points = getattr(np.random.default_rng(0), draw)(size=(600, d))
    assert gs.cluster(gs.similarity_graph(points)).k == 1


def test_a_thin_ring_is_one_group():
    points, groups = datasets.make_circles(1000, noise=0.03, factor=0.1, random_state=0)
    choice = gs.choose_k(gs.similarity_graph(points[groups == 0]))
    assert choice.k == 1


def test_stray_points_take_a_cluster_only_if_one_is_to_spare():
    points, groups = blobs([150] * 3, [(0, 0), (5, 0), (2.5, 4.5)])
    without = labels_of(points, 3)
    points = np.vstack([points, [(40, 0), (40.1, 0), (40, 0.1)]])
    labels = labels_of(points, 3)
    assert ari(without, labels[:-3]) == 1
    assert labels[-1] == np.bincount(labels[:-3][groups == 1]).argmax()
    assert np.bincount(labels_of(points, 4))[-1] == 3


def test_surplus_components_join_their_nearest():
    points, groups = blobs([60, 30, 50, 40], [(0, 0), (20, 0), (200, 0), (220, 0)])
    found = gs.cluster(gs.similarity_graph(points), 2)
    assert ari(groups // 2, found.labels) == 1
    assert "the nearest were joined" in found.notes[-1]


def test_a_contracted_graph_bounds_the_spectrum_and_keeps_the_clusters(monkeypatch):
    points, _ = blobs([700] * 3, [(0, 0), (5, 0), (2.5, 4.5)])
    graph = gs.similarity_graph(points)
    direct = gs.cluster(graph)
    monkeypatch.setattr("graphspec.points.method.LARGE_CLOUD", 0)
    monkeypatch.setattr("graphspec.points.contraction._FEW_NODES", 0)
    contracted = gs.cluster(graph)
    exact, bounds = (one.choice.values[1:6] ** 5 for one in (direct, contracted))
    assert ((exact * 1.001 < bounds) & (bounds < 4 * exact)).all()
    assert ari(direct.labels, contracted.labels) > 0.98


def test_epsilon_graph_of_two_rings():
    angles = np.linspace(0, 2 * np.pi, 100) + np.random.default_rng(0).uniform(0, 0.1, (2, 100))
    ring = np.exp(1j * angles) * [[1], [3]]
    graph = gs.similarity_graph(np.c_[ring.real.ravel(), ring.imag.ravel()], epsilon=1)
    check = gs.verify_multiplicity(graph)
    assert (check.components, check.zero_eigenvalues) == (2, 2)
    assert_array_equal(gs.cluster(graph, 2).labels, np.repeat([0, 1], 100))


@pytest.mark.parametrize("kind", ["auto", "knn", "gaussian", "local-gaussian"])
@pytest.mark.parametrize("factor", [1, 10, 1e-6])
def test_units_do_not_change_the_clusters(kind, factor):
    points, groups = blobs([40] * 3, TRIANGLE)
    assert ari(groups, labels_of(points * factor, 3, kind=kind)) == 1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "options",
    [{}, {"kind": "knn"}, {"weights": "local"}, {"weights": "gaussian"}],
    ids=["auto", "knn", "local", "gaussian"],
)
def test_copies_share_a_cluster_and_a_far_point_keeps_its_edges(method, options):
    points, _ = blobs([40] * 3, TRIANGLE)
    points = np.vstack([points, np.tile(points[0], (29, 1)), [(1e9, 1e9)]])
    graph = gs.similarity_graph(points, **options)
    assert np.isfinite(graph.adjacency.data).all()
    assert np.count_nonzero(graph.to_numpy()[-1]) >= 10
    for k in (3, 9):
        labels = gs.cluster(graph, k, method=method).labels
        assert (labels[120:149] == labels[0]).all()
        assert labels.max() == k - 1


def test_copies_that_a_mutual_graph_isolates_follow_their_original():
    points, _ = blobs([100] * 3, TRIANGLE)
    points = np.vstack([points, np.tile(points[0], (40, 1))])
    found = gs.cluster(gs.similarity_graph(points, kind="mutual-knn"), 3)
    assert found.labels[0] >= 0
    assert (found.labels[300:] == found.labels[0]).all()
    assert "took the cluster of an identical point" in found.notes[-1]


def test_a_far_point_changes_no_cluster():
    points, groups = blobs([100] * 3, [(0, 0), (7, 0), (3.5, 6)])
    for k in (3, "auto"):
        assert ari(groups, labels_of(np.vstack([points, [(1e9, 1e9)]]), k)[:-1]) > 0.98


@pytest.mark.parametrize("distinct", [1, 2, 3])
@pytest.mark.parametrize("copies", [1, 30])
def test_k_is_limited_by_the_distinct_points(distinct, copies):
    graph = gs.similarity_graph(np.repeat(TRIANGLE[:distinct], copies, axis=0))
    assert gs.cluster(graph, distinct).sizes.tolist() == [copies] * distinct
    assert gs.analyze(graph).k <= distinct
    with pytest.raises(gs.InputError, match=f"at most {distinct}"):
        gs.cluster(graph, distinct + 1)


def test_negative_cosines_are_no_edge():
    points, groups = blobs([40] * 3, TRIANGLE)
    graph = gs.similarity_graph(points - points.mean(axis=0), kind="cosine")
    assert "negative similarity" in graph.notes[-1]
    assert ari(groups, gs.cluster(graph, 3).labels) == 1


def test_wine_with_an_id_and_a_text_column():
    wine = datasets.load_wine(as_frame=True)
    table = pd.concat([pd.Series(range(1, 179), name="bottle"), wine.data], axis=1)
    table["grape"] = wine.target_names[wine.target]
    graph = gs.similarity_graph(table)
    assert graph.nodes == list(range(1, 179))
    assert list(graph.attributes) == ["grape"]
    assert all(word in " ".join(graph.notes) for word in ("'bottle'", "'grape'", "Standardised"))
    assert_allclose(graph.to_numpy(), gs.similarity_graph(wine.data.to_numpy()).to_numpy())
    assert ari(wine.target, gs.cluster(graph, 3).labels) > 0.88
    assert ari(wine.target, labels_of(table, 3, standardize=False)) < 0.5
