"""Groups at every scale: large k, components, fine modules, size ranges and the hierarchy."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import graphspec as gs
from graphspec.clustering.methods import verdict
from graphspec.clustering.methods.communities import SPECTRAL_K
from graphspec.clustering.refine.coarsening import CoarseGraph
from graphspec.clustering.scales import fine
from graphspec.clustering.scales.model import Fit


def nested_blocks(sizes, degrees, seed=0):
    """Each node has `degrees[i]` random neighbours in its block of `sizes[i]`; the last is all."""
    rng, n, ends = np.random.default_rng(seed), sizes[-1], []
    for size, degree in zip(sizes, degrees, strict=True):
        first = rng.integers(n, size=int(n * degree / 2))
        ends.append([first, first // size * size + rng.integers(size, size=len(first))])
    ends = np.concatenate(ends, axis=1)
    matrix = sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(n, n))
    return gs.as_graph(matrix + matrix.T, unweighted=True)


def all_connected(graph, labels):
    network = nx.from_scipy_sparse_array(gs.as_graph(graph).adjacency)
    clusters = (np.flatnonzero(labels == one) for one in range(labels.max() + 1))
    return all(nx.is_connected(network.subgraph(rows.tolist())) for rows in clusters)


def conferences(seed=0):
    return gs.planted_partition([10] * 12, degree=10, mixing=0.25, seed=seed).to_networkx()


any_network = st.builds(
    lambda n, m, p, seed, weighted: (
        lambda graph, rng: gs.as_graph(
            sparse.triu(graph).multiply(rng.lognormal(size=graph.shape) if weighted else 1)
        )
    )(
        nx.to_scipy_sparse_array(
            nx.disjoint_union(
                nx.powerlaw_cluster_graph(n, m, p, seed), nx.gnm_random_graph(15, 12, seed)
            )
        ),
        np.random.default_rng(seed),
    ),
    st.integers(20, 400),
    st.integers(2, 5),
    st.floats(0.3, 1),
    st.integers(0, 10**6),
    st.booleans(),
)


@pytest.mark.parametrize("size", [3, 4, 5, 9])
@pytest.mark.parametrize("count", [3, 4, 13, 21, 24, 25, 26, 40, 101, 500])
def test_a_ring_of_cliques_is_counted(count, size):
    found = gs.cluster(nx.ring_of_cliques(count, size))
    assert found.sizes.tolist() == [size] * count
    assert (found.choice.decided_by, found.choice.clear) == ("gap", True)


def test_hundreds_of_groups_are_found_by_their_gap_without_their_eigenvectors():
    graph = gs.planted_partition([30] * 330, degree=12, mixing=0.1)
    found = gs.cluster(graph)
    choice = found.choice
    assert (found.k, choice.decided_by, choice.solved) == (330, "gap", 25)
    assert ari(graph.attributes["block"], found.labels) > 0.995
    assert choice.candidates[0].gap == np.diff(choice.values)[1:].max() > 0.15
    assert found.embedding is None


def test_where_the_gap_has_closed_the_fit_finds_the_groups():
    graph = gs.planted_partition([40] * 100, degree=24, mixing=0.6, seed=1)
    found = gs.cluster(graph)
    assert (found.k, found.choice.decided_by, found.choice.clear) == (100, "fit", False)
    assert ari(graph.attributes["block"], found.labels) > 0.95


def test_estimated_eigenvalues_follow_lapack():
    graph = gs.largest_component(gs.planted_partition([20] * 60, degree=12, mixing=0.15, seed=2))
    choice, degrees = gs.choose_k(graph), graph.degrees
    scale = (degrees + choice.regularization) ** -0.5
    values = np.linalg.eigvalsh(graph.to_numpy() * scale * scale[:, None])[::-1]
    exact = (1 - values / values[0])[: len(choice.values)]
    assert len(exact) > 500
    assert np.abs(choice.values - exact).max() < 0.06


@pytest.mark.parametrize(
    ("blocks", "size", "between"), [(10, 5, 0.3), (3, 20, 0.6), (40, 10, 0.3), (75, 20, 0.3)]
)
def test_blocks_of_a_complete_weighted_graph(blocks, size, between):
    groups = np.arange(blocks * size) // size
    weights = np.where(groups[:, None] == groups, 0.9, between) * (1 - np.eye(len(groups)))
    found = gs.cluster(weights)
    assert (ari(groups, found.labels), found.choice.clear) == (1, True)


def _noise_correlations(seed):
    values = np.corrcoef(np.random.default_rng(seed).normal(size=(300, 20)))
    return values.clip(0) * (1 - np.eye(300))


@pytest.mark.parametrize(
    "graph",
    [
        *(nx.hypercube_graph(n) for n in (5, 6, 7, 8, 9, 10)),
        *(nx.grid_graph(sides, periodic=True) for sides in ([8] * 3, [6] * 3, [5] * 4, [12] * 2)),
        *map(_noise_correlations, range(3)),
    ],
)
def test_gaps_without_groups_are_not_clear(graph):
    choice = gs.choose_k(graph)
    assert not choice.clear or choice.k == 1


@pytest.mark.parametrize(
    "other", [nx.path_graph(12), nx.path_graph(60), nx.complete_graph(30)], ids=str
)
def test_a_component_does_not_hide_the_groups_of_another(other):
    labels = gs.cluster(nx.disjoint_union(conferences(), other)).labels
    assert ari(np.arange(120) // 10, labels[:120]) == 1
    assert len(set(labels[120:])) == 1


def test_each_copy_of_a_network_gets_its_groups():
    found = gs.cluster(nx.disjoint_union(conferences(), conferences()))
    assert ari(np.arange(240) // 10, found.labels) == 1


@pytest.mark.parametrize("k", ["auto", 101])
def test_small_components_that_hold_most_nodes_are_clusters(k):
    graph = gs.erdos_renyi([3000] + [50] * 100, [0.005] + [0.25] * 100, connected=True, seed=0)
    found = gs.cluster(graph, k)
    assert ari(graph.attributes["block"], found.labels) == 1
    assert k != "auto" or found.choice.decided_by == "components"


@pytest.mark.parametrize(("pairs", "unassigned"), [(11, 22), (12, 0)])
def test_small_components_are_set_aside_up_to_a_tenth_of_the_nodes(pairs, unassigned):
    main = gs.planted_partition([100, 100], degree=12, mixing=0.1).to_networkx()
    found = gs.cluster(nx.disjoint_union_all([main, *[nx.path_graph(2)] * pairs]))
    assert (found.unassigned, found.sizes[:2].tolist()) == (unassigned, [100, 100])


def test_a_given_k_goes_to_groups_however_many_nodes_the_small_components_hold():
    main = gs.planted_partition([100] * 3, degree=12, mixing=0.1).to_networkx()
    graph = nx.disjoint_union_all([main, *[nx.complete_graph(3)] * 50])
    assert gs.cluster(graph, 3).sizes.tolist() == [100] * 3
    assert gs.cluster(graph, 5).sizes.tolist() == [100] * 3 + [3] * 2
    assert gs.cluster(graph).k == 53


def test_many_clusters_are_not_spent_on_clumps():
    graph = gs.planted_partition([60] * 100, degree=14, mixing=0.3).to_networkx()
    for host in range(0, 6000, 100):
        clump = range(len(graph), len(graph) + 8)
        graph.add_edges_from([*itertools.combinations(clump, 2), (host, clump[0])])
    assert gs.cluster(graph, 30).sizes.max() < len(graph) / 5


@pytest.mark.parametrize(("size", "other"), [(20, 1), (6, 1), (40, 5)])
def test_a_given_k_goes_to_groups_then_components_then_other_cuts(size, other):
    graph = nx.disjoint_union(nx.barbell_graph(size, 0), nx.complete_graph(other))
    found = gs.cluster(graph, 2)
    assert (found.sizes.tolist(), found.unassigned) == ([size, size], other)
    without_groups = nx.disjoint_union(nx.complete_graph(2 * size), nx.complete_graph(other))
    assert gs.cluster(without_groups, 2).sizes.tolist() == [2 * size, other]
    assert gs.cluster(without_groups, 3).k == 3


def test_a_coarse_gap_gives_way_only_to_a_far_better_fit(monkeypatch):
    graph = nested_blocks([30, 1500, 3000], [9, 11, 0.3])
    assert gs.choose_k(graph).k > 90
    monkeypatch.setattr(verdict, "OVERRULED", 0.1)
    assert gs.choose_k(graph).k == 2
    monkeypatch.undo()
    faint = gs.choose_k(nested_blocks([30, 1500, 3000], [3, 17, 0.3]))
    assert (faint.k, faint.clear) == (2, True)


def test_candidates_lie_on_different_scales_and_hold_every_gap_that_stands_out():
    ks = [
        one.k
        for one in gs.choose_k(nested_blocks([16, 128, 640, 2560], [12, 3, 1, 0.3])).candidates
    ]
    assert {4, 20, 160} <= set(ks) and len(ks) <= 6
    assert all(larger >= 1.3 * smaller for smaller, larger in itertools.pairwise(sorted(ks)))


def test_the_yeast_networks_candidates_and_text(corpus):
    result = gs.analyze(gs.read(corpus / "networks" / "yeast_vonmering" / "edges.tsv"))
    assert {6, 7} & {one.k for one in result.choice.candidates}
    assert "says 1 for the largest component" in " ".join(str(result).split())


def test_the_fit_is_the_likelihood_less_the_labels():
    graph = gs.as_graph(nx.barbell_graph(4, 0))
    fit = Fit.on(CoarseGraph.from_graph(graph, "ncut"), np.arange(8) // 4)
    edges = 12 * np.log(2 * 12 / 13) + np.log(2 / 13)
    assert fit.saved == pytest.approx(edges - np.log(7 * 70 / 2))


@settings(max_examples=15)
@given(graph=any_network, k=st.integers(2, 60))
def test_any_k_gives_k_connected_clusters(graph, k):
    graph, k = gs.largest_component(graph), min(k, gs.components(graph).sizes[0])
    labels = gs.cluster(graph, int(k)).labels
    assert set(labels) == set(range(k))
    assert all_connected(graph, labels)


@pytest.mark.parametrize("k", [SPECTRAL_K, SPECTRAL_K + 1, 2000])
def test_a_given_k_finds_planted_groups_by_either_route(k):
    graph = gs.planted_partition([10] * k, degree=9, mixing=0.1, seed=3)
    assert ari(graph.attributes["block"], gs.cluster(graph, k).labels) > 0.99


def _complexes(seed=0):
    """Forty cliques of 3 to 10 in a sparse random network."""
    rng = np.random.default_rng(seed)
    graph, groups = nx.gnm_random_graph(1000, 1200, seed=seed), []
    for size in rng.integers(4, 11, size=40):
        groups.append(range(start := groups[-1].stop if groups else 0, start + size))
        graph.add_edges_from(itertools.combinations(groups[-1], 2))
    return graph, groups


def test_fine_groups_are_the_cliques_and_come_by_cohesion():
    graph, groups = _complexes()
    found = gs.cluster(graph, "fine")
    for group in groups:
        (label,) = set(found.labels[group])
        assert label >= 0 and found.sizes[label] <= len(group) + 2
    assert (np.diff(found.cuts.ncuts) >= 0).all()
    assert found.unassigned > 0 and "no tight group" in found.notes[-1]


@pytest.mark.parametrize(("bridges", "sizes"), [(2, [6, 6]), (24, [12])])
def test_two_cliques_are_one_fine_group_only_if_densely_joined(bridges, sizes):
    graph = nx.disjoint_union_all([nx.complete_graph(6)] * 2 + [nx.empty_graph(50)])
    graph.add_edges_from((i % 6, 6 + (i + i // 6) % 6) for i in range(bridges))
    assert gs.cluster(graph, "fine").sizes.tolist() == sizes


def test_shared_neighbours_are_cosines():
    graph = gs.as_graph(nx.les_miserables_graph())
    coarse, n, matrix = CoarseGraph.from_graph(graph, "ncut"), graph.n_nodes, graph.to_numpy()
    found = np.zeros(len(coarse.weights))
    fine._shared_neighbors(*coarse.edges, *np.zeros((3, n)), found)
    rows = matrix + np.diag(matrix.max(axis=1))
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    assert np.allclose(found, (rows @ rows.T)[matrix > 0])


@settings(max_examples=20)
@given(
    graph=any_network,
    k=st.sampled_from(["auto", "fine"]),
    least=st.integers(1, 3),
    extra=st.integers(0, 30),
)
def test_modules_are_connected_and_within_their_sizes(graph, k, least, extra):
    found = gs.cluster(graph, k, min_size=least, max_size=2 * least + extra)
    assert least <= found.sizes.min() <= found.sizes.max() <= 2 * least + extra
    assert found.k == found.labels.max() + 1 == len(found.sizes)
    assert all_connected(graph, found.labels)


def test_a_size_range_splits_along_the_groups_and_assigns_nearly_all():
    graph = nested_blocks([40, 400, 2000], [9, 10, 1])
    found = gs.cluster(graph, min_size=10, max_size=60)
    assert ari(np.arange(2000) // 40, found.labels) > 0.8
    assert found.unassigned < 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 3, "min_size": 5}, "min_size: the sizes decide"),
        ({"min_size": 9, "max_size": 5}, "min_size: 9 is more than max_size=5"),
        ({"k": "fine", "method": "ncut"}, "no use for method"),
        ({"min_size": 99}, "no connected group of that size"),
        ({"k": "finest"}, "'auto' or 'fine'"),
    ],
)
def test_options_that_do_not_go_together(options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.cluster(nx.karate_club_graph(), **options)


@pytest.mark.parametrize("options", [{"k": "fine"}, {"min_size": 4, "max_size": 9}], ids=str)
def test_an_analysis_of_modules(options, tmp_path):
    graph = nx.les_miserables_graph()
    result = gs.analyze(graph, stability=2, compare="leiden", **options)
    assert np.array_equal(result.labels, gs.cluster(graph, **options).labels)
    assert len(result.choice.candidates) <= 6
    assert result.score.ncut_bound <= result.score.ncut
    assert result.to_dict()["partition"]["k"] == result.k
    result.write_report(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("size", "degrees"), [(16, [12, 3, 1, 0.3]), (20, [10, 4, 2, 1]), (50, [16, 8, 4, 2])]
)
def test_a_hierarchy_has_all_three_planted_levels(size, degrees):
    graph = nested_blocks([size, 8 * size, 40 * size, 160 * size], degrees)
    levels = gs.hierarchy(graph).levels
    assert [level.k for level in levels[:3]] == [4, 20, 160]
    for level in levels[:3]:
        assert ari(np.arange(160 * size) * level.k // (160 * size), level.labels) > 0.98


def test_a_flat_network_gets_an_overview_that_says_so():
    found = gs.hierarchy(gs.planted_partition([20] * 100, degree=12, mixing=0.2))
    assert found.levels[0].k <= 12 and found.levels[found.default].k == 100
    assert "only give an overview" in found.notes[-1]


@settings(max_examples=15)
@given(graph=any_network)
def test_levels_are_nested_connected_and_hold_the_default(graph):
    found = gs.hierarchy(graph, seed=1)
    assert np.array_equal(found.levels[found.default].labels, gs.cluster(graph, seed=1).labels)
    for level in found.levels:
        assert all_connected(graph, level.labels)
        assert level.ncut == pytest.approx(gs.ncut(graph, level.labels, unassigned=-1))
    for coarse, finer in itertools.pairwise(found.levels):
        pairs = {pair for pair in zip(finer.labels, coarse.labels, strict=True) if pair[0] >= 0}
        assert len(pairs) == finer.k > coarse.k and min(parent for _, parent in pairs) >= 0
    table = found.node_table()
    assert list(table)[1:] == [f"level_{at + 1}" for at in range(len(found.levels))]


@pytest.mark.parametrize(
    "graph",
    [
        nx.empty_graph(1),
        nx.empty_graph(5),
        nx.path_graph(2),
        nx.complete_graph(7),
        nx.star_graph(30),
    ],
    ids=str,
)
def test_a_hierarchy_of_next_to_nothing(graph):
    found = gs.hierarchy(graph)
    assert found.levels[found.default].k == gs.cluster(graph).k
    assert found.plot() and found._repr_html_()
