"""compare: ours beside attributes, partitions and Leiden."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics

import graphspec as gs


@pytest.fixture(scope="module")
def club():
    return gs.as_graph(nx.karate_club_graph())


def test_an_attribute(club):
    ours, truth = gs.cluster(club, 3), club.attributes["club"]
    comparison = gs.compare(club, ours, "club")
    found = comparison["club"]
    assert found.ari == approx(metrics.adjusted_rand_score(truth, ours.labels))
    assert found.nmi == approx(metrics.normalized_mutual_info_score(truth, ours.labels))
    assert found.score.ncut == approx(0.216596, abs=1e-6)
    assert np.array_equal(found.ours_at_k.score.labels, gs.cluster(club, 2).labels)
    table, expected = comparison.contingency_table("club"), pd.crosstab(ours.labels, truth)
    assert table.to_dict() == expected.to_dict()
    enriched = comparison.enrichment_table("club")
    assert set(enriched["value"]) == {"Mr. Hi", "Officer"}
    assert (enriched["fold"] > 1).all()
    summary = comparison.to_pandas()
    assert summary["partition"].tolist() == ["ours", "club", "ours at the k of club"]
    assert summary["k"].tolist() == [3, 2, 2]


@pytest.mark.parametrize("unit", [1, 1e-150, 1e150])
def test_leiden_finds_the_known_optimum_of_modularity(club, unit):
    found = gs.compare(club.adjacency * unit, gs.cluster(club, 2))["leiden"]
    assert found.score.modularity == approx(0.444904, abs=1e-6)
    assert found.score.k == found.ours_at_k.score.k == 4
    assert found.enrichment == ()


def test_leiden_follows_the_seed():
    graph = nx.gnp_random_graph(120, 0.08, seed=0)
    runs = [gs.compare(graph, [0] * 120, seed=seed)["leiden"].score.labels for seed in (1, 1, 2)]
    assert np.array_equal(runs[0], runs[1])
    assert not np.array_equal(runs[0], runs[2])


def test_a_graph_without_edges():
    assert gs.compare(nx.empty_graph(3))["leiden"].score.k == 3


def test_each_form_of_the_others(club):
    sides = club.attributes["club"].tolist()
    by_node, sets = (
        dict(enumerate(sides)),
        [np.flatnonzero(np.array(sides) == s) for s in set(sides)],
    )
    for others, names in [
        (["club", "leiden"], ["club", "leiden"]),
        ({"sides": "club", "again": by_node, "L": "leiden"}, ["sides", "again", "L"]),
        (sides, ["other"]),
        (by_node, ["other"]),
        (sets, ["other"]),
    ]:
        found = gs.compare(club, "club", others).others
        assert [other.name for other in found] == names
        assert (found[0].ari, found[0].ours_at_k) == (1, None)


@pytest.mark.parametrize(("unknown", "ignore"), [("unknown", "unknown"), (0, ["0"]), ("0", 0)])
def test_ignored_values_are_left_out(unknown, ignore):
    graph = nx.barbell_graph(10, 0)
    nx.set_node_attributes(graph, {i: 1 + i // 10 if i % 5 else unknown for i in graph}, "kind")
    comparison = gs.compare(graph, gs.cluster(graph, 2), "kind", ignore=ignore)
    found = comparison["kind"]
    assert (found.ari, found.compared, found.score.k) == (1, 16, 2)
    assert [(one.count, one.cluster_size) for one in found.enrichment] == [(8, 8), (8, 8)]
    assert "No value for 4 nodes" in comparison.notes[0]


def test_a_mistyped_value_to_ignore_is_noted(club):
    found = gs.analyze(club, compare=["club"], ignore=["officer"]).comparison
    assert found.notes == ("club: No node has a value to ignore ('officer').",)
    found = gs.analyze(club, compare=["club"], ignore=["Officer"]).comparison
    assert "to ignore" not in " ".join(found.notes)


def test_groups_in_components_set_aside_do_not_raise_our_k():
    graph = nx.disjoint_union(nx.ring_of_cliques(4, 30), nx.path_graph(2))
    comparison = gs.compare(graph, gs.cluster(graph, 2))
    found = comparison["leiden"]
    assert (found.score.k, found.ours_at_k.score.k, found.ours_at_k.ari) == (5, 4, 1)
    assert "repeated at k = 4" in comparison.notes[0]


def test_ours_is_not_repeated_where_it_cannot_be(club):
    swept = gs.compare(club, gs.cluster(club, 2, assign="sweep"))
    assert swept["leiden"].ours_at_k is None
    assert "not repeated" in swept.notes[0]
    ring = nx.cycle_graph(300)
    singletons = gs.compare(ring, gs.cluster(ring, 2), np.arange(300))
    assert singletons["other"].ours_at_k is None
    assert "too many" in singletons.notes[0]


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ("clubs", "compare: no node attribute is called 'clubs'; choose from 'club', 'leiden'"),
        (["club", "Leidn"], "called 'Leidn'"),
        ({"mine": "clubs"}, "called 'clubs'"),
        ({"mine": [0, 1]}, "mine: 2 labels for 34 nodes"),
        ({0: "a", 1: "b"}, "no label for 32 of 34 nodes"),
        ({"late": [None] * 17 + [0] * 17}, "late: it labels no node that is in a cluster"),
    ],
)
def test_bad_others(club, others, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.compare(club, [0] * 17 + [None] * 17, others)
