"""The distances on offer, each reduced to a Minkowski distance between prepared points."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Option

METRICS = ("euclidean", "manhattan", "minkowski", "cosine", "precomputed")
# Rounding in a caller's distance matrix, relative to its largest entry.
SYMMETRY_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Metric:
    """A distance, measured between prepared points as a Minkowski ``power`` distance.

    Cosine distance is half the squared Euclidean distance of unit vectors. Otherwise the points
    are divided by ``unit``, a power of two: that is exact, and keeps powers of distances finite.
    """

    name: str
    power: float
    unit: float

    @classmethod
    def fit(cls, points: Floats, name: str = "euclidean", p: float = 2.0) -> Metric:
        """The metric ``name``, in a unit that suits ``points``."""
        check_choice("metric", name, METRICS)
        if name == "minkowski" and not p >= 1:
            raise InputError(Option("p"), f"{p} gives no distance", "choose p of at least 1")
        if name != "minkowski" and p != 2 and (name, p) != ("manhattan", 1):
            raise InputError(
                Option("p"), f"{name} distance has no power to set", "pass metric='minkowski'"
            )
        power = {"manhattan": 1.0, "minkowski": float(p)}.get(name, 2.0)
        if name in ("cosine", "precomputed"):
            return cls(name, power, 1.0)
        extent = max(points.max(), -points.min())
        return cls(name, power, math.ldexp(0.5, math.frexp(extent)[1]))

    @property
    def precomputed(self) -> bool:
        """Whether the caller gave the distances in place of coordinates."""
        return self.name == "precomputed"

    def prepare(self, points: Floats) -> Floats:
        """The points between which to measure."""
        if self.precomputed:
            return points
        return unit_rows(points) if self.name == "cosine" else points / self.unit

    def to_distance(self, measured: Floats) -> Floats:
        """Distances between prepared points, in the caller's terms."""
        return measured**2 / 2 if self.name == "cosine" else measured * self.unit

    def to_measured(self, distance: float) -> float:
        """The inverse of ``to_distance``."""
        return math.sqrt(2 * distance) if self.name == "cosine" else distance / self.unit

    def along(self, offsets: Floats) -> Floats:
        """The distances that differences of prepared points span."""
        return self.to_distance(np.linalg.norm(offsets, self.power, axis=-1))

    def between(self, left: Floats, right: Floats) -> Floats:
        """The matrix of distances between two sets of prepared points."""
        from scipy.spatial.distance import cdist

        return self.to_distance(cdist(left, right, "minkowski", p=self.power))


def unit_rows(points: Floats) -> Floats:
    """Each point scaled to length 1."""
    extent = np.abs(points).max(axis=1, keepdims=True)
    if not extent.all():
        raise InputError(
            "points",
            f"row {np.argmin(extent)} (counted from 0) is all zeros and has no direction",
            "drop it, or use a distance other than cosine",
        )
    reduced = points / extent
    return reduced / np.linalg.norm(reduced, axis=1, keepdims=True)
