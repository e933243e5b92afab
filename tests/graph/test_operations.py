"""Components, subgraphs and sums, on both sides of the size at which kernels take over."""

import igraph
import numpy as np
import pytest
from scipy import sparse

import graphspec as gs
from graphspec.graph.edge_list import EdgeList
from graphspec.graph.traversal import LARGE_MATRIX


@pytest.fixture(scope="module", params=[300, LARGE_MATRIX * 3 // 5], ids=["small", "large"])
def graph(request):
    """Sparse enough for a giant component, many small ones and isolated nodes."""
    rng, n = np.random.default_rng(1), request.param
    source, target = rng.integers(n, size=(2, n))
    attributes = {"square": np.arange(n) ** 2}
    return EdgeList(np.arange(n), source, target, rng.random(n), attributes=attributes).to_graph()


def test_components_are_igraphs_numbered_by_size(graph):
    theirs = igraph.Graph(graph.n_nodes, np.column_stack(graph.edges()[:2])).connected_components()
    groups = sorted(theirs, key=lambda nodes: (-len(nodes), nodes[0]))
    expected = np.empty(graph.n_nodes, int)
    for number, nodes in enumerate(groups):
        expected[nodes] = number
    found = gs.components(graph)
    assert (found.count, found.sizes.tolist()) == (len(groups), list(map(len, groups)))
    np.testing.assert_array_equal(found.labels, expected)
    largest = gs.largest_component(graph)
    assert largest.nodes == groups[0]
    assert f"{len(groups) - 1:,} other components" in largest.notes[-1]


@pytest.mark.parametrize("shuffled", [False, True])
def test_subgraph(graph, shuffled):
    rows = np.random.default_rng(2).permutation(graph.n_nodes)[: graph.n_nodes // 2]
    rows = rows if shuffled else np.sort(rows)
    part = graph.subgraph(rows)
    assert (part.adjacency != graph.adjacency[rows][:, rows]).nnz == 0
    assert part.adjacency.has_canonical_format
    assert part.nodes == rows.tolist()
    np.testing.assert_array_equal(part.attributes["square"], rows**2)


@pytest.mark.parametrize("k", [1, 7, 280])
def test_quotient_leaves_out_unassigned_nodes(graph, k):
    labels = np.random.default_rng(3).integers(-1, k, graph.n_nodes)
    rows = np.flatnonzero(labels >= 0)
    members = sparse.csr_array((np.ones(len(rows)), (rows, labels[rows])), (graph.n_nodes, k))
    expected = (members.T @ graph.adjacency @ members).toarray()
    np.testing.assert_allclose(graph.quotient(labels, k).toarray(), expected, rtol=1e-12)


@pytest.mark.parametrize("shape", [(), (1,), (3,), (17,)])
def test_neighbor_sum(graph, shape):
    block = np.random.default_rng(4).random((graph.n_nodes, *shape), dtype=np.float32)
    np.testing.assert_allclose(graph.neighbor_sum(block), graph.adjacency @ block, rtol=1e-12)


def test_edge_energy_is_the_laplacians_quadratic_form(graph):
    block = np.random.default_rng(5).random((graph.n_nodes, 3))
    expected = block.T @ (gs.laplacian(graph, "unnormalized") @ block)
    np.testing.assert_allclose(graph.edge_energy(block), expected, atol=1e-12 * expected.max())


def test_notes_and_weights_leave_the_original_alone(graph):
    before, notes = graph.degrees.copy(), graph.notes
    np.testing.assert_allclose(graph.reweighted(lambda weights: 2 * weights).degrees, 2 * before)
    assert graph.with_notes("More.").notes == (*notes, "More.")
    assert graph.notes == notes
    np.testing.assert_allclose(graph.adjacency.sum(axis=1), before)
