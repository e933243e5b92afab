"""How many groups a connected network has: gaps propose, and their partitions decide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphspec.clustering.gaps import (
    FIRST_VALUES,
    LEAD,
    Grounds,
    best_first,
    on_different_scales,
    stands_out,
)
from graphspec.clustering.methods.communities import SPECTRAL_K, WIDE_GAP, Communities
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.counts import BLUR, count_error

# Finer partitions have more room to fit by chance, so each doubling of k costs this share of it.
DOUBLING_COST = 0.05
# Finer groups overrule a clear gap only if its partition has less than this share of their fit.
OVERRULED = 0.8
# In an even mesh no plain eigenvalue is over 4 times the last. This jump marks a bottleneck.
BOTTLENECK_JUMP = 10.0
# Eigenvalues below this cannot be told from 0, nor from each other.
_UNRESOLVED = 1e-14
# An estimated count is within this many standard deviations of the true one.
_DEVIATIONS = 4
_PROPOSALS = 6


@dataclass(frozen=True, eq=False)
class Verdict:
    """The number of groups in one component.

    Attributes:
        order: The values of k, best first.
        standing_out: Those whose gaps stand out.
        decided_by: Whether a gap gave the first, or the fit.
        clear: Whether that gap stands out, and its partition bears it out.
        values: The spectrum, as far as it was needed.
        solved: How many of those values were solved for. The others are estimates.
    """

    order: tuple[int, ...]
    standing_out: tuple[int, ...]
    decided_by: Grounds
    clear: bool
    values: Floats
    solved: int

    @property
    def k(self) -> int:
        """The best."""
        return self.order[0]


def judge(network: Communities, most: int) -> Verdict:
    """Choose k, up to `most`.

    The finest gap that stands out and that its partition bears out is clear, and wins. Without
    one, or if finer groups fit far better, the partition that fits best wins.
    """
    values, solved = _spectrum(network)
    most = min(most, network.graph.n_nodes // 2)  # a cluster has two nodes or more
    # An eigenvalue of 1 or more speaks against clusters.
    last_gap = min(most, int(np.sum(values < 1 - 1e-9)), len(values) - 1)
    values, solved, standing_out = _standing_out(network, values, solved, last_gap)
    first = values[1 : min(last_gap, SPECTRAL_K) + 1]
    # A mesh's eigenvalues grow like a power of k, so there a gap counts beside the mean spacing.
    spacing = (
        np.maximum(first[1:], _UNRESOLVED) / np.arange(2, len(first) + 1) if network.is_mesh else 1
    )
    widest = on_different_scales(best_first(np.diff(first) / spacing, 2), _PROPOSALS, standing_out)

    def verdict(k: int, grounds: Grounds, *, clear: bool, rivals: Sequence[int] = ()) -> Verdict:
        order = tuple(dict.fromkeys([k, *rivals, *sorted(widest)]))
        return Verdict(order, standing_out, grounds, clear, values, solved)

    clear = next((k for k in standing_out[::-1] if _missed_share(network, k, values) < 1 / 2), 1)
    if clear > 1 and (network.is_mesh or values[clear] >= network.noise):
        return verdict(clear, "gap", clear=True)
    if network.is_mesh:
        # Patches of any size fit a mesh, the smallest best. So the fit can only confirm a gap.
        if widest and network.fit(widest[0]) > 0:
            return verdict(widest[0], "gap", clear=False, rivals=widest)
        return verdict(1, "fit", clear=False)

    rivals = _by_fit(network, values, widest, clear, most)
    best = network.fit(rivals[0]) if rivals else 0.0
    if clear > 1 and max(network.fit(clear), 0) >= OVERRULED * best:
        return verdict(clear, "gap", clear=True, rivals=rivals)
    if not rivals or (best <= 0 and not network.has_signal):
        alone = _is_one_group(values[: last_gap + 1])
        return verdict(1, "gap" if alone else "fit", clear=alone)
    # A gap and the fit may also bear each other out.
    agree = rivals[0] in standing_out and best > 0 and _missed_share(network, rivals[0], values) < 1
    return verdict(rivals[0], "gap" if agree else "fit", clear=agree, rivals=rivals)


def _by_fit(
    network: Communities, values: Floats, widest: list[int], above: int, most: int
) -> list[int]:
    """The model's own k and those of the widest gaps, if they are `above` a k; best first."""
    fitted = [min(network.resolutions.best.k, most)] if network.graph.in_memory and most > 1 else []
    scores: dict[int, float] = {}
    for k in [*fitted, *(sorted(widest, reverse=True) if network.has_signal else ())]:
        discount = (1 - DOUBLING_COST) ** math.log2(k)
        to_beat = max(scores.values(), default=-math.inf)
        # A partition that cannot win need not be made.
        if k > above and (not scores or discount * _ceiling(network, values[:k]) >= to_beat):
            scores[k] = discount * network.fit(k)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _is_one_group(values: Floats) -> bool:
    """Whether the gap after the zero leads the next ones, as in a random graph but no lattice."""
    first, *later = np.diff(values[: FIRST_VALUES + 1]) if len(values) > 1 else [1]
    return bool(first > LEAD * max(later, default=0) + 1e-9)


