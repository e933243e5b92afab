"""The cluster of a new point, by a vote of the labelled points around it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from graphspec.points.distances import Metric, Radius
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.points.rows import Rows
from graphspec.runtime.arrays import Bools, Floats, Ints

VOTERS = 10
# The distance to this neighbour is a point's spacing; nearer ones vary too much by chance.
SPACING_NEIGHBOR = 7
# A point is far beyond this many spacings, where a fresh draw from the same source rarely is.
FAR_SPACINGS = 2.5
# The training points whose spacing is measured in any case, which costs a search for each.
SPACING_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Votes:
    """For each new point: the winner, its share, the nearest voter's distance, and if it is far."""

    labels: Ints
    shares: Floats
    distances: Floats
    far: Bools


def vote(points: Rows, labels: Ints, queries: Rows, metric: Metric) -> Votes:
    """Let the nearest of some distinct points vote, with weights 1 / distance².

    A query that equals one of them therefore gets that one's label.
    """
    found = nearest_neighbors(points, min(VOTERS, len(labels)), metric, queries=queries)
    closest, ballots = found.distances[:, :1], labels[found.indices]
    weights = np.ones(ballots.shape)
    np.divide(closest, found.distances, out=weights, where=found.distances > closest)
    weights **= 2
    support = np.column_stack([(weights * (ballots == one[:, None])).sum(1) for one in ballots.T])
    winners = ballots[np.arange(len(ballots)), support.argmax(axis=1)]

    spacings = partial(_spacings, points, labels, metric=metric)
    far = closest[:, 0] > FAR_SPACINGS * _usual_spacings(labels, spacings)[winners]
    # That clears most points. The others may lie where their cluster thins out; a median decides,
    # so that one outlying training point does not claim the empty space around it.
    if far.any():
        local = _row_medians(spacings(found.indices[far]), (ballots == winners[:, None])[far])
        far[far] = closest[far, 0] > FAR_SPACINGS * local
    return Votes(winners, support.max(axis=1) / weights.sum(axis=1), closest[:, 0], far)


def vote_within(cores: Floats, labels: Ints, queries: Floats, eps: float, metric: Metric) -> Votes:
    """DBSCAN's rule for a border point: the nearest core decides, if it lies within eps."""
    found = nearest_neighbors(cores, 1, metric, queries=queries)
    nearest, radius = found.indices[:, 0], Radius.of(eps, metric)
    sums = radius.sums(radius.metric.prepare(queries), radius.metric.prepare(cores[nearest]))
    return Votes(labels[nearest], np.ones(len(queries)), found.distances[:, 0], sums > radius.bound)


def _usual_spacings(labels: Ints, spacings: Callable[[Ints], Floats]) -> Floats:
    """Each cluster's median spacing, from a sample; 0 if too few are in it. Label -1 comes last."""
    rows = np.argsort(labels, kind="stable")[:: len(labels) // SPACING_SAMPLE + 1]
    clusters, starts = np.unique(labels[rows], return_index=True)
    usual = np.zeros(labels.max() + 2)
    for cluster, sample in zip(clusters, np.split(spacings(rows), starts[1:]), strict=True):
        if len(sample) > SPACING_NEIGHBOR:
            usual[cluster] = np.median(sample)
    return usual


def _spacings(points: Rows, labels: Ints, rows: Ints, metric: Metric) -> Floats:
    """For each of `rows`, how far its nearest neighbours reach within its own cluster."""
    needed = np.flatnonzero(np.bincount(rows.ravel()))
    count = min(SPACING_NEIGHBOR + 1, len(labels))
    found = nearest_neighbors(points, count, metric, queries=points[needed])
    spacings = np.empty(len(labels))
    spacings[needed] = (found.distances * (labels[found.indices] == labels[needed, None])).max(1)
    return spacings[rows]


def _row_medians(values: Floats, counts: Bools) -> Floats:
    """The lower median of the entries that count, of which each row has at least one."""
    ordered = np.sort(np.where(counts, values, np.inf), axis=1)
    return ordered[np.arange(len(values)), (counts.sum(axis=1) - 1) // 2]
