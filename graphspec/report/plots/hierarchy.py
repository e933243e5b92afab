"""A hierarchy as rows of bars, each cluster under the one that holds it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from graphspec.clustering.hierarchy import Hierarchy
from graphspec.report.plots import style

# A bar this wide, as a share of all nodes, has room for a number, and one this wide for a border.
_NUMBERED, _BORDERED = 0.03, 0.004
_HALF_HEIGHT = 0.44


def plot_hierarchy(hierarchy: Hierarchy, *, ax: Axes | None = None) -> Axes:
    """Draw a row for each level, in which a cluster is as wide as it has nodes.

    A cluster has the colour of its ancestor on the first level with more than one.
    """
    ax, levels = style.axes(ax), hierarchy.levels
    # Unassigned nodes go last within their parent.
    order = np.lexsort([level.labels % (level.k + 1) for level in reversed(levels)])
    order = order[levels[0].labels[order] >= 0]
    tints = next((level for level in levels if level.k > 1), levels[0]).labels[order]
    for row, level in enumerate(levels):
        labels = level.labels[order]
        clusters, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
        starts, sizes = starts[clusters >= 0], sizes[clusters >= 0]
        colors = [style.cluster_color(int(tint)) for tint in tints[starts]]
        top, bottom = row - _HALF_HEIGHT, row + _HALF_HEIGHT
        bars = [
            [(left, top), (right, top), (right, bottom), (left, bottom)]
            for left, right in zip(starts, starts + sizes, strict=True)
        ]
        borders = np.minimum(sizes / len(order) / _BORDERED, 1) * 0.6
        many = len(bars) > style.RASTER_ABOVE
        ax.add_collection(
            PolyCollection(
                bars, facecolors=colors, edgecolors="white", linewidths=borders, rasterized=many
            )
        )
        for cluster in np.flatnonzero(sizes >= _NUMBERED * len(order)):
            middle, ink = starts[cluster] + sizes[cluster] / 2, style.ink_on(colors[cluster])
            ax.text(middle, row, str(cluster), color=ink, **style.CENTERED)
    names = [
        f"{row + 1}: k = {level.k:,}" + "\n(default)" * (row == hierarchy.default)
        for row, level in enumerate(levels)
    ]
    ax.set(xlim=(0, len(order)), ylim=(len(levels) - 0.5, -0.5), ylabel="Level")
    ax.set_yticks(range(len(levels)), names)
    ax.spines["left"].set_visible(False)
    style.count_axis(
        ax, f"{hierarchy.graph.words.node.capitalize()}s, in the order of their clusters"
    )
    style.heading(ax, "Groups within groups")
    return ax
