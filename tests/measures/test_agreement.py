"""Agreement, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

from graphspec.measures.agreement import (
    adjusted_rand_index,
    best_jaccard,
    normalized_mutual_information,
    stays_in_place,
)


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
