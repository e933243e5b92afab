"""Clustering through landmarks and subsamples."""

from inspect import signature

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.points.landmarks import PointOptions

BOTH_WAYS = pytest.mark.parametrize("way", ["landmarks", "subsample"])
MOONS, HALVES = make_moons(20_000, noise=0.05, random_state=0)


@BOTH_WAYS
def test_labels_pass_back_from_the_nearest_stand_in(way):
    found = gs.cluster_points(MOONS, 2, **{way: 300})
    stand_ins = found.clustering.graph.points
    assert 290 <= len(stand_ins) <= 300
    assert np.array_equal(found.representative, cdist(MOONS, stand_ins).argmin(axis=1))
    assert adjusted_rand_score(HALVES, found.labels) > 0.999
    assert "in place of the 20,000 points" in found.notes[-1]


def test_landmarks_are_nearly_as_tight_as_those_of_full_k_means():
    points = MOONS[:3000]
    landmarks = gs.cluster_points(points, 2, landmarks=100).clustering.graph.points
    inertia = cdist(points, landmarks, "sqeuclidean").min(axis=1).sum()
    assert inertia < 1.3 * KMeans(100, random_state=0).fit(points).inertia_


@BOTH_WAYS
def test_k_is_chosen_and_clusters_are_numbered_by_size(way):
    sizes = [2000, 5000, 3000]
    points, truth = make_blobs(sizes, centers=[[0, 0], [15, 0], [0, 15]], random_state=0)
    found = gs.cluster_points(points, **{way: 300})
    assert found.sizes.tolist() == [5000, 3000, 2000]
    assert adjusted_rand_score(truth, found.labels) == 1


@BOTH_WAYS
def test_the_seed_decides_and_threads_do_not(way):
    one, three, other = (
        gs.cluster_points(MOONS, 2, seed=seed, threads=threads, **{way: 200}).representative
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert np.array_equal(one, three)
    assert not np.array_equal(one, other)


@BOTH_WAYS
def test_copies_share_a_cluster_and_rare_values_are_not_lost(way):
    points = np.repeat([0.0, 1.0, 50.0, 51.0], [3000, 3000, 1, 1])
    found = gs.cluster_points(points, 2, **{way: 20})
    assert found.labels.tolist() == [0] * 6000 + [1, 1]


def test_with_enough_landmarks_all_points_are_clustered_with_the_given_options():
    table = pd.DataFrame(MOONS[:200], columns=["a", "b"]).assign(unused=np.sin(np.arange(200)))
    graph = {"kind": "knn", "n_neighbors": 8, "columns": ["a", "b"]}
    method = {"method": "njw", "refine": False}
    found = gs.cluster_points(table, 4, landmarks=500, **graph, **method)
    expected = gs.cluster(gs.similarity_graph(table, **graph), 4, **method)
    assert np.array_equal(found.labels, expected.labels)
    assert (found.ncut, found.ratio_cut) == (expected.ncut, expected.ratio_cut)


def test_cosine_landmarks_follow_direction():
    rng = np.random.default_rng(0)
    truth = np.arange(3000) % 3
    points = (np.eye(3)[truth] + rng.normal(0, 0.05, (3000, 3))) * rng.lognormal(0, 3, (3000, 1))
    found = gs.cluster_points(points, 3, landmarks=90, metric="cosine")
    assert adjusted_rand_score(truth, found.labels) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"landmarks": 10, "subsample": 10}, "give one of them"),
        ({"landmarks": 2}, "^landmarks: 2.*from 3 up"),
        ({"subsample": 0.1}, "^subsample"),
        ({"landmarks": 10, "kind": "precomputed"}, "no coordinates"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.cluster_points(MOONS, 3, **options)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("n_neighbours", "n_neighbors"), ("landmark", "landmarks"), ("metod", "method")],
)
def test_a_misspelled_keyword_names_the_right_one(typed, meant):
    with pytest.raises(TypeError, match=f"cluster_points.*'{typed}'; did you mean '{meant}'"):
        gs.cluster_points([0, 1, 2], **{typed: 2})


def test_the_typed_keywords_are_those_of_both_steps():
    own = set(signature(gs.cluster_points).parameters)
    steps = {*signature(gs.similarity_graph).parameters, *signature(gs.cluster).parameters}
    assert set(PointOptions.__annotations__) == steps - own - {"graph", "candidates", "spectrum"}
