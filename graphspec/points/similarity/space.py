"""Points together with their distance: their neighbours, their scales and the pairs near enough."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from graphspec.points.copies import Copies, find_copies
from graphspec.points.distances import Metric
from graphspec.points.neighbors.search import TREE_DIMENSIONS, Neighbors, Search, nearest_neighbors
from graphspec.points.rows import Rows, dense
from graphspec.points.similarity.replicates import clumps_within, count_by_octave, replicate_radius
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.threads import parallel_map, row_chunks

# A neighbourhood. Fewer make the density too noisy to follow; more cost time and gain nothing.
NEIGHBORS = 15
# Zelnik-Manor and Perona take a point's scale from its seventh neighbour.
SCALE_NEIGHBOR = 7
# A pair, its distance and its weight, and then both directions of it in the matrix.
BYTES_PER_PAIR = 80
# Rows whose distances to all points tell how many pairs a radius will give.
SAMPLE_ROWS = 64
# Entries of the distance or similarity matrix that a thread holds at a time.
CHUNK_ENTRIES = 2**20
# The search reaches this much further, so that one formula decides on the pairs at the radius.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Space:
    """``points`` holds coordinates, or all distances if the metric is ``precomputed``.

    ``notes`` collects what the searches have to say.
    """

    points: Rows
    metric: Metric
    search: Search = "auto"
    seed: int = 0
    notes: list[Note] = field(default_factory=list)

    def __len__(self) -> int:
        return self.points.shape[0]

    @cached_property
    def prepared(self) -> Rows:
        """The points between which the metric measures."""
        return self.metric.prepare(self.points)

    @cached_property
    def copies(self) -> Copies:
        """The groups of points that the metric cannot, or can hardly, tell apart."""
        exact = find_copies(self.prepared)
        distinct = self._first_of(exact)
        if exact.count <= NEIGHBORS:
            return exact
        counts = parallel_map(
            lambda row: count_by_octave(np.abs(distinct.distances(row[None])[0]), row),
            sample_rows(exact.count),
        )
        radius = replicate_radius(np.array(counts), exact.count, NEIGHBORS)
        if radius is None:
            return exact
        copies = exact.then(clumps_within(distinct.neighbors(NEIGHBORS), radius))
        text = f"Took points within {radius:.1g} of each other as copies, which leaves"
        self.notes.append(Note(f"{text} {counted(copies.count, 'distinct point')}"))
        return copies

    @property
    def distinct(self) -> Space:
        """The same space with one point of each such group."""
        return self._first_of(self.copies)

    def neighbors(self, k: int) -> Neighbors:
        """The k nearest other points of each point."""
        found = nearest_neighbors(self.points, k, self.metric, search=self.search, seed=self.seed)
        self.notes.extend(found.notes)
        return found

    def distances(self, rows: slice | Ints) -> Floats:
        """The distances from some points to all."""
        if self.metric.precomputed:
            return dense(self.points[rows])
        return self._toward_all(self.prepared[rows])

    @cached_property
    def _toward_all(self) -> Callable[[Rows], Floats]:
        return self.metric.toward(self.prepared)

    def _first_of(self, copies: Copies) -> Space:
        if not copies.any:
            return self
        rows = copies.first
        points = self.points[np.ix_(rows, rows) if self.metric.precomputed else rows]
        return replace(self, points=points)


def local_scales(space: Space, rank: int = SCALE_NEIGHBOR) -> Floats:
    """Each point's distance to its ``rank``-th neighbour, where copies count once."""
    distinct = space.distinct
    if len(distinct) == 1:
        return np.ones(len(space))
    found = distinct.neighbors(min(rank, len(distinct) - 1))
    return positive(found.distances[:, -1])[space.copies.inverse]


def positive(scales: Floats) -> Floats:
    """Replace scales of 0, which rounding can leave even between distinct points."""
    if scales.all():
        return scales
    return np.where(scales > 0, scales, scales[scales > 0].min() if scales.any() else 1.0)


def typical_scales(space: Space) -> Floats:
    """The distances to neighbour ⌈ln n⌉ + 1, the rank at which a neighbour graph connects."""
    return local_scales(space, math.ceil(math.log(space.copies.count)) + 1)


def pairs_within(space: Space, radius: float) -> tuple[Ints, Ints, Floats]:
    """Every pair i < j at a distance of at most ``radius``, with that distance."""
    n = len(space)
    reached = [np.count_nonzero(space.distances(row[None]) <= radius) for row in sample_rows(n)]
    count = np.mean(reached) * n / 2
    what = f"a graph of about {count:,.0f} edges"
    remedy = ("link fewer pairs, or use ", Option("kind", "knn"))
    require_memory(BYTES_PER_PAIR * count, what, remedy)
    if space.metric.precomputed or space.points.shape[1] > TREE_DIMENSIONS:
        return _scanned_pairs(space, radius)
    return _tree_pairs(space, radius)


def sample_rows(n: int) -> Ints:
    """A few evenly spaced rows, which stand for all."""
    return np.linspace(0, n - 1, min(n, SAMPLE_ROWS)).astype(np.intp)


def matrix_chunks(n: int) -> list[slice]:
    """The rows of an n × n matrix, in chunks of a bounded size."""
    return row_chunks(n, CHUNK_ENTRIES // n + 1)


def _tree_pairs(space: Space, radius: float) -> tuple[Ints, Ints, Floats]:
    from scipy.spatial import KDTree

    points, metric = dense(space.prepared), space.metric
    reach = metric.to_measured(radius) * (1 + _ROUNDING)
    first, second = KDTree(points).query_pairs(reach, metric.power, output_type="ndarray").T
    distances = np.empty(len(first))
    for part in row_chunks(len(first), CHUNK_ENTRIES // TREE_DIMENSIONS):
        distances[part] = metric.along(points[first[part]] - points[second[part]])
    inside = distances <= radius
    return first[inside], second[inside], distances[inside]


def _scanned_pairs(space: Space, radius: float) -> tuple[Ints, Ints, Floats]:
    def scan(rows: slice) -> tuple[Ints, Ints, Floats]:
        distances = space.distances(rows)
        first, second = np.nonzero(np.triu(distances <= radius, rows.start + 1))
        return first + rows.start, second, distances[first, second]

    first, second, distances = zip(*parallel_map(scan, matrix_chunks(len(space))), strict=True)
    return np.concatenate(first), np.concatenate(second), np.concatenate(distances)
