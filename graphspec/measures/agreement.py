"""How far two partitions agree, on the nodes that both assign."""

import numpy as np
from scipy import sparse

from graphspec.runtime.arrays import Bools, Floats, Ints


def contingency(first: Ints, second: Ints) -> sparse.csr_array:
    """The number of nodes that each cluster of ``first`` shares with each of ``second``."""
    both = (first >= 0) & (second >= 0)
    shape = int(first.max()) + 1, int(second.max()) + 1
    return sparse.csr_array((np.ones(both.sum(), np.int64), (first[both], second[both])), shape)


def adjusted_rand_index(first: Ints, second: Ints) -> float:
    """The share of node pairs treated alike, scaled so that chance gives 0 and equality 1."""
    table = contingency(first, second)
    # Python's integers keep the products exact: with a million nodes they pass 2⁶³.
    together, in_first, in_second, pairs = (
        int(np.sum(counts * (counts - 1) // 2))
        for counts in (table.data, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    by_chance = in_first * in_second
    most = (in_first + in_second) * pairs - 2 * by_chance
    return 2 * (together * pairs - by_chance) / most if most else 1.0


def normalized_mutual_information(first: Ints, second: Ints) -> float:
    """The mutual information over the mean of the two entropies: from 0 to 1."""
    table = contingency(first, second)
    apart = _entropy(table.sum(axis=1)) + _entropy(table.sum(axis=0))
    return min(max(2 - 2 * _entropy(table.data) / apart, 0.0), 1.0) if apart else 1.0


def best_jaccard(first: Ints, second: Ints) -> Floats:
    """For each cluster A of ``first``, the largest |A ∩ B| / |A ∪ B| of any B in ``second``."""
    table = contingency(first, second).tocoo()
    unions = table.sum(axis=1)[table.row] + table.sum(axis=0)[table.col] - table.data
    best = np.zeros(table.shape[0])
    np.maximum.at(best, table.row, table.data / unions)
    return best


def stays_in_place(first: Ints, second: Ints) -> Bools:
    """Whether each node keeps its cluster, under the one-to-one pairing that keeps the most."""
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    table = contingency(first, second).astype(np.float64)
    # Each cluster may also stay without a partner, which gains less than one node would.
    count = table.shape[0]
    offers = sparse.hstack([table, sparse.eye_array(count) / (2 * count)], format="csr")
    clusters, partners = min_weight_full_bipartite_matching(offers, maximize=True)
    partner_of = np.full(count + 1, -1)
    partner_of[clusters] = partners
    return (second >= 0) & (partner_of[first] == second)


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log(shares))
