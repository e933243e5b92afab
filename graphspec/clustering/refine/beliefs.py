"""Node moves by the block model: mean-field inference, with two clusters in mind for each node.

A node joins the cluster that its neighbours make most likely, and passes on how sure it is. So a
node that could belong to either side does not tip its neighbours, as it would with hard moves.
"""

import math

import numpy as np

from graphspec.clustering.refine.coarsening import CoarseGraph
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import cluster_cuts
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import kernel

# Nearly all of the gain comes in the first few.
SWEEPS = 10
# The log odds of a node's first cluster: the embedding has seen more than its neighbours.
_HEAD_START = math.log(3)
# Sweeps end once one changes the cut by less than this share of all weight.
_SETTLED = 1e-4
# A smaller change in a node's doubt does not send its neighbours back to work.
_NOTICEABLE = 0.05
# Odds beyond 200 to 1 count as certainty, which spares most nodes their second cluster.
_CERTAIN = math.log(200)
# A cluster keeps more than this share of its size, rather than end as a single node.
_CORE_SHARE = 0.1


def move_by_belief(graph: Graph, labels: Ints) -> Ints:
    """Move the nodes of a connected graph to their likeliest clusters, emptying none.

    The model is the degree-corrected planted partition, fitted again before each sweep. A weight
    counts as that many edges, so the weights should average about 1.
    """
    clusters = cluster_cuts(graph, labels)
    total = float(clusters.volumes.sum())
    shares, crossing = clusters.volumes / total, float(clusters.cuts.sum()) / total
    edges = CoarseGraph.from_graph(graph, "ncut").edges
    first = labels.astype(np.int32)
    choices = first.copy(), first, first.copy()
    nodes = np.zeros(len(labels)), graph.degrees
    active = np.ones(len(labels), dtype=bool)
    scratch = np.zeros(len(shares)), np.empty(len(shares) + 1, dtype=np.int64)
    for _ in range(SWEEPS):
        by_chance = float(shares @ shares)
        if not 0 < crossing < 1 - by_chance:
            break
        # The weight inside and between clusters, as multiples of what the degrees alone predict.
        inside, between = (1 - crossing) / by_chance, crossing / (1 - by_chance)
        model = math.log(inside / between), inside - between, total
        priors = np.log(np.bincount(first, minlength=len(shares)) + 1 / 2)
        closed = _sweep(*edges, *choices, *nodes, active, shares, priors, *model, *scratch)
        crossing -= 2 * closed / total
        if abs(closed) < _SETTLED * total:
            break
    return _keep_cores(graph, labels, first.astype(np.int64))


def _keep_cores(graph: Graph, before: Ints, after: Ints) -> Ints:
    """Give each cluster that the model dissolved its most inward nodes back, for k is fixed."""
    sizes = np.bincount(before)
    least = np.minimum(sizes, 1 + np.ceil(_CORE_SHARE * sizes).astype(int))
    while len(dissolved := np.flatnonzero(np.bincount(after, minlength=len(least)) < least)):
        for cluster in dissolved:
            members = np.flatnonzero(before == cluster)
            inward = graph.subgraph(members).degrees / graph.degrees[members]
            ranked = np.lexsort((-inward, after[members] != cluster))
            after[members[ranked[: least[cluster]]]] = cluster
    return after


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    start: Ints,
    first: Ints,
    second: Ints,
    doubts: Floats,
    degrees: Floats,
    active: Bools,
    shares: Floats,
    priors: Floats,
    evidence: float,
    crowding: float,
    total: float,
    links: Floats,
    linked: Ints,
) -> float:
    """Update each active node's belief; return the expected weight that this takes from the cut.

    A node is in cluster `second` with probability `doubts`, and otherwise in `first`. A cluster's
    log odds are evidence × the node's weight into it - crowding × degree × its share of the volume
    + the logarithm of its size.
    """
    closed = 0.0
    for node in range(len(first)):
        if not active[node]:
            continue
        old, old_rival, old_doubt = first[node], second[node], doubts[node]
        active[node] = False
        count = 0
        for edge in range(indptr[node], indptr[node + 1]):
            neighbor = indices[edge]
            cluster, doubt = first[neighbor], doubts[neighbor]
            linked[count] = cluster
            count += links[cluster] == 0
            links[cluster] += weights[edge] * (1 - doubt)
            if doubt > 0:
                cluster = second[neighbor]
                linked[count] = cluster
                count += links[cluster] == 0
                links[cluster] += weights[edge] * doubt

        share = degrees[node] / total
        shares[old] -= share * (1 - old_doubt)
        shares[old_rival] -= share * old_doubt
        best, rival, best_odds, rival_odds = old, old, -math.inf, -math.inf
        for i in range(count):
            odds = evidence * links[linked[i]] - crowding * degrees[node] * shares[linked[i]]
            odds += priors[linked[i]] + _HEAD_START * (linked[i] == start[node])
            if odds > best_odds:
                best, rival, best_odds, rival_odds = linked[i], best, odds, best_odds
            elif odds > rival_odds:
                rival, rival_odds = linked[i], odds
        lead = best_odds - rival_odds
        doubt = 1 / (1 + math.exp(lead)) if lead < _CERTAIN else 0.0
        closed += links[best] * (1 - doubt) + links[rival] * doubt
        closed -= links[old] * (1 - old_doubt) + links[old_rival] * old_doubt
        for i in range(count):
            links[linked[i]] = 0.0

        first[node], second[node], doubts[node] = best, rival, doubt
        shares[best] += share * (1 - doubt)
        shares[rival] += share * doubt
        if best != old or abs(doubt - old_doubt) > _NOTICEABLE:
            for edge in range(indptr[node], indptr[node + 1]):
                active[indices[edge]] = True
    return closed
