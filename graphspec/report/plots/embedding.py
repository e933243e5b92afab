"""The spectral embedding, in which the clusters were looked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from scipy.cluster.hierarchy import leaves_list, linkage

from graphspec.report.plots import style
from graphspec.report.plots.scatter import NUMBERED_UP_TO, in_the_plane, scatter_clusters
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    from graphspec.clustering.cluster import Embedding


def plot_embedding(
    embedding: Embedding, labels: Ints | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the embedded nodes, by cluster if ``labels`` are given."""
    ax = style.axes(ax, style.SQUARE)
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
    scatter_clusters(ax, xy, labels)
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
