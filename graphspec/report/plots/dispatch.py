"""Drawing and saving any result's plots by name."""

from __future__ import annotations

import os
from typing import Any

from matplotlib.axes import Axes

from graphspec.io.output import atomic_output
from graphspec.report.plots.catalog import drawings_of
from graphspec.report.plots.drawing import Drawing
from graphspec.report.plots.export import as_bytes
from graphspec.report.plots.kinds import check_plot_path
from graphspec.runtime.errors import InputError


def plot(result: Any, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw a result or a graph, on ``ax`` or on a new pyplot figure.

    ``kind`` picks another plot than the usual one; ``plot_kinds`` lists them.
    """
    drawing = _drawing(result, kind)
    if ax is not None:
        return drawing.panel(ax=ax)
    import matplotlib.pyplot as plt

    return drawing.on_figure(plt.figure())


def save_plot(result: Any, path: str | os.PathLike[str], kind: str | None = None) -> None:
    """Write the plot as PNG, SVG or PDF, as the path's ending says. No window is opened."""
    format = check_plot_path(path)
    content = as_bytes(_drawing(result, kind).figure(), format)
    with atomic_output(path) as file:
        file.write(content)


def plot_kinds(result: Any) -> tuple[str, ...]:
    """The names of the result's plots, the usual one first."""
    return tuple(drawings_of(result))


def _drawing(result: Any, kind: str | None) -> Drawing:
    drawings = drawings_of(result)
    if kind is None:
        return next(iter(drawings.values()))
    if not isinstance(kind, str) or kind not in drawings:
        raise InputError("plot", f"this result has no {kind!r} plot", f"use {', '.join(drawings)}")
    return drawings[kind]
