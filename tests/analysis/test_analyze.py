"""The main job in Python, against closed forms, LAPACK and networkx."""

import json

import networkx as nx
import numpy as np
import pytest

import graphspec as gs
from graphspec.report.views.analysis import summary

THREE_BLOCKS = [(1, 2), (1, 3), (1, 4), (1, 5), (2, 4), (2, 5), (3, 4), (4, 5)]
THREE_BLOCKS += [(6, 7), (6, 8), (9, 10)]


def groups_of(graph, labels):
    nodes = np.array(list(graph))
    return [nodes[labels == label].tolist() for label in range(labels.max() + 1)]


def test_three_blocks_from_components_to_cuts():
    record = gs.analyze(nx.Graph(THREE_BLOCKS)).to_dict()
    low, high = (29 - 73**0.5) / 24, (29 + 73**0.5) / 24
    assert record["graph"] == {"nodes": 10, "edges": 11, "weighted": False, "kind": []}
    assert record["components"] == {"count": 3, "sizes": [5, 3, 2]}
    assert record["multiplicity"]["zero_eigenvalues"] == 3
    assert record["multiplicity"]["verdict"] == "holds"
    assert record["spectrum"]["values"] == pytest.approx(
        [0, 0, 0, low, 1, 5 / 4, 4 / 3, high, 2, 2]
    )
    assert record["k"]["chosen"] == record["partition"]["k"] == 3
    assert record["partition"]["sizes"] == [5, 3, 2]
    assert record["partition"]["ratio_cut"] == record["partition"]["ncut"] == 0


@pytest.mark.parametrize("method", ["auto", "ncut", "ratiocut", "njw"])
def test_every_candidate_has_its_gap_and_the_cuts_of_its_partition(method):
    graph = nx.planted_partition_graph(4, 20, 0.6, 0.03, seed=1)
    analysis = gs.analyze(graph, method=method)
    assert analysis.k == 4
    assert len(analysis.choice.candidates) > 1
    for each in analysis.choice.candidates:
        groups = groups_of(graph, each.labels)
        assert len(groups) == each.k
        assert each.gap == pytest.approx(np.diff(analysis.choice.values)[each.k - 1])
        assert each.ratio_cut == pytest.approx(sum(nx.cut_size(graph, g) / len(g) for g in groups))
        ncut = sum(nx.cut_size(graph, g) / nx.volume(graph, g) for g in groups)
        assert each.ncut == pytest.approx(ncut)


@pytest.mark.parametrize("laplacian", ["symmetric", "random-walk", "unnormalized"])
def test_many_components_leave_room_for_twenty_nonzero_eigenvalues(laplacian):
    graph = nx.disjoint_union_all([nx.karate_club_graph(), *[nx.path_graph(2)] * 30])
    matrix = nx.laplacian_matrix if laplacian == "unnormalized" else nx.normalized_laplacian_matrix
    analysis = gs.analyze(graph, laplacian=laplacian)
    expected = np.linalg.eigvalsh(matrix(graph).toarray())[: 31 + 20]
    assert analysis.eigenvalues == pytest.approx(expected, abs=1e-10)


def test_a_given_k_is_used_and_bounded_while_the_gaps_are_still_ranked():
    graph = nx.planted_partition_graph(4, 20, 0.6, 0.03, seed=1)
    analysis = gs.analyze(graph, 7)
    assert (analysis.k, analysis.choice.k) == (7, 4)
    for matrix, bound in [
        (nx.normalized_laplacian_matrix, analysis.score.ncut_bound),
        (nx.laplacian_matrix, analysis.score.ratio_cut_bound),
    ]:
        assert bound == pytest.approx(np.linalg.eigvalsh(matrix(graph).toarray())[:7].sum())
    assert "would suggest 4" in " ".join(summary(analysis))


@pytest.mark.parametrize(
    "graph",
    [nx.empty_graph(1), nx.empty_graph(4), nx.path_graph(2), nx.path_graph(3), nx.star_graph(5)],
    ids=["one node", "no edges", "one edge", "two edges", "star"],
)
@pytest.mark.parametrize("method", ["auto", "ncut", "ratiocut", "njw"])
def test_the_smallest_graphs_get_whole_answers(graph, method):
    analysis = gs.analyze(graph, method=method, stability=2)
    assert analysis.multiplicity.verdict == "holds"
    assert len(analysis.eigenvalues) == len(analysis.node_table()) == len(graph)
    assert len(analysis.cluster_table()) == analysis.k
    json.dumps(analysis.to_dict(), allow_nan=False)
    assert "nan" not in f"{analysis} {summary(analysis)}"


@pytest.mark.parametrize("method", ["auto", "ratiocut"])
def test_a_very_large_graph_gets_the_bound_of_its_method_and_a_note(method, monkeypatch):
    monkeypatch.setattr("graphspec.analysis.analyze.BOTH_BOUNDS_EDGES", 10)
    analysis = gs.analyze(nx.karate_club_graph(), 2, method=method)
    bounds = analysis.score.ratio_cut_bound, analysis.score.ncut_bound
    expected = (1.187107, None) if method == "ratiocut" else (None, 0.110074)
    assert bounds == pytest.approx(expected, abs=1e-6)
    assert "Left out the lower bound" in analysis.notes[-1]


def test_comparison_and_stability_join_the_result():
    graph = nx.planted_partition_graph(3, 20, 0.7, 0.02, seed=2)
    analysis = gs.analyze(graph, compare=["block", "leiden"], stability=3)
    record = analysis.to_dict()
    assert [(each["name"], each["ari"]) for each in record["comparison"]] == [
        ("block", 1),
        ("leiden", 1),
    ]
    assert [cell["count"] for cell in record["comparison"][0]["contingency"]] == [20, 20, 20]
    assert record["stability"]["ari"] > 0.95
    assert analysis.node_table()["stability"].min() > 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 35}, "k: 35 is more than"),
        ({"method": "louvain"}, "method: 'louvain' is not known"),
        ({"laplacian": "signless"}, "laplacian: 'signless' is not known"),
        ({"compare": "clubb"}, "'club'"),
        ({"stability": -1}, "stability: -1"),
        ({"n": 0}, "n: 0"),
    ],
)
def test_bad_options_are_refused_before_any_solve(options, message, monkeypatch):
    monkeypatch.setattr("graphspec.analysis.analyze.Spectra", None)
    with pytest.raises(gs.InputError, match=message):
        gs.analyze(nx.karate_club_graph(), **options)
