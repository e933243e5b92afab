"""Signed clusters, two-mode clusters and roles: planted groups, noise, and what is refused."""

import networkx as nx
import numpy as np
import pytest
from planted_kinds import planted
from scipy import linalg

import graphspec as gs
from graphspec.measures.agreement import adjusted_rand_index

METHODS = {"signed": "auto", "two-mode": "auto", "directed": "roles"}


def correlations(n, samples, modules=1, loading=0.0, seed=0):
    rng, groups = np.random.default_rng(seed), np.arange(n) % modules
    shared = loading * rng.normal(size=(modules, samples))[groups]
    return np.corrcoef(shared + rng.normal(size=(n, samples))), groups


@pytest.mark.parametrize("k", [2, 3, 7, 30])
@pytest.mark.parametrize("kind", METHODS)
def test_planted_groups_are_found_and_clear(kind, k):
    graph, groups = planted(kind, 840, 15_000, k, noise=0.1)
    found = gs.cluster(graph, method=METHODS[kind])
    assert graph.kind == (kind,)
    assert (found.k, found.choice.clear) == (k, True)
    assert adjusted_rand_index(groups, found.labels) > 0.98


@pytest.mark.parametrize("degree", [3, 12])
@pytest.mark.parametrize("kind", METHODS)
def test_a_random_network_is_one_cluster(kind, degree):
    graph = planted(kind, 800, 800 * degree, 4, noise=1)[0]
    assert gs.cluster(graph, method=METHODS[kind]).k == 1


def test_foes_alone_show_the_groups():
    graph, groups = planted("signed", 600, 30_000, 3, noise=0)
    found = gs.cluster(-graph.by_sign[1].adjacency)
    assert adjusted_rand_index(groups, found.labels) == 1
    assert found.cuts.frustration == 0


def test_moves_lower_the_frustration():
    found = gs.cluster(planted("signed", 900, 6000, 5, noise=0.4)[0], 5)
    assert found.cuts.modularity > found.unrefined.modularity
    assert found.cuts.frustration < found.unrefined.frustration


@pytest.mark.parametrize(("n", "samples"), [(300, 20), (100, 3), (100, 5), (40, 10), (60, 500)])
@pytest.mark.parametrize("seed", range(3))
def test_correlations_of_pure_noise_are_not_clear(n, samples, seed):
    assert not gs.choose_k(correlations(n, samples, seed=seed)[0]).clear


@pytest.mark.parametrize(
    ("n", "samples", "modules", "loading", "clear"),
    [(12, 100, 2, 2, True), (120, 200, 6, 1, True), (300, 50, 6, 0.6, False)],
)
def test_modules_of_correlated_variables(n, samples, modules, loading, clear):
    matrix, groups = correlations(n, samples, modules, loading)
    found = gs.cluster(matrix)
    assert (found.k, found.choice.clear) == (modules, clear)
    assert adjusted_rand_index(groups, found.labels) > 0.85


def test_each_signed_component_keeps_its_own_groups():
    parts = [planted("signed", 60 * k, 1500 * k, k, noise=0)[0].to_numpy() for k in (4, 3, 2)]
    graph = gs.as_graph(linalg.block_diag(*parts, [[0]]))
    groups = np.concatenate([*(10 * k + np.arange(60 * k) % k for k in (4, 3, 2)), [-1]])
    analysis = gs.analyze(graph)
    assert adjusted_rand_index(groups, analysis.labels) == 1
    assert analysis.labels[-1] == -1
    # The two camps and the isolated node.
    assert (analysis.spectrum.zeros, analysis.multiplicity.verdict) == (2, "holds")
    assert np.count_nonzero(analysis.eigenvalues == 0) == 2


def test_small_components_do_not_hide_the_camps_of_a_large_one():
    graph, groups = planted("signed", 200, 3000, 2, noise=0.1)
    found = gs.cluster(linalg.block_diag(graph.to_numpy(), *[[[0, 1], [1, 0]]] * 40), 2)
    assert adjusted_rand_index(groups, found.labels[:200]) == 1


@pytest.mark.parametrize("layers", [2, 3, 5])
def test_the_layers_of_a_feed_forward_network_are_its_roles(layers):
    rng, groups = np.random.default_rng(0), np.arange(40 * layers) % layers
    arcs = (groups[:, None] + 1 == groups) & (rng.random((len(groups),) * 2) < 0.5)
    found = gs.cluster(arcs * 1.0, method="roles")
    assert adjusted_rand_index(groups, found.labels) == 1


