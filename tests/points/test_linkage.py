"""Joining groups of points, against SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from graphspec.points.linkage import link_groups

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(1, 8))
def test_linking_groups_is_single_linkage(seed, k):
    points = np.random.default_rng(seed).normal(size=(40, 2))
    tree = linkage(points, "single")
    joined = link_groups(points, fcluster(tree, 12, "maxclust") - 1, k)
    assert adjusted_rand_score(joined, fcluster(tree, k, "maxclust")) == 1
