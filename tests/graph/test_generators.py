"""Random graphs: their laws, their structure and their errors."""

from collections import Counter
from math import comb

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import graphspec as gs

SIGNIFICANCE = 1e-4


def assert_simple(graph):
    dense = graph.to_numpy()
    assert np.array_equal(dense, dense.T)
    assert set(np.unique(dense)) <= {0.0, 1.0}
    assert not dense.diagonal().any()
    assert np.count_nonzero(dense) == 2 * graph.n_edges
    rows = np.split(graph.adjacency.indices, graph.adjacency.indptr[1:-1])
    assert all((np.diff(row) > 0).all() for row in rows)


def crossing_share(graph):
    source, target, _ = graph.edges()
    block = graph.attributes["block"]
    return np.mean(block[source] != block[target])


@given(st.lists(st.integers(1, 30), min_size=1, max_size=4), st.floats(0, 1), st.integers(0, 99))
def test_blocks_are_simple_and_disjoint(sizes, p, seed):
    graph = gs.erdos_renyi(sizes, p, seed=seed)
    assert_simple(graph)
    assert graph.nodes == list(range(sum(sizes)))
    assert np.bincount(graph.attributes["block"]).tolist() == sizes
    assert graph.n_edges == 0 or crossing_share(graph) == 0


@given(st.integers(1, 40), st.floats(0, 1), st.integers(0, 99))
def test_gnm_has_exactly_m_edges(n, share, seed):
    m = int(share * comb(n, 2))
    graph = gs.erdos_renyi(n, m=m, seed=seed)
    assert_simple(graph)
    assert graph.n_edges == m


def test_gnp_gives_every_graph_its_probability():
    draws, p = 1500, 0.3
    triangles = gs.erdos_renyi([3] * draws, p, seed=1).adjacency
    first = 3 * np.arange(draws)
    edges = np.array([triangles[first + i, first + j] for i, j in [(0, 1), (0, 2), (1, 2)]])
    seen = np.bincount((np.array([1, 2, 4]) @ edges).astype(int), minlength=8)
    sizes = np.array([code.bit_count() for code in range(8)])
    assert stats.chisquare(seen, draws * p**sizes * (1 - p) ** (3 - sizes)).pvalue > SIGNIFICANCE


def test_gnm_gives_every_graph_the_same_probability():
    source, target, _ = gs.erdos_renyi([4] * 1500, m=2, seed=1).edges()
    seen = Counter(map(tuple, (4 * (source % 4) + target % 4).reshape(-1, 2).tolist()))
    assert len(seen) == comb(6, 2)
    assert stats.chisquare(list(seen.values())).pvalue > SIGNIFICANCE


def test_a_large_sparse_graph_has_binomial_degrees_throughout():
    n, p = 300_000, 1e-5  # more pairs than 32 bits can number
    graph = gs.erdos_renyi(n, p, seed=2)
    assert stats.binomtest(graph.n_edges, comb(n, 2), p).pvalue > SIGNIFICANCE
    for degrees in np.split(graph.degrees, 10):
        assert degrees.mean() == pytest.approx(n * p, rel=0.02)
        assert degrees.var() == pytest.approx(n * p, rel=0.05)


@pytest.mark.parametrize(("p", "edges"), [(0, 0), (5e-324, 0), (1e-30, 0), (1, 190)])
def test_extreme_probabilities(p, edges):
    assert gs.erdos_renyi(20, p).n_edges == edges


@pytest.mark.parametrize("density", [{"p": [0.4, 0.4, 0.3, 0]}, {"m": [4, 2, 1, 0]}])
@pytest.mark.parametrize("seed", range(5))
def test_connected_blocks_are_the_components(density, seed):
    graph = gs.erdos_renyi([5, 3, 2, 1], **density, connected=True, seed=seed)
    found = sorted(map(sorted, nx.connected_components(graph.to_networkx())))
    assert found == [[0, 1, 2, 3, 4], [5, 6, 7], [8, 9], [10]]


def test_the_seed_decides_the_graph():
    first, again, other = (gs.erdos_renyi(50, 0.2, seed=seed).to_numpy() for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_planted_partition_joins_each_pair_of_blocks_at_its_rate():
    sizes = np.array([300, 100, 200])
    graph = gs.planted_partition(sizes, 0.2, 0.03, seed=3)
    assert_simple(graph)
    pairs = np.outer(sizes, sizes) - np.diag(sizes)
    rates = graph.quotient(graph.attributes["block"], 3).toarray() / pairs
    np.testing.assert_allclose(rates, np.where(np.eye(3), 0.2, 0.03), rtol=0.1)


@pytest.mark.parametrize("exponent", [None, 3.0, 2.5])
def test_degree_and_mixing_are_met(exponent):
    graph = gs.planted_partition([4000, 8000, 8000], degree=12, mixing=0.2, exponent=exponent)
    assert graph.degrees.mean() == pytest.approx(12, rel=0.04)
    assert crossing_share(graph) == pytest.approx(0.2, abs=0.015)


@pytest.mark.parametrize("exponent", [2.5, 3.0])
def test_power_law_degrees_have_the_stated_tail(exponent):
    graph = gs.planted_partition([20_000] * 2, degree=20, mixing=0.1, exponent=exponent)
    tail = graph.degrees[graph.degrees >= 50]
    assert 1 + 1 / np.log(tail / 49.5).mean() == pytest.approx(exponent, abs=0.2)
    assert_simple(gs.planted_partition([30, 1, 50], 0.3, 0.05, exponent=exponent))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gs.erdos_renyi(10), "exactly one of p= and m="),
        (lambda: gs.erdos_renyi(10, 0.5, m=3), "exactly one of p= and m="),
        (lambda: gs.erdos_renyi(0, 0.5), "^n: 0"),
        (lambda: gs.erdos_renyi([], 0.5), "no blocks"),
        (lambda: gs.erdos_renyi(2.5, 0.5), "whole number"),
        (lambda: gs.erdos_renyi(10, 20), "not a probability"),
        (lambda: gs.erdos_renyi(10, float("nan")), "not a probability"),
        (lambda: gs.erdos_renyi([3, 4, 5], [0.1, 0.2]), "2 values for 3 blocks"),
        (lambda: gs.erdos_renyi(4, m=7), "give 0 to 6"),
        (lambda: gs.erdos_renyi(4, m=2, connected=True), "give 3 to 6"),
        (lambda: gs.erdos_renyi(200, 0.001, connected=True), r"ln\(n\)/n = 0.0265"),
        (lambda: gs.erdos_renyi(10**7, 0.5), "memory"),
        (lambda: gs.erdos_renyi(10, 0.5, seed=-1), "^seed"),
        (lambda: gs.planted_partition([5, 5], 0.5), "not determined"),
        (lambda: gs.planted_partition([5, 5], 0.5, 0.1, degree=3), "not determined"),
        (lambda: gs.planted_partition([5, 5], degree=9, mixing=0.1), "cannot have mean degree 9"),
        (lambda: gs.planted_partition([5, 5], 0.5, 0.1, exponent=2), "above 2"),
    ],
)
def test_bad_requests_are_refused(call, message):
    with pytest.raises(gs.InputError, match=message):
        call()
