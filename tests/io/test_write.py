"""Each writer round-trips through our reader and through another library's."""

import csv
import json

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from file_samples import edges_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmread

import graphspec as gs
from graphspec.io.tables.parsing import guard_formula, unguard_formula

AWKWARD = [
    *(
        "007",
        "7",
        "NA",
        "C#",
        "#metoo",
        "# x",
        "%",
        "R&D",
        "<b>",
        "]]>",
        "a,b",
        "a;b",
        "a|b",
        "1,5",
    ),
    *(
        "a\tb",
        "a\nb",
        "a\r\nb",
        " a",
        "a ",
        '"',
        'a"b',
        "'",
        "=1+1",
        "'=1",
        "-1",
        "+x",
        "@ann",
        "@a()",
    ),
    *(
        "source",
        "target",
        "weight",
        "0.5",
        "1082040961",
        "{}",
        "{'a': 1}",
        "Zoë",
        "東京",
        "\ufeffa",
        "*",
    ),
]
ALPHABET = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufffe\uffff")
names = st.sampled_from(AWKWARD) | st.text(ALPHABET, min_size=1, max_size=5)


@st.composite
def networks(draw, names=names):
    nodes = draw(st.lists(names, min_size=1, max_size=8, unique=True))
    weights = (
        st.floats(1e-150, 1e150) | st.integers(1, 2 * 10**9) if draw(st.booleans()) else st.just(1)
    )
    network = nx.Graph()
    network.add_nodes_from(nodes)
    ends = st.sampled_from(nodes)
    edges = draw(st.lists(st.tuples(ends, ends, weights), max_size=12))
    network.add_weighted_edges_from((u, v, float(w)) for u, v, w in edges if u != v)
    return network


def assert_same(found, network):
    found, expected = gs.as_graph(found), gs.as_graph(network)
    assert (set(found.nodes), edges_of(found)) == (set(expected.nodes), edges_of(expected))


@pytest.mark.parametrize("ending", ["csv", "tsv", "txt", "parquet", "csv.gz"])
@given(network=networks())
def test_edge_lists_round_trip(tmp_path, engine, ending, network):
    gs.write(path := tmp_path / f"out.{ending}", network)
    assert_same(gs.read(path), network)


@given(network=networks(names.filter(lambda name: guard_formula(name) == name)))
def test_csv_round_trips_through_pandas_and_networkx(tmp_path, network):
    gs.write(path := tmp_path / "out.csv", network)
    frame = pd.read_csv(
        path,
        dtype={"source": str, "target": str},
        keep_default_na=False,
    )
    assert_same(nx.from_pandas_edgelist(frame, edge_attr="weight" in frame or None), network)


@given(network=networks(st.text("abZé07_", min_size=1, max_size=3)))
def test_spaced_lists_round_trip_through_networkx(tmp_path, network):
    gs.write(path := tmp_path / "out.edges", network)
    assert_same(nx.read_weighted_edgelist(path), network)


