"""k-means: search on a small weighted sample, then settle on ever larger ones up to all rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from graphspec.clustering.assign.centers import (
    best_centers,
    plus_plus,
    split_and_merged,
    squared_gaps,
)
from graphspec.clustering.assign.lloyd import WeightedRows, squared_norms
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import parallel_map, row_chunks

# Up to these sizes NumPy is done before numba would have started.
_FEW_ROWS = 10_000
_FEW_DISTANCES = 2**18
# Each sample is this many times the last, so that all rows need only a pass or two.
_GROWTH = 7
# Restarts stop at this many row-to-centre distances a step. With many clusters every restart
# gets some of them wrong, and relocating centres mends more than starting again.
_RESTART_DISTANCES = 2**17
# Lloyd's iteration stops once a step gains less than this share of the inertia. Few rows are run
# until no row changes cluster.
_TOL = 1e-3
_SAMPLE_TOL = 3e-4
_MAX_STEPS = 100
# float32 blurs a squared distance by 1e-7 ‖c‖², which must be small beside the centres' gaps.
_SINGLE_PRECISION_GAP = 1e-5


@dataclass(frozen=True, eq=False)
class KMeans:
    """Each row's cluster, and each cluster's mean."""

    labels: Ints
    centers: Floats


def kmeans(
    rows: Floats,
    k: int,
    *,
    seed: int = 0,
    weights: Floats | None = None,
    restarts: int = 10,
    steady: bool = False,
    start: Ints | None = None,
) -> KMeans:
    """Split the rows into k non-empty clusters of low inertia Σ w ‖row - its mean‖².

    The best of up to ``restarts`` k-means++ starts is improved by moving the least useful centres
    into the widest clusters. With ``steady``, the centres come from splits and merges instead,
    and with ``start`` from those labels.
    ``weights`` must be positive.
    Equal rows share a cluster unless fewer than k rows are distinct.
    """
    n = len(rows)
    if not 1 <= k <= n:
        raise InputError(Option("k"), f"cannot make {k} clusters of {n} rows", "choose a smaller k")
    rng = generator(seed)
    weights = np.ones(n) if weights is None else np.asarray(weights, np.float64)
    compiled = n > _FEW_ROWS or n * k > _FEW_DISTANCES
    size = _first_sample_size(k)
    for dtype in (np.float32, np.float64) if compiled else (np.float64,):
        sampler = Sampler(rows, weights, rng, dtype=dtype, compiled=compiled)
        sample = sampler.draw(size)
        count = min(restarts, _RESTART_DISTANCES // (len(sample.rows) * k) + 1)
        starts = (
            split_and_merged(sample, k)[None]
            if steady
            else plus_plus(sample.rows, sample.weights, k, count, rng)
        )
        if not compiled or _far_apart(starts[0]):
            break
    if start is None:
        centers = starts[0] if steady else best_centers(sample, starts, rng)
    else:
        centers = (cluster_means(rows, start, k, weights) - sampler.origin) / sampler.unit
    # A last sample of a good part of the rows would save less than it costs.
    while compiled and 3 * (size := size * _GROWTH) < n:
        centers = sampler.draw(size).settle(centers, tol=_SAMPLE_TOL, max_steps=_MAX_STEPS).centers
    fit = sampler.draw(n).settle(centers, tol=_TOL if compiled else 0.0, max_steps=_MAX_STEPS)
    labels: Ints = fit.labels.astype(np.int64)
    centers = fit.centers * sampler.unit + sampler.origin
    if not fit.masses.all():
        labels = fill_empty_clusters(rows, labels, k)
        centers = cluster_means(rows, labels, k, weights)
    return KMeans(labels, centers)


def cluster_means(rows: Floats, labels: Ints, k: int, weights: Floats | None = None) -> Floats:
    """The weighted mean of each cluster's rows; zeros for an empty one."""
    weights = np.ones(len(rows)) if weights is None else weights
    shares = weights / np.bincount(labels, weights, k)[labels]
    return sparse.csc_array((shares, labels, np.arange(len(rows) + 1)), (k, len(rows))) @ rows


