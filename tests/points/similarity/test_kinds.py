"""Each kind of similarity graph against its definition, on clouds with ties and copies."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import cosine_similarity, laplacian_kernel, rbf_kernel

import graphspec as gs

METRICS = {
    "euclidean": ({}, {"metric": "euclidean"}),
    "manhattan": ({"metric": "manhattan"}, {"metric": "cityblock"}),
    "minkowski": ({"metric": "minkowski", "p": 3}, {"metric": "minkowski", "p": 3}),
    "chebyshev": ({"metric": "minkowski", "p": np.inf}, {"metric": "chebyshev"}),
    "cosine": ({"metric": "cosine"}, {"metric": "cosine"}),
}
seeds, dimensions = st.integers(0, 10**6), st.sampled_from([2, 3, 12])
metrics = st.sampled_from(list(METRICS))


def smooth_cloud(seed, d, n=40):
    return np.random.default_rng(seed).normal(size=(n, d))


def tied_cloud(seed, d, n=40):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 5, size=(n, d)).astype(float)[rng.integers(n, size=n)]


def matrix(points, **options):
    graph = gs.similarity_graph(points, **options)
    assert graph.words.node == "point"
    assert graph.adjacency.has_canonical_format
    assert (graph.adjacency.data > 0).all()
    assert (graph.adjacency != graph.adjacency.T).nnz == 0
    return graph.to_numpy()


def hollow(square):
    return square * (1 - np.eye(len(square)))


def kth(distances, k):
    """Each row's distance to its k-th neighbour, as a column."""
    return np.sort(distances, axis=1)[:, [k]]


@given(seeds, dimensions, metrics, st.integers(1, 39), st.booleans())
def test_neighbour_graphs(seed, d, metric, k, mutual):
    points, (ours, theirs) = smooth_cloud(seed, d), METRICS[metric]
    distances = cdist(points, points, **theirs)
    lists = distances <= kth(distances, k)
    expected = hollow(lists & lists.T if mutual else lists | lists.T)
    kind = "mutual-knn" if mutual else "knn"
    assert_array_equal(matrix(points, kind=kind, n_neighbors=k, **ours), expected)
    given_distances = matrix(distances, kind=kind, n_neighbors=k, metric="precomputed")
    assert_array_equal(given_distances, expected)


@given(seeds, dimensions, metrics, st.integers(1, 12), st.booleans())
def test_neighbour_graphs_differ_from_the_definition_only_in_ties(seed, d, metric, k, mutual):
    points, (ours, theirs) = tied_cloud(seed, d), METRICS[metric]
    distances = cdist(points, points, **theirs)
    sure, possible = distances < kth(distances, k) - 1e-9, distances <= kth(distances, k) + 1e-9
    join = np.logical_and if mutual else np.logical_or
    found = matrix(points, kind="mutual-knn" if mutual else "knn", n_neighbors=k, **ours)
    assert (hollow(join(sure, sure.T)) <= found).all()
    assert (found <= hollow(join(possible, possible.T))).all()
    assert (found.sum(axis=1) <= k).all() if mutual else (found.sum(axis=1) >= k).all()


@given(seeds, dimensions, metrics, st.sampled_from([0, 1, 2, 2**0.5, 3, 5]))
def test_epsilon_graph_includes_the_pairs_at_exactly_epsilon(seed, d, metric, epsilon):
    points, (ours, theirs) = tied_cloud(seed, d), METRICS[metric]
    if metric in ("cosine", "minkowski"):
        # Roots and angles have no exact ties to test.
        epsilon = epsilon / 37 + 1e-3 if metric == "cosine" else epsilon + 1e-3
    distances = cdist(points, points, **theirs)
    expected = hollow(distances <= epsilon)
    assert_array_equal(matrix(points, kind="epsilon", epsilon=epsilon, **ours), expected)
    assert_array_equal(matrix(hollow(distances), epsilon=epsilon, metric="precomputed"), expected)


@given(seeds, dimensions, metrics, st.floats(0.5, 4))
def test_gaussian_graph(seed, d, metric, sigma):
    points, (ours, theirs) = tied_cloud(seed, d), METRICS[metric]
    expected = hollow(np.exp(-(cdist(points, points, **theirs) ** 2) / (2 * sigma**2)))
    assert_allclose(matrix(points, kind="gaussian", sigma=sigma, **ours), expected, atol=1e-12)
    assert_allclose(matrix(points, gamma=0.5 / sigma**2, **ours), expected, atol=1e-12)
    kept = expected > 0.3001
    cut = {"sigma": sigma, "threshold": 0.3001, **ours}
    assert_allclose(matrix(points, kind="gaussian", **cut), expected * kept, atol=1e-12)
    assert_array_equal(matrix(points, kind="epsilon", **cut), kept)


@given(seeds, dimensions)
def test_locally_scaled_weights_count_copies_once(seed, d):
    points = np.repeat(smooth_cloud(seed, d, 15), np.arange(15) % 10 + 1, axis=0)
    scales = kth(cdist(points, np.unique(points, axis=0)), 7)
    expected = hollow(np.exp(-(cdist(points, points) ** 2) / (scales * scales.T)))
    assert_allclose(matrix(points, kind="local-gaussian"), expected)
    edges = matrix(points, kind="knn", n_neighbors=12)
    assert_allclose(matrix(points, kind="knn", n_neighbors=12, weights="local"), expected * edges)


