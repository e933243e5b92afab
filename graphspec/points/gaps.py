"""The choice of k for a point cloud: the widest gap between roots of the eigenvalues.

A cloud has eigenvalues for its shapes as well as for its groups, and they rise steadily, so the
widest plain gap comes late. The widest ratio comes too early, at the best separated group. A root
lies between the two.
"""

import numpy as np

from graphspec.clustering.gaps import GapOrder, best_first
from graphspec.graph.graph import Graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Floats

ROOT = 5
# A cluster needs about this many points before a gap can speak for it.
_POINTS_PER_CLUSTER = 3
# Chance opens gaps up to this times n^(-1/5) in a single group of n points,
_CHANCE_GAP = 0.35
# and the group's own shape opens gaps up to this share of the first root, and this width.
_SHAPE_SHARE = 0.25
_SHAPE_GAP = 0.1
# The eigenvalues of a long group grow by a factor of 4 at most; this leaves room for chance.
_SHAPE_RATIO = 6
# Cutting a featureless plane of n points into k parts gives an eigenvalue of about 0.1 k / n, and
# more in more dimensions. Below this multiple of k / n, the cut surely follows the data,
_BOTTLENECK = 0.01
# and below this one it may, so that a gap further on is worth looking for.
_STILL_STRUCTURED = 0.07
# Thin curves look like bottlenecks at every k, so a gap that is clear among this many is final.
_ENOUGH_GAPS = 75
# In one convex group, a linear function comes within this factor of the second eigenvalue.
_LINEAR_FIT = 30
# A gap is clear when it is this many times as wide as its best rival, on the scale of the roots.
_CLEAR_LEAD = 1.5


def rank_roots(roots: Floats, components: int, n: int, convex: bool) -> GapOrder:
    """Rank the gaps of `roots`, the eigenvalues' roots, in a cloud of n points.

    A connected cloud has one cluster only if it may be `convex`, and shows no gap.
    """
    most = max(components, n // _POINTS_PER_CLUSTER, 2)
    # The gap after a single 0 measures the cloud's extent, and would nearly always win.
    first = max(components, 2)
    gaps = np.diff(roots[first - 1 : most + 1])
    if not len(gaps):
        return GapOrder((components,), True, "Each component is a cluster.")
    order = best_first(gaps, first)
    widest, *rivals = gaps[np.array(order[:2]) - first]
    chance = _CHANCE_GAP / n ** (1 / ROOT)
    costs = roots**ROOT * n / np.arange(1, len(roots) + 1)
    usual = max(chance, min(_SHAPE_SHARE * roots[1], _SHAPE_GAP))
    if components == 1 and convex and costs[1] >= _BOTTLENECK and widest < usual:
        reason = "No gap stands out from those of a single group: no cluster structure."
        return GapOrder((1, *order), bool(_CLEAR_LEAD * widest < usual), reason)
    leads = widest >= _CLEAR_LEAD * max(rivals, default=0)
    clear = bool(leads and (widest >= chance or order[0] == components))
    start = "The widest gap" if clear else "No clear gap; the widest"
    reason = f"{start} between the eigenvalues' fifth roots follows eigenvalue {order[0]:,}."
    settled = len(roots) > most or (clear and len(gaps) >= _ENOUGH_GAPS)
    return GapOrder(order, clear, reason, widen=bool(costs[-1] < _STILL_STRUCTURED) and not settled)


def is_gap(lower: float, upper: float, n: int) -> bool:
    """Whether successive eigenvalues of a cloud of n points are further apart than by chance."""
    width = (n * upper) ** (1 / ROOT) - (n * lower) ** (1 / ROOT)
    return bool(width >= _CHANCE_GAP or upper >= _SHAPE_RATIO * lower)


def may_be_convex(graph: Graph, pairs: Eigenpairs) -> bool:
    """Whether a linear function of the coordinates is about as smooth as the Fiedler vector."""
    if graph.coordinates is None or len(pairs.values) < 2:
        return True
    degrees, roots = graph.degrees, np.sqrt(graph.degrees)
    centred = graph.coordinates - np.average(graph.coordinates, axis=0, weights=degrees)
    centred /= np.abs(centred).max() or 1.0
    linear = centred @ np.linalg.lstsq(centred * roots[:, None], pairs.vectors[:, 1])[0]
    length = linear @ (degrees * linear)
    energy = length - linear @ graph.neighbor_sum(linear)
    return bool(energy <= _LINEAR_FIT * pairs.values[1] * length)
