"""Pixel graphs, and the plots for teaching."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score as ari

import graphspec as gs


def scene(side, noise):
    y, x = np.indices((side, side)) / side
    regions = np.select([np.hypot(x - 0.3, y - 0.3) < 0.18, (x > 0.6) & (y > 0.5)], [1, 2])
    colors = np.array([(0.2, 0.3, 0.8), (0.9, 0.8, 0.1), (0.1, 0.7, 0.2)])[regions]
    return colors + np.random.default_rng(0).normal(0, noise, colors.shape), regions


def test_weights_follow_the_formula_inside_a_mask():
    rng = np.random.default_rng(0)
    image, mask = rng.random((6, 9, 3)), rng.random((6, 9)) < 0.8
    adjacent = cdist(np.argwhere(mask), np.argwhere(mask), "chebyshev") == 1
    squares = cdist(image[mask], image[mask], "sqeuclidean")
    for sigma, variance in [(0.2, 0.04), (None, np.sqrt(squares[adjacent]).mean() ** 2)]:
        graph = gs.image_graph(image, mask=mask, sigma=sigma)
        assert_allclose(graph.to_numpy(), adjacent * np.exp(-squares / variance / 2).clip(1e-4))
    assert_array_equal(graph.to_image(np.ones(mask.sum(), int)), np.where(mask, 1, -1))
    assert_array_equal(np.isnan(graph.to_image(graph.degrees)), ~mask)


@pytest.mark.parametrize("side", [60, 160])
@pytest.mark.parametrize("k", [3, "auto"])
def test_regions_are_found(side, k):
    image, regions = scene(side, 0.05)
    graph = gs.image_graph(image)
    assert ari(regions.ravel(), graph.to_image(gs.cluster(graph, k).labels).ravel()) > 0.99


def test_bytes_do_not_wrap_around():
    image = np.random.default_rng(0).integers(256, size=(5, 5), dtype=np.uint8)
    assert_allclose(gs.image_graph(image).to_numpy(), gs.image_graph(image / 255).to_numpy())


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (4, 4)])
def test_a_plain_image_is_one_component(shape):
    assert gs.image_graph(np.zeros(shape)).components.count == 1


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        ("photo.png", {}, "is not an image"),
        (np.zeros((3, 50, 50)), {}, "is not an image"),
        ([[0, 1], [np.nan, 2]], {}, r"pixel \(1, 0\)"),
        (np.zeros((2, 2)), {"mask": [True, False]}, "^mask"),
        (np.zeros((2, 2)), {"sigma": 0}, "^sigma"),
    ],
)
def test_bad_images_are_refused(image, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.image_graph(image, **options)


def test_eigenvectors_are_drawn_against_the_coordinate():
    points = np.random.default_rng(0).normal(size=(50, 2))
    graph = gs.similarity_graph(points)
    ax = gs.plot_eigenvectors(graph, 1, count=3)
    drawn = [line for line in ax.lines if len(line.get_xdata()) == 50]
    vectors = gs.spectrum(graph, 3, laplacian="random-walk").vectors
    assert len(drawn) == 3
    assert_allclose(drawn[2].get_xdata(), points[:, 1])
    assert np.corrcoef(drawn[2].get_ydata(), vectors[:, 2])[0, 1] == pytest.approx(1)
    with pytest.raises(gs.InputError, match=r"^coordinate"):
        gs.plot_eigenvectors(graph, 2)


def test_one_column_is_drawn_as_a_histogram_of_its_clusters():
    values = np.random.default_rng(0).normal(np.repeat([0, 20], [70, 30]))
    ax = gs.plot(gs.cluster_points(values, 2))
    assert [sum(bar.get_height() for bar in bars) for bars in ax.containers] == [70, 30]
    with pytest.raises(gs.InputError, match="one column, not 2"):
        gs.plot_histogram(np.ones((3, 2)))