@given(seeds, dimensions)
def test_kernel_weights_on_sparse_graphs(seed, d):
    points = tied_cloud(seed, d)
    for options in ({"kind": "knn"}, {"kind": "mutual-knn"}, {"kind": "epsilon", "epsilon": 3}):
        expected = matrix(points, **options) * rbf_kernel(points, gamma=0.2)
        assert_allclose(matrix(points, gamma=0.2, **options), expected)
    expected = matrix(points, kind="knn") * laplacian_kernel(points)
    assert_allclose(matrix(points, kind="knn", kernel=laplacian_kernel), expected)


@given(seeds, dimensions)
def test_cosine_graph(seed, d):
    points = smooth_cloud(seed, d)
    cosines = hollow(cosine_similarity(points))
    assert_allclose(matrix(points, kind="cosine"), cosines.clip(min=0), atol=1e-12)
    assert_allclose(matrix(points, kind="cosine", threshold=0.4), cosines * (cosines > 0.4))
    assert_array_equal(matrix(points, metric="cosine", threshold=0.4), cosines > 0.4)


@given(seeds, st.sampled_from([2, 10]))
def test_default_graph(seed, d):
    points = smooth_cloud(seed, d)
    distances = cdist(points, points)
    scales = np.sort(distances, axis=1)[:, 1:8].mean(axis=1, keepdims=True)
    weights = np.exp(-2.5 * distances**2 / (scales * scales.T))
    lists = distances <= kth(distances, 15)
    shares = (lists * 1.0) @ lists.T / 16 if d == 2 else 1
    assert_allclose(
        matrix(points), hollow((weights * shares**2).clip(min=1e-8) * (lists | lists.T))
    )
    assert_allclose(matrix(distances, metric="precomputed"), matrix(points))


def test_own_kernel_and_own_similarities_across_several_blocks():
    points = smooth_cloud(0, 3, 1200)
    similarities = laplacian_kernel(points)
    assert_allclose(matrix(points, kernel=laplacian_kernel), hollow(similarities))
    expected = hollow(similarities * (similarities > 0.5))
    assert_allclose(matrix(similarities, kind="precomputed", threshold=0.5), expected)


@pytest.mark.parametrize("kind", ["auto", "knn", "epsilon", "gaussian", "local-gaussian", "cosine"])
@pytest.mark.parametrize("factor", [1e-150, 1e-6, 10, 1e150])
def test_parameters_chosen_from_the_data_follow_its_units(kind, factor):
    points = smooth_cloud(1, 3)
    assert_allclose(matrix(points * factor, kind=kind), matrix(points, kind=kind), atol=1e-12)


def test_distance_table_keeps_its_names():
    names = ["Oslo", "Rome", "Bern"]
    table = pd.DataFrame([[0, 20, 14], [20, 0, 7], [14, 7, 0]], index=names, columns=names)
    for given_table in (table, table.reset_index(names="city")):
        graph = gs.similarity_graph(given_table, metric="precomputed", epsilon=10)
        assert graph.to_pandas().to_numpy().tolist() == [["Rome", "Bern", 1.0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "rbf"}, "kind: 'rbf' is not known"),
        ({"sigma": 1, "gamma": 1}, "sigma: it cannot be combined with gamma"),
        ({"kind": "knn", "epsilon": 1}, "epsilon: kind='knn' has no use for it"),
        ({"kind": "knn", "weights": "binary", "sigma": 1}, "weights: 'binary' has no width"),
        ({"sigma": 0}, "sigma: 0 is not allowed"),
        ({"epsilon": np.nan}, "epsilon: nan is not allowed"),
        ({"n_neighbors": 2.5}, "n_neighbors: 2.5 is not allowed"),
        ({"kind": "knn", "n_neighbors": 40}, "choose at most 39"),
        ({"metric": "minkowski", "p": 0.5}, "p: 0.5 gives no distance"),
        ({"p": 3}, "pass metric='minkowski'"),
        ({"kind": "cosine", "metric": "manhattan"}, "measures no distance"),
        ({"metric": "precomputed"}, r"distances: the shape is \(40, 2\)"),
        ({"kind": "kernel"}, "needs one"),
        ({"kernel": "rbf"}, "is not a function"),
        ({"kernel": lambda x, y: 1.0}, "it gave the shape"),
        ({"kernel": lambda x, y: np.full((len(x), len(y)), np.nan)}, "NaN"),
        ({"kernel": lambda x, y: x[:, :1] - y[:, 0]}, "pass a symmetric function"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.similarity_graph(smooth_cloud(0, 2), **options)


@pytest.mark.parametrize(
    ("distances", "message"),
    [
        ([[0, 1], [2, 0]], r"entry \(0, 1\) differs from its mirror"),
        ([[0, -1], [-1, 0]], "is negative"),
        ([[1, 0.5], [0.5, 1]], "is not 0 on the diagonal"),
    ],
)
def test_a_matrix_that_holds_no_distances_is_refused(distances, message):
    with pytest.raises(gs.InputError, match=message):
        gs.similarity_graph(distances, metric="precomputed")


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "gaussian"},
        {"kind": "local-gaussian"},
        {"kind": "cosine"},
        {"kernel": rbf_kernel},
        {"epsilon": 100},
    ],
)
def test_a_graph_too_dense_for_memory_is_refused_with_its_size(options):
    with pytest.raises(gs.InputError, match=r"needs [\d.,]+ TB of memory.*kind='knn'"):
        gs.similarity_graph(smooth_cloud(0, 2, 300_000), **options)
