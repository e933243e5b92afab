"""An image and sparse documents, against scikit-learn with each of its eigensolvers."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import graphspec as gs
from benchmarks.harness import Job, Table
from benchmarks.points import Cloud, check

# The quickest first, since those that follow are cut off at its time.
SOLVERS = [("lobpcg", "cluster_qr"), ("amg", "cluster_qr"), ("arpack", "cluster_qr")]


def picture(side: int = 300) -> tuple[Any, Any]:
    """Three shapes on a ground, in noisy grey, and the region of each pixel."""
    y, x = np.indices((side, side)) / side
    shapes = np.hypot(x - 0.3, y - 0.3) < 0.18, (x > 0.6) & (y > 0.55), y - x > 0.55
    regions = np.select(shapes, [1, 2, 3])
    noise = np.random.default_rng(0).normal(0, 0.02, regions.shape)
    return np.array([0, 1, 0.8, 0.9])[regions] + noise, regions.ravel()


def pixel_affinity() -> tuple[Any, Any]:
    """scikit-learn's recipe: weights that fall with the gradient."""
    from sklearn.feature_extraction import img_to_graph

    image, regions = picture()
    matrix = img_to_graph(image)
    matrix.data = np.exp(-5 * matrix.data / matrix.data.std()) + 1e-6
    return matrix, regions


def documents(n: int = 20_000, terms: int = 50_000, topics: int = 10) -> tuple[Any, Any]:
    """TF-IDF of 120 words a document, by Zipf's law. A third are in their topic's own order."""
    from sklearn.feature_extraction.text import TfidfTransformer

    rng, topic = np.random.default_rng(0), np.arange(n) % topics
    shares = 1 / np.arange(1, terms + 1)
    words = rng.choice(terms, (n, 120), p=shares / shares.sum())
    orders = np.array([rng.permutation(terms) for _ in range(topics)])
    words[:, :40] = orders[topic[:, None], words[:, :40]]
    places = np.arange(n, dtype=np.int32).repeat(120), words.ravel().astype(np.int32)
    counts = sparse.csr_array((np.ones(words.size), places), (n, terms))
    return TfidfTransformer().fit_transform(counts), topic


def ours(cloud: Cloud, k: int, affinity: str) -> Callable[[], Any]:
    return partial(gs.SpectralClustering(k, affinity=affinity).fit_predict, cloud()[0])


def from_pixels(k: int) -> Callable[[], Any]:
    image, _ = picture()
    return lambda: gs.cluster(gs.image_graph(image), k).labels


def theirs(cloud: Cloud, k: int, affinity: str, solver: str, assign: str) -> Callable[[], Any]:
    from sklearn.cluster import SpectralClustering

    warnings.simplefilter("ignore")
    options = {"eigen_solver": solver, "assign_labels": assign, "n_jobs": -1, "random_state": 0}
    return partial(SpectralClustering(k, affinity=affinity, **options).fit_predict, cloud()[0])


def race(label: str, cloud: Cloud, k: int, affinity: str) -> Job:
    peers = {", ".join(peer): partial(theirs, cloud, k, affinity, *peer) for peer in SOLVERS}
    return Job(label, partial(ours, cloud, k, affinity), partial(check, cloud), peers, lead=15)


def tables() -> Iterator[Table]:
    image = race("300 × 300 pixels, scikit-learn's affinity", pixel_affinity, 4, "precomputed")
    texts = race("20,000 documents, 10 neighbours", documents, 10, "nearest_neighbors")
    jobs = [
        image,
        Job("the same image by image_graph", partial(from_pixels, 4), image.check, peers_of=image),
        texts,
        Job(
            "the same by default", partial(ours, documents, 10, "auto"), texts.check, peers_of=texts
        ),
    ]
    yield Table("Sparse input, against scikit-learn", jobs)
