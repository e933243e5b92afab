"""The multiplicity check holds where it should, and is able to fail."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import graphspec as gs
from graphspec.spectral import multiplicity


@pytest.fixture(params=["whole-matrix", "per-component"])
def method(request, monkeypatch):
    if request.param == "per-component":
        monkeypatch.setattr(multiplicity, "WHOLE_MATRIX_NODES", 0)
    return request.param


def chained(blocks, link):
    """The blocks in a row, each joined to the next by one edge of weight ``link``."""
    graph = nx.disjoint_union_all(blocks)
    starts = np.cumsum([len(block) for block in blocks[:-1]]).tolist()
    graph.add_weighted_edges_from((start - 1, start, link) for start in starts)
    return gs.as_graph(graph)


def outcome(graph, **options):
    result = gs.verify_multiplicity(graph, **options)
    return result.components, result.zero_eigenvalues, result.verdict


@pytest.mark.parametrize(
    ("graph", "count"),
    [
        (nx.gnp_random_graph(1000, 0.002, seed=1), 181),
        (nx.karate_club_graph(), 1),
        (nx.empty_graph(1), 1),
        (nx.empty_graph(5), 5),
        (nx.complete_graph(600), 1),
    ],
)
def test_holds(graph, count, method):
    result = gs.verify_multiplicity(graph)
    assert (result.components, result.zero_eigenvalues, result.verdict) == (count, count, "holds")
    assert result.method == method


@given(n=st.integers(2, 60), seed=st.integers(0, 2**32), orders=st.sampled_from([0, 12, 40]))
def test_the_rank_agrees_with_lapacks_eigenvalues(n, seed, orders):
    rng = np.random.default_rng(seed)
    upper = np.triu(10 ** (orders * rng.random((n, n))) * (rng.random((n, n)) < 2 / n), 1)
    result = gs.verify_multiplicity(upper + upper.T)
    values = np.linalg.eigvalsh(gs.laplacian(upper + upper.T).toarray())
    # LAPACK's own rounding leaves the values near the threshold in doubt.
    fewest, most = (np.count_nonzero(values < factor * result.threshold) for factor in (0.7, 1.3))
    assert fewest <= result.zero_eigenvalues <= most
    assert result.verdict != "fails"
    if result.zero_eigenvalues < n:
        following = values[result.zero_eigenvalues]
        rough = 0.01 if following > 1e-7 else 0.25
        assert result.smallest_nonzero == pytest.approx(following, rel=rough, abs=5e-15)


@pytest.mark.parametrize("factor", [1e-150, 1e150])
def test_holds_at_any_scale(factor, method):
    graph = chained([nx.complete_graph(5)] * 3, 0).reweighted(lambda weights: factor * weights)
    assert outcome(graph) == (3, 3, "holds")


@pytest.mark.parametrize("cliques", [2, 12])
def test_links_too_weak_for_float64(cliques, method):
    graph = chained([nx.complete_graph(10)] * cliques, 1e-18)
    assert outcome(graph) == (1, cliques, "numerically-disconnected")
    assert "too weak" in gs.verify_multiplicity(graph).reason


@pytest.mark.parametrize("link", [1e-11, 1e-9])
def test_a_weak_link_that_float64_can_see(link, method):
    result = gs.verify_multiplicity(chained([nx.complete_graph(10)] * 2, link))
    assert result.verdict == "holds"
    assert result.smallest_nonzero == pytest.approx(2 * link / 90, rel=1e-4, abs=0)


@pytest.mark.parametrize("claimed", [1, 2, 4])
def test_a_wrong_count_fails(claimed, method):
    graph = chained([nx.path_graph(6)] * 3, 0)
    assert outcome(graph, components=claimed) == (claimed, 3, "fails")


@pytest.mark.parametrize("ids", [[0] * 12, [0] * 3 + [1] * 3 + [2] * 6], ids=["merged", "split"])
def test_a_wrong_traversal_fails(ids, method):
    graph = chained([nx.path_graph(6)] * 2, 0)
    vars(graph)["components"] = gs.Components.from_ids(np.array(ids))
    assert gs.verify_multiplicity(graph).verdict == "fails"


def test_a_path_of_a_million_nodes_holds():
    n = 1_000_000
    result = gs.verify_multiplicity(sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1]))
    assert (result.verdict, result.method) == ("holds", "per-component")
    assert result.smallest_nonzero == pytest.approx(np.pi**2 / 2 / n**2, rel=0.02, abs=0)


def test_the_spectrum_at_hand_hides_no_weak_link():
    blocks = [nx.random_regular_graph(4, 1600, seed=seed) for seed in (1, 2)]
    for weight, verdict in ((1e-18, "numerically-disconnected"), (0, "holds")):
        check = gs.analyze(chained(blocks, weight), 2).multiplicity
        assert (check.zero_eigenvalues, check.verdict) == (2, verdict)
