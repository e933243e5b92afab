"""Agreement and enrichment, against scikit-learn and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics

from graphspec.measures.agreement import (
    adjusted_rand_index,
    best_jaccard,
    contingency,
    normalized_mutual_information,
    stays_in_place,
)
from graphspec.measures.enrichment import enrichment


def assert_as_scikit_learn(first, second):
    both = (first >= 0) & (second >= 0)
    pair = first[both], second[both]
    assert adjusted_rand_index(first, second) == approx(metrics.adjusted_rand_score(*pair))
    expected = metrics.normalized_mutual_info_score(*pair)
    assert normalized_mutual_information(first, second) == approx(expected, abs=1e-12)


@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 6)), max_size=60))
def test_ari_and_nmi(pairs):
    assert_as_scikit_learn(*np.array([(0, 0), *pairs]).T)


@pytest.mark.parametrize("first", [[0, 0, 0], [0, 1, 2]])
@pytest.mark.parametrize("second", [[0, 0, 0], [0, 1, 2], [0, 0, 1]])
def test_trivial_partitions(first, second):
    assert_as_scikit_learn(np.array(first), np.array(second))


def test_a_million_nodes_do_not_overflow():
    nodes = np.arange(10**6)
    assert_as_scikit_learn(nodes // 500_000, nodes // 400_000)


def test_matching_when_two_clusters_merge_and_one_splits():
    first = np.array([0, 0, 0, 1, 1, 2, 2, 2, -1])
    second = np.array([2, 2, 2, 2, 2, 0, 0, 1, 1])
    assert best_jaccard(first, second) == approx([3 / 5, 2 / 5, 2 / 3])
    assert stays_in_place(first, second).tolist() == [1, 1, 1, 0, 0, 1, 1, 0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_enrichment_is_fishers_test_with_benjamini_hochberg(seed):
    rng = np.random.default_rng(seed)
    clusters = rng.integers(-1, 5, 120)
    values = np.where(rng.random(120) < 0.4, clusters, rng.integers(-1, 8, 120))
    table = contingency(clusters, values)
    counts = table.toarray()
    p_values, folds = np.empty(counts.shape), np.empty(counts.shape)
    for (row, column), count in np.ndenumerate(counts):
        size, common, total = counts[row].sum(), counts[:, column].sum(), counts.sum()
        square = [[count, size - count], [common - count, total - size - common + count]]
        p_values[row, column] = stats.fisher_exact(square, alternative="greater").pvalue
        folds[row, column] = count / (size * common / total)
    q_values = stats.false_discovery_control(p_values, axis=None).reshape(counts.shape)

    for found in enrichment(table, range(5), range(8), rate=1):
        cell = found.cluster, found.value
        assert (found.count, found.fold) == (counts[cell], approx(folds[cell]))
        assert (found.p_value, found.q_value) == approx((p_values[cell], q_values[cell]), 1e-9, 0)
    listed = {(found.cluster, found.value) for found in enrichment(table, range(5), range(8))}
    assert listed == set(zip(*np.nonzero(q_values <= 0.05), strict=True))
