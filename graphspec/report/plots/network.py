"""A network by cluster: its nodes and edges, or for a large one a disc for each cluster."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from graphspec.graph.graph import Graph
from graphspec.graph.partition import as_partition
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.report.plots import style
from graphspec.report.plots.drawing import SQUARE
from graphspec.report.plots.layout import STRESS_UP_TO, network_layout
from graphspec.report.plots.scatter import (
    in_clusters,
    place_coordinates,
    scatter_clusters,
    write_apart,
)
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option, counted

if TYPE_CHECKING:
    from graphspec.graph.partition import PartitionLike

LAID_OUT_UP_TO = 15_000  # nodes; a larger force-directed drawing is slow, and a hairball
DENSE_DEGREE = 50  # more neighbours than any neighbour graph needs
FAINTEST = 0.02  # of the heaviest weight: a lighter line would not show
EDGES_DRAWN = 30_000  # more only fill the picture with grey

DISCS = 60
LINKS_PER_DISC = 3
SMALLEST_RADIUS = 0.035  # of a disc that held every node: less would hide under its number
SIZE_WRITTEN_FROM = 0.09  # of the picture's side: the radius that has room for a second line
SEPARATION = 1.5  # centres stay this many times their two radii apart, so that links show
PLACING_STEPS = 400


def plot_network(
    graph: GraphLike,
    partition: PartitionLike | None = None,
    *,
    positions: Mapping[Any, ArrayLike] | ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the nodes by cluster, over their edges.

    Args:
        partition: Whatever ``score`` takes: a clustering, labels, or an attribute's name.
        positions: Each node's x and y, in rows or by name. By default the nodes lie at their own
            coordinates, if they have any, or else where a force-directed layout puts them.
            A network too large for that is drawn as one disc for each cluster.
        ax: Where to draw; by default, on a new pyplot figure.

    Returns:
        The Axes.

    Raises:
        InputError: The partition or the positions do not fit the graph, or a network of over
            15,000 nodes has neither.

    >>> gs.plot_network(gs.load_dataset("karate"), "club").get_title("left")
    '34 nodes in 2 clusters, 78 edges'
    """
    graph = as_graph(graph)
    labels, names = None, None
    if partition is not None:
        matched = as_partition(graph, partition)
        labels, names = matched.labels, [style.short_name(name) for name in matched.names]
    if positions is None and graph.coordinates is None and graph.n_nodes > LAID_OUT_UP_TO:
        return _plot_cluster_map(graph, labels, names, ax=ax)
    require_edges(graph, "the network plot")
    ax = style.axes(ax, SQUARE)
    if positions is None and graph.coordinates is not None:
        xy = place_coordinates(ax, graph.coordinates)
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
    style.heading(ax, f"{nodes}{in_clusters(labels)}, {edges}{sampled}")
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
            Option("positions"),
            "not two finite numbers for every node",
            f"give {graph.n_nodes:,} rows of x and y, or a mapping from each node to its pair",
        )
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


def _plot_cluster_map(
    graph: Graph, labels: Ints | None, names: list[str] | None, *, ax: Axes | None = None
) -> Axes:
    """Draw the largest clusters as discs, with the heaviest links of each."""
    if labels is None or names is None:
        raise InputError(
            "plot",
            f"{graph.n_nodes:,} nodes are too many to draw one by one",
            ("plot a clustering of the graph, or pass ", Option("positions")),
        )
    ax = style.axes(ax, SQUARE)
    style.without_axes(ax)
    all_sizes = np.bincount(labels[labels >= 0])
    shown = np.argsort(-all_sizes, kind="stable")[:DISCS]
    sizes = all_sizes[shown]
    between = graph.quotient(labels, len(all_sizes))[shown][:, shown].toarray()
    np.fill_diagonal(between, 0)
    between /= between.max() or 1
    radii = np.maximum(np.sqrt(sizes / sizes.sum()), SMALLEST_RADIUS)
    centers = _place_discs(between, radii)
    _draw_links(ax, centers, between)
    discs = [Circle(center, radius) for center, radius in zip(centers, radii, strict=True)]
    colors = [style.cluster_color(cluster) for cluster in shown]
    ax.add_collection(PatchCollection(discs, fc=colors, ec="white", lw=0.8, zorder=2))
    ax.autoscale_view()
    side = np.ptp(centers, axis=0).max() + 2 * radii.max()
    for cluster, size, center, radius in zip(shown, sizes, centers, radii, strict=True):
        roomy = radius > SIZE_WRITTEN_FROM * side
        text = f"{names[cluster]}\n{size:,} nodes" if roomy else names[cluster]
        ink = style.ink_on(style.cluster_color(cluster))
        ax.text(center[0], center[1], text, color=ink, **style.CENTERED, **style.literal())
    clusters = counted(len(all_sizes), "cluster")
    part = f" (the {DISCS} largest drawn)" if len(all_sizes) > DISCS else ""
    style.heading(ax, f"{counted(int(all_sizes.sum()), 'node')} in {clusters}{part}")
    style.footnote(
        ax,
        "A disc's area grows with its nodes, a line's width with the weight between two clusters.\n"
        f"Each cluster's {LINKS_PER_DISC} heaviest links are drawn.",
    )
    return ax


def _place_discs(between: Floats, radii: Floats) -> Floats:
    """Pull linked discs together and all towards the middle, and push overlapping ones apart."""
    turns = np.arange(len(radii))
    golden_angle = np.pi * (3 - np.sqrt(5))
    places = np.sqrt(np.cumsum(radii**2)) * 3 * np.exp(1j * golden_angle * turns)
    pull = between / np.maximum(between.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    wanted = SEPARATION * (radii[:, None] + radii) + 0.1
    for strength in np.linspace(0.3, 0, PLACING_STEPS):
        places += strength * (pull @ places - pull.sum(axis=1) * places - 0.1 * places)
        apart = places[:, None] - places
        overlap = np.maximum(wanted - np.abs(apart), 0)
        np.fill_diagonal(overlap, 0)
        places += 0.5 * (overlap * np.exp(1j * np.angle(apart))).sum(axis=1)
    return np.column_stack([places.real, places.imag])


def _draw_links(ax: Axes, centers: Floats, between: Floats) -> None:
    heaviest = np.argsort(np.argsort(-between, axis=1, kind="stable"), axis=1) < LINKS_PER_DISC
    first, second = np.nonzero(np.triu((heaviest | heaviest.T) & (between > 0)))
    ends = list(np.stack([centers[first], centers[second]], axis=1))
    widths = 0.3 + 6 * between[first, second]
    ax.add_collection(
        LineCollection(ends, linewidths=widths, colors=style.GREY, alpha=0.5, zorder=1)
    )
