"""The classical methods and operators against their dense definitions."""

import networkx as nx
import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.spectral.spectrum import OPERATORS

TEXTBOOK = ["ncut", "ratiocut", "njw"]


def reference_rows(weights, k, method):
    degrees = weights.sum(axis=1)
    laplacian = np.diag(degrees) - weights
    if method == "ratiocut":
        return eigh(laplacian)[1][:, :k]
    if method == "ncut":
        return eigh(laplacian, np.diag(degrees))[1][:, :k]
    rows = eigh(laplacian / np.sqrt(np.outer(degrees, degrees)))[1][:, :k]
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def reference_operator(weights, operator):
    degrees = weights.sum(axis=1)
    return {
        "similarity": weights,
        "transition": weights / degrees[:, None],
        "normalized": weights / np.sqrt(np.outer(degrees, degrees)),
        "additive": (weights + np.diag(degrees.max() - degrees)) / degrees.max(),
    }[operator]


def blocks(sizes, between, seed):
    graph = gs.planted_partition(sizes, 0.5, between, seed=seed)
    noise = np.random.default_rng(seed).uniform(0.5, 1.5, (graph.n_nodes,) * 2)
    return graph.to_numpy() * (noise + noise.T)


def two_components(seed):
    weights = np.zeros((115, 115))
    weights[:75, :75], weights[75:, 75:] = (
        blocks([25] * 3, 0.03, seed),
        blocks([20] * 2, 0.03, seed),
    )
    return weights


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", TEXTBOOK)
@pytest.mark.parametrize("connected", [True, False])
def test_without_refinement_a_method_is_its_definition(connected, method, seed):
    weights = blocks([30, 25, 20, 25, 22], 0.04, seed) if connected else two_components(seed)
    rows = reference_rows(weights, 5, method)
    found = gs.cluster(weights, 5, method=method, refine=False)
    ours = found.embedding.coordinates
    # Inner products do not depend on the signs, or on the basis of a repeated eigenvalue.
    assert np.allclose(ours @ ours.T, rows @ rows.T, atol=1e-9)
    assert (
        adjusted_rand_score(KMeans(5, n_init=20, random_state=0).fit_predict(rows), found.labels)
        == 1
    )
    assert found.unrefined is None


@pytest.mark.parametrize("solver", ["auto", "power"])
@pytest.mark.parametrize("operator", OPERATORS)
def test_an_operator_clusters_its_leading_eigenvectors(operator, solver):
    weights = blocks([30, 30, 30], 0.03, 0)
    values, vectors = np.linalg.eig(reference_operator(weights, operator))
    leading = np.argsort(-values.real)[:3]
    found = gs.cluster(weights, 3, operator=operator, solver=solver)
    assert np.allclose(found.embedding.values, values.real[leading], rtol=1e-3)
    assert subspace_angles(found.embedding.coordinates, vectors.real[:, leading]).max() < 0.05
    assert adjusted_rand_score(np.arange(90) // 30, found.labels) == 1


@pytest.mark.parametrize("method", ["auto", *TEXTBOOK])
def test_the_power_method_is_not_misled_by_a_bipartite_graph(method):
    graph = nx.disjoint_union(nx.complete_bipartite_graph(6, 6), nx.complete_bipartite_graph(5, 5))
    graph.add_edge(0, 12)
    labels = gs.cluster(graph, 2, method=method, solver="power").labels
    assert labels.tolist() == [0] * 12 + [1] * 10


@pytest.mark.parametrize("method", ["auto", *TEXTBOOK])
@pytest.mark.parametrize(
    "assign", ["kmeans", "qr", "discretize", "sweep", AgglomerativeClustering(2)]
)
def test_every_final_step_finds_two_plain_blocks(assign, method):
    labels = gs.cluster(blocks([40, 30], 0.02, 1), 2, method=method, assign=assign).labels
    assert labels.tolist() == [0] * 40 + [1] * 30


def test_a_sweep_takes_the_best_threshold_on_the_fiedler_vector():
    graph = nx.karate_club_graph()
    order = np.argsort(reference_rows(nx.to_numpy_array(graph), 2, "ncut")[:, 1]).tolist()
    best = min(nx.normalized_cut_size(graph, order[:i], weight="weight") for i in range(1, 34))
    found = gs.cluster(graph, 2, method="ncut", assign="sweep", refine=False)
    assert found.ncut == pytest.approx(best)


@pytest.mark.parametrize("method", ["auto", *TEXTBOOK])
def test_an_estimator_sees_all_components_at_once(method):
    found = gs.cluster(
        two_components(0), 5, method=method, assign=KMeans(5, n_init=5, random_state=0)
    )
    assert found.sizes.tolist() == [25, 25, 25, 20, 20]


@pytest.mark.parametrize("method", ["ncut", "ratiocut"])
def test_refinement_reports_the_cut_before_and_lowers_it(method):
    found = gs.cluster(nx.gnp_random_graph(80, 0.1, seed=2), 6, method=method)
    plain = gs.cluster(found.graph, 6, method=method, refine=False)
    assert found.unrefined.value(method) == pytest.approx(plain.cuts.value(method))
    assert found.cuts.value(method) < found.unrefined.value(method)


@pytest.mark.parametrize("method", ["auto", *TEXTBOOK])
def test_embed_gives_the_coordinates_that_are_clustered(method):
    weights = two_components(1)
    embedding = gs.embed(weights, method=method)
    clustered = gs.cluster(weights, method=method).embedding
    assert embedding.coordinates.shape == (115, len(embedding.values))
    assert np.allclose(embedding.coordinates, clustered.coordinates)
