"""RatioCut and NCut against k, above their spectral lower bounds."""

from __future__ import annotations

from collections.abc import Iterable
from math import isnan
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpec, GridSpecBase

from graphspec.measures.cuts import OBJECTIVES, Objective
from graphspec.measures.score import extended, lower_bounds
from graphspec.report.plots import style
from graphspec.report.plots.spectrum import LINEAR_UP_TO
from graphspec.report.text_layout import which_components
from graphspec.runtime.arrays import Floats

if TYPE_CHECKING:
    from graphspec.clustering.cluster import Clustering
    from graphspec.measures.score import Score

# Up to here the values of k between the candidates are clustered too, in about a second.
FILLED_EDGES, FILLED_K = 20_000, 16


def plot_cuts(
    clustering: Clustering,
    *,
    ks: Iterable[int] | None = None,
    score: Score | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw RatioCut, and NCut in a panel below it, for the same method at several k.

    By default these are the candidates for k, and on a small graph every k below them too.
    The ``score`` of one of those partitions saves computing the lower bounds again.
    """
    ax = style.axes(ax)
    lower = style.axes(_lower_half(ax))
    found = _cuts_by_k(clustering, ks)
    shown = np.array(sorted(found))
    unbroken = shown[-1] - shown[0] == len(shown) - 1
    graph = clustering.graph
    bounded = score or clustering
    held = graph.components.holding(bounded.labels)
    label = f"lower bound{which_components(held)}"
    # A partition that reaches into further components has more zeros, and so a lower bound.
    bound_holds_for_all = all(
        held[graph.components.holding(one.labels)].all() for one in found.values()
    )
    for panel, objective, field in zip((lower, ax), OBJECTIVES, ("ncut", "ratio_cut"), strict=True):
        values = [getattr(found[k], field) for k in shown]
        panel.plot(shown, values, "o-" if unbroken else "o", color=style.BLUE, ms=4, label="found")
        used = getattr(clustering, field)
        panel.plot(clustering.k, used, "D", color=style.VERMILION, label=f"k = {clustering.k:,}")
        bounds = _bounds(clustering, objective, max(int(shown[-1]), bounded.k), score)
        if bounds is not None and not bound_holds_for_all:
            panel.plot(bounded.k, bounds[bounded.k - 1], "_", color=style.GREY, label=label)
        elif bounds is not None:
            every_k = np.arange(1, len(bounds) + 1)
            panel.plot(every_k, bounds, "--", color=style.GREY, lw=1, label=label, zorder=1)
            panel.fill_between(every_k, 0, bounds, color=style.GREY, alpha=0.13, lw=0)
        panel.set_ylabel(style.OBJECTIVES[objective])
        if shown[-1] > LINEAR_UP_TO and max(values) > 0:
            panel.set_yscale("log")
            panel.set_ylim(bottom=min(one for one in values if one > 0) / 4)
        panel.margins(y=0.1)
    style.count_axis(lower, "Clusters, k")
    if shown[-1] > LINEAR_UP_TO:
        lower.set_xscale("log")
        lower.xaxis.set_major_formatter("{x:,.0f}")
    ax.tick_params(labelbottom=False)
    style.key(ax, "upper left")
    style.heading(ax, f"Cuts against k (method: {clustering.method})")
    return ax


def _lower_half(ax: Axes) -> Axes:
    """Shrink the Axes to the upper half of their place, and add new ones below."""
    if place := ax.get_subplotspec():
        halves: GridSpecBase = place.subgridspec(2, 1)
    else:
        halves = GridSpec(2, 1, ax.figure.figure, *ax.get_position().extents)
    ax.set_subplotspec(halves[0])
    return ax.figure.add_subplot(halves[1], sharex=ax)


def _cuts_by_k(clustering: Clustering, ks: Iterable[int] | None) -> dict[int, Any]:
    graph, choice = clustering.graph, clustering.choice
    candidates = choice.candidates if choice else ()
    known: dict[int, Any] = {each.k: each for each in candidates if not isnan(each.ncut)}
    known[clustering.k] = clustering
    if ks is None:
        ks = set(known)
        if clustering.settings.makes_any_k:
            ks |= {each.k for each in candidates}
            small = graph.n_edges <= FILLED_EDGES and max(ks) <= FILLED_K
            if small and clustering.made_by.shares_vectors:
                ks |= set(range(1, max(ks)))
    return {k: known.get(k) or clustering.at(k) for k in {*ks, clustering.k}}


def _bounds(
    clustering: Clustering, objective: Objective, up_to: int, score: Score | None
) -> Floats | None:
    spectra = clustering.made_by.spectra
    with spectra.working():
        known = (
            score.bounds.get(objective)
            if score
            else lower_bounds(spectra, clustering.labels, objective, up_to)
        )
    return None if known is None else extended(known, up_to)
