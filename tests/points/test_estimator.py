"""The scikit-learn estimator, beside scikit-learn's own."""

from typing import get_args

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import cluster
from sklearn.datasets import load_wine, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import kernel_metrics, rbf_kernel
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphspec as gs
from graphspec.points.estimators.clustering import Affinity

BLOBS, TRUTH = make_blobs(120, centers=[[9, 2], [2, 9], [9, 9]], cluster_std=0.7, random_state=0)


@parametrize_with_checks([gs.SpectralClustering(), gs.SpectralClustering(2, affinity="rbf")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_every_parameter_of_scikit_learns_class_is_taken():
    parameters = cluster.SpectralClustering(3).get_params()
    labels = gs.SpectralClustering(**parameters).fit_predict(BLOBS)
    assert adjusted_rand_score(TRUTH, labels) == 1


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
@pytest.mark.parametrize(
    ("options", "data"),
    [
        ({"gamma": 0.3}, BLOBS),
        ({"affinity": "nearest_neighbors"}, BLOBS),
        ({"affinity": "nearest_neighbors", "n_neighbors": 6}, sparse.csr_array(BLOBS)),
        ({"affinity": "laplacian"}, BLOBS),
        ({"affinity": "poly", "degree": 2, "coef0": 3, "gamma": 0.1}, BLOBS),
        ({"affinity": "cosine"}, BLOBS),
        (
            {"affinity": lambda x, y, c: c / (c + abs(x - y).sum()), "kernel_params": {"c": 2}},
            BLOBS,
        ),
        ({"affinity": "precomputed"}, rbf_kernel(BLOBS, gamma=0.3)),
        (
            {"affinity": "precomputed_nearest_neighbors", "n_neighbors": 7},
            kneighbors_graph(BLOBS, 12, mode="distance", include_self=True),
        ),
    ],
)
def test_the_affinity_matrix_is_scikit_learns_without_its_diagonal(options, data):
    theirs = cluster.SpectralClustering(3, n_init=1, **options).fit(data).affinity_matrix_
    expected = sparse.csr_array(theirs).toarray()
    np.fill_diagonal(expected, 0)
    ours = gs.SpectralClustering(3, **options).fit(data).affinity_matrix_
    np.testing.assert_allclose(ours.toarray(), expected, rtol=1e-9, atol=1e-15)


@pytest.mark.parametrize("unit", [1e-6, 1, 10])
@pytest.mark.parametrize("options", [{}, {"n_clusters": 3, "affinity": "rbf"}])
def test_the_defaults_do_not_depend_on_the_units(unit, options):
    fitted = gs.SpectralClustering(**options).fit(BLOBS * unit)
    assert fitted.n_clusters_ == 3
    assert adjusted_rand_score(TRUTH, fitted.labels_) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"assign_labels": "discretize"},
        {"assign_labels": "cluster_qr"},
        {"n_components": 2},
        {"method": "njw", "n_jobs": -1, "random_state": np.random.RandomState(0)},
    ],
)
def test_variants_find_the_blobs(options):
    labels = gs.SpectralClustering(3, gamma=0.2, **options).fit_predict(BLOBS)
    assert adjusted_rand_score(TRUTH, labels) == 1


def test_eigenvalues_and_cuts_are_those_of_the_affinity_matrix():
    fitted = gs.SpectralClustering(3, gamma=0.1).fit(BLOBS)
    weights = fitted.affinity_matrix_.toarray()
    laplacian = sparse.csgraph.laplacian(weights, normed=True)
    np.testing.assert_allclose(fitted.eigenvalues_, np.linalg.eigvalsh(laplacian)[:4], atol=1e-12)
    members = [fitted.labels_ == label for label in range(3)]
    cuts = np.array([weights[inside][:, ~inside].sum() for inside in members])
    assert fitted.ratio_cut_ == pytest.approx((cuts / np.sum(members, axis=1)).sum())
    assert fitted.ncut_ == pytest.approx((cuts / (members @ weights.sum(axis=1))).sum())


def test_a_pipeline_fits_and_predicts_new_samples():
    points, truth = make_moons(700, noise=0.05, random_state=0)
    table = pd.DataFrame(points, columns=["a", "b"])
    pipeline = make_pipeline(StandardScaler(), gs.SpectralClustering(2))
    labels = pipeline.set_output(transform="pandas").fit_predict(table[:500])
    assert np.array_equal(pipeline.predict(table[:500]), labels)
    assert adjusted_rand_score(truth, [*labels, *pipeline.predict(table[500:])]) == 1
    assert pipeline.predict(table[:1] + 100).tolist() == [-1]


def test_columns_on_different_scales_are_standardised():
    points, truth = load_wine(return_X_y=True)
    scores = [
        adjusted_rand_score(truth, gs.SpectralClustering(3, standardize=how).fit_predict(points))
        for how in (None, False)
    ]
    assert scores[0] > 0.85 > 0.5 > scores[1]


def test_a_network_is_clustered_whole_and_cannot_predict():
    club = nx.karate_club_graph()
    truth = [side for _, side in club.nodes(data="club")]
    fitted = gs.SpectralClustering(2, affinity="precomputed").fit(nx.to_scipy_sparse_array(club))
    assert adjusted_rand_score(truth, fitted.labels_) > 0.75
    assert not hasattr(fitted, "predict")


@pytest.mark.parametrize(
    "options",
    [
        {"n_clusters": 0},
        {"n_clusters": "many"},
        {"n_clusters": 121},
        {"affinity": "gauss"},
        {"assign_labels": "qr"},
        {"n_neighbors": 0},
        {"n_components": 5, "assign_labels": "cluster_qr"},
    ],
)
def test_bad_parameters_are_refused_by_name(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))}: "):
        gs.SpectralClustering(**options).fit(BLOBS)


def test_the_typed_affinities_include_every_kernel_of_scikit_learn():
    assert set(kernel_metrics()) <= set(get_args(Affinity))
