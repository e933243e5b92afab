"""Places in the plane for the nodes of a network. They never depend on the clusters.

While a component is drawn, its places are complex numbers: x + iy.
"""

from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from graphspec.graph.graph import Graph
from graphspec.measures.components import components
from graphspec.runtime.arrays import Floats, Ints

STRESS_UP_TO = 80  # so few nodes are named, and even edge lengths leave room for that
# Lengths are in units in which a component of n nodes is about √n across.
MARGIN = 0.9
NODE_DISTANCE = 0.3
# Crumbs are drawn as rings, which takes no time however many there are.
RING_UP_TO = 8
# With this share of all pairs, as among correlations, each node is held by its heaviest edges.
FULL, HOLDING_EDGES = 0.75, 10

# A report draws one graph under several partitions.
_layouts: WeakKeyDictionary[Graph, Floats] = WeakKeyDictionary()

Places = NDArray[np.complex128]

PIVOTS = 40  # breadth-first searches for the first sketch; more change it little
STRESS_STEPS = 150
# Steps, and the factor on attraction: groups gather first, and then spread out.
SCHEDULE = ((100, 6.0), (200, 1.3))
MOMENTUM = 0.8
PULLING_EDGES = 60_000  # of more, a weighted sample pulls
CELL = 0.7  # the grid on which repulsion is summed; the kernel's width is 1
MOST_CELLS = 160
PARTING_STEPS = 25


def network_layout(graph: Graph) -> Floats:
    """A force-directed drawing of each component, packed in rows from the largest down."""
    if graph not in _layouts:
        parts = components(held := _skeleton(graph))
        members = np.split(np.argsort(parts.labels, kind="stable"), np.cumsum(parts.sizes)[:-1])
        drawings = [_draw_component(held, rows) for rows in members]
        xy = np.empty((graph.n_nodes, 2))
        xy[np.concatenate(members)] = np.concatenate(_pack(drawings))
        _layouts[graph] = xy
    return _layouts[graph]


def heaviest_links(between: sparse.csr_array, each: int) -> sparse.coo_array:
    """The upper triangle of some weights, cut to the heaviest few of each row."""
    links = sparse.coo_array(sparse.triu(between, 1))
    ends, weights = np.append(links.row, links.col), np.tile(links.data, 2)
    order = np.lexsort((-weights, ends))
    rank = np.arange(len(ends)) - np.searchsorted(ends[order], ends[order])
    kept = np.unique(order[rank < each] % max(links.nnz, 1))
    return sparse.coo_array((links.data[kept], (links.row[kept], links.col[kept])), links.shape)


def _skeleton(graph: Graph) -> Graph:
    """The edges that hold nodes together: the positive ones, or in a full graph the heaviest."""
    friends, n = graph.by_sign[0] if graph.signed else graph, graph.n_nodes
    if not (graph.weighted and n > 4 * HOLDING_EDGES and graph.n_edges > FULL * n * (n - 1) / 2):
        return friends
    links = heaviest_links(friends.adjacency, HOLDING_EDGES)
    return Graph(sparse.csr_array(links + links.T), graph.names)


def _draw_component(graph: Graph, rows: Ints) -> Floats:
    """Coordinates from 0, lying on their long side, in an area that grows with the nodes."""
    n = len(rows)
    if n <= 2 or (n <= RING_UP_TO and graph.n_nodes > 20 * STRESS_UP_TO):
        places = 0.25 * np.sqrt(n) * np.exp(2j * np.pi * np.arange(n) / n)
    else:
        places = (_by_stress if n <= STRESS_UP_TO else _by_neighbors)(graph.subgraph(rows))
        places -= places.mean()
        places *= np.exp(-0.5j * np.angle((places**2).sum()))
        places = _parted(places * (np.sqrt(n) - 0.7) / np.ptp(places.real), NODE_DISTANCE)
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


def _by_stress(graph: Graph) -> Places:
    """Make distances on the page match the hops between nodes, the short ones best."""
    hops = shortest_path(graph.adjacency, unweighted=True)
    weights = np.divide(1, hops**2, out=np.zeros_like(hops), where=hops > 0)
    solve = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rcond=1e-10, hermitian=True)
    places = _sketch(graph)
    for _ in range(STRESS_STEPS):
        directions = np.exp(1j * np.angle(places[:, None] - places))
        places = solve @ (weights * hops * directions).sum(axis=1)
    return places


