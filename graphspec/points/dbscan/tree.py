"""DBSCAN on a k-d tree, which never lists the pairs of a dense region.

Counting stops at min_points. Cores are joined from the leaves upwards, and two branches whose
cores are already in one cluster are not compared. Node i has the children 2i and 2i + 1.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from graphspec.points.distances import Radius
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import inlined, kernel
from graphspec.runtime.threads import parallel_map, row_chunks

LEAF_POINTS = 16
# The points of one task: enough to hide its start, few enough to share out evenly.
TASK_POINTS = 4096
# A walk down one tree, or two at once, never holds more nodes than this.
_STACK = 128
# What stands for a node's cores, where it is not one of them that shares a cluster with all.
_NO_CORES, _SEVERAL_CLUSTERS = -1, -2


@dataclass(frozen=True, eq=False)
class DensityTree:
    """``points`` are the input's ``rows``; node i holds spans[i] of them inside boxes[i]."""

    points: Floats
    rows: Ints
    spans: Ints
    boxes: Floats
    radius: Radius

    @classmethod
    def build(cls, points: Floats, radius: Radius) -> "DensityTree":
        """Halve the points along their widest axis until the parts are small."""
        n, width = points.shape
        nodes = 2 << ((n - 1) // LEAF_POINTS).bit_length()
        spans, boxes = np.full((nodes, 2), [0, n]), np.empty((nodes, 2, width))
        tree = cls(points.copy(), np.arange(n), spans, boxes, radius)
        for level in tree._levels():
            parallel_map(partial(_split, tree.points, tree.rows, spans, boxes), level)
        return tree

    def wasted_share(self, probes: int) -> float:
        """The share of all points that a search measures in vain, from a few trials.

        Those that it finds are no cost: where they are many, searches stop early.
        """
        n = len(self.points)
        queries = np.linspace(0, n - 1, probes).astype(np.int64)
        found, _, measured = self._search(queries, n, np.zeros(n, dtype=bool))
        return (measured - found.sum()) / (probes * n)

    def cluster(self, min_points: int) -> tuple[Ints, Bools]:
        """In the input's order: an id for each point's cluster, -1 for noise, and the cores."""
        n = len(self.points)
        core = self._search(np.arange(n), min_points, np.zeros(n, dtype=bool))[0] >= min_points
        parent, leaders = np.arange(n), np.empty(len(self.spans), dtype=np.int64)
        for level in reversed(self._levels()):
            # The nodes of one level share no point, so threads never touch the same set.
            parallel_map(partial(_join, *self._geometry, core, parent, leaders), level)
        while not np.array_equal(parent, grandparent := parent[parent]):
            parent = grandparent
        others = np.flatnonzero(~core)
        nearest = self._search(others, min_points, core)[1]
        parent[others] = np.where(nearest >= 0, parent[nearest], -1)
        places = np.empty(n, dtype=np.int64)
        places[self.rows] = np.arange(n)
        return parent[places], core[places]

    @property
    def _geometry(self) -> tuple[Floats, Ints, Floats, float, float]:
        return self.points, self.spans, self.boxes, self.radius.metric.power, self.radius.bound

    def _levels(self) -> list[list[Ints]]:
        """The nodes of each level from the root down, cut into tasks."""
        tasks = len(self.points) // TASK_POINTS + 1
        widths = [2**depth for depth in range(len(self.spans).bit_length() - 1)]
        return [np.array_split(np.arange(w, 2 * w), min(w, tasks)) for w in widths]

    def _search(self, queries: Ints, limit: int, core: Bools) -> tuple[Ints, Ints, int]:
        counts, nearest = np.empty_like(queries), np.empty_like(queries)

        def search(part: slice) -> int:
            return _count(
                *self._geometry, self.rows, core, limit, queries[part], counts[part], nearest[part]
            )

        return counts, nearest, sum(parallel_map(search, row_chunks(len(queries), TASK_POINTS)))


@kernel(always=True)
def _split(points: Floats, rows: Ints, spans: Ints, boxes: Floats, nodes: Ints) -> None:
    """Find each node's box, and move the lower half along its widest axis to the front."""
    for node in nodes:
        start, stop = spans[node, 0], spans[node, 1]
        widest, extent = 0, 0.0
        for axis in range(points.shape[1]):
            low, high = np.inf, -np.inf
            for i in range(start, stop):
                low, high = min(low, points[i, axis]), max(high, points[i, axis])
            boxes[node, 0, axis], boxes[node, 1, axis] = low, high
            if high - low > extent:
                widest, extent = axis, high - low
        if 2 * node < len(spans):
            middle = (start + stop) // 2
            spans[2 * node, 0], spans[2 * node, 1] = start, middle
            spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop
            _select(points, rows, widest, start, stop - 1, middle)


@inlined
def _select(points: Floats, rows: Ints, axis: int, left: int, right: int, rank: int) -> None:
    """Hoare's selection. The pivot's place is scrambled, so that no order of rows is slow."""
    while left < right:
        pivot = points[left + (40503 * left + 9973 * right) % (right - left + 1), axis]
        i, j = left, right
        while i <= j:
            while points[i, axis] < pivot:
                i += 1
            while points[j, axis] > pivot:
                j -= 1
            if i <= j:
                rows[i], rows[j] = rows[j], rows[i]
                for other in range(points.shape[1]):
                    points[i, other], points[j, other] = points[j, other], points[i, other]
                i, j = i + 1, j - 1
        if j < rank:
            left = i
        if rank < i:
            right = j


@kernel(always=True)
def _count(
    points: Floats,
    spans: Ints,
    boxes: Floats,
    power: float,
    bound: float,
    rows: Ints,
    core: Bools,
    limit: int,
    queries: Ints,
    counts: Ints,
    nearest: Ints,
) -> int:
    """Count each query's neighbours up to ``limit``, and find the nearest core among them.

    Returns the number of distances measured.
    """
    stack, measured = np.empty(_STACK, dtype=np.int64), 0
    for place, i in enumerate(queries):
        count, best, least = 0, -1, np.inf
        stack[0], size = 1, 1
        while size and count < limit:
            size -= 1
            node = stack[size]
            if _point_to_box(points, i, boxes, node, power) > bound:
                continue
            if 2 * node < len(spans):
                # The query's own side is searched first, as it soonest reaches the limit.
                side = int(i >= spans[2 * node, 1])
                stack[size], stack[size + 1] = 2 * node + 1 - side, 2 * node + side
                size += 2
                continue
            measured += spans[node, 1] - spans[node, 0]
            for j in range(spans[node, 0], spans[node, 1]):
                total = _point_to_point(points, i, j, power)
                count += total <= bound
                if (
                    core[j]
                    and total <= min(bound, least)
                    and (total < least or rows[j] < rows[best])
                ):
                    best, least = j, total
        counts[place], nearest[place] = count, best
    return measured


@kernel(always=True)
def _join(
    points: Floats,
    spans: Ints,
    boxes: Floats,
    power: float,
    bound: float,
    core: Bools,
    parent: Ints,
    leaders: Ints,
    nodes: Ints,
) -> None:
    """Unite the cores within reach across each node's two halves, or inside it if a leaf."""
    stack = np.empty((_STACK, 2), dtype=np.int64)
    for node in nodes:
        leaf = 2 * node >= len(spans)
        stack[0, 0], stack[0, 1] = (node, node) if leaf else (2 * node, 2 * node + 1)
        size, leaders[node] = 1, _SEVERAL_CLUSTERS
        while size:
            size -= 1
            a, b = stack[size, 0], stack[size, 1]
            if _settled(parent, leaders[a], leaders[b]) or _box_to_box(boxes, a, b, power) > bound:
                continue
            if 2 * a < len(spans):
                for pair in range(4):
                    stack[size, 0], stack[size, 1] = 2 * a + pair // 2, 2 * b + pair % 2
                    size += 1
                continue
            for i in range(spans[a, 0], spans[a, 1]):
                if core[i] and _point_to_box(points, i, boxes, b, power) <= bound:
                    root = _root(parent, i)
                    for j in range(max(spans[b, 0], i + 1), spans[b, 1]):
                        if core[j] and _point_to_point(points, i, j, power) <= bound:
                            other = _root(parent, j)
                            parent[max(root, other)] = root = min(root, other)
        leader = _NO_CORES
        for i in range(spans[node, 0], spans[node, 1]):
            if core[i]:
                if leader != _NO_CORES and _root(parent, i) != leader:
                    leader = _SEVERAL_CLUSTERS
                    break
                leader = _root(parent, i)
        leaders[node] = leader


@inlined
def _settled(parent: Ints, first: int, second: int) -> bool:
    """Whether no link between the nodes with these leaders can change a cluster."""
    if first == _NO_CORES or second == _NO_CORES:
        return True
    return first >= 0 and second >= 0 and _root(parent, first) == _root(parent, second)


@inlined
def _root(parent: Ints, i: int) -> int:
    while parent[i] != i:
        parent[i] = parent[parent[i]]
        i = parent[i]
    return i


@inlined
def _point_to_point(points: Floats, i: int, j: int, power: float) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        total = _added(total, abs(points[i, axis] - points[j, axis]), power)
    return total


@inlined
def _point_to_box(points: Floats, i: int, boxes: Floats, node: int, power: float) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        gap = max(boxes[node, 0, axis] - points[i, axis], points[i, axis] - boxes[node, 1, axis])
        total = _added(total, max(gap, 0.0), power)
    return total


@inlined
def _box_to_box(boxes: Floats, a: int, b: int, power: float) -> float:
    total = 0.0
    for axis in range(boxes.shape[2]):
        gap = max(boxes[a, 0, axis] - boxes[b, 1, axis], boxes[b, 0, axis] - boxes[a, 1, axis])
        total = _added(total, max(gap, 0.0), power)
    return total


@inlined
def _added(total: float, offset: float, power: float) -> float:
    if power == 2:
        return total + offset * offset
    if power == 1:
        return total + offset
    return max(total, offset) if power == np.inf else total + offset**power
