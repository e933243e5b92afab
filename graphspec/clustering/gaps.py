"""Rankings of the gaps in a rising spectrum. The gap of k lies between values k and k + 1."""

from dataclasses import dataclass

import numpy as np

from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.messages import Note

# The non-zero eigenvalues that every search starts with, and that a plot has room for.
FIRST_VALUES = 20
# A search for k widens by itself up to this many eigenvalues; `max_k` takes it further.
MOST_VALUES = 320

# Gaps that agree to this many digits are ties, which rounding must not decide.
_GAP_DIGITS = 9
_ROUNDING = 10.0**-_GAP_DIGITS
# Eigenvalues below this cannot be told from 0, nor from each other.
_UNRESOLVED = 1e-14
# A clear gap is more than this many times as wide as its rivals; a lattice's reach just that.
CLEAR_LEAD = 2.0
# A gap this wide wins outright if it leads all others. A narrower one may be one odd clump's.
WIDE_GAP = 0.1
# A narrower gap is never clear: the regularised values are computed to about a tenth of this.
NARROWEST_CLEAR = 0.01
# In an even mesh no plain eigenvalue is over 4 times the last. This jump marks a bottleneck.
BOTTLENECK_JUMP = 10.0
# Gaps narrow as k grows, and this power of the signal makes up for it. 2 to 4 do about as well.
SIGNAL_POWER = 3
# More clusters than this need a gap that is clear, or that leads all of at least 10 later ones.
MOST_UNCLEAR = 30
_LOOK_AHEAD = 10
# With a second component of this share of the first's size, only a clear gap splits either.
COMPARABLE_SHARE = 0.1

_EACH_COMPONENT = "Each component is a cluster."


@dataclass(frozen=True)
class GapOrder:
    """The values of k, best first.

    Attributes:
        order: Every k worth considering.
        clear: Whether the first stands out.
        reason: Why the first was chosen, as a sentence.
        bulk_edge: The value from which the spectrum is that of a random graph.
        widen: Whether more eigenvalues might change the answer.
    """

    order: tuple[int, ...]
    clear: bool
    reason: str
    bulk_edge: float | None = None
    widen: bool = False


@dataclass(frozen=True, eq=False)
class Ranking:
    """A spectrum and the order of its gaps. `KChoice` explains the attributes."""

    gaps: GapOrder
    values: Floats
    values_name: str
    accuracy: float
    regularization: float = 0.0
    notes: tuple[Note, ...] = ()


def best_first(scores: Floats, first_k: int) -> tuple[int, ...]:
    """Sort first_k, first_k + 1, ... by falling score; a tie goes to the smaller k."""
    return tuple((first_k + np.argsort(-_rounded(scores), kind="stable")).tolist())


def rank_widest(values: Floats, components: int) -> GapOrder:
    """The textbook rule: the widest gap λ_(k+1) - λ_k wins."""
    gaps = np.diff(values[components - 1 :])
    if not len(gaps):
        return GapOrder((components,), True, _EACH_COMPONENT)
    order = best_first(gaps, components)
    widths = np.sort(_rounded(gaps))[::-1]
    clear = _leads(widths[0], widths[1:])
    return GapOrder(order, clear, f"The widest gap follows eigenvalue {order[0]:,}.")


def rank_above_noise(
    values: Floats, excess: Floats, sizes: Ints, bulk_edge: float, *, plain: bool = False
) -> GapOrder:
    """Rank each gap by its width times the cube of the signal that comes before it.

    Args:
        values: A 0 for each component, then rising eigenvalues of a normalised Laplacian.
        excess: How far each non-zero value lies below the noise. The signal is their running sum,
            so it grows while the values are structure and shrinks once they are noise.
        sizes: The numbers of nodes in the components that have values, largest first.
        bulk_edge: Where the noise of the largest begins.
        plain: Whether the Laplacian is not regularised, so that ratios of its values have meaning.
    """
    components = len(values) - len(excess)
    # A cluster has two nodes or more, and an eigenvalue of 1 or more speaks against clusters.
    most = min(components + int((sizes // 2 - 1).sum()), int((values < 1 - _ROUNDING).sum()))
    # Gap number `place` is that of k = components + place.
    gaps = np.diff(values[components - 1 : most + 1])
    if not len(gaps):
        return GapOrder((components,), True, _EACH_COMPONENT, bulk_edge)
    signals = np.cumsum([0.0, *excess[: len(gaps) - 1]])
    scores = np.where(signals > 0, gaps * signals**SIGNAL_POWER, 0.0)
    best = _best_place(gaps, scores)
    clear = stands_out(gaps, best)
    if not clear and plain and (jump := _last_jump(values[components : most + 1])):
        best, clear = jump, True
    if not clear and len(sizes) > 1 and sizes[1] >= COMPARABLE_SHARE * sizes[0]:
        best = 0
    near = slice(max(best, MOST_UNCLEAR))
    places = np.lexsort((-_rounded(gaps)[near], -_rounded(scores)[near])).tolist()
    order = tuple(components + place for place in dict.fromkeys([best, *places]))
    # After a clear gap, values close to the noise are only a bulk that is wider than estimated.
    widen = bool(excess[-1] > (WIDE_GAP if clear else NARROWEST_CLEAR))
    if best == 0 and components > 1:
        reason = f"No clear gap lies inside the components. {_EACH_COMPONENT}"
        return GapOrder(order, True, reason, bulk_edge, widen)
    return GapOrder(order, clear, _reason(order[0], clear), bulk_edge, widen)


def stands_out(gaps: Floats, place: int) -> bool:
    """Whether a gap leads those from half its k on. Earlier ones may be coarser structure."""
    rivals = np.concatenate([gaps[max(place // 2, 1) : place], gaps[place + 1 :]])
    return bool(gaps[place] >= NARROWEST_CLEAR) and _leads(gaps[place], rivals)


def _best_place(gaps: Floats, scores: Floats) -> int:
    widest = best_first(gaps, 0)[0]
    # This needs no estimate of the noise, which comes out too wide in graphs of tiny clusters.
    if widest and gaps[widest] >= WIDE_GAP and _leads(gaps[widest], np.delete(gaps, widest)):
        return widest
    best = best_first(scores, 0)[0]
    ends_structure = gaps[best] >= NARROWEST_CLEAR and _leads(gaps[best], gaps[best + 1 :])
    if ends_structure and (stands_out(gaps, best) or best + _LOOK_AHEAD < len(gaps)):
        return best
    return best_first(scores[:MOST_UNCLEAR], 0)[0]


def _last_jump(nonzero: Floats) -> int:
    """The number of values before the last that dwarfs its predecessor, or 0."""
    jumps = nonzero[1:] > BOTTLENECK_JUMP * np.maximum(nonzero[:-1], _UNRESOLVED)
    return int(np.flatnonzero(jumps).max(initial=-1)) + 1


def _reason(k: int, clear: bool) -> str:
    if k == 1 and clear:
        return "The spectrum is that of a random graph: no cluster structure."
    if k == 1:
        return "No clear gap, and no eigenvalue stands out from the noise."
    if clear:
        return f"A clear gap follows eigenvalue {k:,}."
    return f"No clear gap; the best before the noise follows eigenvalue {k:,}."


def _leads(gap: float, rivals: Floats) -> bool:
    return bool(gap > CLEAR_LEAD * rivals.max(initial=0) + _ROUNDING)


def _rounded(scores: Floats) -> Floats:
    return np.round(scores / (np.abs(scores).max() or 1.0), _GAP_DIGITS)