@pytest.mark.parametrize(("ending", "peer"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
@given(network=networks(), data=st.data())
def test_xml_round_trips_with_attributes(tmp_path, ending, peer, network, data):
    kinds = {"text": names, "whole": st.integers(-(2**40), 2**40), "real": st.floats(-1e9, 1e9)}
    kinds |= {"flag": st.booleans(), 'odd "<title>': names}
    for title, values in kinds.items():
        nx.set_node_attributes(network, {node: data.draw(values) for node in network}, title)
    labels = [0, *(data.draw(st.sampled_from([0, 1, None])) for _ in range(len(network) - 1))]
    gs.write(path := tmp_path / f"out.{ending}", network, labels)

    ours, theirs = gs.read(path), peer(path)
    assert_same(ours, network)
    assert_same(theirs, network)
    assert ours.nodes == list(theirs) == list(network)
    for title in kinds:
        assert ours.attributes[title].tolist() == [value for _, value in network.nodes(title)]
        assert dict(theirs.nodes(title)) == dict(network.nodes(title))
    assert [label for _, label in theirs.nodes("cluster")] == labels


def test_graphml_opens_in_igraph_and_keeps_clashing_attributes(tmp_path):
    network = nx.Graph([("R&D", "b", {"weight": 2.5})])
    nx.set_node_attributes(network, {"R&D": "x", "b": "y"}, "name")
    nx.set_node_attributes(network, "old", "cluster")
    gs.write(path := tmp_path / "out.graphml", network, [1, 0])
    found = igraph.Graph.Read_GraphML(str(path))
    assert (found.vs["name"], found.es["weight"]) == (["R&D", "b"], [2.5])
    assert (found.vs["name_2"], found.vs["cluster_2"]) == (["x", "y"], ["old", "old"])
    assert found.vs["cluster"] == [1, 0]


def test_control_codes_are_spelled_out_in_xml(tmp_path):
    gs.write(path := tmp_path / "out.gexf", nx.Graph([("\x1b[2J", "b")]))
    assert list(nx.read_gexf(path)) == ["\\x1b[2J", "b"]


@pytest.mark.parametrize(("ending", "peer"), [("mtx", mmread), ("npz", sparse.load_npz)])
@given(network=networks())
def test_matrices_round_trip(tmp_path, ending, peer, network):
    gs.write(path := tmp_path / f"out.{ending}", network)
    assert np.array_equal(gs.read(path).to_numpy(), nx.to_numpy_array(network))
    assert np.array_equal(peer(path).toarray(), nx.to_numpy_array(network))


@pytest.mark.parametrize("ending", ["csv", "tsv", "parquet"])
@given(nodes=st.lists(names, min_size=1, max_size=8, unique=True))
def test_node_tables_round_trip(tmp_path, engine, ending, nodes):
    clusters = np.ma.masked_less(np.arange(len(nodes)) % 3 - 1, 0)
    table = {"node": nodes, "cluster": clusters, "remark": nodes[::-1]}
    gs.write_table(path := tmp_path / f"nodes.{ending}", table)
    assert gs.read_partition(path) == dict(zip(nodes, clusters.tolist(), strict=True))


def test_formulas_are_guarded(tmp_path):
    dangerous = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", " =x", "'=x"]
    plain = ["-1", "+2.5e3", "@ann_1", "a=b", "'tis"]
    gs.write_table(path := tmp_path / "out.csv", {"=title": dangerous + plain})
    with path.open(newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=title", *("'" + cell for cell in dangerous), *plain]


@given(st.text("'=+-@1a \t"))
def test_the_guard_can_be_undone(cell):
    assert unguard_formula(guard_formula(cell)) == cell


def test_json_table_is_strict(tmp_path):
    frame = pd.DataFrame({"x": [np.nan, np.inf, 0.1], "n": pd.array([1, None, 3])})
    gs.write_table(
        path := tmp_path / "out.json",
        frame.rename_axis("node").set_axis(pd.Index([*"abc"], name="node")),
    )
    assert json.loads(path.read_text()) == [
        {"node": "a", "x": None, "n": 1},
        {"node": "b", "x": None, "n": None},
        {"node": "c", "x": 0.1, "n": 3},
    ]


def test_spectra_and_embeddings(tmp_path):
    graph, path = gs.load_dataset("karate"), tmp_path / "out.csv"
    spectrum, embedding = gs.spectrum(graph, 3), gs.embed(graph, 2)

    def written(*arguments):
        gs.write_spectrum(path, *arguments)
        return pd.read_csv(path, index_col=0)

    assert written(spectrum)["eigenvalue"].tolist() == spectrum.values.tolist()
    assert np.array_equal(written(spectrum, graph), spectrum.vectors)
    assert np.array_equal(written(embedding), embedding.coordinates)
    assert written(embedding).index.astype(str).tolist() == graph.nodes


@pytest.mark.parametrize(
    ("name", "edge", "labels", "message"),
    [
        ("out.png", "ab", None, "the ending names no format"),
        ("out.csv", "ab", [0, 1], "cannot hold clusters"),
        ("out.csv", (7, "7"), None, "both be written as '7'"),
        ("out.gexf", ("", "b"), None, "name is empty"),
    ],
)
def test_what_would_be_lost_is_refused(tmp_path, name, edge, labels, message):
    with pytest.raises(gs.InputError, match=message):
        gs.write(tmp_path / name, nx.Graph([tuple(edge)]), labels)
    assert not list(tmp_path.iterdir())


XML_PEERS = [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)]


@pytest.mark.parametrize(("ending", "peer"), XML_PEERS)
def test_direction_and_edge_attributes_survive_joins_and_subgraphs(read, saved, ending, peer):
    text = (
        "from,to,weight,kind,Year\nb,a,2,x,1999\na,b,3,y,\nc,b,1,x,2001\nd,e,1,x,2002\nc,a,.1,z,5\n"
    )
    nodes = saved("id,age\na,1\nalone,2\n", "nodes.csv")
    graph = read(text, nodes=nodes, min_weight=0.5).subgraph(["alone", "c", "b", "a"])
    gs.write(path := nodes.with_name(f"out.{ending}"), graph)
    found = peer(path)
    assert {
        (u, v): (d["weight"], d["kind"], d.get("Year")) for u, v, d in found.edges(data=True)
    } == {
        ("b", "a"): (2, "x", 1999),
        ("a", "b"): (3, "y", None),
        ("c", "b"): (1, "x", 2001),
    }
    assert edges_of(gs.read(path)) == edges_of(graph)


@pytest.mark.parametrize(("ending", "peer"), XML_PEERS)
def test_string_channels_are_written_once_an_edge(read, tmp_path, ending, peer):
    text = "protein1 protein2 fusion combined_score\nA B 7 900\nB A 7 900\nB C 0 400\n"
    gs.write(path := tmp_path / f"out.{ending}", read(text))
    found = peer(path)
    assert type(found) is nx.Graph
    assert [(d["fusion"], d["weight"]) for *_, d in found.edges(data=True)] == [(7, 900), (0, 400)]


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("unweighted", [False, True])
@given(edges=st.lists(st.tuples(*[st.sampled_from("abcd")] * 2, st.integers(0, 2)), min_size=1))
def test_listed_edges_read_back_as_the_same_graph(tmp_path, kind, unweighted, edges):
    network = kind([(u, v, {"weight": weight, "kind": "x"}) for u, v, weight in edges])
    graph = gs.as_graph(network, unweighted=unweighted)
    gs.write(path := tmp_path / "out.graphml", graph)
    assert edges_of(gs.read(path)) == edges_of(graph)


def test_gephi_finds_the_label_and_the_positions(tmp_path):
    graph, xy = gs.as_graph(nx.Graph([("a", "b")])), [[0, 1.5], [2, 3]]
    for ending in ("graphml", "gexf"):
        gs.write(
            tmp_path / f"out.{ending}",
            graph,
            attributes=dict.fromkeys("pqst", (1, 2)),
            positions=xy,
        )
    node = nx.read_graphml(tmp_path / "out.graphml").nodes["a"]
    assert (node["label"], node["x"], node["y"]) == ("a", 0, 1.5)
    assert 'id="d3"' not in (tmp_path / "out.graphml").read_text()
    assert nx.read_gexf(tmp_path / "out.gexf").nodes["b"]["viz"]["position"]["y"] == 3


def test_a_long_plain_list_is_not_kept(read, monkeypatch):
    monkeypatch.setattr("graphspec.graph.edge_list.KEPT_PLAIN_EDGES", 2)
    assert read("a b\nb c\n").listed.target.tolist() == [1, 2]
    assert read("a b\nb c\nc d\n").listed is None
    assert read("a b\nb a\nc d\n").listed.directed
