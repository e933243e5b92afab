"""A large network as its clusters: a disc for each, joined by the weight between them."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.patches import Circle

from graphspec.graph.graph import Graph
from graphspec.report.plots import style
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted

DISCS = 60
LINKS_PER_DISC = 3
SMALLEST_RADIUS = 0.035  # of a disc that held every node: less would hide under its number
SIZE_WRITTEN_FROM = 0.09  # of the picture's side: the radius that has room for a second line
SEPARATION = 1.5  # centres stay this many times their two radii apart, so that links show
STEPS = 400


def plot_cluster_map(
    graph: Graph, labels: Ints | None, names: list[str] | None, *, ax: Axes | None = None
) -> Axes:
    """Draw the largest clusters as discs, with the heaviest links of each."""
    if labels is None or names is None:
        raise InputError(
            "plot",
            f"{graph.n_nodes:,} nodes are too many to draw one by one",
            "plot a clustering of the graph, or pass positions",
        )
    ax = style.axes(ax, style.SQUARE)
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
    for strength in np.linspace(0.3, 0, STEPS):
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
