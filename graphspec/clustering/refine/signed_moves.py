"""Single nodes moved for as long as that raises the signed modularity."""

import numpy as np

from graphspec.clustering.refine.beliefs import SWEEPS
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import cluster_sums
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel

# Sweeps end once one moves less than this share of the nodes.
_SETTLED = 1e-3


def move_by_signs(graph: Graph, labels: Ints) -> Ints:
    """Move each node to where it has most friends and fewest foes beyond chance.

    No cluster loses more than half of its nodes, for k is fixed.
    """
    matrix, labels, sizes = graph.adjacency, labels.astype(np.int64), np.bincount(labels)
    # In these units, a product of two degrees is the weight that chance puts between the nodes.
    friends, foes = (part.degrees / np.sqrt(part.degrees.sum() or 1) for part in graph.by_sign)
    volumes = cluster_sums(labels, friends), cluster_sums(labels, foes)
    edges, spare = (matrix.indptr, matrix.indices, matrix.data), sizes // 2
    for _ in range(SWEEPS):
        moves = _sweep(*edges, labels, spare, friends, foes, *volumes, np.zeros(len(sizes)))
        if moves <= _SETTLED * len(labels):
            break
    return labels


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    labels: Ints,
    spare: Ints,
    friends: Floats,
    foes: Floats,
    friend_volumes: Floats,
    foe_volumes: Floats,
    gains: Floats,
) -> int:
    moves = 0
    for node in range(len(labels)):
        own = best = labels[node]
        if spare[own] == 0:
            continue
        friend_volumes[own] -= friends[node]
        foe_volumes[own] -= foes[node]
        for one in range(len(gains)):
            gains[one] = foes[node] * foe_volumes[one] - friends[node] * friend_volumes[one]
        for edge in range(indptr[node], indptr[node + 1]):
            gains[labels[indices[edge]]] += weights[edge]
        for one in range(len(gains)):
            if gains[one] > gains[best]:
                best = one
        labels[node] = best
        friend_volumes[best] += friends[node]
        foe_volumes[best] += foes[node]
        spare[own] -= 1
        spare[best] += 1
        moves += best != own
    return moves
