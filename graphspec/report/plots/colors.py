"""A colour for each cluster, such that clusters which lie side by side differ."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from graphspec.report.plots import style
from graphspec.runtime.arrays import Floats, Ints

NEIGHBORS = 8
SAMPLED = 20_000  # nodes, which show well enough where clusters meet
# Two lightnesses of one hue can be told apart, though less well than two hues.
_SAME_HUE = 0.01

_HUES = np.arange(style.SHADE_COUNT) % len(style.COLORS)
_ALIKE = np.where(_HUES[:, None] == _HUES, _SAME_HUE, 0) + np.eye(len(_HUES))


def shades_apart(k: int, *drawings: tuple[Floats, Ints]) -> Ints:
    """Each cluster's argument for `style.cluster_color`, from drawings as places and labels.

    The first clusters keep the palette's order. Each later one takes the colour that is least
    like those it touches, and of equal ones the least used.
    """
    shades = np.arange(k) % len(_HUES)
    if k <= len(style.COLORS):
        return shades
    touching = sparse.csr_array(sum(_contacts(k, *drawing) for drawing in drawings))
    used = np.bincount(shades[: len(style.COLORS)], minlength=len(_HUES))
    for cluster in range(len(style.COLORS), k):
        others = touching.indices[touching.indptr[cluster] : touching.indptr[cluster + 1]]
        clash = _ALIKE[shades[others[others < cluster]]].sum(axis=0)
        shades[cluster] = np.lexsort((used, clash.round(6)))[0]
        used[shades[cluster]] += 1
    return shades


def _contacts(k: int, xy: Floats, labels: Ints) -> sparse.csr_array:
    """Which clusters have nodes, or middles, that are among each other's nearest."""
    rows = np.flatnonzero(labels >= 0)
    rows = rows[:: 1 + len(rows) // SAMPLED]
    present, own, sizes = np.unique(labels[rows], return_inverse=True, return_counts=True)
    middles = np.column_stack([np.bincount(own, axis) / sizes for axis in xy[rows].T])
    contacts = sparse.csr_array((k, k))
    for places, clusters in ((xy[rows], labels[rows]), (middles, present)):
        nearest = KDTree(places).query(places, range(1, min(NEIGHBORS, len(places)) + 1))[1]
        pairs = clusters.repeat(nearest.shape[1]), clusters[nearest.ravel()]
        contacts += sparse.csr_array((np.ones(nearest.size), pairs), (k, k))
    return contacts + contacts.T
