"""Every iterative method against LAPACK, on graphs that are small enough for both."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from linalg.awkward import SHAPES, awkward_graph, dense_laplacian

import graphspec as gs
from graphspec.linalg.problem import Stalled
from graphspec.linalg.solvers import lobpcg, power, solve
from graphspec.spectral import solver
from graphspec.spectral.operator import Operator
from graphspec.spectral.spectra import Spectra


@pytest.fixture(autouse=True)
def iterate_on_small_graphs(monkeypatch):
    monkeypatch.setattr(solver, "DENSE_IS_FASTER", 60)
    monkeypatch.setattr(solver, "DENSE_IS_AFFORDABLE", 60)


def smallest_eigenpairs(graph, count, laplacian="symmetric", tau=0.0, solver="auto", **request):
    spectra = Spectra(graph, solver=solver)
    operator = Operator.normalized(graph, tau) if tau else spectra.laplacian(laplacian)
    return spectra.pairs(operator, count, **request)


def assert_right(adjacency, count, kind="symmetric", tol=1e-4, regularization=0.0, **options):
    graph = gs.as_graph(adjacency)
    found = smallest_eigenpairs(graph, count, kind, regularization, tol=tol, **options)
    matrix = dense_laplacian(adjacency, kind, regularization)
    truth = np.linalg.eigvalsh(matrix)
    floor = 1e-14 * truth[-1]
    assert (abs(found.values - truth[:count]) <= np.maximum(tol * truth[:count], floor)).all()
    np.testing.assert_allclose(found.vectors.T @ found.vectors, np.eye(count), atol=1e-10)
    residuals = np.linalg.norm(matrix @ found.vectors - found.vectors * found.values, axis=0)
    np.testing.assert_allclose(found.residuals, residuals, rtol=1e-6, atol=10 * floor)


requests = {
    "seed": st.integers(0, 10**6),
    "decades": st.sampled_from([0, 3, 12]),
    "count": st.sampled_from([2, 5, 20, 40]),
    "kind": st.sampled_from(["symmetric", "unnormalized"]),
    "tol": st.sampled_from([1e-4, 1e-10]),
}


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=10)
@given(**requests)
def test_the_chosen_method(shape, seed, decades, count, kind, tol):
    assert_right(awkward_graph(shape, seed, 500, decades), count, kind, tol)


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=4)
@given(**requests)
def test_multigrid_from_coarse_starts(monkeypatch, shape, seed, decades, count, kind, tol):
    monkeypatch.setattr(solve, "_MULTIGRID_PRODUCTS", 0)
    monkeypatch.setattr(solve, "_MULTIGRID_ROWS", 0)
    assert_right(awkward_graph(shape, seed, 900, decades), count, kind, tol)


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=6)
@given(**requests | {"tol": st.just(1e-4)})
def test_going_on_from_rough_vectors(shape, seed, decades, count, kind, tol):
    assert_right(awkward_graph(shape, seed, 500, decades), count, kind, tol, repeatable=True)


@pytest.mark.parametrize("shape", SHAPES)
def test_widening_from_the_vectors_at_hand(shape):
    adjacency = awkward_graph(shape, 4, 500, 1)
    spectra = Spectra(gs.as_graph(adjacency))
    truth = np.linalg.eigvalsh(dense_laplacian(adjacency, "symmetric", 0.0))
    rough = spectra.values(spectra.normalized, 30, tol=1e-2, repeatable=True)
    np.testing.assert_allclose(
        rough, truth[spectra.graph.components.count :][:30], rtol=1e-2, atol=1e-14
    )
    for count in (2, 9, 40):
        found = spectra.pairs(spectra.normalized, count).values
        np.testing.assert_allclose(found, truth[:count], rtol=1e-4, atol=1e-14)


@pytest.mark.parametrize("shape", SHAPES)
def test_regularised_laplacian(shape):
    assert_right(awkward_graph(shape, 1, 500, 1), 12, regularization=0.5)


@pytest.mark.parametrize("shape", ["tail", "repeats", "geometric"])
def test_factorization_takes_over_from_a_stalled_multigrid(monkeypatch, shape):
    def stall(problem, _operator, rng, *_, **__):
        raise Stalled(problem.first_block(rng))

    monkeypatch.setattr(solve, "_PATIENCE", 1)
    monkeypatch.setattr(solve, "by_multigrid", stall)
    assert_right(awkward_graph(shape, 2, 500, 12), 20)


def test_an_underestimated_top_of_the_spectrum_is_noticed(monkeypatch):
    from graphspec.linalg.solvers import chebyshev

    monkeypatch.setattr(chebyshev, "top_of_spectrum", lambda *_: 1.3)
    assert_right(gs.erdos_renyi(900, 0.02, seed=1).adjacency, 20)


@pytest.mark.parametrize("shape", ["bipartite", "hypercube", "groups"])
def test_power_method(shape):
    assert_right(awkward_graph(shape, 3, 300, 0), 6, solver="power")


def test_unconverged_values_are_never_returned(monkeypatch):
    graph = gs.as_graph(awkward_graph("tail", 1, 500, 0))
    monkeypatch.setattr(power, "_MOST_ROUNDS", 2)
    with pytest.raises(gs.ConvergenceError, match="did not reach"):
        smallest_eigenpairs(graph, 5, solver="power")
    monkeypatch.setattr(solve, "_PATIENCE", 1)
    monkeypatch.setattr(lobpcg, "_SAFETY", np.inf)
    monkeypatch.setattr("graphspec.linalg.problem.RESOLUTION", 1e-300)
    with pytest.raises(gs.ConvergenceError, match="did not reach"):
        smallest_eigenpairs(graph, 5, tol=1e-200)


def test_masses_give_the_generalised_problem():
    adjacency = awkward_graph("torus", 1, 500, 1)
    masses = np.random.default_rng(0).uniform(1, 30, adjacency.shape[0])
    matrix = dense_laplacian(adjacency, "unnormalized") / np.sqrt(np.outer(masses, masses))
    graph = gs.as_graph(adjacency)
    found = Spectra(graph).pairs(Operator.weighed(graph, masses), 8)
    np.testing.assert_allclose(found.values, np.linalg.eigvalsh(matrix)[:8], 1e-4, 1e-14)


@pytest.mark.parametrize("factor", [1e-150, 1e150])
def test_a_factor_on_the_weights_changes_nothing_else(factor):
    graph = gs.as_graph(awkward_graph("hubs", 1, 500, 1))
    scaled = replace(graph, adjacency=graph.adjacency * factor)
    for kind, expected in (("symmetric", 1), ("unnormalized", factor)):
        plain, found = (smallest_eigenpairs(one, 8, laplacian=kind) for one in (graph, scaled))
        np.testing.assert_allclose(found.values, plain.values * expected, rtol=1e-4)


def test_signs_and_values_do_not_depend_on_threads():
    graph = gs.planted_partition([8000] * 3, degree=10, mixing=0.1, seed=1)
    one, many = (gs.spectrum(graph, 6, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.vectors, many.vectors)
    sizes = np.abs(one.vectors)
    first_large = (sizes > 0.501 * sizes.max(axis=0)).argmax(axis=0)
    assert (one.vectors[first_large, range(6)] > 0).all()


@pytest.mark.parametrize("link", [1e-18, 1e-9, 1e-5])
@pytest.mark.parametrize("tol", [1e-2, 1e-4])
@pytest.mark.parametrize("count", [2, 6])
def test_a_value_below_the_noise_of_float32(link, tol, count):
    for seed in range(4):
        halves = gs.erdos_renyi([150, 150], 0.08, connected=True, seed=seed).adjacency.tolil()
        halves[0, -1] = halves[-1, 0] = link
        assert_right(halves.tocsr(), count, tol=tol)


@pytest.mark.parametrize("kind", ["symmetric", "unnormalized"])
@pytest.mark.parametrize("count", [3, 21])
def test_weights_beyond_the_reach_of_float64(kind, count):
    points = np.random.default_rng(count).normal(size=(450, 3)) ** 5
    for graph in (
        gs.similarity_graph(points, kind="gaussian"),
        awkward_graph("random", 1, 600, 280),
    ):
        assert_right(gs.largest_component(graph).adjacency, count, kind)
