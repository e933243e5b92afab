"""Places in the plane for the nodes of a network. They never depend on the clusters."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.measures.components import components
from graphspec.report.plots.forces import by_neighbors, by_stress, parted
from graphspec.runtime.arrays import Floats, Ints

STRESS_UP_TO = 80  # so few nodes are named, and even edge lengths leave room for that
# Lengths are in units in which a component of n nodes is about √n across.
MARGIN = 0.9
NODE_DISTANCE = 0.3
# Crumbs are drawn as rings, which takes no time however many there are.
RING_UP_TO = 8

# A report draws one graph under several partitions.
_layouts: WeakKeyDictionary[Graph, Floats] = WeakKeyDictionary()


def network_layout(graph: Graph) -> Floats:
    """A force-directed drawing of each component, packed in rows from the largest down."""
    if graph not in _layouts:
        parts = components(graph)
        members = np.split(np.argsort(parts.labels, kind="stable"), np.cumsum(parts.sizes)[:-1])
        drawings = [_draw_component(graph, rows) for rows in members]
        xy = np.empty((graph.n_nodes, 2))
        xy[np.concatenate(members)] = np.concatenate(_pack(drawings))
        _layouts[graph] = xy
    return _layouts[graph]


def _draw_component(graph: Graph, rows: Ints) -> Floats:
    """Coordinates from 0, lying on their long side, in an area that grows with the nodes."""
    n = len(rows)
    if n <= 2 or (n <= RING_UP_TO and graph.n_nodes > 20 * STRESS_UP_TO):
        places = 0.25 * np.sqrt(n) * np.exp(2j * np.pi * np.arange(n) / n)
    else:
        places = (by_stress if n <= STRESS_UP_TO else by_neighbors)(graph.subgraph(rows))
        places -= places.mean()
        places *= np.exp(-0.5j * np.angle((places**2).sum()))
        places = parted(places * (np.sqrt(n) - 0.7) / np.ptp(places.real), NODE_DISTANCE)
    xy = np.column_stack([places.real, places.imag])
    return xy - xy.min(axis=0)


def _pack(drawings: list[Floats]) -> list[Floats]:
    sides = np.array([drawing.max(axis=0) for drawing in drawings]) + MARGIN
    width = max(sides[0, 0], 1.3 * np.sqrt(sides.prod(axis=1).sum()))
    # A giant component gets the first row to itself: crumbs beside it would leave a hole.
    width = sides[0, 0] if sides[0, 0] > 0.6 * width else width
    placed = []
    left = top = row_height = 0.0
    for drawing, (across, down) in zip(drawings, sides, strict=True):
        if left + across > width:
            left, top, row_height = 0.0, top - row_height, 0.0
        placed.append(drawing + np.array([left, top - down]))
        left, row_height = left + across, max(row_height, down)
    return placed