def test_roles_rank_the_singular_values():
    graph = planted("directed", 120, 1500, 3)[0]
    arcs = graph.arcs.toarray()
    left, right = ((arcs.sum(axis) + arcs.sum() / len(arcs)) ** -0.5 for axis in (1, 0))
    exact = linalg.svdvals(left[:, None] * arcs * right)
    assert np.allclose(1 - gs.choose_k(graph, method="roles").values[:20], exact[:20])


@pytest.mark.parametrize("assign", ["kmeans", "qr", "discretize"])
@pytest.mark.parametrize("kind", METHODS)
def test_every_final_step_and_resampling_keep_the_kind(kind, assign):
    graph, groups = planted(kind, 240, 6000, 4, noise=0.05)
    found = gs.cluster(graph, 4, method=METHODS[kind], assign=assign)
    assert adjusted_rand_index(groups, found.labels) > 0.95
    assert gs.stability(graph, found, resamples=2).ari > 0.9


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_the_unit_of_the_weights_does_not_matter(unit):
    sparse, arcs = (
        planted("signed", 200, 1500, 4)[0].adjacency,
        planted("directed", 200, 1500, 4)[0].arcs,
    )
    for matrix, method in (
        (correlations(60, 50, 3, 1)[0], "auto"),
        (sparse, "auto"),
        (arcs, "roles"),
    ):
        found = (gs.cluster(matrix * one, method=method).labels for one in (1, unit))
        assert np.array_equal(*found)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("kind", METHODS)
def test_any_small_network_gets_any_k(kind, seed):
    rng = np.random.default_rng(seed)
    n = 2 * int(rng.integers(4, 12))
    graph = planted(kind, n, int(rng.integers(2, 3 * n)), 2, noise=rng.random(), seed=seed)[0]
    analysis = gs.analyze(graph, method=METHODS[kind])
    assert analysis.multiplicity.verdict == "holds"
    assert analysis.score.ncut_bound <= analysis.score.ncut
    for k in (1, 2, n // 2, n):
        assert analysis.clustering.at(k).k == k


@pytest.mark.parametrize("method", ["njw", "ncut", "ratiocut"])
def test_textbook_methods_run_on_the_signed_laplacians(method):
    matrix, groups = correlations(60, 300, 3, 2)
    found = gs.analyze(matrix, method=method, refine=False, rule="textbook")
    assert adjusted_rand_index(groups, found.labels) == 1


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda graph: gs.cluster(graph, "fine"), "fine"),
        (lambda graph: gs.analyze(graph, min_size=3), "min_size"),
        (lambda graph: gs.cluster(graph, 2, assign="sweep"), "sweep"),
        (lambda graph: gs.choose_k(graph, operator="transition"), "transition"),
        (lambda graph: gs.cluster(graph, 2, method="ncut"), "ncut"),
        (lambda graph: gs.refine(graph, np.arange(12) % 2), "refine"),
        (lambda graph: gs.around(graph, [0]), "around"),
        (lambda graph: gs.analyze(graph, compare="leiden"), "leiden"),
        (gs.hierarchy, "hierarchy"),
        (gs.similarity_spectrum, "similarity_spectrum"),
    ],
)
def test_what_needs_positive_weights_is_refused_before_any_solve(call, name, monkeypatch):
    monkeypatch.delattr("graphspec.spectral.spectra.Spectra._solve")
    with pytest.raises(gs.InputError, match=f"{name}.*signed"):
        call(gs.as_graph(correlations(12, 20)[0]))


def test_roles_are_refused_on_dask_before_anything_is_loaded():
    import dask.dataframe as dd

    never = dd.from_map(pytest.fail, ["loaded"], meta={"source": int, "target": int})
    with pytest.raises(gs.InputError, match=r"roles.*Dask"):
        gs.cluster(never, 2, method="roles")


def test_roles_are_refused_without_direction():
    for graph in (nx.karate_club_graph(), planted("two-mode", 40, 100, 2)[0]):
        with pytest.raises(gs.InputError, match=r"roles.*undirected"):
            gs.cluster(graph, 2, method="roles")
    for options in ({"k": "fine"}, {"rule": "textbook"}, {"k": 2, "assign": "sweep"}):
        with pytest.raises(gs.InputError, match="method"):
            gs.cluster(planted("directed", 40, 100, 2)[0], method="roles", **options)
