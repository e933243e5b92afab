"""The options of a similarity graph, checked against each other."""

import math
from dataclasses import dataclass, replace
from numbers import Real

from graphspec.points.dense import Kernel
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option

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
KINDS = tuple(_OPTIONS)
WEIGHTS = ("binary", "gaussian", "local")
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

    kind: str = "auto"
    n_neighbors: int | None = None
    weights: str | None = None
    epsilon: float | None = None
    threshold: float | None = None
    sigma: float | None = None
    gamma: float | None = None
    kernel: Kernel | None = None

    def checked(self) -> "Recipe":
        """The same recipe with its kind settled, and with ``gamma`` turned into ``sigma``."""
        check_choice("kind", self.kind, KINDS)
        given = [name for name, value in vars(self).items() if value is not None and name != "kind"]
        self._check_values(given)
        for first, second in _RIVALS:
            if first in given and second in given:
                raise InputError(first, f"it cannot be combined with {second}", "give one of them")
        kind = self._implied_kind(given) if self.kind == "auto" else self.kind
        for name in given:
            if name not in _OPTIONS[kind]:
                takers = ", ".join(other for other in KINDS if name in _OPTIONS[other])
                raise InputError(name, f"kind {kind!r} has no use for it", f"it goes with {takers}")
        sigma = self.sigma if self.gamma is None else math.sqrt(0.5 / self.gamma)
        weights = self.weights
        if sigma is not None and self.threshold is None:
            if weights not in (None, "gaussian"):
                raise InputError(
                    Option("weights"), f"{weights!r} has no sigma or gamma", "use 'gaussian'"
                )
            weights = "gaussian"
        return replace(self, kind=kind, weights=weights, sigma=sigma, gamma=None)

    def _check_values(self, given: list[str]) -> None:
        if "n_neighbors" in given:
            check_count("n_neighbors", self.n_neighbors)
        if "weights" in given:
            check_choice("weights", self.weights, WEIGHTS)
        for name in ("epsilon", "threshold", *_WIDTH):
            value = getattr(self, name)
            if value is None or (value == 0 and name not in _WIDTH):
                continue
            if not (isinstance(value, Real) and 0 < float(value) < math.inf):
                least = "above 0" if name in _WIDTH else "from 0 up"
                raise InputError(name, f"{value!r} is not allowed", f"give a finite number {least}")

    def _implied_kind(self, given: list[str]) -> str:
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
