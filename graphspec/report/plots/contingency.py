"""Our clusters against the groups of another partition."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from graphspec.report.plots import style
from graphspec.runtime.arrays import Ints

if TYPE_CHECKING:
    from graphspec.analysis.compare import Compared

CLUSTERS, GROUPS = 40, 30  # as many as have room for their names
COUNTS_UP_TO = 18  # cells along a side that still have room for a count
LETTERS_ACROSS = 60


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
    ax = style.axes(ax, style.SQUARE)
    rows, columns, counts = largest_overlaps(other)
    shares = counts / np.maximum(other.contingency.sum(axis=1)[rows], 1)[:, None]
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    ax.figure.colorbar(
        image, cax=style.bar_axes(ax), label="Share of the cluster", format="{x:.0%}"
    )
    if (
        max(counts.shape) <= COUNTS_UP_TO
        and len(f"{counts.max():,}") * len(columns) <= LETTERS_ACROSS
    ):
        for row, column in zip(*np.nonzero(counts), strict=True):
            color = "white" if shares[row, column] > 0.6 else style.INK
            ax.text(column, row, f"{counts[row, column]:,}", color=color, **style.CENTERED)
    names = [style.short_name(other.score.names[column]) for column in columns]
    style.name_ticks(ax, names, LETTERS_ACROSS)
    ax.set_yticks(range(len(rows)), map(str, rows), fontsize=style.SMALL_TEXT)
    k, groups = other.contingency.shape
    ax.set_xlabel(style.short_name(other.name) + _part(len(columns), groups), **style.literal())
    ax.set_ylabel("Cluster" + _part(len(rows), k))
    ax.spines[:].set(visible=True, color=style.PALE)
    style.heading(ax, f"Shared nodes: ARI {other.ari:.2f}, NMI {other.nmi:.2f}")
    return ax


def _part(shown: int, count: int) -> str:
    return f" (the {shown} largest of {count:,})" if shown < count else ""
