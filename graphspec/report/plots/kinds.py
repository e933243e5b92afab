"""The plots and file formats on offer. Importing this does not load matplotlib."""

from __future__ import annotations

import os
from pathlib import Path

from graphspec.runtime.errors import InputError

PLOT_KINDS = (
    "eigengap",
    "spectrum",
    "cuts",
    "components",
    "embedding",
    "adjacency",
    "network",
    "conductance",
    "comparison",
    "stability",
    "k-distance",
)
PLOT_FORMATS = ("png", "svg", "pdf")


def check_plot_path(path: str | os.PathLike[str]) -> str:
    """The picture format that the path's suffix names."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in PLOT_FORMATS:
        raise InputError(path, "not a picture's name", "end it in .png, .svg or .pdf")
    return format
