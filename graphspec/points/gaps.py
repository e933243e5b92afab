"""The choice of k for a point cloud: gaps propose, and their partitions decide.

A cloud has eigenvalues for its shapes as well as for its groups. In few dimensions they are all
tiny, and groups show in their ratios. In many dimensions and under dense kernels they are large,
and groups show in their differences. The gaps are measured on a scale that has room for both.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from graphspec.clustering.gaps import FIRST_VALUES, GapOrder, best_first
from graphspec.measures.cuts import cluster_sums
from graphspec.points.similarity.space import NEIGHBORS
from graphspec.runtime.arrays import Bools, Floats, Ints

# The scale is the mean of this root and, with this weight, the square root.
ROOT = 8
SQUARE_ROOT_WEIGHT = 4
# Chance breaks pieces of a few neighbourhoods off a thin or noisy shape. From this size on, the
# smallest cluster casts no doubt on a gap.
FULL_SIZE = 4 * NEIGHBORS
# Beyond chance is this many standard errors. That of a gap among n points is about 1 / √n.
STANDARD_ERRORS = 2.5
# The shape of one convex group opens gaps up to this width, however many its points are.
SHAPE_GAP = 0.05
# Cutting a featureless plane of n points into k parts gives an eigenvalue of about 0.05 k / n, and
# more in more dimensions. Below this multiple of k / n, the first cut surely follows the data,
BOTTLENECK = 2e-4
# and below this one the last may, so that a gap further on is worth looking for.
STILL_STRUCTURED = 0.02
# A cluster that loses less than this share of its weight is as good as a component.
SEALED = 1e-6
# A clear choice scores this many times as much as its best rival.
CLEAR_LEAD = 1.5


@dataclass(frozen=True, eq=False)
class Trial:
    """A partition: its labels, and each cluster's points and the share of weight that leaves it."""

    labels: Ints
    sizes: Ints
    leaks: Floats

    @property
    def merit(self) -> float:
        """The weight that a cluster keeps beyond a random one's share, less if one is small."""
        groups = ~outliers(self.sizes, len(self.sizes))
        kept = max(1 - 1 / groups.sum() - self.leaks[groups].mean(), 0)
        return float(kept * min(self.sizes[groups].min() / FULL_SIZE, 1))


def stretched(values: Floats) -> Floats:
    """Eigenvalues on the scale of their gaps, which keeps 0 and 1."""
    return (values ** (1 / ROOT) + SQUARE_ROOT_WEIGHT * np.sqrt(values)) / (1 + SQUARE_ROOT_WEIGHT)


def outliers(sizes: Ints, k: int) -> Bools:
    """Which clusters are too small to count among k groups: under half the mean size's root."""
    return sizes < np.sqrt(sizes.sum() / k) / 2


def is_gap(lower: float, upper: float, n: int) -> bool:
    """Whether successive eigenvalues of n points are a standard error apart."""
    return bool(np.diff(stretched(np.array([lower, upper])))[0] >= n**-0.5)


def rank_gaps(
    values: Floats, components: int, n: int, trial: Callable[[int], Trial], points: Floats | None
) -> GapOrder:
    """Rank each k by its gap times the merit of its partition.

    Args:
        values: A 0 for each component, then rising eigenvalues of a normalised Laplacian.
        n: The number of distinct points.
        trial: Makes the partition for a k.
        points: The coordinates, if there are any.
    """
    # The gap after a single 0 measures the cloud's extent, and would nearly always win.
    first, most = max(components, 2), max(components, n // 2, 2)
    gaps = np.diff(stretched(values)[first - 1 : most + 1])
    if not len(gaps):
        return GapOrder((components,), True, "Each component is a cluster.")
    scores = _scores(gaps, first, n, trial)
    order = best_first(scores, first)
    k, best = order[0], trial(order[0])
    gap, leak, error = gaps[k - first], best.leaks.max(), n**-0.5
    widen = bool(values[-1] < STILL_STRUCTURED * len(values) / n) and len(values) <= most
    if (
        components == 1
        and gap < max(error, SHAPE_GAP)
        and values[1] > BOTTLENECK / n
        and not _has_dip(points, best.labels)
    ):
        reason = "No gap stands out from those of a single group: no cluster structure."
        clear = bool(CLEAR_LEAD * gap < max(error, SHAPE_GAP)) and not widen
        return GapOrder((1, *order), clear, reason, widen=widen)
    leads = scores.max() > CLEAR_LEAD * np.delete(scores, k - first).max(initial=0)
    # By Cheeger's inequality, a cut through a group leaks up to about the root of its eigenvalue.
    borne_out = gap >= STANDARD_ERRORS * error and leak < np.sqrt(values[k]) / 2
    if leads and (borne_out or leak < SEALED):
        reason = f"A clear gap follows eigenvalue {k:,}, and the clusters bear it out."
        return GapOrder(order, True, reason, widen=widen and gap < SHAPE_GAP and leak >= SEALED)
    return GapOrder(order, False, f"No clear gap; the best follows eigenvalue {k:,}.", widen=widen)


def _scores(gaps: Floats, first: int, n: int, trial: Callable[[int], Trial]) -> Floats:
    """Each gap times its merit. One that cannot come near the best gets its bound, untried."""
    ks = first + np.arange(len(gaps))
    scores = gaps * (1 - 1 / ks) * np.minimum(n / ks / FULL_SIZE, 1)
    promising, best = best_first(scores, 0), 0.0
    for place in promising[:FIRST_VALUES]:
        if CLEAR_LEAD * scores[place] < best:
            return scores
        scores[place] = gaps[place] * trial(first + place).merit
        best = max(best, scores[place])
    scores[list(promising[FIRST_VALUES:])] = 0
    return scores


def _has_dip(points: Floats | None, labels: Ints) -> bool:
    """Whether the cloud thins out between the means of two of the largest clusters.

    One convex group has a single peak, from whichever side it is seen. With few points to a
    dimension, some view of any cloud has a dip.
    """
    if points is None or len(points) < NEIGHBORS / 2 * points.shape[1]:
        return False
    known = labels >= 0
    points, labels = points[known] / (np.abs(points).max() or 1.0), labels[known]
    means = np.column_stack([cluster_sums(labels, column) for column in points.T])
    means /= np.bincount(labels)[:, None]
    for start, end in combinations(means[:4], 2):
        along = (points - start) @ (end - start) / (np.sum((end - start) ** 2) or 1.0)
        left, middle, right = np.histogram(along, 3, (-1 / 4, 5 / 4))[0]
        peak = min(left, right)
        if peak - middle > STANDARD_ERRORS * np.sqrt(peak + middle):
            return True
    return False
