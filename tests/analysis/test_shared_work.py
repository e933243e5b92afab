"""One k has one partition, and no eigenpair is solved for twice."""

import pickle
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from planted_kinds import planted

import graphspec as gs
from graphspec.spectral import solver, spectra


def _blobs(n):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 2)) + 3.5 * rng.integers(3, size=(n, 2))


GRAPHS = {
    "karate": lambda: gs.load_dataset("karate"),
    "vague groups": lambda: gs.planted_partition([120] * 15, degree=9, mixing=0.45, seed=1),
    "many groups": lambda: gs.as_graph(nx.relaxed_caveman_graph(60, 8, 0.3, seed=1)),
    "mesh": lambda: gs.as_graph(nx.grid_2d_graph(40, 45)),
    "components": lambda: gs.as_graph(
        nx.disjoint_union_all(
            [nx.powerlaw_cluster_graph(n, 3, 0.7, seed=n) for n in (900, 500, 60, 6, 5)]
        )
    ),
    "signed": lambda: planted("signed", 1600, 9000, 5, noise=0.45)[0],
    "two-mode": lambda: planted("two-mode", 1600, 7000, 5, noise=0.6)[0],
    "cloud": lambda: gs.similarity_graph(_blobs(1700)),
    "neighbours": lambda: gs.similarity_graph(_blobs(1700), kind="knn"),
}


@pytest.fixture
def solves(monkeypatch):
    """For each matrix, its solves in order: (pairs, tolerance, whether it had a start)."""
    log = defaultdict(list)
    iterate, by_lapack = solver.ComponentSolver._iterate, solver.by_lapack

    def matrix(operator, rows):
        """Told by its entries, so that a second copy of a matrix counts as the same."""
        return operator.diagonal[rows].tobytes(), operator.scale[rows].tobytes()

    def iterating(self, count, tol, start, **options):
        log[matrix(self.operator, self.rows)].append((count, tol, start is not None))
        return iterate(self, count, tol, start, **options)

    def factorising(operator, rows, count):
        log[matrix(operator, rows)].append((count, 0, False))
        return by_lapack(operator, rows, count)

    monkeypatch.setattr(solver.ComponentSolver, "_iterate", iterating)
    for module in (solver, spectra):
        monkeypatch.setattr(module, "by_lapack", factorising)
    return log


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (name, options)
        for name in GRAPHS
        for options in ({}, {"method": "njw"}, {"rule": "textbook"}, {"operator": "transition"})
        if not (name == "signed" and "operator" in options)
    ],
    ids=str,
)
def test_a_k_has_one_partition_whether_given_chosen_or_a_candidate(name, options):
    _assert_one_partition(GRAPHS[name](), {"seed": 3, **options})


def test_the_same_holds_for_roles(solves):
    graph = planted("directed", 1600, 9000, 5, noise=0.5)[0]
    analysis = gs.analyze(graph, method="roles")
    _assert_no_repeats(solves)
    solves.clear()
    assert str(analysis) and analysis._repr_html_() and not solves
    _assert_one_partition(graph, {"method": "roles"})


def _assert_one_partition(graph, options):
    analysis, chosen = gs.analyze(graph, **options), gs.cluster(graph, **options)
    assert np.array_equal(analysis.labels, chosen.labels)
    with_other_k = gs.analyze(graph, 30, n=5, tol=1e-6, **options)
    assert np.array_equal(with_other_k.labels, chosen.at(30).labels)
    for candidate in (*analysis.choice.candidates, *with_other_k.choice.candidates):
        assert np.array_equal(candidate.labels, gs.cluster(graph, candidate.k, **options).labels)


def test_the_same_holds_for_the_lowest_cut():
    graph = GRAPHS["many groups"]()
    for candidate in gs.analyze(graph, method="ncut").choice.candidates[:3]:
        assert np.array_equal(
            candidate.labels, gs.cluster(graph, candidate.k, method="ncut").labels
        )


@pytest.mark.parametrize("options", [{}, {"k": 4}, {"rule": "textbook"}], ids=str)
@pytest.mark.parametrize("name", GRAPHS)
def test_an_analysis_repeats_no_work_on_a_matrix(name, options, solves):
    gs.analyze(GRAPHS[name](), **options)
    _assert_no_repeats(solves)


def _assert_no_repeats(solves):
    assert solves
    for steps in solves.values():
        for index, (count, tol, has_start) in enumerate(steps):
            # LAPACK, with a tolerance of 0, takes no start: it may only finish a matrix off.
            assert has_start == (index > 0) or (tol == 0 and steps[index - 1][1] > 0), steps
            assert all(count > done or tol < reached for done, reached, _ in steps[:index]), steps


@pytest.mark.parametrize(
    "name", ["karate", "vague groups", "components", "cloud", "signed", "two-mode"]
)
def test_showing_a_result_starts_no_solve(name, solves, tmp_path):
    graph = GRAPHS[name]()
    results = gs.analyze(graph), gs.choose_k(graph), gs.cluster(graph), gs.cluster(graph, 3)
    solves.clear()
    for result in results:
        assert str(result) and result._repr_html_()
    analysis = results[0]
    assert analysis.to_dict()["k"]["textbook"] >= 1
    for kind in ("eigengap", "spectrum", "cuts", "embedding"):
        analysis.plot(kind)
    analysis.write_report(tmp_path / "report.html")
    assert not solves


def test_a_pickled_result_still_gives_other_partitions():
    graph = GRAPHS["vague groups"]()
    restored = pickle.loads(pickle.dumps(gs.cluster(graph, 3)))
    assert np.array_equal(restored.at(9).labels, gs.cluster(graph, 9).labels)


def test_a_misspelled_keyword_is_named():
    with pytest.raises(TypeError, match=r"analyze\(\) got an unexpected keyword argument 'metod'"):
        gs.analyze(nx.karate_club_graph(), metod="ncut")
