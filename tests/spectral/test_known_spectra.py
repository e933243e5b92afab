"""Spectra that are known in closed form or from LAPACK."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import graphspec as gs

LAPLACIANS = ["unnormalized", "symmetric", "random-walk"]
EXERCISE = nx.Graph(
    [(1, 2), (1, 3), (1, 4), (1, 5), (2, 4), (2, 5), (3, 4), (4, 5), (6, 7), (6, 8), (9, 10)]
)


def values(graph, laplacian="symmetric", n="all"):
    return gs.spectrum(graph, n, laplacian=laplacian).values


def path(n):
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1]).tocsr()


def path_values(n):
    return 4 * np.sin(np.pi * np.arange(n) / (2 * n)) ** 2


def shape(name, size):
    """An adjacency matrix and all eigenvalues of its L = D - W."""
    if name == "path":
        return path(size), path_values(size)
    if name == "cycle":
        closing = sparse.coo_array(([1, 1], ([0, size - 1], [size - 1, 0])))
        return path(size) + closing, 4 * np.sin(np.pi * np.arange(size) / size) ** 2
    if name == "star":
        leaves = np.arange(1, size)
        spokes = sparse.coo_array((np.ones(size - 1), (0 * leaves, leaves)), shape=(size, size))
        return spokes + spokes.T, [0, *[1] * (size - 2), size]
    if name == "complete":
        return 1 - np.eye(size), [0, *[size] * (size - 1)]
    if name == "grid":
        line = path_values(size)
        return sparse.kronsum(path(size), path(size)), np.add.outer(line, line).ravel()
    corners = np.arange(2**size).repeat(size)
    flipped = corners ^ np.tile(1 << np.arange(size), 2**size)
    cube = sparse.coo_array((np.ones(len(corners)), (corners, flipped)))
    return cube, 2 * np.bitwise_count(np.arange(2**size))


def test_three_blocks_of_a_course_exercise():
    root = np.sqrt(73)
    normalised = [0, 0, 0, (29 - root) / 24, 1, 5 / 4, 4 / 3, (29 + root) / 24, 2, 2]
    assert_allclose(values(EXERCISE, "unnormalized"), [0, 0, 0, 1, 2, 2, 3, 4, 5, 5], atol=1e-13)
    assert_allclose(values(EXERCISE), normalised, atol=1e-13)
    assert_allclose(values(EXERCISE, "random-walk"), normalised, atol=1e-13)
    found = gs.components(EXERCISE)
    assert found.labels.tolist() == [0] * 5 + [1] * 3 + [2] * 2
    degrees = np.array([degree for _, degree in EXERCISE.degree])[:, None] * np.eye(3)[found.labels]
    assert_allclose(gs.spectrum(EXERCISE, 3).vectors, np.sqrt(degrees / degrees.sum(axis=0)))


def test_the_exercise_is_clustered_into_its_components():
    result = gs.cluster(EXERCISE)
    assert result.labels.tolist() == [0] * 5 + [1] * 3 + [2] * 2
    assert (result.k, result.ratio_cut, result.ncut) == (3, 0, 0)


@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_no_zero_is_skipped_among_181_components(laplacian):
    graph = nx.gnp_random_graph(1000, 0.002, seed=1)
    result = gs.spectrum(graph, 200, laplacian=laplacian)
    assert result.zeros == np.count_nonzero(result.values < 1e-12) == 181
    matrix = gs.laplacian(graph, laplacian if laplacian == "unnormalized" else "symmetric")
    assert_allclose(result.values, np.linalg.eigvalsh(matrix.toarray())[:200], atol=1e-12)


@pytest.mark.parametrize(
    ("name", "size"),
    [("path", 9), ("cycle", 12), ("star", 16), ("complete", 7), ("grid", 5), ("hypercube", 5)],
)
def test_small_closed_forms(name, size):
    matrix, expected = shape(name, size)
    assert_allclose(values(matrix, "unnormalized"), np.sort(expected), atol=1e-13)


@pytest.mark.parametrize(
    ("name", "size"),
    [("path", 100_000), ("cycle", 100_000), ("star", 100_000), ("grid", 317), ("hypercube", 17)],
)
def test_closed_forms_of_100_000_nodes(name, size):
    matrix, expected = shape(name, size)
    found = values(matrix, "unnormalized", 20)
    assert_allclose(found, np.sort(expected)[:20], rtol=1e-4, atol=1e-14 * np.max(expected))


def test_self_loop_is_dropped():
    assert_allclose(values(nx.Graph([(0, 0), (0, 1), (1, 2)])), [0, 1, 2], atol=1e-14)


def test_weight_zero_is_no_edge():
    graph = nx.Graph([(0, 1, {"weight": 0})])
    assert gs.components(graph).count == gs.verify_multiplicity(graph).zero_eigenvalues == 2
    assert values(graph).tolist() == [0, 0]


def test_directed_cycle_is_the_triangle():
    result = gs.spectrum(nx.cycle_graph(3, nx.DiGraph), laplacian="unnormalized")
    assert_allclose(result.values, [0, 3, 3], atol=1e-14)
    assert result.notes == (
        "The network is directed, which only method='roles' takes into account.",
    )


@pytest.mark.parametrize("laplacian", LAPLACIANS)
@pytest.mark.parametrize("n", [1, 4])
def test_nodes_without_edges(n, laplacian):
    result = gs.spectrum(nx.empty_graph(n), laplacian=laplacian)
    assert result.values.tolist() == [0] * n
    assert_allclose(result.vectors, np.eye(n))


def test_empty_file_is_an_error(tmp_path):
    (tmp_path / "edges.txt").touch()
    with pytest.raises(gs.InputError, match=r"edges\.txt: .*empty"):
        gs.read(tmp_path / "edges.txt")


def test_fiedler_of_a_regular_graph():
    graph = nx.random_regular_graph(5, 100, seed=1)
    expected, vectors = np.linalg.eigh(nx.laplacian_matrix(graph).toarray())
    result = gs.fiedler(graph)
    assert result.value == pytest.approx(expected[1], rel=1e-12)
    assert abs(result.vector @ vectors[:, 1]) == pytest.approx(1)


def test_fiedler_of_the_karate_club():
    club = nx.karate_club_graph()
    assert gs.fiedler(club).value == pytest.approx(1.187107, abs=1e-6)
    assert gs.fiedler(gs.as_graph(club, unweighted=True)).value == pytest.approx(0.468525, abs=1e-6)


@pytest.mark.parametrize("laplacian", LAPLACIANS)
@pytest.mark.parametrize("rest", [nx.path_graph(3), nx.empty_graph(2)])
def test_fiedler_vector_of_a_disconnected_graph_separates_the_largest_component(rest, laplacian):
    graph = nx.disjoint_union(rest, nx.star_graph(4))
    result = gs.fiedler(graph, laplacian=laplacian)
    assert result.value == 0
    assert np.sign(result.vector).tolist() == [-1] * len(rest) + [1] * 5
    assert_allclose(gs.laplacian(graph, laplacian) @ result.vector, 0, atol=1e-15)
    assert "largest_component" in result.notes[-1]


@pytest.mark.parametrize(
    "options", [{"n": 0}, {"n": 2.5}, {"n": "most"}, {"laplacian": "adjacency"}, {"tol": 0}]
)
def test_bad_options_are_named(options):
    with pytest.raises(gs.InputError, match=f"^{next(iter(options))}: "):
        gs.spectrum(EXERCISE, **options)


def test_impossible_requests_are_refused():
    with pytest.raises(gs.InputError, match="no second eigenvalue"):
        gs.fiedler([[0]])
    with pytest.raises(gs.InputError, match=r"needs .* of memory"):
        gs.spectrum(path(1_000_000), "all")
