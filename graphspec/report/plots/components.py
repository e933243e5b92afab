"""The sizes of the connected components."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from graphspec.report.plots import style
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    from graphspec.graph.components import Components

BARS_UP_TO = 20  # with more components, the distribution of sizes reads better than a bar each


def plot_components(components: Components, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for each component, or for many components how often each size occurs."""
    ax = style.axes(ax)
    sizes = np.asarray(components.sizes)
    if len(sizes) <= BARS_UP_TO:
        bars = ax.bar(np.arange(len(sizes)), sizes, color=style.BLUE, width=0.7)
        ax.bar_label(bars, fmt="{:,.0f}", fontsize=style.SMALL_TEXT, padding=2)
        ax.set(xlabel="Component", ylabel="Nodes", xticks=range(len(sizes)))
        style.center_bars(ax, len(sizes))
        ax.yaxis.set_major_formatter("{x:,.0f}")
        ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    else:
        distinct, counts = np.unique(sizes, return_counts=True)
        ax.vlines(distinct, 0.7, counts, color=style.BLUE, lw=1)
        ax.loglog(distinct, counts, "o", color=style.BLUE, ms=5)
        ax.set(xlabel="Nodes in the component", ylabel="Components of that size")
        ax.set(xlim=(0.7, max(1.5 * sizes[0], 12)), ylim=(0.7, max(1.5 * counts.max(), 12)))
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:,.0f}")
    share = f"the largest holds {sizes[0]:,} of {counted(int(sizes.sum()), 'node')}"
    whole = f"1 component of {counted(int(sizes[0]), 'node')}"
    style.heading(ax, f"{len(sizes):,} components; {share}" if len(sizes) > 1 else whole)
    return ax
