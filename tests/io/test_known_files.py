"""Small files with known answers, each with others of its kind."""

import io
import json
import zipfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from file_samples import edges_of, noted
from scipy import sparse
from scipy.io import savemat

import graphspec as gs
from graphspec.runtime.messages import Option

CASES = Path(__file__).parent / "cases"
# Two groups of four, joined by one edge.
BARBELL = nx.barbell_graph(4, 0)


def counts(graph):
    return graph.n_nodes, graph.n_edges, graph.components.count


def zipped(**members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return file.getvalue()


def matlab(**variables):
    savemat(file := io.BytesIO(), variables)
    return file.getvalue()


def rows(header, line, pairs=BARBELL.edges):
    body = (
        line.format(u=u, v=v, i=i, tie=BARBELL.has_edge(u, v)) for i, (u, v) in enumerate(pairs)
    )
    return "\n".join(filter(None, [header, *body])) + "\n"


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        *(
            (name, {}, (8, 13, 1))
            for name in (
                *("dyads.csv", "wave_first.csv", "symbol_and_id.tsv", "r_v_columns.csv"),
                *("sci_edges.csv", "real.cyjs", "partition_first.paj", "graph.mat"),
                *("edges.csv.zip", "later_sheet.xlsx", "ragged_tags.tsv"),
            )
        ),
        ("nominations.csv", {"format": "adjlist"}, (8, 13, 1)),
        ("blank_target.csv", {"skip_incomplete": True}, (8, 13, 1)),
        ("snap_time.txt", {"unweighted": True}, (8, 5, 3)),
        ("adj.parquet", {}, (3, 2, 1)),
    ],
)
def test_counts(name, options, expected):
    assert counts(gs.read(CASES / name, **options)) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("gexf_dyn.gexf", {("a", "b"): 5, ("b", "c"): 7}),
        ("gexf_nodefault.gexf", {("a", "b"): 4, ("b", "c"): 1}),
        ("gt_hex.graphml", {("n0", "n1"): 3}),
        ("scipy_uint.mtx", {("1", "2"): 3}),
        ("chaco_numbers.graph", {("1", "2"): 1, ("2", "3"): 1, ("3", "4"): 1}),
        ("hidden.xlsx", {("a", "b"): 1}),
    ],
)
def test_edges(name, expected):
    assert edges_of(gs.read(CASES / name)) == expected


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("dates.xlsx", "dates or rounded numbers of '2020-03-01'"),
        ("bigid.xlsx", "dates or rounded numbers of '1.23456789012345E+16'"),
        ("corr_na.csv", "25 missing cells"),
        ("sci_edges.csv", "1e+05 is 100000"),
    ],
)
def test_notes(name, phrase):
    assert noted(gs.read(CASES / name), phrase)


@pytest.mark.parametrize(
    ("name", "message"),
    [("repr.cyjs", "not JSON"), ("errcell_matrix.xlsx", ":2, column 4: '#DIV/0!'")],
)
def test_refusals(name, message):
    with pytest.raises(gs.InputError, match=message):
        gs.read(CASES / name)


