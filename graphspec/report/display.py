"""Any result's view, and through it the result's plots by name."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.io.output import atomic_output
from graphspec.report.plots.drawing import Drawing, as_bytes, check_plot_path
from graphspec.report.views import analysis, around, hierarchy, measures, partitions
from graphspec.report.views.base import View
from graphspec.runtime.display import Displayable, PlotKind
from graphspec.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each result's view, by the name of its class. An add-on's results bring their own.
VIEWS: dict[str, type[View[Any]]] = {
    "Graph": measures.GraphView,
    "Components": measures.ComponentsView,
    "Multiplicity": measures.MultiplicityView,
    "Spectrum": measures.SpectrumView,
    "Fiedler": measures.FiedlerView,
    "KChoice": partitions.ChoiceView,
    "Embedding": partitions.EmbeddingView,
    "Clustering": partitions.ClusteringView,
    "Hierarchy": hierarchy.HierarchyView,
    "Neighborhood": around.NeighborhoodView,
    "Score": measures.ScoreView,
    "Refinement": partitions.RefinementView,
    "Analysis": analysis.AnalysisView,
    "Comparison": analysis.ComparisonView,
    "Stability": analysis.StabilityView,
}


def plot(
    result: Displayable | GraphLike, kind: PlotKind | str | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw a result or a graph.

    Args:
        kind: Another plot than the usual one; ``plot_kinds`` lists them.
        ax: Where to draw; by default, on a new pyplot figure.

    Returns:
        The Axes of the main panel.

    Raises:
        InputError: The result has no such plot.

    >>> gs.plot(gs.load_dataset("karate"), "components").get_title("left")
    '1 component of 34 nodes'
    """
    drawing = _drawing(result, kind)
    if ax is not None:
        return drawing.panel(ax=ax)
    import matplotlib.pyplot as plt

    return drawing.on_figure(plt.figure())


def save_plot(
    result: Displayable | GraphLike,
    path: str | os.PathLike[str],
    kind: PlotKind | str | None = None,
) -> None:
    """Write what ``plot`` draws as PNG, SVG or PDF, as the path's ending says. No window opens.

    Raises:
        InputError: The result has no such plot, or the path has another ending or is not writable.

    >>> gs.save_plot(gs.choose_k(gs.load_dataset("karate")), "eigengap.svg")
    """
    format = check_plot_path(path)
    content = as_bytes(_drawing(result, kind).figure(), format)
    with atomic_output(path) as file:
        file.write(content)


def plot_kinds(result: Displayable | GraphLike) -> tuple[str, ...]:
    """List the plots that a result or a graph has.

    Returns:
        Their names, the usual one first.

    Raises:
        InputError: It is neither a result nor a graph.

    >>> gs.plot_kinds(gs.load_dataset("karate"))
    ('network', 'adjacency', 'components')
    """
    return tuple(view_of(result).plots())


def view_of(result: Displayable | GraphLike) -> View[Any]:
    """Whatever is not a result is taken as a graph."""
    if isinstance(result, View):
        return result
    return (result if isinstance(result, Displayable) else as_graph(result))._view()


def _drawing(result: Displayable | GraphLike, kind: str | None) -> Drawing:
    drawings = view_of(result).plots()
    if kind is None:
        return next(iter(drawings.values()))
    if not isinstance(kind, str) or kind not in drawings:
        raise InputError("plot", f"this result has no {kind!r} plot", f"use {', '.join(drawings)}")
    return drawings[kind]
