"""Near-copies: points repeated with so little noise that they fill each other's neighbourhoods."""

import numpy as np
from scipy import sparse

from graphspec.points.copies import Copies
from graphspec.points.neighbors.search import Neighbors
from graphspec.runtime.arrays import Floats, Ints

# Points form a clump if few others lie within 2 to this power times its diameter: 8 times.
APART = 3
# No groups lie a million of their diameters apart; rounding errors do.
FAR_APART = 20
# The exponents that a distance can have, and that of the distances just below 1.
_OCTAVES = 2048
_UNIT_OCTAVE = 1022


def count_by_octave(distances: Floats, own: int) -> Ints:
    """Entry i counts the other points that lie within `_radius(i)` of point `own`."""
    # The exponent's bits, which np.frexp takes several times as long to give.
    octaves = distances.view(np.int64) >> np.finfo(np.float64).nmant
    counts = np.bincount(octaves, minlength=_OCTAVES)
    counts[octaves[own]] -= 1
    return counts.cumsum()


def replicate_radius(counts: Ints, n: int, neighborhood: int) -> float | None:
    """The distance within which points are near-copies, if any are.

    Among points drawn at random, each doubling of a distance at least doubles the pairs within it.
    Where that growth stops, the points lie in clumps. Those might be the groups themselves, so they
    count as copies on two of three signs: they outnumber a neighbourhood, each is smaller than the
    cloud that they would leave, and they are FAR_APART.

    Args:
        counts: `count_by_octave` for each of a sample of the n points.
    """
    pairs = counts.sum(axis=0)
    stalls = (pairs[:-APART] >= neighborhood) & (2 * pairs[APART:] <= 3 * pairs[:-APART])
    found = []
    for octave in np.flatnonzero(stalls[:-FAR_APART] & (pairs[: -APART - FAR_APART] < pairs[-1])):
        sizes = 1 + counts[:, octave + 1]
        clumps, left = n * np.mean((sizes > 1) / sizes), n * np.mean(1 / sizes)
        far = 2 * pairs[octave + FAR_APART] <= 3 * pairs[octave] < 2 * pairs[-1]
        if sum([clumps > neighborhood, sizes.max() < left, far]) >= 2:
            found.append((pairs[octave + APART] / pairs[octave], octave))
    # One octave more takes in the clumps that are wider than those of the sample.
    return _radius(int(min(found)[1]) + 1) if found else None


def clumps_within(found: Neighbors, radius: float) -> Copies:
    """The points that chains of neighbours within the radius join."""
    from scipy.sparse.csgraph import connected_components

    n = len(found.indices)
    rows, places = np.nonzero(found.distances < radius)
    links = sparse.coo_array((np.ones(len(rows)), (rows, found.indices[rows, places])), (n, n))
    return Copies.of(connected_components(links, directed=False)[1])


def _radius(octave: int) -> float:
    return float(np.ldexp(1.0, octave - _UNIT_OCTAVE))
