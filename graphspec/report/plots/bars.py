"""Bar charts: the sizes of the components, and a partition's measures."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from graphspec.analysis.stability import Stability
from graphspec.clustering.refine.lower_cut import Refinement
from graphspec.graph.components import Components
from graphspec.measures.score import Score
from graphspec.report.plots import style
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import counted

BARS_UP_TO = 20  # with more components, the distribution of sizes reads better than a bar each

BARS = 50
LETTERS_ACROSS = 90  # of small text, along the x axis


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


def plot_conductance(score: Score, *, ax: Axes | None = None) -> Axes:
    """Draw each cluster's conductance: the lower, the better it is cut off from the rest."""
    ax = _bars(ax, score.clusters.conductances, score.names)
    ax.set_ylabel("Conductance")
    style.heading(ax, f"NCut {score.ncut:.4g}, RatioCut {score.ratio_cut:.4g}")
    return ax


def plot_stability(stability: Stability, *, ax: Axes | None = None) -> Axes:
    """Draw how well each cluster comes back when the edges are resampled."""
    ax = _bars(ax, stability.clusters, range(len(stability.clusters)))
    ax.set(ylabel="Mean overlap with its best match (Jaccard)", ylim=(0, 1))
    resamples = counted(stability.resamples, "resampling")
    style.heading(ax, f"Stability over {resamples} of the edges: mean ARI {stability.ari:.2f}")
    return ax


def plot_refinement(refinement: Refinement, *, ax: Axes | None = None) -> Axes:
    """Draw the objective before and after."""
    ax = style.axes(ax)
    bars = ax.barh(["after", "before"], [refinement.after, refinement.before], color=style.BLUE)
    ax.bar_label(bars, fmt="{:.4g}", fontsize=style.SMALL_TEXT, padding=2)
    ax.set_xlabel(style.OBJECTIVES[refinement.objective])
    style.heading(ax, f"Refinement of {counted(refinement.k, 'cluster')}")
    return ax


def _bars(ax: Axes | None, values: Floats, names: Sequence[object]) -> Axes:
    ax = style.axes(ax)
    texts = [style.short_name(name) for name in names[:BARS]]
    ax.bar(np.arange(len(texts)), values[:BARS], color=style.BLUE, width=0.7)
    style.name_ticks(ax, texts, LETTERS_ACROSS)
    style.center_bars(ax, len(texts))
    ax.set_xlabel("Cluster" + (f" (the first {BARS} of {len(names):,})" * (len(names) > BARS)))
    return ax
