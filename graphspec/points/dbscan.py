"""DBSCAN on an array of points: its clusters, a suggested radius, and the merging of crumbs."""

import math

import numpy as np

from graphspec.points.dbscan_scan import cluster_by_scan
from graphspec.points.dbscan_tree import Tree
from graphspec.points.neighbors import nearest_neighbors
from graphspec.points.radius import Radius
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import row_chunks

# All pairs of this many points are compared before numba could load.
FEW_POINTS = 5000
# Matrix products compare all pairs in the time that a tree takes for this share of them.
TREE_SHARE = 0.02
PROBES = 64
# In units of eps. Beyond it, differences between points overflow.
LARGEST_COORDINATE = 1e300
# Neighbours searched at a time, which bounds the memory that a large min_points takes.
SEARCH_BLOCK = 4_000_000
# A sample of this size has the knee of the whole curve.
CURVE_POINTS = 20_000
# The curve's very end is left out, or a few stray points would set the chord.
STRAY_SHARE = 0.01
# Without noise the knee comes early, and chance gaps would break up even clusters. They hold
# together once the radius around a typical point has room for this many.
JOINING_POINTS = 25
# Distances this close, relatively, differ only by rounding.
ROUNDING = 1e-12


def density_clusters(points: Floats, radius: Radius, min_points: int) -> tuple[Ints, Bools]:
    """An id for every point's cluster, -1 for noise, and which points are cores.

    A border point joins its nearest core, and of several equally near the first.
    """
    with np.errstate(over="ignore"):
        prepared = radius.metric.prepare(points)
    if not np.abs(prepared).max() < LARGEST_COORDINATE:
        raise InputError(
            Option("eps"), "it is vanishingly small beside the points", "give a larger radius"
        )
    if len(points) > FEW_POINTS:
        tree = Tree.build(prepared, radius)
        if radius.metric.power != 2 or tree.wasted_share(PROBES) < TREE_SHARE:
            return tree.cluster(min_points)
    return cluster_by_scan(prepared, radius, min_points)


def k_distances(points: Floats, queries: Floats, k: int, *, metric: str, p: float) -> Floats:
    """The distance from each query to the k-th nearest point; infinite if there are fewer."""
    distances = np.full(len(queries), np.inf)
    if k <= len(points):
        for rows in row_chunks(len(queries), SEARCH_BLOCK // k + 1):
            found = nearest_neighbors(
                points, k, queries=queries[rows], metric=metric, p=p, search="exact"
            )
            distances[rows] = found.distances[:, -1]
    return distances


def suggest_eps(points: Floats, min_points: int, *, metric: str, p: float) -> float | None:
    """The knee of the sorted k-distance curve, where it lies farthest below its chord.

    It is raised where it would break up clusters of even density.
    """
    rows = generator(0).permutation(len(points))[:CURVE_POINTS]
    curve = np.sort(k_distances(points, points[rows], min_points, metric=metric, p=p))
    if not 0 < curve[-1] < np.inf:
        return None
    growth = max(JOINING_POINTS / min_points, 1) ** (1 / points.shape[1])
    least = max(np.median(curve) * growth, curve[curve > 0][0])
    curve = curve[: math.ceil(len(curve) * (1 - STRAY_SHARE))]
    sag = np.linspace(curve[0], curve[-1], len(curve)) - curve
    knee = curve[sag.argmax()] if sag.max() > ROUNDING * curve[-1] else curve[-1]
    return _round_up(max(knee, least))


def _round_up(value: float) -> float:
    """Round up to three digits: the value can be retyped, and ties with the knee fall inside."""
    unit = 10 ** (np.floor(np.log10(value)) - 2)
    return float(f"{np.ceil(value * (1 + ROUNDING) / unit) * unit:.3g}")


def merge_into_large(
    points: Floats, labels: Ints, *, min_size: int, noise: bool, metric: str, p: float
) -> Ints:
    """Give each cluster of under `min_size` points to the large cluster that comes nearest to it.

    Nearness is single linkage. With `noise`, each noise point joins a large cluster on its own.
    """
    large = np.isin(labels, np.flatnonzero(np.bincount(labels[labels >= 0]) >= min_size))
    moving = np.flatnonzero(~large & ((labels >= 0) | noise))
    if len(moving) == 0:
        return labels
    found = nearest_neighbors(
        points[large], 1, queries=points[moving], metric=metric, p=p, search="exact"
    )
    groups = np.where(labels[moving] >= 0, labels[moving], -1 - moving)
    order = np.argsort(found.distances[:, 0], kind="stable")
    _, closest, group = np.unique(groups[order], return_index=True, return_inverse=True)
    merged = labels.copy()
    merged[moving[order]] = labels[large][found.indices[order[closest], 0]][group]
    return merged
