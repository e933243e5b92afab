"""Edge weights from distances, and the scales that they are measured against."""

import math

import numpy as np

from graphspec.points.space import Space
from graphspec.runtime.arrays import Floats

# Zelnik-Manor and Perona take a point's scale from its seventh neighbour.
SCALE_NEIGHBOR = 7


def gaussian(distances: Floats, sigma: float | Floats) -> Floats:
    """exp(-d² / 2σ²)."""
    with np.errstate(over="ignore"):
        return np.exp(-0.5 * (distances / sigma) ** 2)


def locally_scaled(distances: Floats, first: Floats, second: Floats) -> Floats:
    """exp(-d² / σ_i σ_j), for the scales of the two ends."""
    with np.errstate(over="ignore"):
        return np.exp(-(distances / first) * (distances / second))


def local_scales(space: Space, rank: int = SCALE_NEIGHBOR) -> Floats:
    """Each point's distance to its ``rank``-th neighbour, where identical points count once."""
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
