"""Join groups of points by how near they come to each other."""

import numpy as np

from graphspec.points.distances import EUCLIDEAN, Metric
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.runtime.arrays import Bools, Floats, Ints

# The points that stand for all groups together; each group has at least one among them.
_SAMPLE = 3000


def absorb_groups(
    points: Floats, labels: Ints, absorbed: Bools, metric: Metric = EUCLIDEAN
) -> Ints:
    """Give each group marked in ``absorbed`` to the unmarked group that comes nearest to it."""
    moving = absorbed[labels]
    found = nearest_neighbors(points[~moving], 1, metric, queries=points[moving])
    order = np.argsort(found.distances[:, 0], kind="stable")
    groups, closest = np.unique(labels[moving][order], return_index=True)
    target = np.arange(len(absorbed))
    target[groups] = labels[~moving][found.indices[order[closest], 0]]
    return target[labels]


def link_groups(points: Floats, labels: Ints, k: int) -> Ints:
    """Join the groups by single linkage until k are left."""
    firsts = np.unique(labels, return_index=True)[1]
    rows = np.union1d(firsts, np.arange(0, len(points), len(points) // _SAMPLE + 1))
    order, lengths = _spanning_order(points[rows], labels[rows])
    # In Prim's order every single-linkage cluster is a run, which starts at one of the long edges.
    starts = np.zeros(len(order), dtype=np.int64)
    starts[1 + np.argsort(-lengths[1:], kind="stable")[: k - 1]] = 1
    joined = np.zeros(labels.max() + 1, dtype=np.int64)
    joined[order] = np.cumsum(starts)
    return joined[labels]


def _spanning_order(points: Floats, labels: Ints) -> tuple[Ints, Floats]:
    """The groups as Prim's algorithm reaches them, and the distance at which it does."""
    from scipy.spatial.distance import cdist

    points = points / (np.abs(points).max() or 1.0)
    distances = np.full(len(points), np.inf)
    order, lengths = [], []
    while len(points):
        nearest = distances.argmin()
        order.append(labels[nearest])
        lengths.append(distances[nearest])
        rest = labels != labels[nearest]
        distances = np.minimum(distances[rest], cdist(points[~rest], points[rest]).min(axis=0))
        points, labels = points[rest], labels[rest]
    return np.array(order), np.array(lengths)
