"""Nodes in the plane, told apart by colour, marker and the cluster's number."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.lines import Line2D
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import cdist

from graphspec.clustering.cluster import Embedding
from graphspec.report.plots import style
from graphspec.report.plots.colors import shades_apart
from graphspec.report.plots.drawing import SQUARE
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.messages import counted

LEGEND_UP_TO = len(style.COLORS)  # with more clusters, numbers in the picture read better
FEW_NODES = 200  # among so few, a number would hide a node that counts, so the key grows instead
NUMBERED_UP_TO = 60
TITLES_UP_TO, TITLE_LENGTH = 30, 36  # lines and letters of the list of titles
CELLS = 1_000  # along a side: points that share a cell and a look print as one
FULL_SIDE = 4.0  # inches; markers shrink on a smaller panel
THINNED_ABOVE = 20_000
LETTER_WIDTH, LINE_HEIGHT = 5.0, 9.5  # points, of small text
# Where a name is tried, in half its own width and height from the node: above, below, aside.
SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0))
NUMBER_RADIUS = 0.02  # of the picture's side: a smaller cluster would hide under its number
NODE_RADIUS = 4.5  # points


def scatter_clusters(
    ax: Axes,
    xy: Floats,
    labels: Ints | None,
    *,
    names: Sequence[str] = (),
    titles: Sequence[str] = (),
    unassigned: str = "in no cluster",
    sides: Bools | None = None,
) -> None:
    """Draw the rows of `xy` by cluster, with a key or with each cluster's number.

    With ``sides``, the markers tell those apart, and only the colours the clusters.
    """
    clusters = np.zeros(len(xy), dtype=int) if labels is None else labels
    k = int(clusters.max()) + 1
    names, titles = names or [str(cluster) for cluster in range(k)], titles or [""] * k
    sparse = len(xy) <= FEW_NODES
    keyed = k <= (3 if sparse else 1) * LEGEND_UP_TO
    shades = np.arange(k) if keyed else shades_apart(k, (xy, clusters))
    # A look is a colour and a marker, as one number.
    looks = shades * len(style.MARKERS) + np.arange(k) // len(style.COLORS) % len(style.MARKERS)
    look_of = np.append(looks, -1)[clusters]
    if sides is not None:
        look_of = np.append(shades, -1)[clusters] * len(style.MARKERS) + sides
    visible = (
        _one_for_each_spot(xy, look_of, CELLS) if len(xy) > THINNED_ABOVE else np.arange(len(xy))
    )
    # An embedding may put a whole cluster on one spot, which must not be a speck.
    size = _marker_size(ax, len(_one_for_each_spot(xy[visible], look_of[visible], CELLS // 3)))
    key: dict[int, tuple[Line2D, str]] = {}
    for look in np.unique(look_of).tolist():
        shade, marker = divmod(look, len(style.MARKERS))
        (markers,) = ax.plot(
            *xy[visible[look_of[visible] == look]].T,
            linestyle="none",
            marker=style.MARKERS[marker * (look >= 0 or sides is not None)],
            ms=size,
            color=style.cluster_color(shade),
            mec="white",
            snap=False,
            mew=size / 14 if size > 3 else 0,
            rasterized=len(xy) > style.RASTER_ABOVE,
        )
        if look < 0 or keyed:
            entry = unassigned if look < 0 else _entry(names[shade], titles[shade])
            key.setdefault(shade, (markers, entry))
    if labels is None:
        return
    if not keyed:
        numbered = _write_numbers(
            ax, xy, labels, names, shades, TITLES_UP_TO if any(titles) else NUMBERED_UP_TO
        )
        write_titles(ax, [names[one] for one in numbered], [titles[one] for one in numbered])
    if key:
        legend = ax.legend(
            *zip(*key.values(), strict=True),
            title="Cluster" if keyed else None,
            title_fontsize=style.SMALL_TEXT,
            alignment="left",
            frameon=False,
            fontsize=style.SMALL_TEXT,
            markerscale=6 / size,
            handletextpad=0.1,
            borderaxespad=0,
            loc="upper left" if keyed else "lower left",
            bbox_to_anchor=(1, 1 if keyed else 0),
        )
        for text in legend.get_texts():
            text.set(**style.literal())


def scatter_values(ax: Axes, xy: Floats, values: Floats, title: str) -> None:
    """Draw the rows of `xy` in a scale of colours, which parts at 0 if both signs occur."""
    known = np.isfinite(values)
    signed = values[known].min() < 0 < values[known].max()
    size = _marker_size(ax, len(xy))
    points = ax.scatter(
        xy[:, 0],
        xy[:, 1],
        c=np.ma.masked_invalid(values),
        cmap=colormaps["RdBu_r" if signed else "viridis"].with_extremes(bad=style.PALE),
        norm=CenteredNorm() if signed else None,
        s=size**2,
        edgecolors=style.GREY,
        linewidths=size / 14 if size > 3 else 0,
        plotnonfinite=True,
        zorder=2,
        rasterized=len(xy) > style.RASTER_ABOVE,
    )
    ax.figure.colorbar(points, cax=style.bar_axes(ax)).set_label(title, **style.literal())


def _marker_size(ax: Axes, count: int) -> float:
    return style.marker_size(count) * min(1, min(ax.bbox.size) / ax.figure.dpi / FULL_SIDE) ** 0.5


def _entry(name: str, title: str) -> str:
    return f"{name}  {style.short_name(title, TITLE_LENGTH)}" if title else name


def write_titles(ax: Axes, names: Sequence[str], titles: Sequence[str]) -> None:
    """List beside the picture what its first clusters are called."""
    entries = [_entry(name, title) for name, title in zip(names, titles, strict=True) if title]
    if entries:
        more = [f"and {len(entries) - TITLES_UP_TO} more"] * (len(entries) > TITLES_UP_TO)
        look = {"va": "top", "fontsize": style.SMALL_TEXT, "linespacing": 1.3, **style.literal()}
        ax.text(1.01, 1, "\n".join(entries[:TITLES_UP_TO] + more), transform=ax.transAxes, **look)


def _write_numbers(
    ax: Axes, xy: Floats, labels: Ints, names: Sequence[str], shades: Ints, most: int
) -> list[int]:
    """Write the largest clusters' names where each is densest, and return those clusters."""
    sizes = np.bincount(labels[labels >= 0])
    largest = np.sort(np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes))])
    hearts, radii = zip(*(_heart(xy[labels == cluster]) for cluster in largest), strict=True)
    colors = [style.cluster_color(shade) for shade in shades[largest]]
    hidden = np.array(radii) < NUMBER_RADIUS * np.ptp(xy, axis=0).max()
    write_apart(ax, np.array(hearts), [names[one] for one in largest], colors=colors, aside=hidden)
    return largest.tolist()


