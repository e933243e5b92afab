"""Approximate Euclidean neighbours from a Faiss index, with their recall measured."""

from __future__ import annotations

import math

import numpy as np

from graphspec.points.blocked import blocked_search
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import parallel_map, row_chunks

# The share of the true neighbours to find; a graph without the rest has the same clusters.
TARGET_RECALL = 0.95
# Queries answered exactly to measure the recall.
RECALL_QUERIES = 500
# Faiss asks for at least 39 training points for each list.
POINTS_PER_LIST = 40
QUERY_CHUNK = 1024


def approximate_search(
    points: Floats, queries: Floats, k: int, *, seed: int
) -> tuple[Floats, Ints, float]:
    """Distances, indices and recall.

    The index is an inverted file. Ever more of its lists are probed until a sample of the
    queries reaches the target, and a second sample gives the recall that is reported.
    """
    try:
        import faiss
    except ImportError:
        raise InputError(
            Option("search"),
            "approximate search needs Faiss",
            'run pip install ".[approximate]" in a clone of graphspec',
        ) from None
    origin = points.mean(axis=0)
    lists = max(1, min(math.isqrt(len(points)), len(points) // POINTS_PER_LIST))
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(points.shape[1]), points.shape[1], lists)
    index.cp.seed = seed % 2**31
    index.cp.min_points_per_centroid = 1
    index.cp.max_points_per_centroid = POINTS_PER_LIST
    single = (points - origin).astype(np.float32)
    index.train(single)
    index.add(single)

    def search(chunk: Floats) -> tuple[Floats, Ints]:
        _, found = index.search((chunk - origin).astype(np.float32), k)
        distances = np.linalg.norm(points[found] - chunk[:, None], axis=2)
        # Faiss pads with -1 where the lists that it probed hold fewer than k points.
        if (short := (found < 0).any(axis=1)).any():
            distances[short], found[short] = blocked_search(points, chunk[short], k)
        order = np.argsort(distances, axis=1, kind="stable")
        return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)

    def recall(rows: Ints, radii: Floats) -> float:
        return float(np.mean(search(queries[rows])[0] <= radii[:, None] * (1 + 1e-9)))

    samples = generator(seed).integers(len(queries), size=(2, RECALL_QUERIES))
    radii = blocked_search(points, queries[samples.ravel()], k)[0][:, -1].reshape(samples.shape)
    while index.nprobe < lists and recall(samples[0], radii[0]) < TARGET_RECALL:
        index.nprobe *= 2
    parts = parallel_map(lambda rows: search(queries[rows]), row_chunks(len(queries), QUERY_CHUNK))
    distances, indices = map(np.concatenate, zip(*parts, strict=True))
    return distances, indices, recall(samples[1], radii[1])
