"""DBSCAN by one pass over all pairs, tile by tile: for few points, or where no tree can prune.

A pair of known cores is merged into the clusters and forgotten. Any other pair has an end that
had seen fewer than min_points neighbours, so at most n · min_points pairs ever wait.
"""

from collections.abc import Callable, Iterator
from itertools import combinations_with_replacement, islice

import numpy as np
from scipy import sparse

from graphspec.points.distances import Radius
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import parallel_map, row_chunks

# The products between two sets of this many points stay in the second-level cache.
TILE_POINTS = 512
# Tiles searched between two merges, which bounds the pairs held at once.
BATCH_TILES = 24
# Pairs merged at a time, each of which takes several temporary numbers.
MERGED_PAIRS = 2**20
# Where this share of a tile's pairs are near, masking the known ones beats listing them.
CROWDED = 1 / 200

# Each point's slack, a bound on its share of the rounding, and a function that gives a tile's
# room: the radius, less the pairs' distances, plus the slack of both ends.
Screen = tuple[Callable[[slice, slice], Floats], Floats]


def cluster_by_scan(points: Floats, radius: Radius, min_points: int) -> tuple[Ints, Bools]:
    """An id for each prepared point's cluster, -1 for noise, and which points are cores."""
    n = len(points)
    counts, labels, waiting = np.ones(n, dtype=np.int64), np.arange(n, dtype=np.int32), []
    for pairs in _pairs_within(points, radius, labels):
        counts += np.bincount(pairs.ravel(), minlength=n)
        ready = (counts >= min_points)[pairs].all(axis=0)
        labels[:] = _merged(labels, pairs.compress(ready, axis=1))
        waiting.append(pairs.compress(~ready, axis=1))
    core, pairs = counts >= min_points, np.hstack(waiting)
    labels = np.where(core, _merged(labels, pairs[:, core[pairs].all(axis=0)]), -1)

    first, second = pairs[:, core[pairs].sum(axis=0) == 1]
    borders, cores = np.where(core[first], [second, first], [first, second])
    order = np.lexsort((cores, _sums(points, radius, borders, cores)))
    reached, nearest = np.unique(borders[order], return_index=True)
    labels[reached] = labels[cores[order[nearest]]]
    return labels, core


def _merged(labels: Ints, pairs: Ints) -> Ints:
    from scipy.sparse.csgraph import connected_components

    first, second = labels[pairs]
    new = np.flatnonzero(first != second)
    if len(new) == 0:
        return labels
    links = sparse.coo_array((np.ones(len(new)), (first[new], second[new])), (len(labels),) * 2)
    return connected_components(links, directed=False)[1][labels]


def _pairs_within(points: Floats, radius: Radius, labels: Ints) -> Iterator[Ints]:
    """The pairs i < j within the radius, one a column, in batches.

    Pairs with equal `labels`, which the caller updates between batches, may be left out.
    """
    room_in, slack = (_by_products if radius.metric.power == 2 else _by_distances)(points, radius)

    def search(tile: tuple[slice, slice]) -> Ints:
        rows, columns = tile
        room = room_in(rows, columns)
        near = room >= 0
        if np.count_nonzero(near) > CROWDED * near.size:
            near &= labels[rows, None] != labels[columns]
        places = np.flatnonzero(near)
        first, second = np.divmod(places, room.shape[1])
        first, second = first + rows.start, second + columns.start
        inside = first < second
        unsure = np.flatnonzero(inside & (room.take(places) <= 2 * (slack[first] + slack[second])))
        inside[unsure] = _sums(points, radius, first[unsure], second[unsure]) <= radius.bound
        return np.array([first[inside], second[inside]], dtype=np.int32)

    sides = row_chunks(len(points), TILE_POINTS)
    tiles = combinations_with_replacement(sides, 2)
    size = 1  # The first batches are small, so that dense data is labelled before most is listed.
    with stage("Comparing all pairs", len(sides) * (len(sides) + 1) // 2) as advance:
        while batch := list(islice(tiles, size)):
            pairs = np.hstack(parallel_map(search, batch))
            yield from np.array_split(pairs, pairs.shape[1] // MERGED_PAIRS + 1, axis=1)
            advance(len(batch))
            size = min(2 * size, BATCH_TILES)


def _by_products(points: Floats, radius: Radius) -> Screen:
    """Screen squared Euclidean distances with one single-precision product."""
    centred = points - np.median(points[:: len(points) // TILE_POINTS + 1], axis=0)
    unit = max(np.abs(centred).max(), 1.0)
    centred /= unit
    norms, bound = np.einsum("ij,ij->i", centred, centred), radius.bound / unit / unit
    # Above the textbook bound on the error of such a product, with what underflow can lose.
    single = np.finfo(np.float32)
    slack = (points.shape[1] + 4) * (2 * float(single.eps) * (norms + bound) + float(single.tiny))
    ones, own = np.ones(len(points)), bound / 2 + slack - norms
    left = np.column_stack([2 * centred, own, ones]).astype(np.float32)
    right = np.column_stack([centred, ones, own]).astype(np.float32)
    return lambda rows, columns: left[rows] @ right[columns].T, slack


def _by_distances(points: Floats, radius: Radius) -> Screen:
    from scipy.spatial.distance import cdist

    power = radius.metric.power
    reach = radius.bound if np.isinf(power) else radius.bound ** (1 / power)
    slack = 2 * (points.shape[1] + 4) * np.finfo(np.float64).eps * reach

    def room(rows: slice, columns: slice) -> Floats:
        return reach + 2 * slack - cdist(points[rows], points[columns], "minkowski", p=power)

    return room, np.full(len(points), slack)


def _sums(points: Floats, radius: Radius, first: Ints, second: Ints) -> Floats:
    """`Radius.sums` of some pairs, without gathering all their coordinates at once."""
    sums = np.empty(len(first))
    for part in row_chunks(len(first), TILE_POINTS**2 // points.shape[1] + 1):
        sums[part] = radius.sums(points[first[part]], points[second[part]])
    return sums
