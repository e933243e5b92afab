"""A cloud by cluster, and DBSCAN's k-distance curve, whose knee suggests the radius."""

import numpy as np
from matplotlib.axes import Axes

from graphspec.points.dbscan.density import DensityClustering
from graphspec.points.tables.table import PointTable
from graphspec.report.plots import style
from graphspec.report.plots.drawing import SQUARE
from graphspec.report.plots.scatter import in_clusters, place_coordinates, scatter_clusters
from graphspec.runtime.arrays import Ints
from graphspec.runtime.messages import counted

VERTICES = 2_000  # the curve only rises, so this many trace it to the width of its line
OUTLIER_FACTOR = 10  # distances this far above the radius would flatten the knee


def plot_k_distance(result: DensityClustering, *, ax: Axes | None = None) -> Axes:
    """Draw the sorted k-distances with eps across them: the points below it are the cores."""
    ax = style.axes(ax)
    distances = np.sort(result.k_distances[np.isfinite(result.k_distances)])
    n = len(distances)
    ranks = np.unique(np.linspace(0, n - 1, min(n, VERTICES)).astype(int))
    ax.plot(ranks + 1, distances[ranks], color=style.BLUE, lw=1.6)
    cores = f"{int(result.core.sum()):,} of {len(result.core):,} points are cores"
    ax.axhline(result.eps, color=style.VERMILION, lw=1.2, label=f"eps = {result.eps:.4g}: {cores}")
    knee = result.suggested_eps
    if knee is not None and knee != result.eps:
        ax.axhline(knee, color=style.GREY, lw=1, ls="--", label=f"bend of the curve: {knee:.4g}")
    ceiling = OUTLIER_FACTOR * max(result.eps, knee or 0)
    if above := int((distances > ceiling).sum()):
        ax.plot(n, ceiling, "^", color=style.BLUE, clip_on=False, label=f"{above:,} off the scale")
    ax.set_ylim(0, ceiling if above else None)
    style.count_axis(ax, "Points, by rising distance")
    ax.set_ylabel(f"Radius that holds {result.min_points:,} points")
    style.key(ax, "upper left")
    style.heading(ax, f"k-distance curve (min_points = {result.min_points})")
    return ax


def plot_points(table: PointTable, labels: Ints, *, ax: Axes | None = None) -> Axes:
    """Draw a point cloud by cluster, with the points of no cluster as noise."""
    ax = style.axes(ax, SQUARE)
    points = table.features
    if points.shape[1] <= 2:
        # No projection mixes these columns, so they can be shown in their own units.
        points = points * table.scale + table.center
    xy = place_coordinates(ax, points, table.columns if table.named else ())
    if np.ptp(table.scale) > 0 and points.shape[1] == 2:
        ax.set_aspect("auto")
    scatter_clusters(ax, xy, labels, unassigned="noise")
    style.heading(ax, counted(len(points), "point") + in_clusters(labels))
    return ax
