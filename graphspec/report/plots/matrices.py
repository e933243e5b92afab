"""Matrices as shaded cells: the weights between nodes, and the overlap of two partitions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import CenteredNorm, ListedColormap, LogNorm
from matplotlib.patches import Rectangle

from graphspec.analysis.compare import Compared
from graphspec.graph.graph import Graph
from graphspec.graph.sums import weights_between
from graphspec.io.objects.convert import require_edges
from graphspec.measures.components import components
from graphspec.report.plots import style
from graphspec.report.plots.drawing import SQUARE
from graphspec.runtime.arrays import Floats, Ints

CELLS = 300  # along a side: about a point each, the finest that print shows
SHADED_SPAN = 1e4  # kernel weights fall towards 0 and would leave one shade for all the rest
FRAMED_UP_TO = 200
TICK_DISTANCE = 0.03  # of the side, for each digit: closer numbers would overprint

CLUSTERS, GROUPS = 40, 30  # as many as have room for their names
COUNTS_UP_TO = 18  # cells along a side that still have room for a count
LETTERS_AN_INCH = 12  # of small text, with the colour bar's room taken off


def plot_adjacency(graph: Graph, labels: Ints | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the weights with each cluster as a framed square on the diagonal, hubs first.

    Without `labels` the squares are the components. In a large graph a cell sums the weights
    between two runs of nodes. Rows send and columns receive, if there is a direction, and within a
    cluster the two sides of a two-mode network come one after the other.
    """
    require_edges(graph, "the adjacency plot")
    ax = style.axes(ax, SQUARE)
    n = graph.n_nodes
    group = "Component" if labels is None else "Cluster"
    labels = components(graph).labels if labels is None else labels
    run = -(-n // CELLS)
    cells = _cell_weights(graph, labels, run)
    weights = abs(cells[cells != 0]) if cells.any() else np.ones(1)
    signed = cells.min() < 0
    shaded = signed or weights.min() < weights.max()
    lightest = max(weights.min(), weights.max() / SHADED_SPAN)
    side = len(cells) * run
    image = ax.imshow(
        np.ma.masked_equal(cells, 0),
        cmap="RdBu" if signed else style.SHADES if shaded else ListedColormap([style.BLUE]),
        norm=CenteredNorm() if signed else LogNorm(lightest, weights.max(), clip=True),
        extent=(0, side, side, 0),
        interpolation="none",
    )
    if shaded:
        meaning = "Weight" if graph.weighted else "Edges"
        label = meaning if run == 1 else f"{meaning} in a cell of {run:,} × {run:,} nodes"
        extend = "min" if lightest > weights.min() and not signed else "neither"
        bar = ax.figure.colorbar(image, cax=style.bar_axes(ax), label=label, extend=extend)
        if not signed:
            style.plain_log_ticks(bar.ax.yaxis, lightest, weights.max())
    _frame_clusters(
        ax, np.bincount(labels[labels >= 0]), n, style.INK if signed else style.VERMILION
    )
    ax.spines[:].set(visible=True, color=style.PALE)
    rows, columns = (
        f"{group} that {does}" if "directed" in graph.kind else group
        for does in ("sends", "receives")
    )
    ax.set(xlim=(0, n), ylim=(n, 0), ylabel=rows)
    ax.set_xlabel(f"{columns} (unassigned nodes last)" if labels.min() < 0 else columns)
    style.heading(ax, f"Adjacency matrix in {group.lower()} order")
    return ax


def _cell_weights(graph: Graph, labels: Ints, run: int) -> Floats:
    # Ties in the input's order would draw stripes that are only that order's.
    shuffle = np.random.default_rng(0).permutation(len(labels))
    sides = () if graph.sides is None else (graph.sides,)
    keys = shuffle, -graph.degrees, *sides, components(graph).labels, labels, labels < 0
    cell = np.argsort(np.lexsort(keys)) // run
    if "directed" in graph.kind and graph.arcs is not None:
        return weights_between(graph.arcs, cell, cell, int(cell.max()) + 1).toarray()
    return graph.quotient(cell, int(cell.max()) + 1).toarray()


def _frame_clusters(ax: Axes, sizes: Ints, n: int, color: str) -> None:
    sizes = sizes[:FRAMED_UP_TO]
    starts = np.cumsum(sizes) - sizes
    frames = [Rectangle((at, at), size, size) for at, size in zip(starts, sizes, strict=True)]
    ax.add_collection(PatchCollection(frames, fc="none", ec=color, lw=0.8))
    ticks: dict[str, float] = {}
    last = -np.inf
    for cluster, middle in enumerate(starts + sizes / 2):
        if middle - last >= TICK_DISTANCE * n * max(len(str(cluster)), 1.5):
            ticks[str(cluster)] = last = middle
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(list(ticks.values()), list(ticks), fontsize=style.SMALL_TEXT)


def largest_overlaps(other: Compared) -> tuple[Ints, Ints, Ints]:
    """The largest clusters, the largest other groups, and the nodes that they share.

    The groups are ordered by the cluster that holds most of each, so matches form a diagonal.
    """
    table = other.contingency
    rows = np.sort(np.argsort(-table.sum(axis=1), kind="stable")[:CLUSTERS])
    totals = table.sum(axis=0)
    columns = np.argsort(-totals, kind="stable")[: np.clip(np.count_nonzero(totals), 1, GROUPS)]
    counts = table[rows][:, columns].toarray()
    order = np.argsort(counts.argmax(axis=0), kind="stable")
    return rows, columns[order], counts[:, order]


def plot_contingency(other: Compared, *, ax: Axes | None = None) -> Axes:
    """Draw how each cluster divides among the other partition's groups."""
    ax = style.axes(ax, SQUARE)
    rows, columns, counts = largest_overlaps(other)
    shares = counts / np.maximum(other.contingency.sum(axis=1)[rows], 1)[:, None]
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    ax.figure.colorbar(
        image, cax=style.bar_axes(ax), label="Share of the cluster", format="{x:.0%}"
    )
    letters = int(LETTERS_AN_INCH * ax.bbox.width / ax.figure.dpi)
    if max(counts.shape) <= COUNTS_UP_TO and len(f" {counts.max():,}") * len(columns) <= letters:
        for row, column in zip(*np.nonzero(counts), strict=True):
            color = "white" if shares[row, column] > 0.6 else style.INK
            ax.text(column, row, f"{counts[row, column]:,}", color=color, **style.CENTERED)
    names = [style.short_name(other.score.names[column]) for column in columns]
    style.name_ticks(ax, names, letters)
    ax.set_yticks(range(len(rows)), map(str, rows), fontsize=style.SMALL_TEXT)
    k, groups = other.contingency.shape
    ax.set_xlabel(style.short_name(other.name) + _part(len(columns), groups), **style.literal())
    ax.set_ylabel("Cluster" + _part(len(rows), k))
    ax.spines[:].set(visible=True, color=style.PALE)
    style.heading(ax, f"Shared nodes: ARI {other.ari:.2f}, NMI {other.nmi:.2f}")
    return ax


def _part(shown: int, count: int) -> str:
    return f" (the {shown} largest of {count:,})" if shown < count else ""