def fill_empty_clusters(rows: Floats, labels: Ints, k: int) -> Ints:
    """Give each empty cluster a row that is far from its cluster's mean, with that row's copies."""
    labels, sizes = labels.copy(), np.bincount(labels, minlength=k)
    errors = squared_norms(rows - cluster_means(rows, labels, k)[labels])
    # Copies are parted only once no cluster holds two distinct rows.
    mixed = sizes > 1
    for empty in np.flatnonzero(sizes == 0):
        while True:
            row = np.where((mixed if mixed.any() else sizes > 1)[labels], errors, -1).argmax()
            source, members = labels[row], np.flatnonzero(labels == labels[row])
            copies = members[(rows[members] == rows[row]).all(axis=1)]
            if len(copies) < len(members) or not mixed.any():
                break
            mixed[source] = False
        moved = copies if mixed.any() else copies[-1:]
        labels[moved] = empty
        sizes[source], sizes[empty] = sizes[source] - len(moved), len(moved)
    return labels


def _first_sample_size(k: int) -> int:
    """Enough rows to place every centre: 30 each, tapering for the thousands of landmarks."""
    return max(2000, min(30 * k, 5000 + 4 * k))


def _far_apart(centers: Floats) -> bool:
    gaps = squared_gaps(centers).min(axis=1)
    return bool((gaps > _SINGLE_PRECISION_GAP * squared_norms(centers)).all())


# A chunk and its temporaries stay in the second-level cache.
_CELLS_A_CHUNK = 2**15
# The origin is the median of about this many rows.
_MEDIAN_ROWS = 100


class Sampler:
    """Holds the rows as (row - origin) / unit, and draws samples of them.

    Half of a row's chance goes by its squared distance from the origin, because a spectral
    embedding puts small clusters far out, where a uniform sample would miss them.
    """

    def __init__(
        self,
        rows: Floats,
        weights: Floats,
        rng: np.random.Generator,
        *,
        dtype: DTypeLike,
        compiled: bool,
    ) -> None:
        n, dimensions = rows.shape
        # A median, unlike a mean, stays among the rows when a few lie very far out.
        few = np.sort(rows[:: n // _MEDIAN_ROWS + 1], axis=0)
        self.origin = few[len(few) // 2].astype(np.float64)
        self.unit = float(max(rows.max(), -rows.min())) or 1.0
        scaled, spread = np.empty(rows.shape, dtype), np.empty(n)
        height = min(_CELLS_A_CHUNK // dimensions + 1, n)
        # NumPy is several times faster on whole panels than when it broadcasts along short rows.
        origins, ones = np.tile(self.origin, (height, 1)), np.ones(dimensions)

        def scale(chunk: slice) -> None:
            panel = rows[chunk] - origins[: chunk.stop - chunk.start]
            panel *= 1 / self.unit
            scaled[chunk] = panel
            spread[chunk] = np.square(panel, out=panel) @ ones * weights[chunk]

        parallel_map(scale, row_chunks(n, height))
        self._all = WeightedRows(scaled, weights, float(spread.sum()), compiled)
        self._spread, self._tickets = spread, rng.random(n, np.float32)
        self._shares = spread * (0.5 / (self._all.total or 1)) + weights * (0.5 / weights.sum())
        self._tickets /= self._shares

    def draw(self, size: int) -> WeightedRows:
        """About ``size`` rows, or all if there are not many more."""
        everything = self._all
        if 2 * size >= len(everything.rows):
            return everything
        drawn = np.flatnonzero(self._tickets < size)
        chances = np.minimum(size * self._shares[drawn], 1)
        total = float((self._spread[drawn] / chances).sum())
        rows, weights = everything.rows.take(drawn, axis=0), everything.weights[drawn] / chances
        return WeightedRows(rows, weights, total, everything.compiled)
