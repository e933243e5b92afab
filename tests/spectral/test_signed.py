"""Signed Laplacians against LAPACK, and the theorem on balanced components."""

from itertools import product

import networkx as nx
import numpy as np
import pytest
from scipy import linalg, sparse

import graphspec as gs
from graphspec.graph.balance import Balance
from graphspec.spectral import solver

SHAPES = {
    "random": lambda seed: nx.connected_watts_strogatz_graph(450, 6, 0.5, seed=seed),
    "hubs": lambda seed: nx.barabasi_albert_graph(400, 2, seed=seed),
    "mesh": lambda seed: nx.grid_2d_graph(8, 55),
    "ring": lambda seed: nx.cycle_graph(500),
    "triangle": lambda seed: nx.cycle_graph(3),
}


def component(shape, flips, rng):
    """Two random camps, with some edges on cycles turned against them."""
    network = SHAPES[shape](int(rng.integers(1000)))
    upper = sparse.triu(nx.to_scipy_sparse_array(network, dtype=float)).tocoo()
    camps = rng.choice([-1, 1], len(network))
    upper.data *= camps[upper.row] * camps[upper.col] * rng.lognormal(size=upper.nnz)
    upper.data[rng.choice(upper.nnz, flips, replace=False)] *= -1
    return upper + upper.T


def graph_of(*parts, seed=0):
    matrix = sparse.csr_array(sparse.block_diag(parts), dtype=float)
    matrix.eliminate_zeros()
    order = np.random.default_rng(seed).permutation(matrix.shape[0])
    matrix = matrix[order][:, order]
    matrix.sort_indices()
    return gs.Graph(matrix, np.arange(len(order)))


def dense_laplacian(graph, kind):
    weights = graph.to_numpy()
    degrees = np.abs(weights).sum(axis=1)
    scale = np.where(degrees > 0, degrees, 1) ** (0 if kind == "unnormalized" else -0.5)
    return (np.diag(degrees) - weights) * scale * scale[:, None]


@pytest.fixture
def iterated(monkeypatch):
    monkeypatch.setattr(solver, "DENSE_IS_AFFORDABLE", 0)


@pytest.mark.usefixtures("iterated")
@pytest.mark.parametrize("kind", ["symmetric", "unnormalized"])
@pytest.mark.parametrize("flips", [(0,), (1,), (101,), (0, 1, 0)], ids=str)
@pytest.mark.parametrize("shape", ["random", "hubs", "mesh", "ring"])
def test_signed_spectra_agree_with_lapack(shape, flips, kind):
    rng = np.random.default_rng([len(shape), *flips])
    small = [component("triangle", one, rng) for one in (0, 1, 0, 1)] + [np.zeros((1, 1))]
    graph = graph_of(*(component(shape, one, rng) for one in flips), *small * (len(flips) > 1))
    matrix, found = dense_laplacian(graph, kind), gs.spectrum(graph, 12, laplacian=kind)
    exact = linalg.eigvalsh(matrix)[:12]
    assert found.zeros == np.sum(exact < 1e-11) == flips.count(0) + 3 * (len(flips) > 1)
    assert np.allclose(found.values, exact, rtol=1e-4, atol=1e-11)
    assert np.allclose(found.vectors.T @ found.vectors, np.eye(12), atol=1e-6)
    residuals = np.linalg.norm(matrix @ found.vectors - found.vectors * found.values, axis=0)
    assert np.allclose(residuals, found.residuals, atol=1e-8)


def test_a_long_ring_with_one_foe_has_its_closed_form():
    n = 30_000
    upper = sparse.diags_array([np.ones(n - 1), [-1.0]], offsets=[1, n - 1])
    graph = graph_of(upper + upper.T)
    exact = 2 * np.sin(np.pi * np.array([1, 1, 3, 3]) / n / 2) ** 2
    assert np.allclose(gs.spectrum(graph, 4).values, exact, rtol=1e-4, atol=0)
    check = gs.verify_multiplicity(graph)
    assert (check.zero_eigenvalues, check.verdict) == (0, "holds")