ALL_PAIRS = nx.complete_graph(8).edges
NODE_LINK = nx.node_link_data(BARBELL, edges="links")
BY_PLACE = {"nodes": [{"name": f"n{i}"} for i in BARBELL], "links": NODE_LINK["links"]}
ADJACENCY = nx.to_numpy_array(BARBELL)
KINDS = {
    "all pairs, in any column": rows("a,b,age,knows", "n{u},n{v},3{u},{tie:d}", ALL_PAIRS),
    "all pairs, in words": rows("from,to,friends", "n{u},n{v},{tie}", ALL_PAIRS),
    "ids beside symbols": rows("", "g{u}\tID{u}\tg{v}\tID{v}"),
    "a marked header": rows("##One(s)\tOne FB\tTwo(s)\tTwo FB", "g{u}\tFB{u}\tg{v}\tFB{v}"),
    "a column of nothing but 0": rows("from,to,directed", "n{u},n{v},0"),
    "contacts with classes": rows("", "31220\t{u}\t{v}\t3B\t3A"),
    "a date first": rows("day,wer,wen", "0{u}.01.2020,n{u},n{v}"),
    "floats for numbers": rows("", "{u}.0 {v:e}"),
    "a remark in some rows": rows("source,target", "n{u},n{v}") + "n0,n1,again\n",
    "a square with other names": pd.DataFrame(ADJACENCY, [*"abcdefgh"], [*"STUVWXYZ"]).to_csv(),
    "a stored index": pd.DataFrame(list(BARBELL.edges), [7] * 13, ["a", "b"]).to_parquet(),
    "node-link": json.dumps(NODE_LINK),
    "node-link with edges": json.dumps(nx.node_link_data(BARBELL, edges="edges")),
    "D3, by place": json.dumps(BY_PLACE),
    "a SuiteSparse struct": matlab(Problem={"A": sparse.csc_array(ADJACENCY), "id": 7}),
    "MATLAB beside other variables": matlab(W=ADJACENCY, info=np.ones((8, 3)), k=2),
    "a zipped network": zipped(README="x", g_gml="\n".join(nx.generate_gml(BARBELL))),
    "a vector first": "*Vector v\n*Vertices 8\n" + "1\n" * 8 + "*Network n\n*Vertices 8\n*Arcs\n"
    + "".join(f"1: {u + 1} {v + 1}\n" for u, v in BARBELL.edges),
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_others_of_their_kinds(read, kind):
    assert nx.is_isomorphic(read(KINDS[kind]).to_networkx(), BARBELL)


def choices(remedy):
    """The sets of options that a remedy offers, with "or" between them."""
    found = [{}]

    def walk(phrase):
        if isinstance(phrase, Option):
            found[-1][phrase.keyword] = phrase.value
        elif isinstance(phrase, tuple):
            for part in phrase:
                walk(part)
        elif " or " in phrase:
            found.append({})

    walk(remedy)
    return [options for options in found if options and "is_points" not in options]


DOUBTS = {
    "times or weights": ((CASES / "snap_time.txt").read_text(), 2),
    "nominations": ((CASES / "nominations.csv").read_text(), 2),
    "named nominations": ("name,friend1,friend2\nAnn,Bob,Cy\nBob,Ann,Di\nCy,Di,Ann\n", 2),
    "an incomplete row": ((CASES / "blank_target.csv").read_text(), 1),
    "a missing weight": ("a b 1\nb c NA\nc d 2\n", 1),
    "a header or an edge": ("Wer Wen\nAnn Bob\nBob Cy\n", 2),
    "counts above weights": ("3 2\n0 1 5\n1 2 6\n", 1),
    "counts or an edge": ("3 2\n0 1\n1 2\n", 2),
    "a column of yes and no": ("from,to,real\na,b,1\nb,c,0\nc,d,1\n", 2),
    "all pairs with counts": (rows("from,to,calls", "n{u},n{v},{u}", ALL_PAIRS), 2),
    "a leading number": (rows("", "{i}00 {u} {v}"), 2),
    "a leading word": (rows("", "wave{tie:d} n{u} n{v}", ALL_PAIRS), 2),
    "a matrix or edges": ("1 2 3\n2 1 4\n3 4 1\n", 2),
    "thousands or decimals": ("from;to;weight\na;b;1.250\nb;c;2\n", 2),
    "a name with a space": ("a b\nNew York b\nb c\n", 1),
    "measurements": ("x,y\n1.5,2\n2,3.5\n", 1),
    "two matrices": (matlab(A=ADJACENCY, B=1 - np.eye(3)), 2),
    "two files": (zipped(a_csv="a,b\n", b_csv="a,b\nb,c\n"), 2),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_each_advised_option_reads_a_graph_of_its_own(read, doubt):
    content, readings = DOUBTS[doubt]
    with pytest.raises(gs.InputError) as refusal:
        read(content)
    graphs = [read(content, **options) for options in choices(refusal.value.remedy)]
    assert len({str(edges_of(graph)) for graph in graphs}) == len(graphs) == readings


@pytest.mark.parametrize(("rises", "is_doubt"), [(4, False), (5, True)])
def test_a_few_weights_may_rise_by_chance(read, rises, is_doubt):
    text = "".join(f"n{i} n{i + 1} {i + 1}\n" for i in range(rises))
    if is_doubt:
        with pytest.raises(gs.InputError, match="only rises"):
            read(text)
    else:
        assert sorted(edges_of(read(text)).values()) == [1, 2, 3, 4]


def test_value_is_the_weight():
    graph = gs.read(CASES / "value_col.csv")
    labels = dict(zip(graph.nodes, gs.cluster(graph, 2).labels, strict=True))
    assert len({labels[node] for node in "0123"}) == len({labels[node] for node in "4567"}) == 1


def test_all_pairs_in_a_dataframe():
    assert counts(gs.as_graph(pd.read_csv(io.StringIO(KINDS["all pairs, in any column"]))))[1] == 13


def test_leading_zeros_stay_among_whole_numbers(read):
    assert read("007 7\n7.0 1e+01\n").nodes == ["007", "7", "10"]


@pytest.mark.parametrize("delimiter", "\t, ")
@pytest.mark.parametrize("second", ['"x', 'x"'])
def test_stray_quotes_lose_no_row(read, engine, delimiter, second):
    lines = [[f"n{i}", f"n{i + 1}", "x"] for i in range(220)]
    lines[5][2], lines[205][2] = '"x', second
    with pytest.raises(gs.InputError, match=":7: a quotation mark"):
        read("\n".join(map(delimiter.join, [["source", "target", "remark"], *lines])))


def test_biogrid():
    graph = gs.read(path := CASES / "biogrid_mixed.tab3.txt")
    assert counts(graph) == (8, 5, 3) and "-" not in graph.nodes
    assert {("MDM2", "TP53 (9606)"), ("BRCA1", "TP53 (9031)")} <= edges_of(graph).keys()
    assert graph.listed.edge_attributes["Experimental System Type"].to_pylist()[3] == "genetic"
    (note,) = (note for note in graph.notes if "1 genetic interaction" in note)
    assert gs.read(path, format=note.option.value).n_edges == 4
    assert set(edges_of(gs.read(path, format="biogrid-genetic"))) == {("ACTB", "CFL1")}


@pytest.mark.parametrize("header", ["", "#ID(s) interactor A\tID(s) interactor B" + "\tx" * 34])
def test_mitab_skips_rows_without_a_partner_and_negative_results(read, header):
    def row(a, b, negative="false"):
        cells = [a, b, *"----", 'psi-mi:"MI:0018"(two hybrid)', *"--", "taxid:9606", *"-" * 25]
        return "\t".join([*cells, negative]) + "\n"

    text = row("db:A", "db:B") + row("db:A", "-") + row("db:C", "-") + row("db:B", "db:D", "true")
    graph = read(f"{header}\n{text}")
    assert graph.nodes == ["db:A", "db:B"] and graph.n_edges == 1
    assert noted(graph, "2 partnerless rows") and noted(graph, "1 negative result")


@pytest.mark.parametrize(
    ("text", "options", "timed"),
    [
        ("a b\n", {}, False),
        ("1 2 1082040961\n", {}, True),
        ("time,from,to\n5,a,b\n", {}, True),
        ("% sym positive\n1 2 1 5\n", {}, True),
        ("20 1 2\n", {"format": "sociopatterns"}, True),
    ],
)
def test_a_log_is_known_by_its_times(read, text, options, timed):
    graph = read(text, **options)
    assert (graph.n_edges, graph.weighted, graph.listed.timed) == (1, False, timed)


def test_a_zip_of_edges_and_nodes(read):
    tables = {name: (CASES / f"hash_{name}.csv").read_text() for name in ("edges", "nodes")}
    graph = read(zipped(edges_csv=tables["edges"], nodes_csv=tables["nodes"], gprops_csv="a,b"))
    assert counts(graph) == (8, 13, 1) and graph.attributes["team"].tolist() == [*"xxxxyyyy"]


@pytest.mark.parametrize("names", [("hash_edges.csv", "hash_nodes.csv"), ["nodexl_like.xlsx"] * 2])
def test_node_tables(names):
    graph = gs.read(CASES / names[0], nodes=CASES / names[1])
    assert counts(graph) == (8, 13, 1)
    assert gs.score(graph, "team" if "team" in graph.attributes else "Team").cut == 1


def test_labels_that_look_alike():
    graph = gs.read(CASES / "people.csv")
    assert gs.score(graph, gs.read_partition(CASES / "labels_nfd.csv", graph)).k == 2
    assert gs.score(graph, ["é"] * 2 + ["e\u0301"] * 2 + ["b"] * 4).k == 2
    cased = gs.score(graph, gs.read_partition(CASES / "labels_case.csv", graph))
    assert cased.k == 3 and noted(cased, "labels that look alike", "'SALES'")


def test_points_beside_a_remark_and_with_gaps(saved):
    frame = gs.read_points(CASES / "side_note.xlsx")
    assert gs.similarity_graph(frame, columns=["x", "y"]).n_nodes == 40
    path = saved("id,x,y,remark\na,1.5,2,\nb,,3,r\nc,2.5,NA,\nd,0,1,\n")
    assert gs.read_points(path, skip_incomplete=True)["id"].tolist() == ["a", "d"]
    kept = gs.read_points(path, skip_incomplete=["x"])
    assert len(kept) == 3 and "Skipped 1 incomplete row." in kept.attrs["notes"]


def test_subgraph_by_name():
    numbered, named = gs.load_dataset("karate"), gs.load_dataset("lesmis")
    assert numbered.subgraph([33, 9]).nodes == [numbered.nodes[33], numbered.nodes[9]]
    assert numbered.subgraph(["33", "9"]).nodes == ["33", "9"]
    assert edges_of(named.subgraph(["Valjean", "Javert"])) == {("Javert", "Valjean"): 17}
    for wrong in (["Nobody"], [77], [0.5], "Valjean", [True]):
        with pytest.raises(gs.InputError, match="subgraph"):
            named.subgraph(wrong)


def test_igraph_keeps_an_attribute_called_name():
    network = nx.Graph([("a", "b")])
    nx.set_node_attributes(network, {"a": "Ann", "b": "Bob"}, "name")
    found = gs.as_graph(network).to_igraph()
    assert (found.vs["name"], found.vs["name_2"]) == (["a", "b"], ["Ann", "Bob"])
