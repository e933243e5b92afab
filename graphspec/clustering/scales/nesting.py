"""Groups within groups: the levels above and below a partition that the edges bear out."""

import numpy as np
from scipy import sparse

from graphspec.clustering.refine.coarsening import CoarseGraph, renumbered
from graphspec.clustering.scales.joining import pieces
from graphspec.clustering.scales.resolutions import Resolutions
from graphspec.runtime.arrays import Ints

# Fewer nodes than this cannot form two groups, nor fewer groups than this two pairs.
_LEAST_NODES = 6
_LEAST_GROUPS = 4


def coarser_levels(graph: CoarseGraph, labels: Ints, seed: int) -> list[Ints]:
    """Ever coarser unions of the clusters, fine to coarse.

    Each level is fitted to the edges between the clusters of the last. The edges inside them
    would speak for any union whatever.
    """
    levels: list[Ints] = []
    while True:
        clusters = graph.contract(labels)
        joined = _groups_inside(
            clusters,
            pieces(clusters, np.zeros(len(clusters.masses), dtype=np.int32)),
            _LEAST_GROUPS,
            seed,
        )
        if joined is None:
            return levels
        # Where a piece has no groups, its clusters stay apart.
        labels = renumbered(
            np.where(joined < 0, joined.max() + 1 + np.arange(len(joined)), joined)
        )[labels]
        levels.append(labels)


def finer_levels(graph: CoarseGraph, labels: Ints, seed: int) -> list[Ints]:
    """Ever finer groups inside the clusters, coarse to fine."""
    levels: list[Ints] = []
    while (finest := split_by_fit(graph, labels, seed)) is not None:
        between = coarser_levels(graph.inside(labels), finest, seed)
        levels += [*reversed(between), finest]
        labels = finest
    return levels


def split_by_fit(
    graph: CoarseGraph, labels: Ints, seed: int, least: int = _LEAST_NODES
) -> Ints | None:
    """The connected clusters, with those of `least` nodes split into their groups; None if none."""
    found = _groups_inside(graph, labels, max(least, _LEAST_NODES), seed)
    return (
        None if found is None else renumbered(np.where(found < 0, labels, labels.max() + 1 + found))
    )


def _groups_inside(graph: CoarseGraph, parts: Ints, least: int, seed: int) -> Ints | None:
    """The groups beyond chance in each part, with -1 where it has none; None if none has."""
    n = len(parts)
    order = np.argsort(parts, kind="stable")
    matrix = sparse.csr_array(graph.edges[::-1], shape=(n, n))[order][:, order]
    groups, sizes = np.full(n, -1), np.bincount(parts)
    for end, size in zip(sizes.cumsum()[sizes >= least], sizes[sizes >= least], strict=True):
        rows = slice(end - size, end)
        scales = Resolutions(CoarseGraph.from_matrix(matrix[rows, rows]), seed)
        if 1 < scales.best.k < size and scales.best.fit.saved > 0:
            groups[order[rows]] = groups.max() + 1 + scales.best.labels
    return groups if groups.max() >= 0 else None
