"""The spectrum that was ranked, and the gaps that choose k."""

from __future__ import annotations

import re
import textwrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from graphspec.report.plots import style
from graphspec.report.plots.spectrum import draw_values, leading_zeros
from graphspec.runtime.arrays import Floats

if TYPE_CHECKING:
    from graphspec.clustering.choice import KChoice

DIGIT_WIDTH = 6.5  # points
LABEL_LETTERS = 40  # that fit along the y axis
NARROWEST_BAND = 0.015  # of the x axis: still easy to see, and in the report to pick
VALUES_PAST_THE_GAPS = 20  # a widened search may hold hundreds more, which only squeeze the gaps


def plot_eigengap(choice: KChoice, *, given: int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the ranked spectrum, with the chosen gap and the runners-up marked.

    ``given`` is a k that was used in place of the chosen one.
    """
    ax = style.axes(ax)
    used = given or choice.k
    others = sorted({candidate.k for candidate in choice.candidates} - {used})
    zeros = leading_zeros(choice.values)
    values = choice.values[: max(zeros, used, *others) + VALUES_PAST_THE_GAPS]
    aside = choice.zeros - zeros
    draw_values(ax, values[zeros:], zeros, f" ({aside:,} more set aside)" if aside > 0 else "")
    if min(used, *others, zeros) < ax.get_xlim()[0]:
        ax.set_xlim(left=min(used, *others, zeros) - 0.7)
    _draw_gap(ax, values, used, style.VERMILION, "chosen gap" if used == choice.k else "given k")
    for k in others:
        label = "runners-up" if used == choice.k else "candidates"
        _draw_gap(ax, values, k, style.GREY, label if k == others[0] else None)
    # An edge far above the values would flatten them.
    if choice.bulk_edge is not None and 0 < choice.bulk_edge <= 1.5 * values[-1]:
        ax.axhline(choice.bulk_edge, color=style.GREY, lw=0.8, ls=":", label="edge of the noise")
    _label_gaps(ax, used, others)
    found = f"k = {choice.k:,}" + ("" if choice.clear else ", but no gap stands out")
    style.heading(
        ax, f"Eigengap: {found}" if used == choice.k else f"The eigengap suggests {found}"
    )
    ax.set_ylabel(_typeset(choice.values_name))
    style.key(ax, "best")
    return ax


def _typeset(name: str) -> str:
    lines = textwrap.fill(name, LABEL_LETTERS)
    return re.sub(r"L_(sym|rw)", r"$L_\\mathrm{\1}$", lines)


def _draw_gap(ax: Axes, values: Floats, k: int, color: str, label: str | None) -> None:
    """A band between eigenvalues k and k + 1, and in it a bar as long as their gap."""
    half = max(0.44, NARROWEST_BAND * np.ptp(ax.get_xlim()) / 2)
    ax.axvspan(
        k + 0.5 - half, k + 0.5 + half, color=color, alpha=0.13, lw=0, zorder=0, gid=f"gap-{k}"
    )
    ends = values[k - 1 : k + 1]
    middle = np.full(len(ends), k + 0.5)
    ax.plot(middle, ends, "_-", color=color, lw=2, ms=5, solid_capstyle="butt", label=label)


def _label_gaps(ax: Axes, chosen: int, others: list[int]) -> None:
    """Write each k at the top of its band, stepping down where neighbours would collide."""
    left, right = ax.get_xlim()
    points_an_index = ax.bbox.width * 72 / ax.figure.dpi / (right - left)
    last_in_row: dict[int, int] = {}
    for k in sorted([chosen, *others]):
        room = (DIGIT_WIDTH * len(str(k)) + 1) / points_an_index
        row = 0
        while row in last_in_row and k - last_in_row[row] < room:
            row += 1
        last_in_row[row] = k
        ax.annotate(
            str(k),
            (k + 0.5, 1),
            xycoords=ax.get_xaxis_transform(),
            xytext=(0, -3 - 10 * row),
            textcoords="offset points",
            ha="center",
            va="top",
            fontsize=style.SMALL_TEXT + 1,
            fontweight="bold" if k == chosen else "normal",
            color=style.VERMILION if k == chosen else style.INK,
            gid=f"gap-label-{k}",
        )
    # Leave the labels a strip of their own above the largest eigenvalue.
    headroom = 0.03 + 0.05 * len(last_in_row)
    to_value = ax.yaxis.get_transform().inverted().transform
    low, high = ax.yaxis.get_transform().transform(np.array(ax.get_ylim()))
    ax.set_ylim(*to_value(np.array([low, high + headroom * (high - low)])))
