"""Enrichment against Fisher's test, from annotations in every form."""

import gzip

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import graphspec as gs

SETS = {"left": ["a0", "a1", "a2", "a3", "a4"], "right": ["b0", "b1", "b2", "b3", "b4", "a0"]}
CELLS = {
    node: ";".join(t for t in SETS if node in SETS[t]) for node in SETS["left"] + SETS["right"]
}
PAIRS = [(node, term) for term in SETS for node in SETS[term]]


@pytest.fixture
def barbell():
    graph = nx.relabel_nodes(nx.barbell_graph(5, 0), lambda i: f"{'ab'[i // 5]}{i % 5}")
    nx.set_node_attributes(graph, CELLS, "kinds")
    return gs.as_graph(graph), [0] * 5 + [1] * 5


def by_fisher(clusters, sets):
    """From sets of names: each pair's members, fold, p and q."""
    background = set().union(*clusters.values()) & set().union(*sets.values())
    clusters, sets = (
        {name: nodes & background for name, nodes in each.items() if nodes & background}
        for each in (clusters, sets)
    )
    found, total = {}, len(background)
    for cluster, inside in clusters.items():
        for term, having in sets.items():
            both, either = inside & having, inside | having
            square = [[len(both), len(inside - both)], [len(having - both), total - len(either)]]
            p = stats.fisher_exact(square, alternative="greater").pvalue if both else 1
            found[cluster, term] = [both, len(both) * total / len(inside) / len(having), p]
    q_values = stats.false_discovery_control([min(p, 1) for *_, p in found.values()])
    return {pair: [*found[pair], q] for pair, q in zip(found, q_values, strict=True)}


def assert_equals_fisher(graph, labels, sets, source, max_q):
    names = np.array(graph.nodes)
    expected = by_fisher({c: set(names[labels == c].tolist()) for c in set(labels) - {-1}}, sets)
    table = gs.enrich(graph, [None if one < 0 else one for one in labels], source, max_q=max_q)
    listed = {pair for pair, (members, *_, q) in expected.items() if members and q <= max_q}
    assert set(zip(table["cluster"], table["term"], strict=True)) == listed
    for hit in table.to_dict("records"):
        members, *numbers = expected[hit["cluster"], hit["term"]]
        assert set(hit["members"]) == members and hit["count"] == len(hit["members"])
        assert [hit["fold"], hit["p_value"], hit["q_value"]] == pytest.approx(numbers, 1e-8, 0)
    assert table.equals(table.sort_values(["cluster", "p_value"], kind="stable"))
    return table


@pytest.mark.parametrize("max_q", [0.05, 0.5, 1])
@pytest.mark.parametrize("seed", range(4))
def test_it_is_fishers_test_with_benjamini_hochberg(seed, max_q):
    rng, graph = np.random.default_rng(seed), gs.as_graph(nx.path_graph(120))
    labels = rng.integers(-1, 5, 120)
    chances = [np.where(labels == term % 7, rng.uniform(0, 0.8), 0.05) for term in range(15)]
    sets = {
        f"t{i}": set(np.flatnonzero(rng.random(120) < p).tolist()) for i, p in enumerate(chances)
    }
    sets["t0"] |= {500, 501}
    assert len(assert_equals_fisher(graph, labels, sets, sets, max_q)) > 0


def test_it_equals_fishers_test_on_yeast_with_go_slim(corpus):
    folder = corpus / "modules/yeast_collins"
    graph = gs.read(folder / "edges.tsv")
    lines = [line.split("\t") for line in (folder / "go-slim.gmt").read_text().splitlines()]
    sets = {term: set(members) for term, _, *members in lines}
    table = assert_equals_fisher(
        graph, gs.cluster(graph).labels, sets, folder / "go-slim.gmt", 0.05
    )
    assert len(table) > 300 and table["description"].str.contains("ribosom").any()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("sets.gmt", "".join("\t".join([t, "-", *SETS[t], SETS[t][0], "\r\n"]) for t in SETS)),
        ("sets.gmt.gz", "\n".join("\t".join([t, "https://example.org", *SETS[t]]) for t in SETS)),
        ("pairs.tsv", "".join(f"{node}\t{term}\n" for node, term in PAIRS)),
        ("turned.csv", "term,source,gene\n" + "".join(f"{t},lab,{node}\n" for node, t in PAIRS)),
        ("cells.csv", "gene,kinds\n" + "".join(f"{node},{CELLS[node]}\n" for node in CELLS)),
        ("cells.tsv", "".join(f"{node}\t{CELLS[node].replace(';', ' | ')}\n" for node in CELLS)),
    ],
)
def test_every_kind_of_file_gives_the_same(barbell, saved, name, text):
    path = saved(gzip.compress(text.encode()) if name.endswith(".gz") else text, name)
    assert gs.enrich(*barbell, path, max_q=1).equals(gs.enrich(*barbell, SETS, max_q=1))


