"""The network or the point cloud, by cluster, with its edges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from graphspec.graph.graph import Graph
from graphspec.graph.partition import as_partition
from graphspec.io.objects.convert import as_graph, require_edges
from graphspec.points.tables.table import PointTable
from graphspec.report.plots import style
from graphspec.report.plots.cluster_map import plot_cluster_map
from graphspec.report.plots.layout import STRESS_UP_TO, network_layout
from graphspec.report.plots.scatter import in_the_plane, scatter_clusters, write_apart
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted

LAID_OUT_UP_TO = 15_000  # nodes; a larger force-directed drawing is slow, and a hairball
DENSE_DEGREE = 50  # more neighbours than any neighbour graph needs
FAINTEST = 0.02  # of the heaviest weight: a lighter line would not show
EDGES_DRAWN = 30_000  # more only fill the picture with grey


def plot_network(
    graph: Any,
    partition: Any = None,
    *,
    positions: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the nodes by cluster, over their edges. The partition is whatever ``score`` takes.

    Nodes lie at `positions`, else at a similarity graph's own points, else where a
    force-directed layout puts them. A network too large for that is drawn as its clusters.
    """
    graph = as_graph(graph)
    labels, names = None, None
    if partition is not None:
        matched = as_partition(graph, partition)
        labels, names = matched.labels, [style.short_name(name) for name in matched.names]
    if positions is None and graph.coordinates is None and graph.n_nodes > LAID_OUT_UP_TO:
        return plot_cluster_map(graph, labels, names, ax=ax)
    require_edges(graph, "the network plot")
    ax = style.axes(ax, style.SQUARE)
    if positions is None and graph.coordinates is not None:
        xy = _place_points(ax, graph.coordinates)
    else:
        xy = network_layout(graph) if positions is None else _given_places(graph, positions)
        style.without_axes(ax)
    drawn = _draw_edges(ax, graph, xy)
    scatter_clusters(ax, xy, labels, names=names)
    if graph.coordinates is None and graph.n_nodes <= STRESS_UP_TO:
        ax.margins(0.08)
        hubs_first = np.argsort(-graph.degrees, kind="stable")
        write_apart(ax, xy[hubs_first], [style.short_name(graph.nodes[i]) for i in hubs_first])
    nodes = counted(graph.n_nodes, graph.words.node)
    edges = counted(graph.n_edges, graph.words.edge)
    sampled = f" ({drawn:,} drawn)" if drawn < graph.n_edges else ""
    style.heading(ax, f"{nodes}{_in_clusters(labels)}, {edges}{sampled}")
    return ax


def plot_points(table: PointTable, labels: Ints, *, ax: Axes | None = None) -> Axes:
    """Draw a point cloud by cluster, with the points of no cluster as noise."""
    ax = style.axes(ax, style.SQUARE)
    points = table.features
    if points.shape[1] <= 2:
        # No projection mixes these columns, so they can be shown in their own units.
        points = points * table.scale + table.center
    xy = _place_points(ax, points, table.columns if table.named else ())
    if np.ptp(table.scale) > 0 and points.shape[1] == 2:
        ax.set_aspect("auto")
    scatter_clusters(ax, xy, labels, unassigned="noise")
    style.heading(ax, counted(len(points), "point") + _in_clusters(labels))
    return ax


def _given_places(graph: Graph, positions: Any) -> Floats:
    try:
        rows = (
            [positions[node] for node in graph.nodes]
            if isinstance(positions, Mapping)
            else positions
        )
        xy = np.asarray(rows, dtype=float)
    except (KeyError, TypeError, ValueError):
        xy = np.empty(0)
    if xy.shape != (graph.n_nodes, 2) or not np.isfinite(xy).all():
        raise InputError(
            "positions",
            "not two finite numbers for every node",
            f"give {graph.n_nodes:,} rows of x and y, or a mapping from each node to its pair",
        )
    return xy


def _in_clusters(labels: Ints | None) -> str:
    return "" if labels is None else f" in {counted(int(labels.max()) + 1, 'cluster')}"


def _place_points(ax: Axes, points: Floats, columns: Sequence[str] = ()) -> Floats:
    xy, x_name, y_name = in_the_plane(points, "Coordinate")
    if len(columns) == 2:
        x_name, y_name = map(style.short_name, columns)
    ax.set_xlabel(x_name, **style.literal())
    ax.set_ylabel(y_name, **style.literal())
    if points.shape[1] > 1:
        ax.set_aspect("equal", adjustable="datalim")
    return xy


def _draw_edges(ax: Axes, graph: Graph, xy: Floats) -> int:
    """Draw the edges, or a random sample of very many, and return how many were drawn."""
    source, target, weight = graph.edges()
    if not len(weight):
        return 0
    widths = np.clip(np.sqrt(weight) / np.sqrt(np.median(weight)), 0.5, 2.5)
    strength = np.ones(len(weight))
    if graph.weighted and graph.n_edges > DENSE_DEGREE * graph.n_nodes / 2:
        # A full kernel joins every pair, so only its weights show which points are close.
        widths, strength = np.ones(len(weight)), weight / weight.max()
    drawn = np.flatnonzero(strength > FAINTEST)
    if len(drawn) > EDGES_DRAWN:
        drawn = np.random.default_rng(0).choice(drawn, EDGES_DRAWN, replace=False)
    ends = np.stack([xy[source[drawn]], xy[target[drawn]]], axis=1)
    # The more ink there is, the fainter each line, so that dense parts still show their shape.
    lengths = np.linalg.norm((ends[:, 0] - ends[:, 1]) / (np.ptp(xy, axis=0).max() or 1), axis=1)
    opacity = float(np.clip(5 / np.sqrt(lengths @ strength[drawn] + 1), 0.06, 0.55))
    lines = LineCollection(
        list(ends),
        linewidths=(0.25 + opacity) * widths[drawn],
        colors=np.outer(opacity * strength[drawn], [0, 0, 0, 1]) + to_rgba(style.GREY, 0),
        zorder=1,
        rasterized=len(drawn) > style.RASTER_ABOVE,
    )
    ax.add_collection(lines, autolim=False)
    return len(drawn)
