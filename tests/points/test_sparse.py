"""Sparse features and sparse affinities, against the same numbers as arrays."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction import img_to_graph
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.neighbors import kneighbors_graph

import graphspec as gs
from graphspec.points.distances import Metric
from graphspec.points.neighbors.search import nearest_neighbors

RNG = np.random.default_rng(0)
# The columns run from full to nearly empty.
TABLE = RNG.normal(size=(120, 40)) * (RNG.random((120, 40)) < np.geomspace(1, 0.02, 40))


def documents(n, terms):
    """Two topics. Half of a document's words are common to both, and half are its topic's."""
    rng, topics = np.random.default_rng(0), np.arange(n) % 2
    shares = 1 / np.arange(1, terms // 3 + 1)
    ranks = rng.choice(terms // 3, (n, 80), p=shares / shares.sum())
    words = 3 * ranks + (rng.random(ranks.shape) < 0.5) * (1 + topics[:, None])
    places = np.arange(n).repeat(80), words.ravel()
    counts = sparse.csr_array((np.ones(words.size), places), (n, terms))
    return sparse.csr_array(TfidfTransformer().fit_transform(counts)), topics


def peak_of(job):
    job()
    tracemalloc.start()
    try:
        return job(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "p"), [("euclidean", 2), ("manhattan", 2), ("minkowski", 3), ("cosine", 2)]
)
@pytest.mark.parametrize("unit", [1, 1e-200])
def test_neighbours_are_those_of_all_distances(name, p, unit):
    options = {"p": p} if name == "minkowski" else {}
    exact = cdist(TABLE[:30], TABLE[30:], name.replace("manhattan", "cityblock"), **options)
    rows = sparse.csr_array(TABLE * unit)
    found = nearest_neighbors(rows[30:], 6, Metric(name, p), queries=rows[:30])
    assert_array_equal(found.indices, np.argsort(exact, axis=1)[:, :6])
    assert_allclose(found.distances, np.sort(exact)[:, :6] * (1 if name == "cosine" else unit))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"standardize": True},
        {"kind": "mutual-knn", "weights": "local"},
        {"kind": "gaussian"},
        {"epsilon": 3.0},
        {"kind": "cosine"},
        {"metric": "cosine"},
        {"columns": range(0, 40, 2)},
    ],
    ids=str,
)
def test_each_graph_is_that_of_the_array(options):
    table, options = np.vstack([TABLE, TABLE[:5]]), {"standardize": False} | options
    graph = gs.similarity_graph(sparse.coo_array(table), **options)
    assert sparse.issparse(graph.points)
    expected = gs.similarity_graph(table, **options)
    assert_allclose(graph.to_numpy(), expected.to_numpy(), atol=1e-9)
    assert_array_equal(gs.cluster(graph, 4).labels, gs.cluster(expected, 4).labels)


def test_documents_take_memory_by_their_words(tmp_path):
    table, topics = documents(1000, 16_000)
    fitted, peak = peak_of(lambda: gs.SpectralClustering().fit(table))
    assert (fitted.n_clusters_, ari(topics, fitted.labels_)) == (2, 1)
    assert peak < 8 * 1000 * 16_000 / 3
    assert len(pickle.dumps(fitted)) < 100 * table.nnz
    fitted.model_.save(tmp_path / "model.npz")
    assert (tmp_path / "model.npz").stat().st_size < 25 * table.nnz
    loaded = gs.load_model(tmp_path / "model.npz")
    for new in (table[:20] * 1.01, table[:20].toarray()):
        assert_array_equal(loaded.assign(new).labels, fitted.labels_[:20])


@pytest.mark.parametrize("way", ["landmarks", "subsample"])
def test_documents_through_stand_ins(way):
    table, topics = documents(1000, 16_000)
    found = gs.cluster_points(table, 2, metric="cosine", **{way: 200})
    assert sparse.issparse(found.clustering.graph.points)
    assert ari(topics, found.labels) > 0.9


def test_surplus_components_of_sparse_points_join_their_nearest():
    groups = np.arange(120) % 4
    table = np.column_stack([TABLE, np.array([0, 50, 500, 550])[groups]])
    assert ari(groups // 2, gs.cluster_points(sparse.csr_array(table), 2).labels) == 1


def test_dbscan_takes_sparse_points():
    expected = gs.dbscan(TABLE, 3.0).labels
    assert_array_equal(gs.dbscan(sparse.csr_array(TABLE), 3.0).labels, expected)


def test_the_affinity_of_an_image_stays_sparse():
    inside = np.hypot(*(np.indices((300, 300)) - 120)) < 70
    matrix = img_to_graph(inside + np.random.default_rng(0).normal(0, 0.05, inside.shape))
    matrix.data = np.exp(-matrix.data / matrix.data.std()) + 1e-6
    fitted, peak = peak_of(lambda: gs.SpectralClustering(2, affinity="precomputed").fit(matrix))
    assert peak < 300 * matrix.nnz
    assert ari(inside.ravel(), fitted.labels_) > 0.99


def test_lists_of_neighbours_are_an_affinity_with_or_without_a_diagonal():
    groups = np.arange(200) % 2
    points = RNG.normal(size=(200, 2)) + 6 * groups[:, None]
    with_own, without = kneighbors_graph(points, 10, include_self=True), kneighbors_graph(points, 9)
    fits = [
        gs.SpectralClustering(affinity="precomputed").fit(matrix)
        for matrix in (with_own, without, with_own.toarray())
    ]
    for fitted in fits:
        assert_allclose(fitted.affinity_matrix_.toarray(), (without + without.T).toarray() / 2)
        assert ari(groups, fitted.labels_) == 1


def test_a_missing_value_is_named_by_its_place():
    table = TABLE.copy()
    table[7, 31] = np.nan
    with pytest.raises(gs.InputError, match=r"row 7, column 31 .* missing"):
        gs.similarity_graph(sparse.csr_array(table))


def test_names_come_with_a_sparse_matrix():
    names, rows = [f"doc {i}" for i in range(120)], sparse.csr_array(TABLE)
    graph = gs.similarity_graph(rows, names=names)
    assert graph.nodes == gs.as_graph(graph.to_scipy(), names=names).nodes == names
    assert gs.cluster_points(rows, 2, names=names).table.names.tolist() == names
    for wrong in (names[1:], ["a"] * 120):
        with pytest.raises(gs.InputError, match=r"^names: "):
            gs.similarity_graph(rows, names=wrong)
