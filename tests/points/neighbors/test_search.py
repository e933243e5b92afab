"""Every neighbour search against brute force."""

import re

import numpy as np
import pytest
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import graphspec as gs
from graphspec.points.neighbors.cells import cell_search
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.runtime.threads import using_threads

seeds = st.integers(0, 10**6)


def awkward_cloud(shape, n, d):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(n, d))
    return {
        "blob": noise,
        "far groups": noise + 1e4 * rng.normal(size=(6, d))[rng.integers(6, size=n)],
        "far from the origin": noise + 1e9,
        "one outlier": np.vstack([noise[1:], np.full(d, 1e8)]),
        "ties": rng.integers(2, size=(n, d)).astype(float),
        "copies": noise[rng.integers(30, size=n)],
    }[shape]


def assert_nearest(distances, indices, matrix):
    assert_allclose(distances, np.sort(matrix, axis=1)[:, : indices.shape[1]], rtol=1e-9)
    assert_allclose(distances, np.take_along_axis(matrix, indices, axis=1), rtol=1e-9)
    assert (np.diff(np.sort(indices, axis=1), axis=1) > 0).all()


@pytest.mark.parametrize(
    "shape", ["blob", "far groups", "far from the origin", "one outlier", "ties", "copies"]
)
def test_cell_search_is_exact(shape):
    points = awkward_cloud(shape, 1800, 20)
    matrix = cdist(points, points)
    assert_nearest(*cell_search(points, points, 9), matrix)
    assert_nearest(*cell_search(points, points[:50].copy(), 700), matrix[:50])


@pytest.mark.parametrize("d", [1, 3, 120])
@pytest.mark.parametrize("shape", ["blob", "ties", "copies"])
def test_a_point_is_never_its_own_neighbour(shape, d):
    points = awkward_cloud(shape, 1700, d)
    matrix = cdist(points, points)
    np.fill_diagonal(matrix, np.inf)
    found = nearest_neighbors(points, 6)
    assert_nearest(found.distances, found.indices, matrix)


@pytest.mark.parametrize(("n", "d"), [(9000, 2), (2500, 60)])
def test_the_number_of_threads_does_not_decide_ties(n, d):
    points = awkward_cloud("ties", n, d) + np.arange(n)[:, None] % 50
    found = []
    for threads in (1, 3):
        with using_threads(threads):
            found.append(nearest_neighbors(points, 8).indices)
    assert_array_equal(*found)


def test_approximate_search_states_its_true_recall():
    pytest.importorskip("faiss")
    points = awkward_cloud("blob", 3000, 16)
    found = nearest_neighbors(points, 10, search="approximate")
    exact = nearest_neighbors(points, 10, search="exact")
    recall = (found.distances <= exact.distances[:, -1:] * (1 + 1e-9)).mean()
    stated = float(re.search(r"([\d.]+)%", found.notes[0])[1]) / 100
    assert 0.9 < recall < 1
    assert stated == pytest.approx(recall, abs=0.015)
    assert found.notes[0] in gs.similarity_graph(points, n_neighbors=10, search="approximate").notes
