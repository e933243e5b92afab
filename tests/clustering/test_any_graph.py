"""What holds for every graph and every option."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.clustering.methods.textbook import TEXTBOOK
from graphspec.clustering.refine.beliefs import move_by_belief
from graphspec.spectral.spectrum import OPERATORS

METHODS = ["auto", *TEXTBOOK]
HOW = [*({"method": name} for name in METHODS), *({"operator": name} for name in OPERATORS)]


@st.composite
def awkward_graphs(draw):
    shapes = [nx.path_graph, nx.star_graph, nx.complete_graph, nx.empty_graph, nx.wheel_graph]
    part = st.builds(lambda shape, n: shape(n), st.sampled_from(shapes), st.integers(1, 9))
    graph = nx.disjoint_union_all(draw(st.lists(part, min_size=1, max_size=4)))
    node = st.integers(0, len(graph) - 1)
    graph.add_edges_from(draw(st.lists(st.tuples(node, node), max_size=3)))
    rng, decades = np.random.default_rng(draw(st.integers(0, 9))), draw(st.sampled_from([0, 1, 6]))
    weights = {edge: 10 ** rng.uniform(-decades, decades) for edge in graph.edges}
    nx.set_edge_attributes(graph, weights, "weight")
    return gs.as_graph(graph)


@pytest.mark.parametrize("how", HOW, ids=str)
@given(graph=awkward_graphs(), share=st.none() | st.floats(0, 1), refine=st.booleans())
def test_there_are_k_clusters_numbered_by_size(how, graph, share, refine):
    k = "auto" if share is None else max(1, round(share * graph.n_nodes))
    found = gs.cluster(graph, k, refine=refine, **how)
    assert k in ("auto", found.k)
    assert np.bincount(found.labels).tolist() == found.sizes.tolist()
    assert len(found.sizes) == found.k
    assert found.sizes.tolist() == sorted(found.sizes[found.sizes > 0], reverse=True)
    assert found.ncut == pytest.approx(gs.ncut(graph, found.labels))
    if found.k <= gs.components(graph).count:
        assert found.cuts.cut == 0
    elif how == {"method": "auto"}:
        assert len(set(zip(found.labels, gs.components(graph).labels, strict=True))) == found.k


@given(graph=awkward_graphs(), k=st.integers(1, 5), method=st.sampled_from(METHODS))
def test_an_embedding_is_finite(graph, k, method):
    embedding = gs.embed(graph, min(k, graph.n_nodes), method=method, keep_small=True)
    assert embedding.coordinates.shape == (graph.n_nodes, len(embedding.values))
    assert np.isfinite(embedding.coordinates).all()


@pytest.mark.parametrize("factor", [1e-150, 7, 1e150])
@pytest.mark.parametrize("method", METHODS)
def test_the_unit_of_the_weights_does_not_matter(method, factor):
    weights = nx.to_scipy_sparse_array(nx.karate_club_graph(), dtype=float)
    plain, scaled = (gs.cluster(matrix, method=method) for matrix in (weights, weights * factor))
    assert np.array_equal(plain.labels, scaled.labels)
    assert plain.choice.textbook == scaled.choice.textbook


@pytest.mark.parametrize("k", ["auto", 9])
def test_threads_do_not_change_the_result(k):
    graph = gs.planted_partition([3000] * 6, degree=14, mixing=0.4, exponent=2.5, seed=0)
    one, three = (gs.cluster(graph, k, threads=threads) for threads in (1, 3))
    assert np.array_equal(one.labels, three.labels)


class TestSmallComponents:
    graph = nx.disjoint_union_all([nx.ring_of_cliques(4, 50), nx.path_graph(4), nx.path_graph(3)])

    def test_auto_sets_aside_those_under_two_percent(self):
        found = gs.cluster(self.graph)
        assert found.sizes.tolist() == [50, 50, 50, 50, 4]
        assert found.labels[-3:].tolist() == [-1] * 3
        assert found.unassigned == 3
        assert "3 nodes unassigned" in found.notes[-1]
        assert np.isnan(found.embedding.coordinates).any(axis=1).sum() == 3

    @pytest.mark.parametrize("how", [{"keep_small": True}, {"method": "njw"}], ids=str)
    def test_they_are_labelled_on_request_and_by_the_textbook(self, how):
        assert gs.cluster(self.graph, **how).sizes.tolist() == [50, 50, 50, 50, 4, 3]

    def test_they_are_labelled_when_k_needs_their_nodes(self):
        assert gs.cluster(self.graph, 207).sizes.tolist() == [1] * 207

    def test_too_few_clusters_group_the_smallest_components(self):
        found = gs.cluster(self.graph, 2, method="ncut")
        assert found.sizes.tolist() == [200, 7]
        assert "3 components for 2 clusters" in found.notes[-1]


def test_thousands_of_components_need_no_column_each():
    graph = sparse.kron(sparse.eye(20_000), np.ones((3, 3)) - np.eye(3))
    for method in ("auto", "njw"):
        choice = gs.choose_k(graph, method=method)
        assert choice.k == choice.textbook == 20_000


def test_node_moves_mend_a_damaged_partition():
    graph = gs.largest_component(gs.planted_partition([150, 100, 50], degree=14, mixing=0.1))
    truth = graph.attributes["block"]
    damaged = np.where(np.arange(len(truth)) % 4, truth, (truth + 1) % 3)
    assert adjusted_rand_score(truth, move_by_belief(graph, damaged)) > 0.97


def test_node_moves_leave_a_needless_cluster_its_core():
    graph = gs.largest_component(gs.planted_partition([100, 100], degree=20, mixing=0.1))
    labels = np.where(np.arange(graph.n_nodes) % 5, graph.attributes["block"], 2)
    assert np.bincount(move_by_belief(graph, labels))[2] == 5


@pytest.mark.parametrize(
    ("options", "place"),
    [
        ({"k": 7}, "k: 7 is more than"),
        *(({"k": k}, "k:") for k in (0, -1, 2.5, True, None, "two")),
        ({"method": "spectral"}, "method:"),
        ({"operator": "laplacian"}, "operator:"),
        ({"operator": "additive", "method": "ncut"}, "operator:"),
        ({"rule": "elbow"}, "rule:"),
        ({"assign": "nearest"}, "assign:"),
        ({"k": 3, "assign": "sweep"}, "assign:"),
        ({"solver": "arpack"}, "solver:"),
        ({"max_k": 0}, "max_k:"),
        ({"seed": -1}, "seed:"),
    ],
    ids=str,
)
def test_a_bad_option_is_named(options, place):
    with pytest.raises(gs.InputError, match=f"^{place}"):
        gs.cluster(nx.path_graph(6), **options)
