"""The choice of k for a point cloud: gaps propose, and their partitions decide.

A cloud has eigenvalues for its shapes as well as for its groups. In few dimensions they are all
tiny, and groups show in their ratios. In many dimensions and under dense kernels they are large,
and groups show in their differences. The gaps are measured on a scale that has room for both.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphspec.clustering.gaps import EACH_COMPONENT, FIRST_VALUES, GapOrder, Grounds, best_first
from graphspec.measures.cuts import cluster_sums
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.points.rows import extent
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
# The gaps of a shape, or of chance, die away slowly. One that is this many times as wide as every
# later one marks blocks, however few their points are.
PLATEAU_LEAD = 10.0
# Cutting a featureless plane of n points into k parts gives an eigenvalue of about 0.01 k / n, and
# more in more dimensions. Below this multiple of k / n, the first cut surely follows the data,
BOTTLENECK = 1e-3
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
    sizes: Floats | Ints
    leaks: Floats

    @property
    def merit(self) -> float:
        """The weight that a cluster keeps beyond a random one's share, less if one is small."""
        groups = ~outliers(self.sizes, len(self.sizes))
        kept = max(1 - 1 / groups.sum() - self.leaks[groups].mean(), 0)
        return float(kept * min(self.sizes[groups].min() / FULL_SIZE, 1))


@dataclass(frozen=True, eq=False)
class Cloud:
    """The distinct nodes of a similarity graph.

    Attributes:
        counts: The points that each stands for: more than 1 for a landmark.
        coordinates: Their places, if they have any.
        by_density: Whether the graph is weighted by density, which magnifies what chance does.
        trial: Makes their partition for a k.
    """

    counts: Floats
    coordinates: Floats | None
    by_density: bool
    trial: Callable[[int], Trial]

    @property
    def nodes(self) -> int:
        return len(self.counts)

    @property
    def size(self) -> float:
        return float(self.counts.sum())


def stretched(values: Floats) -> Floats:
    """Eigenvalues on the scale of their gaps, which keeps 0 and 1."""
    return (values ** (1 / ROOT) + SQUARE_ROOT_WEIGHT * np.sqrt(values)) / (1 + SQUARE_ROOT_WEIGHT)


def outliers(sizes: Floats | Ints, k: int) -> Bools:
    """Which clusters are too small to count among k groups: under half the mean size's root."""
    return sizes < np.sqrt(sizes.sum() / k) / 2