def _spectrum(network: Communities) -> tuple[Floats, int]:
    """The whole spectrum, unless a wide gap among the first values is followed by noise alone."""
    values = network.first_values()
    ended = values[-1] >= network.noise and np.diff(values[1:]).max(initial=0) >= WIDE_GAP
    if ended and not (network.is_mesh or network.is_exact):
        return values, len(values)
    return network.whole_spectrum()


def _standing_out(
    network: Communities, values: Floats, solved: int, most: int
) -> tuple[Floats, int, tuple[int, ...]]:
    """The k whose gaps stand out, in rising order, and the spectrum with each at its exact k."""
    # A gap below the accuracy of its eigenvalues is no gap.
    real = np.diff(values[:solved]) > network.error(values[1:solved])
    found = [k for k in (np.flatnonzero(real[1:most]) + 2).tolist() if stands_out(values, k)]
    for near in _plateaus(values, solved, most, BLUR * network.crowding):
        values, solved, k = _placed(network, values, solved, near)
        found.append(k)
    if network.is_mesh:
        first = values[1 : min(solved, SPECTRAL_K + 1)]
        jumps = first[1:] > BOTTLENECK_JUMP * np.maximum(first[:-1], _UNRESOLVED)
        found += (np.flatnonzero(jumps) + 2).tolist()
    return values, solved, tuple(sorted({k for k in found if 1 < k <= most}))


def _plateaus(values: Floats, solved: int, most: int, blur: float) -> list[int]:
    """About where gaps stand out among the estimated values.

    The blur spreads a gap over a few values, so each gap is taken together with those around it.
    """
    ks = np.arange(solved, min(len(values), 2 * most + 1))
    spread = _spread(ks - solved)
    widths = values.take(ks + spread, mode="clip") - values[ks - 1 - spread]
    found, open_ = [], (widths > blur) & (ks - spread <= most)
    while open_.any():
        at = int(np.where(open_, widths, 0).argmax())
        scale = (ks > ks[at] / 2) & (ks <= 2 * ks[at])
        rivals = scale & (abs(ks - ks[at]) > 2 * spread[at] + 1)
        earlier = np.diff(values[ks[at] // 2 : solved]).max(initial=0)
        if widths[at] > LEAD * max(widths[rivals].max(initial=0), earlier):
            first = ks[at] - 1 - spread[at]
            found.append(first + 1 + int(np.diff(values[first : ks[at] + spread[at] + 1]).argmax()))
        open_ &= ~scale
    return found


def _spread(estimated: Ints) -> Ints:
    return np.ceil(count_error(estimated)).astype(int)


def _placed(
    network: Communities, values: Floats, solved: int, near: int
) -> tuple[Floats, int, int]:
    """An estimated count places a gap roughly. The number of groups on that scale is exact."""
    spread = int(_spread(np.array(near - solved)))
    reach = 1 + _DEVIATIONS * spread
    if not network.graph.in_memory:
        exact = network.first_values(near + reach)
        k = best_first(np.diff(exact[near - reach :]), near - reach + 1)[0]
        return np.maximum.accumulate(np.append(exact, values[len(exact) :])), len(exact), k
    k = network.resolutions.best.k
    if abs(k - near) > reach or k < solved:
        scales = network.resolutions.around(min(near + reach, len(values)))
        close = [scale for scale in scales if abs(scale.k - near) <= reach and scale.k >= solved]
        k = max(close, key=lambda scale: scale.fit.saved).k if close else near
    below = np.linspace(solved - 1, near - 1 - spread, k - solved + 1).round().astype(int)
    above = (
        np.linspace(min(near + spread, len(values) - 1), len(values) - 1, len(values) - k)
        .round()
        .astype(int)
    )
    return np.concatenate([values[:solved], values[below[1:]], values[above]]), solved, k


def _ceiling(network: Communities, values: Floats) -> float:
    """About the best fit that these eigenvalues allow: as many even clusters, cut as they say."""
    k, crossing = len(values), float(values.mean())
    edges = float(network.graph.degrees.sum()) / 2
    return edges * sum(
        p * math.log(p / q) for p, q in ((1 - crossing, 1 / k), (crossing, 1 - 1 / k)) if p > 0
    )


def _missed_share(network: Communities, k: int, values: Floats) -> float:
    """A bound on the share of the first k eigenvectors that the k clusters fail to describe.

    NCut exceeds the sum of the first k eigenvalues by at least a gap for each vector missed.
    A hypercube has gaps, but no clusters come near its eigenvectors.
    """
    excess = network.cuts(k).ncut - values[:k].sum()
    return float(excess / (k - 1) / max(values[k] - values[k - 1], _UNRESOLVED))
