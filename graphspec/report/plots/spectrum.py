"""Eigenvalues against their index, the gaps that choose k, and the Fiedler vector."""

import re
import textwrap

import numpy as np
from matplotlib.axes import Axes

from graphspec.clustering.choice import KChoice
from graphspec.report.plots import style
from graphspec.report.plots.scatter import in_the_plane, scatter_clusters
from graphspec.report.text_layout import zero_noun
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import counted
from graphspec.spectral.multiplicity import Multiplicity
from graphspec.spectral.operator import LAPLACIANS
from graphspec.spectral.spectrum import Fiedler, Spectrum

ZEROS_DRAWN = 10  # of more zeros than this only the last is drawn, and the key counts them
LOG_SPAN = 100.0  # eigenvalues that span this factor hide their early gaps on a linear axis

DIGIT_WIDTH = 6.5  # points
LABEL_LETTERS = 40  # that fit along the y axis
NARROWEST_BAND = 0.015  # of the x axis: still easy to see, and in the report to pick
VALUES_PAST_THE_GAPS = 20  # a widened search may hold hundreds more, which only squeeze the gaps
LINEAR_UP_TO = 40  # a larger k gets a logarithmic axis, so that every scale has room
_UNCLEAR = {
    "gap": ", but no gap stands out",
    "fit": " by the fit, as no gap decides",
    "components": " by the components",
}


def plot_spectrum(spectrum: Spectrum, *, ax: Axes | None = None) -> Axes:
    """Draw eigenvalues against their index, with a Laplacian's zeros as rings."""
    ax = style.axes(ax)
    values = spectrum.values
    if spectrum.laplacian not in LAPLACIANS:
        _draw_values(ax, values, 0)
    else:
        _draw_values(ax, values[_leading_zeros(values) :], spectrum.zeros)
        _scale_values(ax, values[values != 0])
        style.key(ax, "best")
    style.heading(ax, spectrum.title)
    ax.set_ylabel("Eigenvalue")
    return ax


def plot_multiplicity(check: Multiplicity, *, ax: Axes | None = None) -> Axes:
    """Draw the zeros and the first eigenvalue after them, with the threshold between."""
    ax = style.axes(ax)
    following = np.array([] if check.smallest_nonzero is None else [check.smallest_nonzero])
    _draw_values(ax, following, check.zero_eigenvalues)
    ax.set_yscale("symlog", linthresh=check.threshold / 10, linscale=2)
    ax.axhline(check.threshold, color=style.GREY, lw=0.8, ls=":", label="what counts as zero")
    ax.set(ylabel="Eigenvalue of the symmetric Laplacian", ylim=(-check.threshold / 20, 10))
    ax.set_yticks([0, *10.0 ** np.arange(-14, 1, 2)])
    style.key(ax, "upper left")
    parts = counted(check.components, zero_noun(check.signed))
    found = f"{parts}, {counted(check.zero_eigenvalues, 'zero')}"
    style.heading(ax, f"{found}: {check.verdict}")
    return ax


def plot_fiedler(fiedler: Fiedler, *, ax: Axes | None = None) -> Axes:
    """Draw the Fiedler vector's entries in rising order, split by their sign."""
    ax = style.axes(ax)
    xy = in_the_plane(fiedler.vector[:, None], "Entry")[0]
    scatter_clusters(ax, xy, None)
    ax.axhline(0, color=style.GREY, lw=0.8, ls=":")
    style.count_axis(ax, "Nodes, by rising entry")
    ax.set_ylabel("Entry of the Fiedler vector")
    style.heading(ax, f"Fiedler value {fiedler.value:.4g} ({fiedler.laplacian} Laplacian)")
    return ax


def _leading_zeros(values: Floats) -> int:
    """Null vectors are known in closed form, so their eigenvalues are exactly 0."""
    return int(np.cumprod(values == 0).sum())


def _draw_values(ax: Axes, nonzero: Floats, zeros: int, remark: str = "") -> None:
    """Rings for the zeros, then dots for the other eigenvalues."""
    first = 1 if zeros <= ZEROS_DRAWN else zeros
    last = zeros + len(nonzero)
    size = style.marker_size(last - first + 1, across=22, largest=5)
    if zeros:
        index = np.arange(first, zeros + 1)
        label = counted(zeros, "zero") + (", the last drawn" if first > 1 else "") + remark
        ax.plot(index, 0 * index, "o", ms=max(size, 4) + 1, mfc="white", mec=style.INK, label=label)
    if len(nonzero):
        index, many = np.arange(zeros + 1, last + 1), len(nonzero) > style.RASTER_ABOVE
        ax.plot(index, nonzero, "o", ms=size, color=style.BLUE, mew=0, rasterized=many)
    margin = max(0.7, 0.025 * (last - first))
    ax.set_xlim(first - margin, last + margin)
    style.count_axis(ax, "Index")


