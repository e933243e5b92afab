"""How a result shows itself. The code for that, and matplotlib with it, loads on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from graphspec.report.views.base import View

# The plots of an analysis, the usual one first. An add-on's results may have others.
PlotKind: TypeAlias = Literal[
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
]


class Displayable:
    """Gives a result its ``plot`` method and its display in Jupyter."""

    def plot(self, kind: PlotKind | str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw this result, as ``graphspec.plot`` does, and return the Axes."""
        from graphspec.report.display import plot

        return plot(self, kind, ax=ax)

    def _repr_html_(self) -> str:
        from graphspec.report.html.render import card_html

        return card_html(self._view())

    def _view(self) -> View[Any]:
        """An add-on's result overrides this to return a view of its own."""
        from graphspec.report.display import VIEWS

        names = (kind.__name__ for kind in type(self).__mro__)
        return next(VIEWS[name] for name in names if name in VIEWS)(self)
