"""Loops, repeats, direction and weights, against a dictionary that follows the stated rules."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import graphspec as gs
from graphspec.graph.edge_list import EdgeList


def build(edges, n=4, weighted=False, directed=None, symmetrize=None):
    columns = np.array(edges, dtype=float).reshape(len(edges), -1 if edges else 3).T
    weight = columns[2] if weighted else None
    return EdgeList(np.arange(n), *columns[:2], weight, directed=directed).to_graph(symmetrize)


def by_the_rules(edges, n, weighted, directed, symmetrize):
    listed = defaultdict(float)
    for u, v, w in edges:
        if u != v and not (weighted and w == 0):
            listed[u, v] = listed[u, v] + w if weighted else 1.0
    if directed is False:
        symmetrize = "sum" if weighted else "max"
    elif symmetrize is None:
        agree = all(listed.get((v, u), w) == w for (u, v), w in listed.items())
        symmetrize = "max" if agree else "sum"
    matrix = np.zeros((n, n))
    for pair, w in listed.items():
        matrix[pair] = w
    both = matrix + matrix.T
    return {"sum": both, "mean": both / 2, "max": np.maximum(matrix, matrix.T)}[symmetrize]


@settings(max_examples=300)
@given(
    edges=st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(0, 3)), max_size=14),
    weighted=st.booleans(),
    directed=st.sampled_from([None, True, False]),
    symmetrize=st.sampled_from([None, "sum", "max", "mean"]),
)
def test_any_listing_follows_the_rules(edges, weighted, directed, symmetrize):
    graph = build(edges, 7, weighted, directed=directed, symmetrize=symmetrize)
    expected = by_the_rules(edges, 7, weighted, directed, symmetrize)
    np.testing.assert_array_equal(graph.to_numpy(), expected)
    assert graph.n_edges == np.count_nonzero(expected) // 2
    np.testing.assert_array_equal(graph.adjacency.indices, sparse.csr_array(expected).indices)


@pytest.mark.parametrize("n", [40, 3000, 500_000])
@pytest.mark.parametrize("threads", [1, 3])
def test_many_chunks_of_unweighted_edges(n, threads):
    from graphspec.runtime.threads import using_threads

    source, target = np.random.default_rng(n).integers(5, n - 5, size=(2, 150_000))
    with using_threads(threads):
        graph = EdgeList(np.arange(n), source, target).to_graph()
    kept = source != target
    listed = sparse.csr_array((np.ones(kept.sum()), (source[kept], target[kept])), shape=(n, n))
    expected = (listed + listed.T).sign()
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(graph.adjacency, part), getattr(expected, part))
    if repeats := kept.sum() - listed.nnz:
        assert any(f"Merged {repeats:,} repeated" in note for note in graph.notes)


def test_everything_dropped_or_merged_is_counted():
    edges = [(0, 0, 1), (0, 1, 0), (1, 2, 1), (1, 2, 2), (2, 1, 5), (2, 3, 1)]
    assert build(edges, weighted=True).notes == (
        "Dropped 1 self-loop.",
        "Dropped 1 edge of weight 0.",
        "Merged 1 repeated edge, adding up their weights.",
        "Took the sum of each pair's two directions (1 pair listed in both directions).",
    )
    assert build(edges).notes == (
        "Dropped 1 self-loop.",
        "Merged 1 repeated edge; repeats='count' weighs by the counts.",
        "Counted once 1 pair listed in both directions.",
    )
    assert build([(0, 1), (1, 2)]).notes == ()


@pytest.mark.parametrize(
    ("weight", "cause"), [(-np.inf, "too large"), (np.nan, "not a number"), (np.inf, "too large")]
)
def test_bad_weight_names_place_and_remedy(weight, cause):
    with pytest.raises(gs.InputError, match=rf"edge 1 - 2: .*{cause}; pass unweighted=True"):
        build([(0, 1, 1), (1, 2, weight)], weighted=True)


@pytest.mark.parametrize("factor", [1e-300, 1e-150, 1e150])
def test_direction_is_judged_at_any_scale(factor):
    def weight(back):
        return build([(0, 1, factor), (1, 0, back * factor)], weighted=True).to_numpy()[0, 1]

    assert weight(1) == factor
    assert weight(2) == pytest.approx(3 * factor, abs=0)
