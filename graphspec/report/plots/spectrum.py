"""Eigenvalues against their index, and the Fiedler vector."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from graphspec.report.plots import style
from graphspec.report.plots.scatter import in_the_plane, scatter_clusters
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import counted
from graphspec.spectral.operator import LAPLACIANS

if TYPE_CHECKING:
    from graphspec.spectral.multiplicity import Multiplicity
    from graphspec.spectral.spectrum import Fiedler, Spectrum

ZEROS_DRAWN = 10  # of more zeros than this only the last is drawn, and the key counts them
LOG_SPAN = 100.0  # eigenvalues that span this factor hide their early gaps on a linear axis


def plot_spectrum(spectrum: Spectrum, *, ax: Axes | None = None) -> Axes:
    """Draw eigenvalues against their index, with a Laplacian's zeros as rings."""
    ax = style.axes(ax)
    values = spectrum.values
    if spectrum.laplacian not in LAPLACIANS:
        draw_values(ax, values, 0)
    else:
        draw_values(ax, values[leading_zeros(values) :], spectrum.zeros)
        _scale_values(ax, values[values != 0])
        style.key(ax, "best")
    style.heading(ax, spectrum.title)
    ax.set_ylabel("Eigenvalue")
    return ax


def plot_multiplicity(check: Multiplicity, *, ax: Axes | None = None) -> Axes:
    """Draw the zeros and the first eigenvalue after them, with the threshold between."""
    ax = style.axes(ax)
    following = np.array([] if check.smallest_nonzero is None else [check.smallest_nonzero])
    draw_values(ax, following, check.zero_eigenvalues)
    ax.set_yscale("symlog", linthresh=check.threshold / 10, linscale=2)
    ax.axhline(check.threshold, color=style.GREY, lw=0.8, ls=":", label="what counts as zero")
    ax.set(ylabel="Eigenvalue of the symmetric Laplacian", ylim=(-check.threshold / 20, 10))
    ax.set_yticks([0, *10.0 ** np.arange(-14, 1, 2)])
    style.key(ax, "upper left")
    found = f"{counted(check.components, 'component')}, {counted(check.zero_eigenvalues, 'zero')}"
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


def leading_zeros(values: Floats) -> int:
    """Null vectors are known in closed form, so their eigenvalues are exactly 0."""
    return int(np.cumprod(values == 0).sum())


def draw_values(ax: Axes, nonzero: Floats, zeros: int, remark: str = "") -> None:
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
