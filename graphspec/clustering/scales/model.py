"""The degree-corrected planted-partition model: how well a partition fits, and one that fits well.

In the model, two nodes are joined in proportion to their degrees, at one rate inside the clusters
and at another between them. A weight counts as that many edges, so weights should average about 1.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph, renumbered
from graphspec.clustering.scales.potts import optimize, visiting_order
from graphspec.measures.cuts import ClusterCuts, cluster_sums
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel

# The resolution has settled once a step changes it by less than this share.
_SETTLED = 0.05
# Fits that differ by less than this share count as the same.
SAME_FIT = 0.02
_MOST_STEPS = 12
# Sampling trusts the edges a little less than the model does, which lets fragments of a group melt.
_TRUST = 0.75
_SWEEPS_A_ROUND = 8
_LAST_SWEEPS = 2
# A large graph gets as many rounds of sampling as fit in this many visits to an edge.
_EDGE_BUDGET = 4_000_000


@dataclass(frozen=True)
class Fit:
    """The model for one partition.

    Attributes:
        saved: The nats by which the clusters shorten a description of the edges, less those that
            it takes to write the labels down. Above 0, the clusters are more than chance.
        evidence: The log odds that one edge gives for its ends' sharing a cluster.
        resolution: That at which `potts.optimize` maximises the likelihood; 0 if there is none.
    """

    saved: float
    evidence: float = 0.0
    resolution: float = 0.0

    @classmethod
    def of(cls, clusters: ClusterCuts) -> Self:
        """From the clusters' sizes, volumes and cuts."""
        total, sizes = float(clusters.volumes.sum()), clusters.sizes[clusters.sizes > 0]
        n, k = int(sizes.sum()), len(sizes)
        distinct, repeats = np.unique(sizes, return_counts=True)
        # The sizes, then who is in which cluster; the order of the clusters says nothing.
        labels = math.lgamma(n) - math.lgamma(k) - math.lgamma(n - k + 1)
        labels += math.lgamma(n + 1) - float(repeats @ list(map(math.lgamma, distinct + 1)))
        labels -= math.lgamma(k + 1)
        by_chance = float(np.sum((clusters.volumes / (total or 1)) ** 2))
        crossing = float(clusters.cuts.sum()) / (total or 1)
        if k == 1 or not 0 < crossing < 1 - by_chance:
            return cls(-labels)
        # The weight inside and between clusters, as multiples of what the degrees alone predict.
        inside, between = (1 - crossing) / by_chance, crossing / (1 - by_chance)
        edges = total / 2 * ((1 - crossing) * math.log(inside) + crossing * math.log(between))
        evidence = math.log(inside / between)
        return cls(edges - labels, evidence, (inside - between) / evidence / total)

    @classmethod
    def on(cls, graph: CoarseGraph, labels: Ints) -> Self:
        """For a partition of a graph whose masses are its degrees."""
        volumes, cuts = (cluster_sums(labels, one) for one in (graph.masses, graph.outward(labels)))
        return cls.of(ClusterCuts(np.bincount(labels), volumes, cuts, 0.0))


def finest_groups(graph: CoarseGraph, rng: np.random.Generator) -> tuple[Ints, float]:
    """The finest partition that bears out its own resolution, and that resolution.

    The search starts so high that only pairs hold together, and fits the resolution to each
    partition in turn. Fragments are easily joined, whereas joined groups would never part.
    """
    typical_weight = float(graph.weights @ graph.weights / graph.weights.sum())
    resolution = typical_weight / float(graph.masses.mean()) ** 2 / 2
    # In a dense graph that is still below the resolution of modularity, where everything joins.
    resolution = max(resolution, 1 / float(graph.masses.sum()))
    labels = optimize(graph, resolution, rng)
    fit = Fit.on(graph, labels)
    for _ in range(_MOST_STEPS):
        if not fit.resolution or abs(fit.resolution / resolution - 1) < _SETTLED:
            break
        resolution = fit.resolution
        labels = optimize(graph, resolution, rng, labels)
        fit = Fit.on(graph, labels)
    for _ in range(min(_EDGE_BUDGET // len(graph.indices), _MOST_STEPS)):
        rival = _annealed(graph, labels, fit, rng)
        before, after = fit, Fit.on(graph, rival)
        if after.saved > before.saved:
            labels, fit = rival, after
        if after.saved - before.saved <= SAME_FIT * abs(after.saved):
            break
    # Moves under the likelihood alone leave a few nodes in groups that cost more than they save.
    if fit.resolution:
        labels = renumbered(_sampled(graph, labels, fit, rng, _LAST_SWEEPS, 0.0)[0])
    return labels, fit.resolution or resolution


def _annealed(graph: CoarseGraph, labels: Ints, fit: Fit, rng: np.random.Generator) -> Ints:
    """Draw each node's cluster from the model, over and over, and then take the best moves again.

    Where groups are faint, the best moves alone end in a partition of their fragments.
    """
    labels, fit = _sampled(graph, labels, fit, rng, _SWEEPS_A_ROUND, _TRUST)
    return optimize(graph, fit.resolution, rng, labels) if fit.resolution else renumbered(labels)


def _sampled(
    graph: CoarseGraph, labels: Ints, fit: Fit, rng: np.random.Generator, sweeps: int, trust: float
) -> tuple[Ints, Fit]:
    """Sweeps of draws from the model, fitted again after each. Without `trust`, the likeliest."""
    n, labels = len(labels), labels.astype(np.int32)
    clusters = cluster_sums(labels, graph.masses), np.bincount(labels)
    scratch = np.zeros(len(clusters[0])), np.empty(n + 1, dtype=np.int32)
    order = visiting_order(n, rng)
    for _ in range(sweeps):
        model = fit.resolution, (trust or 1) * fit.evidence
        draws = rng.random(n if trust else 0)
        if not fit.resolution or not _sample(
            *graph.edges, graph.masses, order, labels, draws, *clusters, *model, *scratch
        ):
            break
        fit = Fit.on(graph, labels)
    return labels, fit


@kernel
def _sample(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    degrees: Floats,
    order: Ints,
    labels: Ints,
    draws: Floats,
    volumes: Floats,
    sizes: Ints,
    resolution: float,
    evidence: float,
    odds: Floats,
    linked: Ints,
) -> int:
    """Give each node one of its neighbours' clusters, by the `draws` or else the likeliest.

    A larger cluster is likelier. Returns the number of moves.
    """
    moves = 0
    for node in order:
        own, count = labels[node], 0
        for edge in range(indptr[node], indptr[node + 1]):
            cluster = labels[indices[edge]]
            linked[count] = cluster
            count += odds[cluster] == 0
            odds[cluster] += weights[edge]
        sizes[own] -= 1
        volumes[own] -= degrees[node]
        best, target = -math.inf, own
        for i in range(count):
            cluster = linked[i]
            odds[cluster] -= resolution * degrees[node] * volumes[cluster]
            odds[cluster] = evidence * odds[cluster] + math.log(sizes[cluster])
            if odds[cluster] > best:
                best, target = odds[cluster], cluster
        if len(draws):
            total = 0.0
            for i in range(count):
                odds[linked[i]] = math.exp(odds[linked[i]] - best)
                total += odds[linked[i]]
            total *= draws[node]
            for i in range(count):
                target = linked[i] if total >= 0 else target
                total -= odds[linked[i]]
        for i in range(count):
            odds[linked[i]] = 0.0
        labels[node] = target
        sizes[target] += 1
        volumes[target] += degrees[node]
        moves += target != own
    return moves
