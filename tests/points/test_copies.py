"""Identical points."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

from graphspec.points.copies import find_copies, unite_copies

seeds = st.integers(0, 10**6)


@given(seeds)
def test_copies_are_the_equal_rows(seed):
    points = np.random.default_rng(seed).choice([-1.0, -0.0, 0.0, 1.0], size=(30, 2))
    copies = find_copies(points)
    assert_array_equal(copies.inverse[:, None] == copies.inverse, cdist(points, points) == 0)
    assert_array_equal(points[copies.first][copies.inverse], points)


@given(seeds, st.integers(1, 6))
def test_uniting_copies_empties_no_cluster(seed, k):
    rng = np.random.default_rng(seed)
    which = rng.permutation(np.arange(24) % 6)
    labels = unite_copies(which[:, None] * 1.0, rng.permutation(np.arange(24) % k))
    assert len(set(zip(which, labels, strict=True))) == 6
    assert set(labels) == set(range(k))
