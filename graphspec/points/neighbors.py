"""The k nearest neighbours of each point, by the search that suits the data."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from graphspec.points.copies import find_copies
from graphspec.points.distances import Metric
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import parallel_map, row_chunks

SEARCHES = ("auto", "exact", "approximate")
# Above this dimension a k-d tree visits most of its leaves.
TREE_DIMENSIONS = 8
# Below this many multiplications even such a tree is done before numba has loaded.
TREE_WORK = 3e8
# Above this many, exact search takes minutes.
EXACT_WORK = 1e13
QUERY_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Row i lists the neighbours of point i, nearest first."""

    indices: Ints
    distances: Floats
    notes: tuple[str, ...] = ()


def nearest_neighbors(
    points: Floats,
    k: int,
    *,
    queries: Floats | None = None,
    metric: str = "euclidean",
    p: float = 2.0,
    search: str = "auto",
    seed: int = 0,
) -> Neighbors:
    """The k nearest of ``points`` to each query, or to each point other than itself.

    With ``metric="precomputed"``, each row holds the distances to all points. Ties for the
    last place are broken arbitrarily, but the same way on every run.
    """
    check_choice("search", search, SEARCHES)
    wanted = k + (queries is None)
    if wanted > len(points):
        raise InputError(
            Option("n_neighbors"),
            f"{k} is too many for {len(points)} points",
            f"choose at most {len(points) - 1}",
        )
    targets = points if queries is None else queries
    require_memory(32 * wanted * len(targets), "the neighbour lists", "lower n_neighbors")
    measure = Metric.fit(points, metric, p)
    if metric == "precomputed":
        found = _smallest_entries(targets, wanted)
    else:
        prepared = measure.prepare(points)
        targets = prepared if queries is None else measure.prepare(queries)
        found = _search(prepared, targets, wanted, measure.power, search, seed)
    if queries is None:
        found = _without_self(found)
    return Neighbors(found.indices, measure.to_distance(found.distances), found.notes)


def _search(
    points: Floats, queries: Floats, k: int, power: float, search: str, seed: int
) -> Neighbors:
    work = float(points.size) * len(queries)
    suits_tree = power != 2 or points.shape[1] <= TREE_DIMENSIONS or work < TREE_WORK
    if search == "auto" and not suits_tree and work > EXACT_WORK and find_spec("faiss"):
        search = "approximate"
    if search == "approximate":
        return _approximate(points, queries, k, power, seed)
    # No search can prune among copies of one point, and no query needs more than k of them.
    kept = _first_copies(points, k)
    if len(kept) < len(points):
        points = points[kept]
    if suits_tree:
        distances, indices = _tree_search(points, queries, k, power)
    else:
        from graphspec.points.blocked import blocked_search

        distances, indices = blocked_search(points, queries, k)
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


def _approximate(points: Floats, queries: Floats, k: int, power: float, seed: int) -> Neighbors:
    from graphspec.points.approximate import approximate_search

    if power != 2:
        raise InputError(
            Option("search"),
            "approximate search covers Euclidean and cosine distance only",
            "pass --search exact",
        )
    distances, indices, recall = approximate_search(points, queries, k, seed=seed)
    note = (
        f"The neighbours are approximate, with a recall of {recall:.1%} on a sample; "
        "pass --search exact for the true ones."
    )
    return Neighbors(indices, distances, (note,))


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
