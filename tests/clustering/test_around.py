"""The group round some seeds, on graphs whose groups are known."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import graphspec as gs


def f1(found, known):
    return 2 * len(set(found) & set(known)) / (len(found) + len(known))


@pytest.mark.parametrize("size", [4, 5, 12, 60])
@pytest.mark.parametrize("seeds", [[0], [2], [0, 1], [1, 2, 3]])
def test_a_clique_in_a_ring_is_found_exactly(size, seeds):
    found = gs.around(nx.ring_of_cliques(12, size), seeds)
    assert sorted(found.nodes) == list(range(size)) and found.nodes[: len(seeds)] == seeds
    assert [group.clear for group in found.groups] == [True] and not found.notes


@pytest.mark.parametrize(("size", "groups"), [(25, 40), (200, 15), (1500, 6)])
def test_a_planted_group_of_any_size_is_found(size, groups):
    graph = gs.planted_partition([size] * groups, degree=14, mixing=0.15, seed=2)
    found = gs.around(graph, [graph.nodes[size + i] for i in (3, 9, 17)])
    assert f1(found.nodes, graph.nodes[size : 2 * size]) > 0.95 and len(found.groups) == 1


@pytest.mark.parametrize(
    ("seeds", "cliques"),
    [([2, 3, 50], [0, 6]), ([1, 8], [0, 1]), ([2, 10, 11, 42, 74], [0, 1, 5, 9])],
)
def test_seeds_in_different_groups_are_reported_as_such(seeds, cliques):
    found = gs.around(nx.ring_of_cliques(12, 8), seeds)
    groups = sorted(sorted(group.nodes) for group in found.groups)
    assert groups == [list(range(8 * one, 8 * one + 8)) for one in cliques]
    assert f"lie in {len(cliques)} different groups" in found.notes[0]
    assert found.nodes[: len(seeds)] == seeds and len(found.nodes) == 8 * len(cliques)


def test_a_random_graph_has_no_clear_group():
    graph = gs.erdos_renyi(5000, 0.003, seed=1)
    for seeds in np.arange(30).reshape(10, 3):
        found = gs.around(graph, [graph.nodes[row] for row in seeds])
        assert not any(group.clear for group in found.groups) and len(found.nodes) < 20


@given(st.integers(0, 10_000), st.integers(1, 4), st.sampled_from([1e-100, 1, 1e100]))
def test_any_answer_is_consistent_and_ignores_the_unit_of_weight(partitioned, seed, count, unit):
    network, _ = partitioned(seed)
    seeds = np.random.default_rng(seed).permutation(len(network))[:count].tolist()
    graph = gs.as_graph(network)
    found = gs.around(
        graph.reweighted(lambda weights: weights * 2.0 ** round(np.log2(unit))), seeds
    )
    assert found.nodes[: len(seeds)] == seeds and len(set(found.nodes)) == len(found.nodes)
    assert set(found.nodes) == set(gs.around(graph, seeds).nodes)
    assert sorted(found.to_pandas()["node"]) == sorted(found.nodes)
    for each in (found, *found.groups):
        leaks = nx.cut_size(network, each.nodes) > 0
        expected = nx.conductance(network, each.nodes, weight="weight") if leaks else 0
        assert each.conductance == pytest.approx(expected)
    assert all(nx.is_connected(network.subgraph(group.nodes)) for group in found.groups)


def test_edges_far_from_the_seeds_are_never_read():
    graph = gs.as_graph(nx.ring_of_cliques(2000, 6))
    expected, matrix = gs.around(graph, [2, 3]), graph.adjacency
    far = slice(matrix.indptr[600], matrix.indptr[-600])
    weights = matrix.data.copy()
    weights[far] = np.nan
    spoiled = replace(graph, adjacency=sparse.csr_array((weights, matrix.indices, matrix.indptr)))
    vars(spoiled)["degrees"] = graph.degrees
    found = gs.around(spoiled, [2, 3])
    assert (found.nodes, found.conductance) == (expected.nodes, expected.conductance)


def test_members_are_ranked_by_their_ties_to_the_group():
    network = nx.ring_of_cliques(10, 8)
    network.remove_edges_from([(7, 2), (7, 3), (7, 4), (6, 5)])
    assert gs.around(network, 2).nodes[-1] == 7


def test_seeds_in_every_form():
    grid = nx.grid_2d_graph(3, 3)
    assert gs.around(grid, (1, 1)).nodes[0] == (1, 1)
    assert gs.around(grid, [(0, 0), (0, 1), (0, 0)]).nodes[:2] == [(0, 0), (0, 1)]
    assert gs.around(gs.load_dataset("karate"), np.array([5, 6])).nodes[:2] == ["5", "6"]
    assert gs.around(nx.Graph([("Zo\u00eb", "Al")]), "Zoe\u0308").nodes == ["Zo\u00eb", "Al"]


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ("valjean", r"no node is called 'valjean'; did you mean 'Valjean'\?"),
        (["Cosette", "Jaavert", "X"], r"'Jaavert' \(nor 'X'\); did you mean 'Javert'"),
        ("ENSG0001", "its names are like 'Napoleon'"),
        ([], "there is none"),
    ],
)
def test_an_unknown_name_gets_suggestions(seeds, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.around(gs.load_dataset("lesmis"), seeds)


@pytest.mark.parametrize("block", [7, 10, 11])
def test_a_closed_group_is_found_with_its_weakest_members(block):
    graph = gs.planted_partition(list(range(10, 22)), degree=9, mixing=0.2, seed=1)
    members = np.flatnonzero(graph.attributes["block"] == block).tolist()
    assert len(set(gs.around(graph, members[:3]).nodes) ^ set(members)) <= 2
