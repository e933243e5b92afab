"""DBSCAN against scikit-learn's, against its definition, and on cases with known answers."""

import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.points.dbscan import scan
from graphspec.points.dbscan.tree import DensityTree
from graphspec.points.distances import Metric, Radius

METRICS = [("euclidean", 2), ("manhattan", 2), ("minkowski", 3), ("minkowski", np.inf)]


def same_partition(first, second):
    pairs = set(zip(first.tolist(), second.tolist(), strict=True))
    return len(pairs) == len(set(first.tolist())) == len(set(second.tolist()))


def assert_as_scikit_learn(points, labels, core, eps, min_points, metric="euclidean", p=2):
    metric = "chebyshev" if p == np.inf else metric
    power = p if metric == "minkowski" else None
    search = "brute" if metric == "cosine" else "kd_tree"
    theirs = DBSCAN(eps, min_samples=min_points, metric=metric, p=power, algorithm=search)
    theirs.fit(points)
    assert np.flatnonzero(core).tolist() == theirs.core_sample_indices_.tolist()
    assert np.array_equal(labels < 0, theirs.labels_ < 0)
    assert same_partition(labels[core], theirs.labels_[core])


@given(
    seed=st.integers(0, 10**6),
    n=st.integers(1, 700),
    width=st.integers(1, 5),
    lattice=st.booleans(),
    eps=st.sampled_from([0.5, 1, 1.5, 2, 3]),
    min_points=st.integers(1, 12),
    distance=st.sampled_from(METRICS),
)
def test_tree_and_scan_equal_scikit_learn(seed, n, width, lattice, eps, min_points, distance):
    points = np.random.default_rng(seed).normal(size=(n, width)) * (n / 8) ** (1 / width)
    points = points.round() if lattice else points  # full of ties and copies
    radius = Radius.of(eps, Metric(*distance))
    prepared = radius.metric.prepare(points)
    labels, core = scan.cluster_by_scan(prepared, radius, min_points)
    assert_as_scikit_learn(points, labels, core, eps, min_points, *distance)
    by_tree, tree_core = DensityTree.build(prepared, radius).cluster(min_points)
    assert np.array_equal(tree_core, core)
    assert np.array_equal(by_tree < 0, labels < 0)
    assert same_partition(by_tree, labels)


@pytest.mark.parametrize(
    ("width", "eps", "metric"),
    [(2, 0.15, "euclidean"), (30, 6.0, "euclidean"), (4, 1e-3, "cosine")],
)
def test_larger_clouds_equal_scikit_learn_on_any_thread_count(width, eps, metric):
    points, _ = make_blobs(5500, width, centers=5, random_state=0)
    found = gs.dbscan(points, eps, 6, metric=metric, threads=1)
    assert 0 < found.noise.sum() < found.core.sum()
    assert_as_scikit_learn(points, found.labels, found.core, eps, 6, metric)
    assert np.array_equal(gs.dbscan(points, eps, 6, metric=metric, threads=3).labels, found.labels)


def test_pairs_wait_across_batches_until_their_ends_are_cores(monkeypatch):
    monkeypatch.setattr(scan, "TILE_POINTS", 32)
    points = np.random.default_rng(0).random((900, 2))
    found = gs.dbscan(points, 0.045, 6)
    assert_as_scikit_learn(points, found.labels, found.core, 0.045, 6)


def test_a_border_point_joins_its_nearest_core():
    points = np.random.default_rng(1).random((800, 2))
    found = gs.dbscan(points, 0.045, 7)
    nearest = cdist(points[found.border], points[found.core]).argmin(axis=1)
    assert np.array_equal(found.labels[found.border], found.labels[found.core][nearest])
    assert (np.diff(found.sizes) <= 0).all()


def test_seven_points_worked_by_hand():
    x = [0.18964672, 0.26387146, 0.30422206, 0.13271512, 0.27145624, 0.75, 0.5]
    y = [0.4753028, 0.421263, 0.4226684, 0.4217774, 0.40549811, 0.4, 0.2]
    found = gs.dbscan(np.column_stack([x, y]), eps=0.13, min_points=4)
    assert np.flatnonzero(found.core).tolist() == [0, 1, 2, 4]
    assert np.flatnonzero(found.border).tolist() == [3]
    assert found.labels.tolist() == [0, 0, 0, 0, 0, -1, -1]


def test_donclassif_as_in_r(corpus):
    points = gs.read_points(corpus / "points" / "donclassif.txt")
    found = gs.dbscan(points, eps=0.3, min_points=3)
    assert (found.noise.sum(), found.core.sum()) == (39, 2754)
    assert found.sizes.tolist() == [400] * 5 + [398, 338, 8, 7, 4, 3, 3]
    assert np.count_nonzero(found.k_distances > 0.3) == 46
    merged = gs.dbscan(points, 0.3, 3, merge_below=100, merge_metric="manhattan")
    assert merged.sizes.tolist() == [400] * 5 + [398, 363]


@pytest.mark.parametrize(("n", "width", "megabytes"), [(180_000, 2, 60), (3000, 40, 100)])
def test_dense_data_needs_little_memory(n, width, megabytes):
    points = np.random.default_rng(0).normal(scale=15, size=(n, width))
    gs.dbscan(points[:6000], 1e-3)  # compiling would count too
    tracemalloc.start()
    found = gs.dbscan(points, eps=20 * width)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.sizes.tolist() == [n]
    assert peak < megabytes * 1e6


