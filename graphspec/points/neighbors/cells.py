"""Exact Euclidean neighbours in high dimension, by matrix products between cells of points.

Single-precision products screen the pairs, and the few that pass are measured in double
precision. Cells that are provably too far apart are never multiplied.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import inlined, kernel
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import parallel_map, row_chunks

# The products between two cells of this size stay in the second-level cache.
CELL_POINTS = 512
# Each pair of cells costs a bound, so their number is limited.
MAX_CELLS = 1024
# Rounds of moving each pivot to the mean of its cell; they make the cells even and compact.
PIVOT_ROUNDS = 2
# Candidates are screened this many at a time, which the compiler turns into vector code.
SCREEN_WIDTH = 64


@dataclass(frozen=True, eq=False)
class _Cell:
    """Points near one pivot; none goes further than ``reach[j]`` from it towards pivot j."""

    pivot: int
    rows: Ints
    points: Floats
    screen: np.ndarray
    reach: Floats


def cell_search(points: Floats, queries: Floats, k: int) -> tuple[Floats, Ints]:
    """Distances and indices of the k nearest points to each query."""
    from scipy.spatial.distance import cdist

    origin = np.median(points[:: max(1, len(points) // CELL_POINTS)], axis=0)
    pivots = _pivots(points - origin)
    apart = cdist(pivots, pivots)
    cells = _cells(points, origin, pivots, apart)
    query_cells = cells if queries is points else _cells(queries, origin, pivots, apart)
    squared = np.empty((len(queries), k))
    indices = np.empty((len(queries), k), dtype=np.intp)

    def search(cell: _Cell) -> None:
        squared[cell.rows], indices[cell.rows] = _search_cell(cell, cells, apart[cell.pivot], k)

    parallel_map(search, query_cells)
    return np.sqrt(squared), indices


def _pivots(centred: Floats) -> Floats:
    count = min(MAX_CELLS, len(centred) // CELL_POINTS + 1)
    sample = centred[generator(0).integers(len(centred), size=32 * count)]
    pivots = sample[:count].copy()
    for _ in range(PIVOT_ROUNDS):
        owner = _nearest_pivot(sample, pivots)
        for pivot in np.unique(owner):
            pivots[pivot] = sample[owner == pivot].mean(axis=0)
    return pivots


def _nearest_pivot(centred: Floats, pivots: Floats) -> Ints:
    half_norms = np.einsum("ij,ij->i", pivots, pivots) / 2

    def nearest(rows: slice) -> Ints:
        return np.argmax(centred[rows] @ pivots.T - half_norms, axis=1)

    return np.concatenate(parallel_map(nearest, row_chunks(len(centred), 8 * CELL_POINTS)))


def _cells(points: Floats, origin: Floats, pivots: Floats, apart: Floats) -> list[_Cell]:
    owner = _nearest_pivot(points - origin, pivots)

    def build(part: tuple[int, Ints]) -> _Cell:
        pivot, rows = part
        members = points[rows]
        centred = members - origin
        along = ((centred - pivots[pivot]) @ (pivots - pivots[pivot]).T).max(axis=0)
        reach = along / np.where(apart[pivot] > 0, apart[pivot], np.inf)
        # With a last column of -|x|²/2, one product gives q·x - |x|²/2.
        screen = np.column_stack([centred, -np.einsum("ij,ij->i", centred, centred) / 2])
        return _Cell(pivot, rows, members, screen.astype(np.float32), reach)

    parts = []
    for pivot in np.unique(owner):
        rows = np.flatnonzero(owner == pivot)
        parts += [(pivot, part) for part in np.array_split(rows, len(rows) // CELL_POINTS + 1)]
    return parallel_map(build, parts)


def _search_cell(own: _Cell, cells: list[_Cell], apart: Floats, k: int) -> tuple[Floats, Ints]:
    squared = np.full((len(own.rows), k), np.inf)
    indices = np.zeros(squared.shape, dtype=np.intp)
    norms = -2.0 * own.screen[:, -1].astype(np.float64)
    left = own.screen.copy()
    left[:, -1] = 1.0
    # Twice the textbook bound on the rounding error of a single-precision dot product.
    rounding = (left.shape[1] + 2) * float(np.finfo(np.float32).eps)
    for cell in sorted(cells, key=lambda cell: apart[cell.pivot]):
        # The space between the two cells, along the line that joins their pivots.
        gap = apart[cell.pivot] - own.reach[cell.pivot] - cell.reach[own.pivot]
        if gap <= np.sqrt(squared[:, -1].max()):
            scores = left @ cell.screen.T
            _keep_nearest(
                scores, norms, rounding, own.points, cell.points, cell.rows, squared, indices
            )
    return squared, indices


@kernel(always=True, fastmath=False)
def _keep_nearest(
    scores: np.ndarray,
    norms: Floats,
    rounding: float,
    queries: Floats,
    points: Floats,
    rows: Ints,
    squared: Floats,
    indices: Ints,
) -> None:
    """Measure each point whose score says that it may beat a query's worst neighbour."""
    for query in range(scores.shape[0]):
        bar = _score_to_beat(norms[query], squared[query, -1], rounding)
        for start in range(0, scores.shape[1], SCREEN_WIDTH):
            batch = scores[query, start : start + SCREEN_WIDTH]
            passed = False
            for offset in range(len(batch)):
                passed |= batch[offset] >= bar
            if not passed:
                continue
            for offset in range(len(batch)):
                if batch[offset] >= bar:
                    total = 0.0
                    for axis in range(points.shape[1]):
                        total += (queries[query, axis] - points[start + offset, axis]) ** 2
                    _insert(squared, indices, query, total, rows[start + offset])
                    bar = _score_to_beat(norms[query], squared[query, -1], rounding)


@inlined
def _score_to_beat(norm: float, worst: float, rounding: float) -> np.float32:
    """A point within √worst of q has a score of at least (|q|² - worst) / 2, less rounding."""
    return np.float32((norm - worst) / 2 - rounding * (3 * norm + 2 * worst) - 1e-30)


@inlined
def _insert(squared: Floats, indices: Ints, query: int, value: float, index: int) -> None:
    slot = squared.shape[1] - 1
    if value >= squared[query, slot]:
        return
    while slot > 0 and squared[query, slot - 1] > value:
        squared[query, slot] = squared[query, slot - 1]
        indices[query, slot] = indices[query, slot - 1]
        slot -= 1
    squared[query, slot] = value
    indices[query, slot] = index
