"""The values of a node attribute that are more common in a cluster than chance explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.runtime.arrays import Floats

# The customary share of false discoveries to accept.
FALSE_DISCOVERY_RATE = 0.05


@dataclass(frozen=True)
class Enriched:
    """One value that is over-represented in one cluster.

    Attributes:
        cluster: The cluster's number, or its name in a partition that has names.
        value: The attribute's value.
        count: The cluster's nodes with this value.
        cluster_size: The cluster's nodes with any value.
        value_size: The nodes with this value in any cluster.
        fold: ``count`` over the count that chance would give.
        p_value: The chance of ``count`` or more in a random draw of ``cluster_size`` nodes.
        q_value: The p-value after the Benjamini-Hochberg correction for all pairs tested.
    """

    cluster: Any
    value: Any
    count: int
    cluster_size: int
    value_size: int
    fold: float
    p_value: float
    q_value: float


def enrichment(
    table: sparse.csr_array,
    clusters: Sequence[Any],
    values: Sequence[Any],
    *,
    rate: float = FALSE_DISCOVERY_RATE,
) -> tuple[Enriched, ...]:
    """Test every cell of a contingency table of clusters × values by the hypergeometric law.

    Returns the cells with a q-value up to ``rate``, by cluster and then strongest first.
    """
    from scipy.stats import hypergeom

    cells = table.tocoo()
    in_clusters, of_values, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    counts, sizes, commons = cells.data, in_clusters[cells.row], of_values[cells.col]
    # An attribute with very many values repeats the same few tests.
    distinct, test = np.unique([counts - 1, commons, sizes], axis=1, return_inverse=True)
    p_values = hypergeom.sf(distinct[0], total, distinct[1], distinct[2])[test.ravel()]
    n_tests = np.count_nonzero(in_clusters) * np.count_nonzero(of_values)
    q_values = _benjamini_hochberg(p_values, int(n_tests))
    folds = counts / sizes * (total / commons)
    order = np.lexsort((-folds, p_values, cells.row))
    return tuple(
        Enriched(
            clusters[cells.row[cell]],
            values[cells.col[cell]],
            *(
                column[cell].item()
                for column in (counts, sizes, commons, folds, p_values, q_values)
            ),
        )
        for cell in order[q_values[order] <= rate]
    )


def _benjamini_hochberg(p_values: Floats, n_tests: int) -> Floats:
    """The tests that are not listed have p = 1: they count, and need not be stored."""
    rising = np.argsort(p_values, kind="stable")
    scaled = np.minimum(p_values[rising] * n_tests / np.arange(1, len(rising) + 1), 1.0)
    q_values = np.empty(len(rising))
    q_values[rising] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values
