"""k-means, on few rows (NumPy) and on many (the kernel)."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.clustering.assign.kmeans import kmeans
from graphspec.runtime.threads import using_threads

FEW, MANY = 600, 45_000


def groups(centers, sizes, spread):
    truth = np.repeat(np.arange(len(centers)), sizes)
    noise = np.random.default_rng(0).normal(scale=spread, size=(len(truth), centers.shape[1]))
    return centers[truth] + noise, truth


@pytest.mark.parametrize(("n", "k"), [(FEW, 2), (FEW, 30), (MANY, 2), (MANY, 10), (MANY, 200)])
def test_separated_groups_are_all_found(n, k):
    rows, truth = groups(np.eye(k), n // k, 0.2 / np.sqrt(k))
    assert adjusted_rand_score(truth, kmeans(rows, k).labels) > 0.999


@pytest.mark.parametrize("seed", range(3))
def test_a_grid_of_a_hundred_groups_gets_one_centre_each(seed):
    grid = np.column_stack(np.divmod(np.arange(100.0), 10))
    found = kmeans(groups(grid, 200, 0.15)[0], 100, seed=seed)
    assert cdist(grid, found.centers).min(axis=1).max() < 0.1


def test_data_drawn_with_the_same_seed_do_not_bias_the_sample():
    truth = np.random.default_rng(0).integers(10, size=MANY)
    assert adjusted_rand_score(truth, kmeans(groups(np.eye(10)[truth], 1, 0.01)[0], 10).labels) == 1


def test_tiny_groups_far_out_are_not_lost_to_sampling():
    rows, truth = groups(np.eye(4) * [0, 1, 1, 1], [MANY, 2, 3, 4], 1e-4)
    assert adjusted_rand_score(truth, kmeans(rows, 4).labels) == 1


def test_close_groups_far_from_the_rest_are_told_apart():
    rows, truth = groups(np.array([[0.0], [1e5], [1e5 + 1]]), [MANY, 5000, 5000], 0.02)
    assert adjusted_rand_score(truth, kmeans(rows, 3).labels) == 1


@pytest.mark.parametrize(("n", "k"), [(FEW, 5), (FEW, 40), (MANY, 12)])
def test_the_inertia_is_about_that_of_scikit_learn(n, k):
    rows = np.random.default_rng(1).standard_t(5, size=(n, 4))
    found = kmeans(rows, k)
    inertia = ((rows - found.centers[found.labels]) ** 2).sum()
    assert inertia < 1.02 * KMeans(k, n_init=2, random_state=0).fit(rows).inertia_


@given(st.integers(0, 10**6))
def test_few_rows_end_at_a_fixed_point(seed):
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(80, 3)), rng.uniform(0.1, 10, 80)
    found = kmeans(rows, 6, seed=seed, weights=weights)
    assert (cdist(rows, found.centers).argmin(axis=1) == found.labels).all()
    for cluster, center in enumerate(found.centers):
        members = found.labels == cluster
        assert center == pytest.approx(np.average(rows[members], 0, weights[members]))


@given(st.integers(1, 30), st.integers(0, 10**6))
def test_no_cluster_is_empty_and_copies_stay_together_where_they_can(n, seed):
    rng = np.random.default_rng(seed)
    rows, k = rng.integers(3, size=(n, 2)) * 0.1, int(rng.integers(1, n + 1))
    labels = kmeans(rows, k, seed=seed).labels
    assert sorted(set(labels)) == list(range(k))
    distinct = len(np.unique(rows, axis=0))
    assert len(np.unique(np.column_stack([rows, labels]), axis=0)) == max(distinct, k)


@pytest.mark.parametrize("distinct", [1, 3, 5])
def test_many_copies_of_a_few_rows(distinct):
    rows = np.eye(5)[np.arange(MANY) % distinct]
    labels = kmeans(rows, 5).labels
    assert len(np.unique(np.column_stack([rows, labels]), axis=0)) == len(set(labels)) == 5


@pytest.mark.parametrize("n", [FEW, MANY])
@pytest.mark.parametrize(("unit", "shift"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_origin_do_not_matter(n, unit, shift):
    rows, truth = groups(np.eye(3), n // 3, 0.05)
    assert adjusted_rand_score(truth, kmeans(rows * unit + shift, 3).labels) == 1


def test_any_number_of_threads_gives_the_same_bits():
    rows, results = np.random.default_rng(2).normal(size=(MANY, 20)), []
    for threads in (1, 3):
        with using_threads(threads):
            results.append(kmeans(rows, 20))
    assert np.array_equal(results[0].labels, results[1].labels)
    assert np.array_equal(results[0].centers, results[1].centers)


def test_more_clusters_than_rows():
    with pytest.raises(gs.InputError, match="4 clusters of 3 rows"):
        kmeans(np.eye(3), 4)
