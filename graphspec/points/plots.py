"""A cloud by cluster, its eigenvectors, and DBSCAN's k-distance curve."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.points.dbscan.density import DensityClustering
from graphspec.points.rows import dense
from graphspec.points.tables.table import PointsLike, PointTable, as_points
from graphspec.report.plots import style
from graphspec.report.plots.drawing import SQUARE
from graphspec.report.plots.scatter import in_clusters, place_coordinates, scatter_clusters
from graphspec.runtime.arrays import Ints
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.messages import Option, counted
from graphspec.spectral.operator import Laplacian
from graphspec.spectral.spectrum import spectrum

VERTICES = 2_000  # the curve only rises, so this many trace it to the width of its line
MOST_BARS = 120
BAND = 0.36  # half the height of an eigenvector's strip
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
    if len(table.columns) == 1:
        return plot_histogram(table, labels, ax=ax)
    ax = style.axes(ax, SQUARE)
    points = dense(table.features)
    if points.shape[1] <= 2:
        # No projection mixes these columns, so they can be shown in their own units.
        points = points * table.scale + table.center
    xy = place_coordinates(ax, points, table.columns if table.named else ())
    if np.ptp(table.scale) > 0 and points.shape[1] == 2:
        ax.set_aspect("auto")
    scatter_clusters(ax, xy, labels, unassigned="noise")
    style.heading(ax, counted(len(points), "point") + in_clusters(labels))
    return ax


def plot_histogram(
    points: PointsLike, labels: ArrayLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw one column of measurements as a histogram, stacked by cluster if there are labels.

    Returns:
        The Axes.

    Raises:
        InputError: There are several columns, or the labels are not one whole number a point.

    >>> gs.plot_histogram([0, 1, 2, 20, 21], [0, 0, 0, 1, 1]).get_title("left")
    '5 points in 2 clusters'
    """
    table = as_points(points, standardize=False)
    if len(table.columns) != 1:
        text = f"a histogram shows one column, not {len(table.columns):,}"
        raise InputError("points", text, "pass that column alone")
    values = (dense(table.features) * table.scale + table.center)[:, 0]
    clusters = np.zeros(len(values), dtype=int) if labels is None else np.asarray(labels)
    if clusters.shape != values.shape or clusters.dtype.kind not in "iu":
        raise InputError(Option("labels"), "they do not fit", "give one cluster number a point")
    ax, present = style.axes(ax), np.unique(clusters).tolist()
    ax.hist(
        [values[clusters == one] for one in present],
        bins=min(int(3 * np.sqrt(len(values))), MOST_BARS),
        stacked=True,
        color=[style.cluster_color(one) for one in present],
        label=[f"Cluster {one}" if one >= 0 else "noise" for one in present],
    )
    ax.set_xlabel(style.short_name(table.columns[0]) if table.named else "Value", **style.literal())
    ax.set_ylabel("Points")
    ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    if labels is not None and len(present) <= len(style.COLORS):
        _key_beside(ax)
    style.heading(
        ax, counted(len(values), "point") + in_clusters(None if labels is None else clusters)
    )
    return ax


def plot_eigenvectors(
    graph: GraphLike,
    coordinate: int | ArrayLike = 0,
    *,
    count: int = 4,
    laplacian: Laplacian = "random-walk",
    ax: Axes | None = None,
) -> Axes:
    """Draw the first eigenvectors against a coordinate, one above the other.

    Args:
        graph: Anything that `as_graph` takes.
        coordinate: A column of the graph's points, or any number for each node.
        count: How many eigenvectors to draw at most.
        laplacian: As in `spectrum`. With the default, a component's first vector is constant.

    Returns:
        The Axes.

    Raises:
        InputError: The graph has no such column, or the numbers are not one for each node.

    >>> line = gs.similarity_graph([0, 1, 2, 20, 21], n_neighbors=2)
    >>> gs.plot_eigenvectors(line).get_xlabel()
    'Coordinate 1'
    """
    graph = as_graph(graph)
    x, name = _coordinate(graph, coordinate)
    found = spectrum(graph, min(check_count("count", count), graph.n_nodes), laplacian=laplacian)
    vectors = found.vectors
    ax, places = style.axes(ax, SQUARE), -np.arange(vectors.shape[1])
    look: dict[str, Any] = {
        "ms": style.marker_size(len(x), across=60, largest=5),
        "mew": 0,
        "color": style.BLUE,
    }
    for place, vector in zip(places.tolist(), vectors.T, strict=True):
        ax.axhline(place, color=style.PALE, lw=0.8, zorder=0)
        heights = place + BAND * vector / np.abs(vector).max()
        ax.plot(x, heights, "o", rasterized=vectors.size > style.RASTER_ABOVE, **look)
    ax.set_yticks(places, [f"{i}: λ = {value:.2g}" for i, value in enumerate(found.values, 1)])
    ax.set(xlabel=name, ylim=(places[-1] - 0.5, 0.5))
    style.heading(ax, "Eigenvectors, each about its own line of 0")
    return ax


def _coordinate(graph: Graph, coordinate: int | ArrayLike) -> tuple[np.ndarray, str]:
    given, own = np.asarray(coordinate), graph.coordinates
    if given.shape == (graph.n_nodes,) and given.dtype.kind in "biuf":
        return given, "Coordinate"
    if (
        own is not None
        and given.dtype.kind in "iu"
        and not given.ndim
        and 0 <= given < own.shape[1]
    ):
        return own[:, given], f"Coordinate {given + 1}"
    remedy = "give one number for each node, or a column of the points, counted from 0"
    raise InputError(Option("coordinate"), "the graph has no such coordinate", remedy)


def _key_beside(ax: Axes) -> None:
    ax.legend(fontsize=style.SMALL_TEXT, frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
