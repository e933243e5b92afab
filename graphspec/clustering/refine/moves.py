"""Moves that lower Σ cut(A) / mass(A) on one level: shift nodes, split clusters, merge them."""

import numpy as np
from scipy import sparse

from graphspec.clustering.refine.coarsening import CoarseGraph
from graphspec.measures.cuts import cluster_sums, ratio
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import kernel

# A gain below this share of the two clusters' terms may be rounding, and could cycle for ever.
_ROUNDING = 1e-12
# Later sweeps gain next to nothing that the next level or round would not.
_MAX_SWEEPS = 12


def objective_value(level: CoarseGraph, labels: Ints) -> float:
    """Return Σ cut(A) / mass(A)."""
    cuts = cluster_sums(labels, level.outward(labels))
    return float(ratio(cuts, cluster_sums(labels, level.masses)).sum())


def shift_nodes(level: CoarseGraph, labels: Ints) -> Ints:
    """Move single nodes to a neighbour's cluster while that lowers the objective."""
    labels, outward = labels.copy(), level.outward(labels)
    cuts, masses = cluster_sums(labels, outward), cluster_sums(labels, level.masses)
    clusters = cuts, masses, np.bincount(labels)
    active = outward > 0
    scratch = np.zeros(len(cuts)), np.empty(len(cuts), dtype=np.int64)
    for _ in range(_MAX_SWEEPS):
        if not _sweep(
            *level.edges, level.degrees, level.masses, labels, active, *clusters, *scratch
        ):
            break
    return labels


def split_off(level: CoarseGraph, labels: Ints, count: int, rng: np.random.Generator) -> Ints:
    """Make up to `count` nodes clusters of their own, where that raises the objective least."""
    outward = level.outward(labels)
    cuts = cluster_sums(labels, outward)[labels]
    masses = cluster_sums(labels, level.masses)[labels]
    rest = ratio(cuts + level.degrees - 2 * outward, masses - level.masses)
    costs = ratio(level.degrees, level.masses) + rest - ratio(cuts, masses)
    # Chance enters so that each round tries other nodes.
    costs *= rng.uniform(1, 1.2, len(costs))
    sizes = np.bincount(labels)
    splittable = np.flatnonzero(sizes[labels] > 1)
    labels, k = labels.copy(), len(sizes)
    for node in splittable[np.argsort(costs[splittable])[:count]]:
        if sizes[labels[node]] > 1:
            sizes[labels[node]] -= 1
            labels[node], k = k, k + 1
    return labels


def merge_clusters(level: CoarseGraph, labels: Ints, k: int) -> Ints:
    """Merge the two clusters whose union lowers the objective most, until k are left."""
    clusters = level.contract(labels)
    count = len(clusters.masses)
    links = sparse.csr_array(clusters.edges[::-1], shape=(count, count)).toarray()
    cuts, masses = clusters.degrees, clusters.masses
    merged_into = np.arange(count)

    def changes_with(rows: Ints) -> Floats:
        terms = ratio(cuts, masses)
        union = ratio(cuts[rows, None] + cuts - 2 * links[rows], masses[rows, None] + masses)
        allowed = (merged_into == np.arange(count)) & (rows[:, None] != merged_into)
        return np.where(allowed, union - terms[rows, None] - terms, np.inf)

    changes = changes_with(merged_into)
    for _ in range(count - k):
        kept, gone = divmod(int(changes.argmin()), count)
        cuts[kept] += cuts[gone] - 2 * links[kept, gone]
        masses[kept] += masses[gone]
        links[kept] = links[:, kept] = links[kept] + links[gone]
        merged_into[merged_into == gone] = kept
        changes[gone] = changes[:, gone] = np.inf
        changes[kept] = changes[:, kept] = changes_with(np.array([kept]))[0]
    return np.unique(merged_into, return_inverse=True)[1][labels]


@kernel
def _sweep(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    degrees: Floats,
    node_masses: Floats,
    labels: Ints,
    active: Bools,
    cuts: Floats,
    masses: Floats,
    sizes: Ints,
    links: Floats,
    linked: Ints,
) -> int:
    """Move each active node to its best cluster, wake its neighbours, and count the moves."""
    moves = 0
    for node in range(len(labels)):
        if not active[node]:
            continue
        active[node] = False
        source, degree, mass = labels[node], degrees[node], node_masses[node]
        if sizes[source] == 1 or masses[source] <= mass:
            continue
        count = 0
        for edge in range(indptr[node], indptr[node + 1]):
            cluster = labels[indices[edge]]
            if links[cluster] == 0:
                linked[count] = cluster
                count += 1
            links[cluster] += weights[edge]

        source_term = cuts[source] / masses[source]
        source_cut = cuts[source] - degree + 2 * links[source]
        leaving = source_cut / (masses[source] - mass) - source_term
        target, target_cut, best = source, 0.0, 0.0
        for i in range(count):
            cluster = linked[i]
            cut = cuts[cluster] + degree - 2 * links[cluster]
            links[cluster] = 0.0
            term = cuts[cluster] / masses[cluster]
            change = leaving + cut / (masses[cluster] + mass) - term
            if cluster != source and change + _ROUNDING * (source_term + term) < best:
                target, target_cut, best = cluster, cut, change
        if target == source:
            continue

        labels[node] = target
        cuts[source], cuts[target] = source_cut, target_cut
        masses[source] -= mass
        masses[target] += mass
        sizes[source] -= 1
        sizes[target] += 1
        moves += 1
        for edge in range(indptr[node], indptr[node + 1]):
            if labels[indices[edge]] != target:
                active[indices[edge]] = True
    return moves