def rank_gaps(values: Floats, components: int, cloud: Cloud) -> GapOrder:
    """Rank each k by its gap times the merit of its partition.

    `values` are a 0 for each component, and then rising eigenvalues of a normalised Laplacian.
    """
    # The gap after a single 0 measures the cloud's extent, and would nearly always win.
    first, most = max(components, 2), max(components, cloud.nodes // 2, 2)
    gaps = np.diff(stretched(values)[first - 1 : most + 1])
    if not len(gaps):
        return GapOrder((components,), True, EACH_COMPONENT)
    scores = _scores(gaps, first, cloud)
    order = best_first(scores, first)
    k, best = order[0], cloud.trial(order[0])
    gap, leak = gaps[k - first], best.leaks.max()
    errors = gap * cloud.size**0.5
    # Landmarks lie too evenly for the first values to tell, and are few enough to look further.
    stand_ins = cloud.size > cloud.nodes
    last_cost = values[-1] * cloud.nodes / len(values)
    widen = bool(stand_ins or last_cost < STILL_STRUCTURED) and len(values) <= most
    later = gaps[k - first + 1 :]
    ends_the_spectrum = len(later) > 0 and gap > PLATEAU_LEAD * later.max()
    by_chance = scores.max() < SHAPE_GAP / 2 and errors < STANDARD_ERRORS and not ends_the_spectrum
    faint = gap < SHAPE_GAP or by_chance
    dips = _dips(cloud, best.labels)
    if components == 1 and faint and not any(dips) and not _has_narrow_link(values, k, cloud):
        reason = "No gap stands out from those of a single group: no cluster structure."
        clear = bool(CLEAR_LEAD * gap < SHAPE_GAP)
        return GapOrder((1, *order), clear, reason, widen=widen and stand_ins)
    leads = scores.max() > CLEAR_LEAD * np.delete(scores, k - first).max(initial=0)
    beyond_chance = errors >= STANDARD_ERRORS or (errors >= 1 and min(dips, default=False))
    # By Cheeger's inequality, a cut through a group leaks up to about the root of its eigenvalue.
    if leads and (leak < SEALED or (beyond_chance and leak < np.sqrt(values[k]) / 2)):
        reason = f"A clear gap follows eigenvalue {k:,}, and the clusters bear it out."
        final = gap >= SHAPE_GAP or (last_cost >= BOTTLENECK and not stand_ins)
        return GapOrder(order, True, reason, widen=widen and not final)
    reason = f"No clear gap; the one with the best clusters follows eigenvalue {k:,}."
    decided_by: Grounds = "gap" if gap == gaps.max() else "fit"
    return GapOrder(order, False, reason, widen=widen, decided_by=decided_by)


def _scores(gaps: Floats, first: int, cloud: Cloud) -> Floats:
    """Each gap times its merit. One that cannot come near the best gets its bound, untried."""
    ks = first + np.arange(len(gaps))
    scores = gaps * (1 - 1 / ks) * np.minimum(cloud.size / ks / FULL_SIZE, 1)
    promising, best = best_first(scores, 0), 0.0
    for place in promising[:FIRST_VALUES]:
        if CLEAR_LEAD * scores[place] < best:
            return scores
        scores[place] = gaps[place] * cloud.trial(first + place).merit
        best = max(best, scores[place])
    scores[list(promising[FIRST_VALUES:])] = 0
    return scores


def _has_narrow_link(values: Floats, k: int, cloud: Cloud) -> bool:
    """Whether some cut is cheaper than any through one group, given the best k."""
    # Weighting by density magnifies chance, so that the first cut and a ratio tell little.
    cuts = (k,) if cloud.by_density else (k, 2)
    # Along a line, the longest of shapes, each eigenvalue is at most 4 times the last.
    jumps = not cloud.by_density and values[k] > 4 * CLEAR_LEAD * values[k - 1]
    severs_a_point = all(cloud.trial(one).leaks.max() >= 1 / cloud.nodes for one in cuts)
    return bool(jumps or values[1] < BOTTLENECK / cloud.nodes or not severs_a_point)


def _dips(cloud: Cloud, labels: Ints) -> list[bool]:
    """For each cluster, whether the points thin out between its mean and the nearest other one.

    One convex group has a single peak, from whichever side it is seen. But with few points to a
    dimension, some view of any cloud has a dip, so there is no answer.
    """
    points = cloud.coordinates
    if points is None or len(points) < NEIGHBORS / 2 * points.shape[1] or not labels.any():
        return []
    points, sizes = points / (extent(points) or 1.0), np.bincount(labels)
    means = np.column_stack([cluster_sums(labels, column) for column in points.T])[sizes > 0]
    means /= sizes[sizes > 0, None]
    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes[sizes > 0])[:-1])
    dips = []
    for own, (other,) in enumerate(nearest_neighbors(means, 1).indices):
        rows, step = np.append(members[own], members[other]), means[other] - means[own]
        along = (points[rows] - means[own]) @ step / (step @ step or 1.0)
        left, middle, right = np.histogram(along, 3, (-1 / 4, 5 / 4), weights=cloud.counts[rows])[0]
        peak, share = min(left, right), cloud.counts[rows].mean()
        dips.append(bool(peak - middle > STANDARD_ERRORS * np.sqrt((peak + middle) * share)))
    return dips