def test_many_copies_count_as_many_points():
    points = np.repeat([[0.0, 0.0], [5.0, 5.0], [9.0, 9.0]], [100_000, 5, 4], axis=0)
    found = gs.dbscan(points, eps=1, min_points=5)
    assert found.sizes.tolist() == [100_000, 5]
    assert found.noise.sum() == 4


@pytest.mark.parametrize(("unit", "offset"), [(1e-160, 0), (1e160, 0), (1, 1e9)])
def test_units_and_a_far_point_change_nothing(unit, offset):
    points, _ = make_moons(400, noise=0.06, random_state=0)
    expected = gs.dbscan(points, 0.1).labels
    moved = np.vstack([points, [1e30, 0]]) * unit + offset
    assert gs.dbscan(moved, 0.1 * unit).labels.tolist() == [*expected, -1]


def test_merging_follows_single_linkage():
    left, right = np.arange(10.0), 30 + np.arange(9.0)
    # Part of the small cluster is nearer to the left, but it moves whole, by its closest point.
    small, stray = [14, 16, 18, 20, 22, 24, 26], [-7, 50]
    points = np.concatenate([left, right, small, stray])
    found = gs.dbscan(points, 2, 2, merge_below=8)
    assert found.labels.tolist() == [1] * 10 + [0] * 16 + [-1, -1]
    everything = gs.dbscan(points, 2, 2, merge_below=8, merge_noise=True)
    assert everything.labels[-2:].tolist() == [1, 0]
    assert everything.noise.sum() == 2
    assert "1 small cluster (7 points) and 2 noise points" in everything.notes[-1]


def test_k_distances_tell_the_cores():
    points = np.random.default_rng(2).integers(40, size=(300, 2))
    found = gs.dbscan(points, 2.5, 4)
    np.testing.assert_allclose(found.k_distances, np.sort(cdist(points, points))[:, 3])
    assert np.array_equal(found.core, found.k_distances <= 2.5)


def test_the_suggested_eps_finds_blobs_despite_a_stray_point():
    points, truth = make_blobs(900, centers=[[0, 0], [12, 0], [0, 12]], random_state=0)
    found = gs.dbscan(np.vstack([points, [1e6, 0]]))
    assert adjusted_rand_score(truth, found.labels[:-1]) > 0.85
    assert found.eps == found.suggested_eps
    assert f"eps={found.eps!r}" in found.notes[-1]


@pytest.mark.parametrize("n", [300, 3000])
def test_the_suggested_eps_keeps_clean_rings_whole(n):
    points, truth = make_circles(n, noise=0.04, factor=0.4, random_state=1)
    assert adjusted_rand_score(truth, gs.dbscan(points).labels) > 0.97


def test_a_given_eps_is_in_the_tables_own_units():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"mass": rng.normal(0, 100, 200), "length": rng.normal(0, 1, 200)})
    raw = gs.dbscan(table, 5)
    assert_as_scikit_learn(table, raw.labels, raw.core, 5, 5)
    assert "standardize=True" in raw.notes[-1]
    chosen = gs.dbscan(table)
    assert chosen.notes[-1].endswith("standardize=True.")
    assert np.array_equal(gs.dbscan(table, chosen.eps, standardize=True).labels, chosen.labels)


def test_cuts_leave_noise_unassigned():
    points, _ = make_moons(300, noise=0.1, random_state=0)
    found = gs.dbscan(points, 0.12, cuts=True)
    graph = gs.similarity_graph(points).to_networkx()
    clusters = [np.flatnonzero(found.labels == label).tolist() for label in range(found.k)]
    cuts = np.array([nx.cut_size(graph, nodes, weight="weight") for nodes in clusters])
    volumes = [nx.volume(graph, nodes, weight="weight") for nodes in clusters]
    assert found.noise.any()
    assert found.ratio_cut == pytest.approx((cuts / found.sizes).sum())
    assert found.ncut == pytest.approx((cuts / volumes).sum())


def test_all_noise_is_an_answer():
    found = gs.dbscan([0, 1, 2], 0.5, cuts=True, merge_noise=True)
    assert (found.k, found.labels.tolist(), found.suggested_eps) == (0, [-1] * 3, None)
    assert "All is noise" in found.notes[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"eps": 0}, "^eps"),
        ({"eps": np.nan}, "^eps"),
        ({"eps": "1"}, "^eps"),
        ({"eps": 1e-320}, "vanishingly small"),
        ({"min_points": 0}, "^min_points"),
        ({"min_points": 9}, "at most 6"),
        ({"min_points": 1}, "every k-distance is 0"),
        ({"metric": "taxi"}, "^metric"),
        ({"metric": "precomputed"}, "no coordinates"),
        ({"merge_metric": "manhattan"}, "nothing is merged"),
        ({"eps": 1, "min_points": 2, "merge_below": 7}, "at most 6"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.dbscan(np.arange(6.0), **options)


def test_the_power_of_minkowski_does_not_apply_to_another_merging_distance():
    points = [[0, 0], [0, 0.1], [5, 2], [5, 2.1], [2, 2]]
    options = {"metric": "minkowski", "p": 3, "merge_noise": True}
    # The last point is 3 from the second pair; from the first, 3.9 along the axes and 2.5 by p = 3.
    assert gs.dbscan(points, 1, 2, **options).labels.tolist() == [0, 0, 1, 1, 0]
    labels = gs.dbscan(points, 1, 2, merge_metric="manhattan", **options).labels
    assert labels[4] == labels[2] != labels[0]
