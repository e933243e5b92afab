"""The relation distance(x, y) <= eps, decided by one formula wherever it is asked."""

import math
from dataclasses import dataclass

import numpy as np

from graphspec.points.distances import Metric
from graphspec.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class Radius:
    """Prepared points are within eps of each other if Σ |x_i - y_i|^power <= bound.

    No root is taken, so ties at the radius fall as they do in scikit-learn's trees. The points
    are prepared in a unit near eps, where no power of a distance that matters can underflow.
    """

    metric: Metric
    bound: float

    @classmethod
    def of(cls, eps: float, metric: str, p: float) -> "Radius":
        """The radius eps under a named metric."""
        measure = Metric.fit(np.array([eps]), metric, p)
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