def _heart(members: Floats) -> tuple[Floats, float]:
    """The member with half of the others nearest to it, and how far they reach."""
    sample = members[:: 1 + len(members) // 200]
    reach = np.median(cdist(sample, sample), axis=1)
    return sample[reach.argmin()], float(reach.min())


def write_apart(
    ax: Axes,
    xy: Floats,
    texts: Sequence[str],
    *,
    colors: Sequence[str] | None = None,
    aside: Bools | None = None,
) -> None:
    """Write each text beside its point, where there is room.

    With ``colors`` it stands on the point, on a ground of its colour. If it must stand ``aside``
    or finds no room there, a line leads to the point.
    """
    ax.autoscale_view()
    ax.apply_aspect()
    anchors = ax.transData.transform(xy) * 72 / ax.figure.dpi
    # Boxes are a centre and half the two sides, in points. Texts keep off these points too.
    nodes = np.column_stack([anchors, np.full(anchors.shape, 0.6 * NODE_RADIUS)])
    boxes = nodes if aside is None else nodes[aside]
    for index, (anchor, text) in enumerate(zip(anchors, texts, strict=True)):
        half = np.array([LETTER_WIDTH * len(text), LINE_HEIGHT]) / 2 + (1.5 if colors else 0)
        for side in ((0, 0), *SIDES) if colors else SIDES:
            offset = np.array(side) * (half + NODE_RADIUS)
            if (np.abs(boxes[:, :2] - anchor - offset) >= boxes[:, 2:] + half).any(axis=1).all():
                boxes = np.vstack([boxes, [*(anchor + offset), *half]])
                _write(ax, text, xy[index], offset, colors[index] if colors else None)
                break


def _write(ax: Axes, text: str, point: Floats, offset: Floats, color: str | None) -> None:
    # A ground instead of an outline, which would turn the letters into shapes in SVG and PDF.
    ground = {"fc": color, "ec": "white"} if color else {"fc": "white", "ec": "none", "alpha": 0.6}
    leader = {"arrowstyle": "-", "color": style.INK, "lw": 0.6, "shrinkA": 0, "shrinkB": 0}
    ax.annotate(
        text,
        tuple(point),
        xytext=tuple(offset),
        textcoords="offset points",
        color=style.ink_on(color) if color else style.INK,
        bbox={"boxstyle": "round,pad=0.2,rounding_size=0.4", **ground},
        arrowprops=leader if color and offset.any() else None,
        in_layout=not color,
        zorder=3 if color else 1.5,
        **style.CENTERED,
        **style.literal(),
    )


def in_the_plane(rows: Floats, name: str) -> tuple[Floats, str, str]:
    """Two coordinates for each row, and the names of the two axes.

    One column is drawn against its rank; more than two go onto their first principal axes.
    """
    if rows.shape[1] == 1:
        rank = np.argsort(np.argsort(rows[:, 0], kind="stable"))
        return np.column_stack([rank, rows[:, 0]]), "Rank", f"{name} 1"
    if rows.shape[1] == 2:
        return rows, f"{name} 1", f"{name} 2"
    centered = rows - rows.mean(axis=0)
    scaled = centered / (np.abs(centered).max() or 1.0)
    # The smaller of the two Gram matrices: gene tables have far more columns than rows.
    wide = rows.shape[1] > len(rows) > 1
    variances, vectors = np.linalg.eigh(scaled @ scaled.T if wide else scaled.T @ scaled)
    directions = np.linalg.qr(scaled.T @ vectors[:, :-3:-1])[0] if wide else vectors[:, :-3:-1]
    shares = np.abs(variances[:-3:-1]) / (variances.sum() or 1.0)
    first, second = (f"Principal axis {i + 1} ({shares[i]:.0%} of variance)" for i in range(2))
    return centered @ directions, first, second


def _one_for_each_spot(xy: Floats, look_of: Ints, cells: int) -> Ints:
    """One row for each look in each cell of a grid."""
    span = np.ptp(xy, axis=0)
    column, row = ((xy - xy.min(axis=0)) / np.where(span > 0, span, 1) * (cells - 1)).astype(int).T
    return np.unique((look_of * cells + row) * cells + column, return_index=True)[1]


def place_coordinates(ax: Axes, rows: Floats, columns: Sequence[str] = ()) -> Floats:
    """The nodes' own coordinates in the plane, with the axes named after them."""
    xy, x_name, y_name = in_the_plane(rows, "Coordinate")
    if len(columns) == 2:
        x_name, y_name = map(style.short_name, columns)
    ax.set_xlabel(x_name, **style.literal())
    ax.set_ylabel(y_name, **style.literal())
    if rows.shape[1] > 1:
        ax.set_aspect("equal", adjustable="datalim")
    return xy


def in_clusters(labels: Ints | None) -> str:
    """The end of a title, such as `` in 3 clusters``."""
    return "" if labels is None else f" in {counted(int(labels.max()) + 1, 'cluster')}"


def plot_embedding(
    embedding: Embedding, labels: Ints | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the embedded nodes, by cluster if ``labels`` are given."""
    ax = style.axes(ax, SQUARE)
    embedded = np.isfinite(embedding.coordinates).all(axis=1)
    rows = embedding.coordinates[embedded]
    labels = None if labels is None else labels[embedded]
    dimensions = counted(rows.shape[1], "dimension")
    # A constant eigenvector would spend an axis on rounding errors.
    varies = np.ptp(rows, axis=0) > 1e-9 * np.abs(rows).max()
    rows = rows[:, varies] if varies.any() else rows
    k = 0 if labels is None else len(np.unique(labels[labels >= 0]))
    if labels is not None and 3 < k <= min(rows.shape[1] + 1, NUMBERED_UP_TO):
        xy = _around_a_circle(rows, labels)
        style.without_axes(ax)
        style.footnote(
            ax, "The linear projection that comes closest to putting the clusters on a circle."
        )
    else:
        xy, x_name, y_name = in_the_plane(rows, "Coordinate")
        ax.set(xlabel=x_name, ylabel=y_name)
    sides = embedding.graph.sides
    scatter_clusters(ax, xy, labels, sides=None if sides is None else sides[embedded])
    style.heading(ax, f"Spectral embedding ({embedding.method}, {dimensions})")
    return ax


def _around_a_circle(rows: Floats, labels: Ints) -> Floats:
    """k clusters lie near the corners of a simplex, which principal axes would pile up."""
    _, clusters, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centers = np.column_stack([np.bincount(clusters, column) / sizes for column in rows.T])
    alike_together = leaves_list(linkage(centers, "average", optimal_ordering=True))
    angles = 2 * np.pi * np.argsort(alike_together) / len(centers)
    circle = np.column_stack([np.sin(angles), np.cos(angles)])
    # Least squares from each node to its cluster's place, every cluster counting the same.
    rows, centers = rows - centers.mean(axis=0), centers - centers.mean(axis=0)
    gram = rows.T @ (rows / sizes[clusters, None])
    return rows @ np.linalg.lstsq(gram, centers.T @ circle, 1e-10)[0]