def _scale_values(ax: Axes, nonzero: Floats) -> None:
    """Use a logarithmic axis, with a linear foot for the zeros, where values span decades."""
    smallest, largest = nonzero.min(initial=np.inf), nonzero.max(initial=0)
    if smallest > 0 and largest > LOG_SPAN * smallest:
        foot = 10 ** np.floor(np.log10(smallest))
        ax.set_yscale("symlog", linthresh=foot, linscale=np.log10(largest / foot) / 6)
        ax.set_ylim(-0.3 * foot, 1.5 * largest)


def plot_eigengap(choice: KChoice, *, given: int | None = None, ax: Axes | None = None) -> Axes:
    """Draw the ranked spectrum, with the chosen gap and the runners-up marked.

    ``given`` is a k that was used in place of the chosen one.
    """
    ax = style.axes(ax)
    used = given or choice.k
    others = sorted({candidate.k for candidate in choice.candidates} - {used})
    zeros = _leading_zeros(choice.values)
    largest = max(used, *others, 0)
    logarithmic = largest - zeros > LINEAR_UP_TO
    values = choice.values[
        : 3 * largest if logarithmic else max(zeros, largest) + VALUES_PAST_THE_GAPS
    ]
    solved, aside = min(choice.solved, len(values)), choice.zeros - choice.clustered
    remark = f" ({aside:,} more, for unclustered components)" if aside > 0 else ""
    _draw_values(ax, values[zeros:solved], zeros, remark)
    left, right = ax.get_xlim()
    if solved < len(values):
        index = np.arange(solved, len(values) + 1)
        ax.plot(
            index, values[solved - 1 :], color=style.BLUE, lw=1.2, label="estimated from counts"
        )
    left, right = (
        min(left, min(used, *others, zeros) - 0.7),
        max(right, len(values) + 0.7, largest + 1.7),
    )
    if logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        left, right = 0.85 * max(np.ceil(left), 1), 1.1 * right
    ax.set_xlim(left, right)
    _draw_gap(ax, values, used, style.VERMILION, "chosen gap" if used == choice.k else "given k")
    for k in others:
        label = "other candidates" if used == choice.k else "candidates"
        _draw_gap(ax, values, k, style.GREY, label if k == others[0] else None)
    # An edge far above the values would flatten them.
    if choice.bulk_edge is not None and 0 < choice.bulk_edge <= 1.5 * values[-1]:
        ax.axhline(
            choice.bulk_edge, color=style.GREY, lw=0.8, ls=":", label="where random noise begins"
        )
    _label_gaps(ax, used, others)
    found = f"k = {choice.k:,}" + ("" if choice.clear else _UNCLEAR[choice.decided_by])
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
    left, right = _across(ax, k + 0.06), _across(ax, k + 0.94)
    spare = max(NARROWEST_BAND - (right - left), 0) / 2
    to_index = (ax.transAxes + ax.transData.inverted()).transform
    start, end = to_index([(left - spare, 0), (right + spare, 0)])[:, 0]
    ax.axvspan(start, end, color=color, alpha=0.13, lw=0, zorder=0, gid=f"gap-{k}")
    ends = values[k - 1 : k + 1]
    middle = np.full(len(ends), k + 0.5)
    ax.plot(middle, ends, "_-", color=color, lw=2, ms=5, solid_capstyle="butt", label=label)


def _across(ax: Axes, index: float) -> float:
    """How far along the x axis an index lies, from 0 to 1."""
    left, here, right = ax.xaxis.get_transform().transform(np.insert(ax.get_xlim(), 1, index))
    return float((here - left) / (right - left))


def _label_gaps(ax: Axes, chosen: int, others: list[int]) -> None:
    """Write each k at the top of its band, stepping down where neighbours would collide."""
    points_across = ax.bbox.width * 72 / ax.figure.dpi
    last_in_row: dict[int, int] = {}
    for k in sorted([chosen, *others]):
        room = (DIGIT_WIDTH * len(str(k)) + 1) / points_across
        row = 0
        while row in last_in_row and _across(ax, k) - _across(ax, last_in_row[row]) < room:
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
