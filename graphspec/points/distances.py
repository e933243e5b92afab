"""The distances on offer, each reduced to a Minkowski distance between prepared points."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from scipy import sparse

from graphspec.points.rows import Rows, dense, extent, with_values
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Option

CoordinateMetricName: TypeAlias = Literal["euclidean", "manhattan", "minkowski", "cosine"]
MetricName: TypeAlias = Literal[CoordinateMetricName, "precomputed"]
COORDINATE_METRICS = get_args(CoordinateMetricName)
SomeRows = TypeVar("SomeRows", Floats, sparse.csr_array)
# Rounding in a caller's distance matrix, relative to its largest entry.
SYMMETRY_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Metric:
    """A checked distance, measured between prepared points as a Minkowski ``power`` distance.

    Cosine distance is half the squared Euclidean distance of unit vectors. Otherwise the points
    are divided by ``unit``, a power of two: that is exact, and keeps powers of distances finite.
    """

    name: MetricName = "euclidean"
    p: float = 2.0
    unit: float = 1.0

    def __post_init__(self) -> None:
        if str(self.name) == "correlation":
            text = "it joins the columns, so it gives no model, landmarks or DBSCAN of the rows"
            raise InputError(Option("metric", self.name), text, "choose a distance")
        check_choice("metric", self.name, get_args(MetricName))
        if self.name == "minkowski" and not self.p >= 1:
            raise InputError(Option("p"), f"{self.p} gives no distance", "choose at least 1")
        if self.p not in (2, self.power) and self.name != "minkowski":
            remedy = ("pass ", Option("metric", "minkowski"))
            raise InputError(Option("p"), f"{self.name} distance has no power to set", remedy)

    def suited_to(self, points: Rows) -> Metric:
        """The same distance, in a unit near the largest coordinate."""
        if self.name in ("cosine", "precomputed"):
            return self
        return replace(self, unit=math.ldexp(0.5, math.frexp(extent(points))[1]))

    @property
    def power(self) -> float:
        """The power of the Minkowski distance between prepared points."""
        return (
            float(self.p) if self.name == "minkowski" else 1.0 if self.name == "manhattan" else 2.0
        )

    @property
    def precomputed(self) -> bool:
        """Whether the caller gave the distances in place of coordinates."""
        return self.name == "precomputed"

    def prepare(self, points: SomeRows) -> SomeRows:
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

    def toward(self, points: Rows) -> Callable[[Rows], Floats]:
        """The function from some prepared points to the matrix of their distances to these."""
        if isinstance(points, np.ndarray):
            from scipy.spatial.distance import cdist

            measure = partial(cdist, XB=points, metric="minkowski", p=self.power)
            return lambda queries: self.to_distance(measure(queries))
        from graphspec.points.neighbors.postings import Postings

        postings = Postings(points, self.power)
        return lambda queries: self.to_distance(postings.distances(queries))


EUCLIDEAN = Metric()


def coordinate_metric(name: MetricName, p: float, kind: str = "auto") -> Metric:
    """The distance by which to compare points with those of a similarity graph of this kind."""
    if "precomputed" in (kind, name):
        text = "a precomputed matrix has no coordinates to compare other points with"
        raise InputError("points", text, "pass the measurements themselves")
    return Metric("cosine" if kind == "cosine" else name, p)


def metric_of(options: Mapping[str, Any]) -> Metric:
    """`coordinate_metric`, from some keywords of `similarity_graph`."""
    name, kind = options.get("metric", EUCLIDEAN.name), options.get("kind", "auto")
    return coordinate_metric(name, options.get("p", EUCLIDEAN.p), kind)


def unit_rows(points: SomeRows) -> SomeRows:
    """Each point scaled to length 1."""
    extents = dense(abs(points).max(axis=1))
    if not extents.all():
        text = f"row {np.argmin(extents)} (counted from 0) is all zeros and has no direction"
        raise InputError("points", text, "drop it, or use a distance other than cosine")
    reduced = _divided(points, extents)
    return _divided(reduced, np.sqrt((reduced * reduced).sum(axis=1)))


def _divided(points: SomeRows, divisors: Floats) -> SomeRows:
    if isinstance(points, np.ndarray):
        return points / divisors[:, None]
    return with_values(points, points.data / divisors.repeat(np.diff(points.indptr)))


@dataclass(frozen=True, eq=False)
class Radius:
    """Prepared points are within eps of each other if Σ |x_i - y_i|^power <= bound.

    This one formula decides wherever that is asked. No root is taken, so ties at the radius fall
    as they do in scikit-learn's trees. The points are prepared in a unit near eps, where no power
    of a distance that matters can underflow.
    """

    metric: Metric
    bound: float

    @classmethod
    def of(cls, eps: float, metric: Metric) -> Radius:
        """The radius eps under a metric."""
        measure = metric.suited_to(np.array([eps]))
        reach = measure.to_measured(eps)
        return cls(measure, reach if math.isinf(measure.power) else reach**measure.power)

    def sums(self, left: Floats, right: Floats) -> Floats:
        """The left side of the inequality for each pair of prepared points, row by row."""
        offsets = np.abs(left - right)
        if math.isinf(self.metric.power):
            return offsets.max(axis=1)
        with np.errstate(over="ignore"):
            offsets **= self.metric.power
            # Unlike sum, cumsum adds from left to right, as the compiled loops do.
            return offsets.cumsum(axis=1)[:, -1]
