"""The gaps in a rising spectrum. The gap of k lies between values k and k + 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import Note

Grounds: TypeAlias = Literal["gap", "fit", "components"]

# The non-zero eigenvalues that every search starts with, and that a plot has room for.
FIRST_VALUES = 20
# Gaps that agree to this many digits are ties, which rounding must not decide.
_GAP_DIGITS = 9
_ROUNDING = 10.0**-_GAP_DIGITS
# A gap stands out if it is more than this many times as wide as its rivals.
LEAD = 2.0
# However small k is, this many later gaps are its rivals.
_LEAST_RIVALS = 8

EACH_COMPONENT = "Each component is a cluster."


@dataclass(frozen=True)
class GapOrder:
    """The values of k, best first.

    Attributes:
        order: Every k worth considering.
        clear: Whether the first has a gap, and a partition that bears it out.
        reason: Why the first was chosen, as a sentence.
        bulk_edge: The value from which the spectrum is that of a random graph.
        widen: Whether more eigenvalues might change the answer.
        decided_by: What the first rests on.
        standing_out: The k whose gaps stand out, which are offered whatever else is.
    """

    order: tuple[int, ...]
    clear: bool
    reason: str
    bulk_edge: float | None = None
    widen: bool = False
    decided_by: Grounds = "gap"
    standing_out: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Ranking:
    """A spectrum and the order of its gaps. `KChoice` explains the attributes."""

    gaps: GapOrder
    values: Floats
    values_name: str
    accuracy: float
    regularization: float = 0.0
    notes: tuple[Note, ...] = ()
    solved: int | None = None


def best_first(scores: Floats, first_k: int) -> tuple[int, ...]:
    """Sort first_k, first_k + 1, ... by falling score; a tie goes to the smaller k."""
    rounded = np.round(scores / (np.abs(scores).max(initial=0) or 1.0), _GAP_DIGITS)
    return tuple((first_k + np.argsort(-rounded, kind="stable")).tolist())


def rank_widest(values: Floats, components: int) -> GapOrder:
    """The textbook rule: the widest gap λ_(k+1) - λ_k wins."""
    gaps = np.diff(values[components - 1 :])
    if not len(gaps):
        return GapOrder((components,), True, EACH_COMPONENT)
    order = best_first(gaps, components)
    widest, *rivals = np.sort(gaps / (gaps.max() or 1.0))[::-1]
    clear = bool(widest > LEAD * max(rivals, default=0) + _ROUNDING)
    return GapOrder(order, clear, f"The widest gap follows eigenvalue {order[0]:,}.")


def stands_out(values: Floats, k: int) -> bool:
    """Whether the gap of k is twice as wide as every other on its scale, from k / 2 to 2 k."""
    first = max(k // 2 + 1, 2)
    gaps = np.diff(values[first - 1 : max(2 * k, k + _LEAST_RIVALS) + 1])
    rivals = np.delete(gaps, k - first)
    return bool(gaps[k - first] > LEAD * rivals.max(initial=0) + _ROUNDING)


def on_different_scales(order: Iterable[int], most: int, taken: Iterable[int] = ()) -> list[int]:
    """`taken`, then each k of `order` that is not within a factor of about 1.5 of one before."""
    found = list(dict.fromkeys(taken))[:most]
    for k in order:
        if len(found) == most:
            break
        if all(2 * max(k, one) >= 3 * min(k, one) - 1 and k != one for one in found):
            found.append(k)
    return found
