"""The k nearest neighbours of each point, by the exact or approximate search that suits them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.points.copies import find_copies
from graphspec.points.distances import EUCLIDEAN, Metric
from graphspec.points.rows import Rows, dense
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import parallel_map, row_chunks

Search: TypeAlias = Literal["auto", "exact", "approximate"]

# Above this dimension a k-d tree visits most of its leaves.
TREE_DIMENSIONS = 8
# Below this many multiplications even such a tree is done before numba has loaded.
TREE_WORK = 3e8
# Above this many, exact search takes minutes.
EXACT_WORK = 1e13
QUERY_CHUNK = 4096
# The share of the true neighbours that an approximate search must find; a graph without the rest
# has the same clusters.
TARGET_RECALL = 0.95
# Queries answered exactly to measure the recall.
RECALL_QUERIES = 500
# Faiss asks for at least 39 training points for each list.
POINTS_PER_LIST = 40
FAISS_CHUNK = 1024


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Row i lists the neighbours of point i, nearest first."""

    indices: Ints
    distances: Floats
    notes: tuple[Note, ...] = ()


def nearest_neighbors(
    points: Rows,
    k: int,
    metric: Metric = EUCLIDEAN,
    *,
    queries: Rows | None = None,
    search: Search = "exact",
    seed: int = 0,
) -> Neighbors:
    """The k nearest of ``points`` to each query, or to each point other than itself.

    With a precomputed metric, each row holds the distances to all points. Ties for the last place
    are broken arbitrarily, but the same way on every run.
    """
    wanted, option = k + (queries is None), Option("n_neighbors")
    if wanted > (n := points.shape[0]):
        raise InputError(option, f"{k} is too many for {n} points", f"choose at most {n - 1}")
    n_queries = n if queries is None else queries.shape[0]
    require_memory(32 * wanted * n_queries, "the neighbour lists", ("lower ", option))
    metric = metric.suited_to(points)
    points = metric.prepare(points)
    targets = points if queries is None else metric.prepare(queries)
    if metric.precomputed:
        found = _smallest_entries(dense(targets), wanted)
    elif isinstance(points, np.ndarray):
        found = _search(points, dense(targets), wanted, metric.power, search, seed)
    elif search == "approximate":
        remedy = ("pass ", Option("search", "exact"))
        raise InputError(Option("search"), "sparse points have an exact search only", remedy)
    else:
        from graphspec.points.neighbors.postings import sparse_search

        distances, indices = sparse_search(points, sparse.csr_array(targets), wanted, metric.power)
        found = Neighbors(indices, distances)
    if queries is None:
        found = _without_self(found)
    return replace(found, distances=metric.to_distance(found.distances))


def _search(
    points: Floats, queries: Floats, k: int, power: float, search: Search, seed: int
) -> Neighbors:
    work = float(points.size) * len(queries)
    suits_tree = power != 2 or points.shape[1] <= TREE_DIMENSIONS or work < TREE_WORK
    if search == "auto" and not suits_tree and work > EXACT_WORK and find_spec("faiss"):
        search = "approximate"
    if search == "approximate":
        if power != 2:
            text = "approximate search covers Euclidean and cosine distance only"
            raise InputError(Option("search"), text, ("pass ", Option("search", "exact")))
        return _approximate_search(points, queries, k, seed)
    # No search can prune among copies of one point, and no query needs more than k of them.
    kept = _first_copies(points, k)
    if len(kept) < len(points):
        points = points[kept]
    if suits_tree:
        distances, indices = _tree_search(points, queries, k, power)
    else:
        from graphspec.points.neighbors.cells import cell_search

        distances, indices = cell_search(points, queries, k)
    return Neighbors(indices if kept[-1] == len(kept) - 1 else kept[indices], distances)


def _first_copies(points: Floats, limit: int) -> Ints:
    """The rows that remain when each point may occur ``limit`` times."""
    leading = np.sort(points[:, 0])
    if not (leading[limit:] == leading[:-limit]).any():
        return np.arange(len(points))
    groups = find_copies(points).inverse
    order = np.argsort(groups, kind="stable")
    surplus = order[limit:][groups[order[limit:]] == groups[order[:-limit]]]
    return np.delete(np.arange(len(points)), surplus)


def _tree_search(points: Floats, queries: Floats, k: int, power: float) -> tuple[Floats, Ints]:
    from scipy.spatial import KDTree

    tree = KDTree(points, leafsize=16, balanced_tree=False, compact_nodes=False)
    # In the tree's own order, successive queries visit leaves that are already in the cache.
    order = tree.indices if queries is points else np.arange(len(queries))
    distances = np.empty((len(queries), k))
    indices = np.empty((len(queries), k), dtype=np.intp)

    def query(chunk: slice) -> None:
        rows = order[chunk]
        distances[rows], indices[rows] = tree.query(queries[rows], range(1, k + 1), p=power)

    parallel_map(query, row_chunks(len(queries), QUERY_CHUNK))
    return distances, indices


def _smallest_entries(matrix: Floats, k: int) -> Neighbors:
    def smallest(rows: slice) -> Ints:
        return np.argsort(matrix[rows], axis=1, kind="stable")[:, :k].copy()

    indices = np.concatenate(parallel_map(smallest, row_chunks(len(matrix), 256)))
    return Neighbors(indices, np.take_along_axis(matrix, indices, axis=1))


def _without_self(found: Neighbors) -> Neighbors:
    """Drop each point from its own list, where only copies of it can stand before it."""
    indices = found.indices
    for_copies = np.flatnonzero(indices[:, 0] != np.arange(len(indices)))
    rows, columns = np.nonzero(indices[for_copies] == for_copies[:, None])
    indices[for_copies[rows], columns] = indices[for_copies[rows], 0]
    return Neighbors(indices[:, 1:], found.distances[:, 1:], found.notes)


def _approximate_search(points: Floats, queries: Floats, k: int, seed: int) -> Neighbors:
    """Euclidean neighbours from a Faiss index, with a note on their recall.

    The index is an inverted file. Ever more of its lists are probed until a sample of the
    queries reaches the target, and a second sample gives the recall that is reported.
    """
    from graphspec.points.neighbors.cells import cell_search

    try:
        import faiss
    except ImportError:
        remedy = 'run pip install ".[approximate]" in a clone of graphspec'
        raise InputError(Option("search"), "approximate search needs Faiss", remedy) from None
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
            distances[short], found[short] = cell_search(points, chunk[short], k)
        order = np.argsort(distances, axis=1, kind="stable")
        return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)

    def recall(rows: Ints, radii: Floats) -> float:
        return float(np.mean(search(queries[rows])[0] <= radii[:, None] * (1 + 1e-9)))

    samples = generator(seed).integers(len(queries), size=(2, RECALL_QUERIES))
    radii = cell_search(points, queries[samples.ravel()], k)[0][:, -1].reshape(samples.shape)
    while index.nprobe < lists and recall(samples[0], radii[0]) < TARGET_RECALL:
        index.nprobe *= 2
    parts = parallel_map(lambda rows: search(queries[rows]), row_chunks(len(queries), FAISS_CHUNK))
    distances, indices = map(np.concatenate, zip(*parts, strict=True))
    reached = recall(samples[1], radii[1])
    text = f"The neighbours are approximate, with a recall of {reached:.1%} on a sample"
    advice = ("pass ", Option("search", "exact"), " for the true ones")
    return Neighbors(indices, distances, (Note(text, advice),))
