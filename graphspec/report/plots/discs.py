"""The map of clusters: a disc for each, near those that it is most linked to."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.report.plots.layout import heaviest_links, network_layout
from graphspec.runtime.arrays import Floats, Ints

LINKS_PER_DISC = 3
SEPARATION = 1.25  # centres stay this many times their two radii apart, so that links show
SIDE = 3.6  # of the map, in radii of a disc that held every node
_DIRECTIONS = np.exp(2j * np.pi * np.arange(24) / 24)


@dataclass(frozen=True)
class ClusterMap:
    """The largest clusters' numbers, sizes, centres and radii, and the links among them to draw."""

    clusters: Ints
    sizes: Ints
    centers: Floats
    radii: Floats
    links: sparse.coo_array


def cluster_map(graph: Graph, labels: Ints, most: int, smallest_radius: float = 0) -> ClusterMap:
    """Place the ``most`` largest clusters. A disc that held all their nodes would have radius 1."""
    all_sizes = np.bincount(labels[labels >= 0])
    shown = np.argsort(-all_sizes, kind="stable")[:most]
    sizes = all_sizes[shown]
    between = (graph.by_sign[0] if graph.signed else graph).quotient(labels, len(all_sizes))
    links = heaviest_links(between[shown][:, shown], LINKS_PER_DISC)
    radii = np.maximum(np.sqrt(sizes / sizes.sum()), smallest_radius)
    wanted = network_layout(Graph(sparse.csr_array(links + links.T), shown)) @ np.array([1, 1j])
    wanted -= wanted.mean()
    wanted *= SIDE / np.sqrt(12) / (wanted.std() or 1) * np.sqrt(radii @ radii)
    places = _without_overlap(wanted, SEPARATION * radii)
    return ClusterMap(shown, sizes, np.column_stack([places.real, places.imag]), radii, links)


def _without_overlap(wanted: np.ndarray, radii: Floats) -> np.ndarray:
    """Put each disc in turn on the nearest free spot to where it is wanted."""
    places = wanted.copy()
    for disc in range(1, len(places)):
        room, distances = radii[:disc] + radii[disc], np.abs(places[:disc] - wanted[disc])
        for ring in count():
            reach = radii[disc] * (1.15**ring - 1) * 2
            near = np.abs(distances - reach) < room
            spots = wanted[disc] + reach * _DIRECTIONS * np.exp(1j * ring)
            free = (np.abs(spots[:, None] - places[:disc][near]) >= room[near]).all(axis=1)
            if free.any():
                places[disc] = min(spots[free], key=abs)
                break
    return places
