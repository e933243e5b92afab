"""Multilevel refinement: lower a partition's NCut or RatioCut by moving whole groups of nodes."""

from dataclasses import dataclass, field

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph, coarsen, lift
from graphspec.clustering.refine.moves import (
    merge_clusters,
    objective_value,
    shift_nodes,
    split_off,
)
from graphspec.graph.graph import Graph
from graphspec.graph.partition import PartitionLike, as_partition
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.measures.cuts import OBJECTIVES, Objective, cluster_cuts
from graphspec.runtime.arrays import Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_choice
from graphspec.runtime.messages import Note
from graphspec.runtime.progress import stage
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import using_threads

# The first round brings nearly all of the gain, so a large graph gets few: as many as fit in
# this many visits to an edge.
_EDGE_BUDGET = 2_000_000
_MAX_ROUNDS = 40
# The search ends after a number of rounds without gain that grows with the nodes, up to this.
_MAX_PATIENCE = 10
_NODES_A_RETRY = 50
# Merging holds a dense table of the clusters, which these two keep small.
_MAX_SPLITS = 25
_MAX_MERGED = 1000
# A smaller relative gain may be rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Refinement(Displayable):
    """A partition after refinement.

    Attributes:
        labels: Each node's cluster, or -1 as before. Clusters may have been dissolved and others
            made, so their numbers need not match the input's.
        k: The number of clusters, as before.
        objective: "ncut" or "ratiocut".
        before: The objective of the input.
        after: That of ``labels``, which is never higher.
    """

    labels: Ints = field(repr=False)
    k: int
    objective: Objective
    before: float
    after: float
    notes: tuple[Note, ...] = ()


def refine(
    graph: GraphLike,
    partition: PartitionLike,
    *,
    objective: Objective = "ncut",
    unassigned: object = None,
    seed: int = 0,
    threads: int | None = None,
) -> Refinement:
    """Lower the NCut or RatioCut of any partition that ``score`` takes, keeping its k.

    Returns:
        The new `labels`, with the objective `before` and `after`.

    Raises:
        InputError: If the partition does not match the graph's nodes.

    >>> refined = refine(gs.load_dataset("karate"), "club")
    >>> round(refined.before, 3), round(refined.after, 3)
    (0.217, 0.191)
    """
    check_choice("objective", objective, OBJECTIVES)
    require_edges(graph, "refine")
    with using_threads(threads):
        graph = as_graph(graph)
        graph.require_unsigned("refine")
        given = as_partition(graph, partition, unassigned=unassigned)
        assigned, labels = given.labels >= 0, given.labels.copy()
        labels[assigned] = lower_cut(
            graph.subgraph(assigned), labels[assigned], objective=objective, seed=seed
        )
        before, after = (
            cluster_cuts(graph, one).value(objective) for one in (given.labels, labels)
        )
    # The search did not see the edges to unassigned nodes.
    if after >= before:
        labels, after = given.labels, before
    return Refinement(labels, given.k, objective, before, after, (*graph.notes, *given.notes))


def lower_cut(graph: Graph, labels: Ints, *, objective: Objective = "ncut", seed: int = 0) -> Ints:
    """The best partition found from ``labels``, which number k non-empty clusters from 0.

    It has k non-empty clusters too, and its objective is no higher. Twins that share
    a cluster move as one.
    """
    level, labels = CoarseGraph.from_graph(graph, objective), labels.astype(np.int64)
    rng = generator(seed)
    if graph.twins is None:
        return _search(level, labels, rng)
    groups = np.unique(_overlay(graph.twins, labels), return_inverse=True)[1]
    return _search(level.contract(groups), lift(labels, groups), rng)[groups]


def _search(level: CoarseGraph, best: Ints, rng: np.random.Generator) -> Ints:
    """Make rivals to the best partition, and let the better of each pair borrow from the other."""
    lowest = objective_value(level, best)
    if lowest == 0 or best.max() + 1 == len(best):
        return best
    rounds = min(_EDGE_BUDGET // len(level.indices) + 1, _MAX_ROUNDS)
    patience = min(len(best) // _NODES_A_RETRY + 2, _MAX_PATIENCE)
    last_gain = 0
    with stage("Lowering the cut") as advance:
        for turn in range(rounds):
            rival = _rival(level, best, rng, dissolve=turn % 2 == 1)
            better = rival if objective_value(level, rival) < lowest else best
            # Nodes are grouped only where both agree, so each difference can move as a whole.
            child = _cycle(level, better, _overlay(best, rival), 0, rng)
            value = objective_value(level, child)
            if value < lowest * (1 - _ROUNDING):
                best, lowest, last_gain = child, value, turn
            if turn - last_gain >= patience or lowest == 0:
                break
            advance()
    return best


def _rival(level: CoarseGraph, labels: Ints, rng: np.random.Generator, *, dissolve: bool) -> Ints:
    """Split off new clusters at every scale, then merge back to k.

    With ``dissolve``, some clusters are merged first, so that their borders are drawn afresh.
    """
    k = int(labels.max()) + 1
    if k > _MAX_MERGED:
        return _cycle(level, labels, labels, 0, rng)
    if dissolve:
        labels = merge_clusters(level, labels, max(int(k * rng.uniform(0.3, 0.9)), 1))
    labels = _cycle(level, labels, labels, min(k // 3 + 1, _MAX_SPLITS), rng)
    while (missing := k - 1 - int(labels.max())) > 0:
        labels = split_off(level, labels, missing, rng)
    return shift_nodes(level, merge_clusters(level, labels, k))


def _cycle(
    level: CoarseGraph, labels: Ints, regions: Ints, splits: int, rng: np.random.Generator
) -> Ints:
    """Coarsen within ``regions``, then split and shift on each level on the way back."""
    levels, groupings = coarsen(level, regions, rng)
    for groups in groupings:
        labels = lift(labels, groups)
    while levels:
        level = levels.pop()
        labels = shift_nodes(level, split_off(level, labels, splits, rng) if splits else labels)
        if groupings:
            labels = labels[groupings.pop()]
    return labels


def _overlay(first: Ints, second: Ints) -> Ints:
    """Labels that two nodes share only if they share both."""
    return first.astype(np.int64) * (second.max() + 1) + second
