"""A plot that is ready to be drawn, and its file. Importing this does not load matplotlib."""

from __future__ import annotations

import io
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from graphspec.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Panel: TypeAlias = Callable[..., "Axes"]

WIDE = (6.8, 3.9)  # inches: the text width of a journal page
PAIR = (8.2, 3.7)
SQUARE, SQUARE_WITH_KEY = (6.0, 5.4), (8.4, 5.4)
# The main panel carries the labels of the gaps, so it gets more of the width.
_WIDTH_RATIOS = (2, 3)

PRINT_DPI = 300  # what journals ask for

_SETTINGS: dict[Any, Any] = {
    # Text stays text that can be searched and edited, in TrueType as publishers want it.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    # Otherwise ids are random, and the same figure would give other bytes each time.
    "svg.hashsalt": "graphspec",
}
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
}

PLOT_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Drawing:
    """A main panel, the size in inches that suits it, and perhaps a panel to put before it."""

    panel: Panel
    size: tuple[float, float] = WIDE
    beside: Panel | None = None

    def on_figure(self, figure: Figure) -> Axes:
        """Fill an empty figure, and return the main panel's Axes."""
        figure.set_size_inches(self.size)
        figure.set_layout_engine("constrained", wspace=0.06, w_pad=0.06, h_pad=0.06)
        if self.beside is None:
            return self.panel(ax=figure.add_subplot())
        left, right = figure.subplots(1, 2, width_ratios=_WIDTH_RATIOS)
        self.beside(ax=left)
        main = self.panel(ax=right)
        left.sharex(main)
        return main

    def figure(self) -> Figure:
        """A new figure that pyplot does not know of, so that no window or backend is needed."""
        from matplotlib.figure import Figure

        figure = Figure()
        self.on_figure(figure)
        return figure


def wide(function: Panel, *arguments: Any, **options: Any) -> Drawing:
    return Drawing(partial(function, *arguments, **options))


def square(function: Panel, *arguments: Any, **options: Any) -> Drawing:
    return Drawing(partial(function, *arguments, **options), SQUARE)


def as_bytes(figure: Figure, format: str, *, dpi: int = PRINT_DPI) -> bytes:
    """The file's content, which is the same for the same figure."""
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context(_SETTINGS), warnings.catch_warnings():
        if format == "svg":
            # The viewer draws the text, in its own fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(file, format=format, dpi=dpi, metadata=_WITHOUT_DATES[format])
    return file.getvalue()


def check_plot_path(path: str | os.PathLike[str]) -> str:
    """The picture format that the path's suffix names."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in PLOT_FORMATS:
        raise InputError(str(path), "not a picture's name", "end it in .png, .svg or .pdf")
    return format
