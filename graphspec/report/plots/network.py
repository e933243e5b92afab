"""A network by cluster: its nodes and edges, or for a large one a disc for each cluster."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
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
from graphspec.report.plots.colors import shades_apart
from graphspec.report.plots.discs import LINKS_PER_DISC, cluster_map
from graphspec.report.plots.drawing import SQUARE
from graphspec.report.plots.layout import STRESS_UP_TO, network_layout
from graphspec.report.plots.scatter import (
    in_clusters,
    place_coordinates,
    scatter_clusters,
    scatter_values,
    write_apart,
    write_titles,
)
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option, counted

if TYPE_CHECKING:
    from graphspec.graph.partition import PartitionLike
    from graphspec.spectral.spectrum import Fiedler

LAID_OUT_UP_TO = 15_000  # nodes; a larger force-directed drawing is slow, and a hairball
DENSE_DEGREE = 50  # more neighbours than any neighbour graph needs
FAINTEST = 0.02  # of the heaviest weight: a lighter line would not show
EDGES_DRAWN = 30_000  # more only fill the picture with grey

DISCS = 60
SMALLEST_RADIUS = 0.035  # of a disc that held every node: less would hide under its number
SIZE_WRITTEN_FROM = 0.09  # of the picture's side: the radius that has room for a second line


def plot_network(
    graph: GraphLike,
    partition: PartitionLike | None = None,
    *,
    values: str | Fiedler | Mapping[Any, float] | ArrayLike | None = None,
    titles: Sequence[str] | None = None,
    positions: Mapping[Any, ArrayLike] | ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the nodes by cluster or by a value, over their edges.

    Args:
        partition: Whatever ``score`` takes: a clustering, labels, or an attribute's name.
        values: Instead of a partition, a number for each node to colour it by: in rows, by name,
            an attribute's name, or the result of ``fiedler``. None and NaN are grey.
        titles: What each cluster is called in the key, in the order of the clusters.
        positions: Each node's x and y, in rows or by name. By default the nodes lie at their own
            coordinates, if they have any, or else where a force-directed layout puts them.
            A network too large for that is drawn as one disc for each cluster.
        ax: Where to draw; by default, on a new pyplot figure.

    Returns:
        The Axes.

    Raises:
        InputError: The partition, values or positions do not fit the graph, or a network of over
            15,000 nodes has neither a partition nor positions.

    >>> gs.plot_network(gs.load_dataset("karate"), "club").get_title("left")
    '34 nodes in 2 clusters, 78 edges'
    >>> karate = gs.load_dataset("karate")
    >>> ax = gs.plot_network(karate, values=gs.fiedler(karate))
    """
    graph = as_graph(graph)
    if partition is not None and values is not None:
        raise InputError(Option("values"), "the partition colours the nodes", "give one of the two")
    shading = None if values is None else _given_values(graph, values)
    labels, names = None, []
    if partition is not None:
        matched = as_partition(graph, partition)
        labels, names = matched.labels, [style.short_name(name) for name in matched.names]
    titles = [""] * len(names) if titles is None else list(titles)
    if len(titles) != len(names):
        text = f"{counted(len(titles), 'title')} for {counted(len(names), 'cluster')}"
        raise InputError(Option("titles"), text, "give one a cluster")
    if positions is None and graph.coordinates is None and graph.n_nodes > LAID_OUT_UP_TO:
        return _plot_cluster_map(graph, labels, names, titles, ax)
    require_edges(graph, "the network plot")
    ax = style.axes(ax, SQUARE)
    if positions is None and graph.coordinates is not None:
        xy = place_coordinates(ax, graph.coordinates)
    else:
        xy = network_layout(graph) if positions is None else _given_places(graph, positions)
        style.without_axes(ax)
    drawn = _draw_edges(ax, graph, xy)
    if shading:
        scatter_values(ax, xy, *shading)
    else:
        scatter_clusters(ax, xy, labels, names=names, titles=titles, sides=graph.sides)
    if graph.coordinates is None and graph.n_nodes <= STRESS_UP_TO:
        ax.margins(0.08)
        hubs_first = np.argsort(-graph.degrees, kind="stable")
        write_apart(ax, xy[hubs_first], [style.short_name(graph.nodes[i]) for i in hubs_first])
    nodes = counted(graph.n_nodes, graph.words.node)
    edges = counted(graph.n_edges, graph.words.edge)
    sampled = f" ({drawn:,} drawn)" if drawn < graph.n_edges else ""
    style.heading(ax, f"{nodes}{in_clusters(labels)}, {edges}{sampled}")
    keys = ["Red edges are negative."] * graph.signed
    if graph.sides is not None and graph.sides.any() and not shading:
        mode = style.short_name(graph.attributes["mode"][graph.sides.argmax()])
        keys.append(f"Squares are of mode {mode}.")
    if keys:
        style.footnote(ax, " ".join(keys))
    return ax