@pytest.mark.parametrize(
    "source",
    [
        "kinds",
        CELLS,
        {node: cell.split(";") for node, cell in CELLS.items()},
        pd.Series(CELLS),
        pd.DataFrame(PAIRS),
        pd.DataFrame(PAIRS, columns=["gene", "pathway"]).set_index("gene"),
    ],
)
def test_every_kind_of_object_gives_the_same(barbell, source):
    assert gs.enrich(*barbell, source, max_q=1).equals(gs.enrich(*barbell, SETS, max_q=1))


def test_a_compared_attribute_counts_each_part_of_a_value(barbell):
    comparison = gs.compare(*barbell, "kinds")
    found = [(one.cluster, one.value, one.count) for one in comparison["kinds"].enrichment]
    assert found == [(0, "left", 5), (1, "right", 5)]
    assert "counts for each of its parts" in comparison.notes[0]


def test_the_best_term_names_a_cluster_in_tables_text_and_picture(barbell, saved):
    path = saved("GO:1\t$left$ arm\ta0\ta1\ta2\ta3\ta4\nGO:2\tall\t" + "\t".join(CELLS), "go.gmt")
    analysis = gs.analyze(barbell[0], 2, annotations=path)
    assert analysis.cluster_table()["term"].fillna("").tolist() == ["GO:1", ""]
    assert analysis.node_table()["cluster_term"].fillna("").tolist() == ["GO:1"] * 5 + [""] * 5
    assert "$left$ arm" in str(analysis)
    key = [text.get_text() for text in analysis.plot("network").get_legend().get_texts()]
    assert key == ["0  $left$ arm", "1"]


def test_no_hit_gives_an_empty_table_with_the_same_columns(barbell):
    nothing = gs.enrich(*barbell, {"all": list(CELLS)})
    assert nothing.empty and list(nothing) == list(gs.enrich(*barbell, SETS))
    assert "No term is enriched" in str(gs.analyze(barbell[0], 2, annotations={"all": list(CELLS)}))


def test_few_matching_names_stop_it_with_examples_of_both():
    graph, halves = nx.relabel_nodes(nx.path_graph(100), "P{}".format), np.arange(100) // 50
    others = [f"ENSG{i}" for i in range(200)]
    with pytest.raises(gs.InputError, match=r"only 9 of its 209 .*'ENSG0'.* network has 'P0'"):
        gs.enrich(graph, halves, {"t": [*list(graph)[:9], *others]})
    with pytest.raises(gs.InputError, match="differ in capitals"):
        gs.enrich(graph, halves, {"t": [name.lower() for name in graph]})
    for enough in ([*list(graph)[:10], *others], ["P1", "P2"]):
        assert len(gs.enrich(graph, halves, {"t": enough}, max_q=1)) == 1


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("spaces.gmt", "left\t-\ta0\nright - b0 b1\n", "spaces.gmt:2: this is not a line of a GMT"),
        ("empty.gmt", "left\tnothing\n", "gives no node a term"),
        ("two.csv", "gene,x,y\na0,p,q\na1,p,r\n", "could be in 'x', 'y'"),
        ("one.txt", "a0\na1\n", "no column of terms"),
    ],
)
def test_bad_files(barbell, saved, name, text, cause):
    with pytest.raises(gs.InputError, match=cause):
        gs.enrich(*barbell, saved(text, name))


def test_bad_arguments(barbell):
    with pytest.raises(gs.InputError, match="holds no terms"):
        gs.enrich(*barbell, 7)
    with pytest.raises(gs.InputError, match="max_q"):
        gs.enrich(*barbell, SETS, max_q=5)