def _by_neighbors(graph: Graph) -> Places:
    """t-SNE with the edges as its neighbours, which keeps dense groups together and apart."""
    n = graph.n_nodes
    source, target, pull = _pulling_edges(graph)
    # A node's step is divided by its total pull, so that hubs do not overshoot.
    mass = np.bincount(source, pull, n) + np.bincount(target, pull, n) + 0.5 / n
    places, velocity = _sketch(graph), np.zeros(n, dtype=complex)
    for steps, exaggeration in SCHEDULE:
        for _ in range(steps):
            apart = places[target] - places[source]
            force = pull * apart / (1 + apart.real**2 + apart.imag**2)
            attraction = _sums(source, force, n) - _sums(target, force, n)
            velocity = MOMENTUM * velocity + (attraction + _repulsion(places) / exaggeration) / mass
            places = places + velocity
    return places


def _parted(places: Places, distance: float) -> Places:
    """Push nodes that are closer than ``distance`` away from each other."""
    n = len(places)
    # Nodes on one spot have no direction to part in.
    places = places + 0.01 * distance * np.exp(1j * np.arange(n))
    for _ in range(PARTING_STEPS):
        xy = np.column_stack([places.real, places.imag])
        nearest = KDTree(xy).query(xy, min(n, 5))[1][:, 1:]
        apart = places[:, None] - places[nearest]
        overlap = np.maximum(distance - np.abs(apart), 0)
        places = places + 0.5 * (overlap * np.exp(1j * np.angle(apart))).sum(axis=1)
    return places


def _sketch(graph: Graph) -> Places:
    """Classical scaling of the hops to a few pivots: a start without folds or twists."""
    random = np.random.default_rng(0)
    pivots = random.permutation(graph.n_nodes)[:PIVOTS]
    squares = shortest_path(graph.adjacency, unweighted=True, indices=pivots).T ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    xy = squares @ np.linalg.eigh(squares.T @ squares)[1][:, -2:]
    # Nodes with the same neighbours would start on one spot, where no force parts them.
    return (xy / xy.std() + random.normal(scale=0.05, size=xy.shape)) @ np.array([1, 1j])


def _pulling_edges(graph: Graph) -> tuple[Ints, Ints, Floats]:
    """Each node shares one unit of pull among its edges; all of it sums to ½."""
    source, target, weight = graph.edges()
    pull = weight / graph.degrees[source] + weight / graph.degrees[target]
    pull /= 2 * pull.sum()
    if len(pull) <= PULLING_EDGES:
        return source, target, pull
    chance = np.minimum(2 * PULLING_EDGES * pull, 1)
    kept = np.random.default_rng(0).random(len(pull)) < chance
    return source[kept], target[kept], pull[kept] / chance[kept]


def _sums(rows: Ints, values: Places, n: int) -> Places:
    return np.bincount(rows, values.real, n) + 1j * np.bincount(rows, values.imag, n)


def _repulsion(places: Places) -> Places:
    """Σ_j q_ij² (y_i - y_j) / Σ_ij q_ij with q = 1 / (1 + d²), as a convolution on a grid."""
    xy = np.array([places.real - places.real.min(), places.imag - places.imag.min()])
    # Few distinct cell sizes and sides occur, so that their kernels are reused.
    cell = CELL * 1.25 ** np.ceil(np.log(max(xy.max() / CELL / MOST_CELLS, 1)) / np.log(1.25))
    side = 32 * (int(xy.max() / cell + 1) // 16 + 1)
    fraction, whole = np.modf(xy / cell)
    corner = (whole[0] * side + whole[1]).astype(int)
    corners = corner + np.array([0, 1, side, side + 1])[:, None]
    across, up = ([1 - part, part] for part in fraction)
    shares = np.array([x * y for x in across for y in up])
    density = np.bincount(corners.ravel(), shares.ravel(), side**2).astype(np.float32)
    transform = fft.fft2(density.reshape(side, side))
    closeness, push = _kernels(side, cell)
    total = (closeness * np.abs(transform) ** 2).sum() / side**2
    field = fft.ifft2(transform * push).ravel()
    return (field[corners] * shares).sum(axis=0) / max(total - 0.8 * len(places), 0.2 * total)


@lru_cache(maxsize=2)
def _kernels(side: int, cell: float) -> tuple[Floats, Places]:
    steps = fft.fftfreq(side, 1 / (side * cell))
    apart = (steps[:, None] + 1j * steps).astype(np.complex64)
    closeness = 1 / (1 + np.abs(apart) ** 2)
    return fft.fft2(closeness).real, fft.fft2(closeness**2 * apart)
