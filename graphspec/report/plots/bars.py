"""Bar charts of a partition's measures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from graphspec.report.plots import style
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    from graphspec.analysis.stability import Stability
    from graphspec.clustering.refine.lower_cut import Refinement
    from graphspec.measures.score import Score

BARS = 50
LETTERS_ACROSS = 90  # of small text, along the x axis


def plot_conductance(score: Score, *, ax: Axes | None = None) -> Axes:
    """Draw each cluster's conductance: the lower, the better it is cut off from the rest."""
    ax = _bars(ax, score.clusters.conductances, score.names)
    ax.set_ylabel("Conductance")
    style.heading(ax, f"NCut {score.ncut:.4g}, RatioCut {score.ratio_cut:.4g}")
    return ax


def plot_stability(stability: Stability, *, ax: Axes | None = None) -> Axes:
    """Draw how well each cluster comes back when the edges are resampled."""
    ax = _bars(ax, stability.clusters, range(len(stability.clusters)))
    ax.set(ylabel="Mean Jaccard index with its best match", ylim=(0, 1))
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