def _given_values(graph: Graph, values: Any) -> tuple[Floats, str]:
    """One number a node, and what to call them."""
    title = "Value"
    if isinstance(values, str):
        title, values = style.short_name(values), graph.attributes.get(values)
    elif hasattr(values, "vector"):
        title, values = "Entry of the Fiedler vector", values.vector
    elif hasattr(values, "get"):
        values = [values.get(node) for node in graph.nodes]
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.shape != (graph.n_nodes,) or not np.isfinite(numbers).any():
        remedy = f"give {graph.n_nodes:,} numbers, a mapping from nodes, or a numeric attribute"
        raise InputError(Option("values"), "not a number for each node", remedy)
    return numbers, title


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
    hostile, weight = weight < 0, abs(weight)
    widths = np.clip(np.sqrt(weight) / np.sqrt(np.median(weight)), 0.5, 2.5)
    strength = np.ones(len(weight))
    is_full = graph.n_edges > DENSE_DEGREE * graph.n_nodes / 2 or (graph.signed and graph.is_dense)
    if graph.weighted and is_full:
        # A full kernel joins every pair, so only its weights show which points are close.
        widths, strength = np.ones(len(weight)), weight / weight.max()
    drawn = np.flatnonzero(strength > FAINTEST)
    if len(drawn) > EDGES_DRAWN:
        drawn = np.random.default_rng(0).choice(drawn, EDGES_DRAWN, replace=False)
    ends = np.stack([xy[source[drawn]], xy[target[drawn]]], axis=1)
    # The more ink there is, the fainter each line, so that dense parts still show their shape.
    lengths = np.linalg.norm((ends[:, 0] - ends[:, 1]) / (np.ptp(xy, axis=0).max() or 1), axis=1)
    opacity = float(np.clip(5 / np.sqrt(lengths @ strength[drawn] + 1), 0.06, 0.55))
    inks = np.array([to_rgba(style.GREY, 0), to_rgba(style.HOSTILE, 0)])[1 * hostile[drawn]]
    lines = LineCollection(
        list(ends),
        linewidths=(0.25 + opacity) * widths[drawn],
        colors=np.outer(opacity * strength[drawn], [0, 0, 0, 1]) + inks,
        zorder=1,
        rasterized=len(drawn) > style.RASTER_ABOVE,
    )
    ax.add_collection(lines, autolim=False)
    return len(drawn)


def _plot_cluster_map(
    graph: Graph, labels: Ints | None, names: list[str], titles: list[str], ax: Axes | None
) -> Axes:
    """Draw the largest clusters as discs, with the heaviest links of each."""
    if labels is None:
        raise InputError(
            "plot",
            f"{graph.n_nodes:,} nodes are too many to draw one by one",
            ("plot a clustering of the graph, or pass ", Option("positions")),
        )
    ax = style.axes(ax, SQUARE)
    style.without_axes(ax)
    found = cluster_map(graph, labels, DISCS, SMALLEST_RADIUS)
    centers, radii, links = found.centers, found.radii, found.links
    ends = list(np.stack([centers[links.row], centers[links.col]], axis=1))
    widths = 0.3 + 6 * links.data / links.data.max(initial=0)
    ax.add_collection(LineCollection(ends, lw=widths, colors=style.GREY, alpha=0.5, zorder=1))
    discs = [Circle(center, radius) for center, radius in zip(centers, radii, strict=True)]
    shades = shades_apart(len(discs), (centers, np.arange(len(discs))))
    colors = [style.cluster_color(shade) for shade in shades]
    ax.add_collection(PatchCollection(discs, fc=colors, ec="white", lw=0.8, zorder=2))
    ax.autoscale_view()
    side = np.ptp(centers, axis=0).max() + 2 * radii.max()
    for disc, cluster in enumerate(found.clusters):
        text = names[cluster]
        if radii[disc] > SIZE_WRITTEN_FROM * side:
            text += f"\n{found.sizes[disc]:,} nodes"
        ink = style.ink_on(colors[disc])
        ax.text(
            centers[disc, 0], centers[disc, 1], text, color=ink, **style.CENTERED, **style.literal()
        )
    write_titles(ax, [names[i] for i in found.clusters], [titles[i] for i in found.clusters])
    part = f" (the {DISCS} largest drawn)" if len(names) > DISCS else ""
    style.heading(ax, f"{counted(int(np.sum(labels >= 0)), 'node')}{in_clusters(labels)}{part}")
    style.footnote(
        ax,
        "A disc's area grows with its nodes, a line's width with the weight between two clusters.\n"
        f"Each cluster's {LINKS_PER_DISC} heaviest{' positive' * graph.signed} links are drawn.",
    )
    return ax
