"""Figures: matplotlib functions that draw on a given Axes, or on a new figure.

Each module loads on first use, so that a view can name its plots and still print its text without
loading matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, ["bars", "cuts", "hierarchy", "matrices", "network", "scatter", "spectrum"]
)