def triangle(*signs):
    a, b, c = signs
    return np.array([[0, a, b], [a, 0, c], [b, c, 0]])


@pytest.mark.parametrize(
    ("signs", "zeros"), [([(1, 1, -1)], 0), ([(1, -1, -1)], 1), ([(1, 1, -1), (1, -1, -1)], 1)]
)
def test_zero_occurs_once_for_each_balanced_triangle(signs, zeros):
    graph = graph_of(*(triangle(*one) for one in signs))
    check = gs.verify_multiplicity(graph)
    assert (check.components, check.zero_eigenvalues, check.verdict) == (zeros, zeros, "holds")
    assert "balanced component" in check.reason
    assert gs.verify_multiplicity(graph, components=1 - zeros).verdict == "fails"


@pytest.mark.parametrize("copies", [1, 4], ids=["whole matrix", "per component"])
@pytest.mark.parametrize("claim", [None, True, False])
def test_the_check_fails_if_the_traversal_is_wrong(copies, claim):
    rng = np.random.default_rng(1)
    graph = graph_of(*(component("random", flips, rng) for flips in (0, 1) * copies))
    if claim is not None:
        vars(graph)["balance"] = Balance(graph.balance.camps, np.full(2 * copies, claim))
    check = gs.verify_multiplicity(graph)
    assert check.zero_eigenvalues == copies
    assert check.verdict == ("holds" if claim is None else "fails")


@pytest.mark.parametrize("flips", [(0,), (1,), (1, 0), (1, 0, 0)], ids=str)
@pytest.mark.parametrize("kind", ["symmetric", "unnormalized"])
def test_the_fiedler_pair_is_the_second(flips, kind):
    rng = np.random.default_rng(2)
    graph = graph_of(*(component("triangle", one, rng) for one in flips))
    matrix, found = dense_laplacian(graph, kind), gs.fiedler(graph, laplacian=kind)
    assert found.value == pytest.approx(linalg.eigvalsh(matrix)[1], abs=1e-12)
    assert np.allclose(matrix @ found.vector, found.value * found.vector)
    assert np.linalg.norm(found.vector) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_signed_cuts_are_quadratic_forms_that_no_partition_takes_below_the_bounds(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.normal(size=(4, 4)), 1)
    graph = graph_of(upper + upper.T, triangle(1, -1, -1))
    matrix = dense_laplacian(graph, "unnormalized")
    sums = [
        linalg.eigvalsh(dense_laplacian(graph, kind)).cumsum()
        for kind in ("unnormalized", "symmetric")
    ]
    for labels in list(product(range(3), repeat=7))[seed::61]:
        members = np.array([np.equal(labels, one) for one in set(labels)], dtype=float)
        energies, found = np.diag(members @ matrix @ members.T), gs.score(graph, list(labels))
        assert found.ratio_cut == pytest.approx(np.sum(energies / members.sum(axis=1)))
        assert found.ncut == pytest.approx(np.sum(energies / (members @ graph.degrees)))
        bounds = [one[len(members) - 1] for one in sums]
        assert [found.ratio_cut_bound, found.ncut_bound] == pytest.approx(bounds, abs=1e-12)


def test_signed_modularity_and_frustration():
    rng = np.random.default_rng(0)
    upper = np.triu(rng.normal(size=(12, 12)), 1)
    weights, labels = upper + upper.T, np.arange(12) % 3
    found = gs.score(gs.Graph(sparse.csr_array(weights), np.arange(12)), labels)
    groups = [np.flatnonzero(labels == one).tolist() for one in range(3)]
    friends, foes = (
        part.sum() * nx.community.modularity(nx.from_numpy_array(part), groups)
        for part in (weights.clip(0), (-weights).clip(0))
    )
    total = np.abs(weights).sum()
    assert found.modularity == pytest.approx((friends - foes) / total)
    wrong = (labels == labels[:, None]) == (weights < 0)
    assert found.clusters.frustration == pytest.approx(np.abs(weights[wrong]).sum() / total)
