"""Join groups of points by how near they come to each other."""

import numpy as np

from graphspec.points.distances import EUCLIDEAN, Metric
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.points.rows import Rows, extent
from graphspec.runtime.arrays import Bools, Floats, Ints

# The points that stand for all groups together; each group has at least one among them.
_SAMPLE = 3000


def absorb_groups(points: Rows, labels: Ints, absorbed: Bools, metric: Metric = EUCLIDEAN) -> Ints:
    """Give each group marked in ``absorbed`` to the unmarked group that comes nearest to it."""
    moving = absorbed[labels]
    found = nearest_neighbors(points[~moving], 1, metric, queries=points[moving])
    order = np.argsort(found.distances[:, 0], kind="stable")
    groups, closest = np.unique(labels[moving][order], return_index=True)
    target = np.arange(len(absorbed))
    target[groups] = labels[~moving][found.indices[order[closest], 0]]
    return target[labels]


def link_groups(points: Rows, labels: Ints, k: int) -> Ints:
    """Join the groups by single linkage until k are left."""
    firsts = np.unique(labels, return_index=True)[1]
    rows = np.union1d(firsts, np.arange(0, len(labels), len(labels) // _SAMPLE + 1))
    order, lengths = _spanning_order(points[rows], labels[rows])
    # In Prim's order every single-linkage cluster is a run, which starts at one of the long edges.
    starts = np.zeros(len(order), dtype=np.int64)
    starts[1 + np.argsort(-lengths[1:], kind="stable")[: k - 1]] = 1
    joined = np.zeros(labels.max() + 1, dtype=np.int64)
    joined[order] = np.cumsum(starts)
    return joined[labels]


def _spanning_order(points: Rows, labels: Ints) -> tuple[Ints, Floats]:
    """The groups as Prim's algorithm reaches them, and the distance at which it does."""
    points = points / (extent(points) or 1.0)
    distances = np.full(len(labels), np.inf)
    order, lengths = [], []
    while len(labels):
        nearest = distances.argmin()
        order.append(labels[nearest])
        lengths.append(distances[nearest])
        rest = labels != labels[nearest]
        reached = EUCLIDEAN.toward(points[rest])(points[~rest])
        distances = np.minimum(distances[rest], reached.min(axis=0))
        points, labels = points[rest], labels[rest]
    return np.array(order), np.array(lengths)
