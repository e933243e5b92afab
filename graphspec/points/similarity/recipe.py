"""The options of a similarity graph, checked against each other."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, TypeAlias, get_args

from numpy.typing import ArrayLike
from scipy import sparse

from graphspec.points.distances import Metric
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option

GraphKind: TypeAlias = Literal[
    "auto",
    "knn",
    "mutual-knn",
    "epsilon",
    "gaussian",
    "local-gaussian",
    "cosine",
    "kernel",
    "precomputed",
]
EdgeWeights: TypeAlias = Literal["binary", "gaussian", "local"]
# A user's similarity: from a rows and b rows to an a × b matrix.
Kernel: TypeAlias = Callable[[Floats, Floats], ArrayLike | sparse.sparray | sparse.spmatrix]

_WIDTH = ("sigma", "gamma")
_OPTIONS = {
    "auto": ("n_neighbors",),
    "knn": ("n_neighbors", "weights", "kernel", *_WIDTH),
    "mutual-knn": ("n_neighbors", "weights", "kernel", *_WIDTH),
    "epsilon": ("epsilon", "threshold", "weights", "kernel", *_WIDTH),
    "gaussian": ("threshold", *_WIDTH),
    "local-gaussian": ("n_neighbors", "threshold"),
    "cosine": ("threshold",),
    "kernel": ("kernel", "threshold"),
    "precomputed": ("threshold",),
}
_RIVALS = (
    _WIDTH,
    ("epsilon", "threshold"),
    ("epsilon", "kernel"),
    ("kernel", "weights"),
    ("kernel", "sigma"),
    ("kernel", "gamma"),
)


@dataclass(frozen=True)
class Recipe:
    """What ``similarity_graph`` was asked for; None where the caller did not say."""

    kind: GraphKind = "auto"
    n_neighbors: int | None = None
    weights: EdgeWeights | None = None
    epsilon: float | None = None
    threshold: float | None = None
    sigma: float | None = None
    gamma: float | None = None
    kernel: Kernel | None = None

    def checked(self) -> "Recipe":
        """The same recipe with its kind settled, and with ``gamma`` turned into ``sigma``."""
        check_choice("kind", self.kind, get_args(GraphKind))
        given = [name for name, value in vars(self).items() if value is not None and name != "kind"]
        self._check_values(given)
        for first, second in _RIVALS:
            if first in given and second in given:
                clash = ("it cannot be combined with ", Option(second))
                raise InputError(Option(first), clash, "give one of them")
        kind = self._implied_kind(given) if self.kind == "auto" else self.kind
        for name in given:
            if name not in _OPTIONS[kind]:
                takers = ", ".join(other for other in _OPTIONS if name in _OPTIONS[other])
                text = (Option("kind", kind), " has no use for it")
                raise InputError(Option(name), text, f"it goes with {takers}")
        sigma = self.sigma if self.gamma is None else math.sqrt(0.5 / self.gamma)
        weights = self.weights
        if sigma is not None and self.threshold is None:
            if weights not in (None, "gaussian"):
                remedy = ("pass ", Option("weights", "gaussian"))
                raise InputError(Option("weights"), f"{weights!r} has no width to set", remedy)
            weights = "gaussian"
        return replace(self, kind=kind, weights=weights, sigma=sigma, gamma=None)

    def check_metric(self, metric: Metric) -> None:
        """Refuse a distance that this kind of graph would not use."""
        unused = self.kind in ("cosine", "kernel", "precomputed")
        if unused and metric.name not in ("euclidean", self.kind):
            text = (Option("kind", self.kind), " measures no distance")
            raise InputError(Option("metric"), text, "leave it out")
        if metric.precomputed and (self.kernel or self.kind == "precomputed"):
            raise InputError(
                Option("metric"),
                "'precomputed' takes distances, so it goes with no kernel or similarities",
                ("for a matrix of similarities pass ", Option("kind", "precomputed"), " alone"),
            )

    def _check_values(self, given: list[str]) -> None:
        if "n_neighbors" in given:
            check_count("n_neighbors", self.n_neighbors)
        if "weights" in given:
            check_choice("weights", self.weights, get_args(EdgeWeights))
        for name in ("epsilon", "threshold", *_WIDTH):
            value = getattr(self, name)
            if value is None or (value == 0 and name not in _WIDTH):
                continue
            if not (isinstance(value, Real) and 0 < float(value) < math.inf):
                least = "above 0" if name in _WIDTH else "from 0 up"
                remedy = f"give a finite number {least}"
                raise InputError(Option(name), f"{value!r} is not allowed", remedy)

    def _implied_kind(self, given: list[str]) -> GraphKind:
        """The kind that the other options describe, such as ``gaussian`` for a lone sigma."""
        if set(given) <= set(_OPTIONS["auto"]):
            return "auto"
        if "epsilon" in given:
            return "epsilon"
        if "n_neighbors" in given or "weights" in given:
            return "knn"
        if "kernel" in given:
            return "kernel"
        return "epsilon" if "threshold" in given else "gaussian"
