"""What is particular to each network format."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from file_samples import KITE, WEIGHTED, edges_of, noted
from scipy import sparse
from scipy.io import mmwrite

import graphspec as gs


def graphml(body, keys="", default="undirected"):
    return f'<graphml>{keys}<graph edgedefault="{default}">\n{body}</graph></graphml>'


def gexf(nodes, edges, attributes=""):
    return f"<gexf><graph>{attributes}<nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"


def test_graphml_nested_graphs_entities_and_prefixes(read):
    text = graphml(
        '<edge source="R&amp;D" target="g::a"/><node id="R&amp;D"/><node id="g">'
        '<graph><node id="g::a"><data key="k">in</data></node><edge source="g::a" target="g"/>'
        '</graph><data key="k">out</data></node>'
    )
    prefixed = text.replace("<", "<g:").replace("<g:/", "</g:")
    for graph in (read(text), read(prefixed.replace("graphml>", 'graphml xmlns:g="urn:x">', 1))):
        assert graph.nodes == ["R&D", "g", "g::a"]
        assert set(edges_of(graph)) == {("R&D", "g::a"), ("g", "g::a")}
        assert graph.attributes["k"].tolist() == [None, "out", "in"]


def test_graphml_attributes_keep_their_types(read):
    kinds = {"n": "int", "x": "double", "ok": "boolean", "zip": "string"}
    keys = "".join(
        f'<key id="{k}" for="node" attr.name="{k}" attr.type="{t}"/>' for k, t in kinds.items()
    )
    data = "".join(
        f'<data key="{k}">{v}</data>' for k, v in zip(kinds, [3, 0.5, "True", "007"], strict=True)
    )
    graph = read(graphml(f'<node id="a">{data}</node>', keys))
    values = {name: column.tolist() for name, column in graph.attributes.items()}
    assert values == {"n": [3], "x": [0.5], "ok": [True], "zip": ["007"]}


def test_graphml_yed_labels_name_the_nodes(read):
    drawn = '<node id="n{}"><data key="d"><y:NodeLabel>{}<y:M/>\n</y:NodeLabel></data></node>'
    graph = read(graphml(drawn.format(0, "Ann") + drawn.format(1, "Bob")))
    assert (graph.nodes, graph.attributes) == (["Ann", "Bob"], {})


@pytest.mark.parametrize(("labels", "names"), [("xy", "xy"), ("xx", "ab")])
def test_labels_name_nodes_only_if_unique(read, labels, names):
    nodes = '<node id="a" label="{}"/><node id="b" label="{}"/>'.format(*labels)
    graph = read(gexf(nodes, ""))
    assert graph.nodes == list(names)
    assert [column.tolist() for column in graph.attributes.values()] == [
        ["a", "b"] if names == "xy" else ["x", "x"]
    ]


def test_osmnx_lengths_are_text_and_parallel(read):
    key = '<key id="l" for="edge" attr.name="length" attr.type="string"/>'
    edge = '<edge source="{}" target="{}" id="0"><data key="l">{}</data></edge>'
    text = graphml(
        '<node id="1"/><node id="2"/>' + edge.format(1, 2, 7.5) + edge.format(2, 1, 7.5),
        key,
        "directed",
    )
    assert noted(read(text), "'length'", "weight=")
    assert edges_of(read(text, weight="length")) == {("1", "2"): 7.5}
    assert edges_of(read(text.replace("directed", "undirected"), weight="length")) == {
        ("1", "2"): 15
    }


def test_xml_declared_encoding_and_undeclared_nodes(read):
    text = '<?xml version="1.0" encoding="Shift_JIS"?>' + graphml(
        '<edge source="東京" target="b"/>'
    )
    graph = read(text.encode("shift_jis"))
    assert graph.nodes == ["東京", "b"]
    assert noted(graph, "2 nodes that only edges mention")


def test_gexf_without_a_weight_names_the_candidates(read):
    declared = (
        '<attributes class="edge"><attribute id="0" title="duration" type="integer"/>'
        '<attribute id="1" title="count" type="integer"><default>4</default></attribute>'
        "</attributes>"
    )
    values = '<attvalue for="0" value="20" start="1"/><attvalue for="0" value="40" start="2"/>'
    edge = f'<edge source="a" target="b"><attvalues>{values}</attvalues></edge>'
    text = gexf('<node id="a"><nodes><node id="b"/></nodes></node>', edge, declared)
    assert not read(text).weighted
    assert noted(read(text), "'duration', 'count'", "weight=")
    assert edges_of(read(text, weight="duration")) == {("a", "b"): 60}
    assert edges_of(read(text, weight="count")) == {("a", "b"): 4}


def test_gml_strings(read):
    labels = ["R&amp;D", "caf&#233; ]", "# 1&copy", 'say \\"hi\\" twice', "C:\\"]
    nodes = "".join(
        f'node [ id {i} label "{label}"\nzip "007" size 2 ]' for i, label in enumerate(labels)
    )
    graph = read(f"graph [ {nodes} ]")
    assert graph.nodes == ["R&D", "café ]", "# 1&copy", 'say "hi" twice', "C:\\"]
    assert (graph.attributes["zip"][0], graph.attributes["size"][0]) == ("007", 2)


def test_pajek_project_with_two_modes(read):
    graph = read(
        '*Network events\n*Vertices 5 2\n1 "Ann Lee"\n2 "Bob"\n3 "E1"\n4 "E2"\n5 "E3"\n'
        "*Matrix\n1 0 3\n0 2 0\n\n*Partition sides\n*Vertices 5\n1\n1\n2\n2\n2\n"
        "*Network other\n*Vertices 2\n*Edges\n1 2\n"
    )
    assert edges_of(graph) == {("Ann Lee", "E1"): 1, ("Ann Lee", "E3"): 3, ("Bob", "E2"): 2}
    assert (
        graph.attributes["sides"].tolist() == graph.attributes["mode"].tolist() == [1, 1, 2, 2, 2]
    )
    assert noted(graph, "only the first")


def test_sif_with_tabs_has_spaces_in_names(read):
    graph = read("IRAK Complex\tbinds to\tTLR4\tMD 2\nalone here\n", "x.sif")
    assert (graph.nodes, graph.n_edges) == (["IRAK Complex", "TLR4", "MD 2", "alone here"], 2)


def test_metis_blank_lines_are_isolated_nodes(read):
    for text in ("4 1\n\n3\n2\n\n", "4 1\n\n3\n2"):
        graph = read(text, "x.graph")
        assert (graph.n_nodes, edges_of(graph)) == (4, {("2", "3"): 1})


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("shape", ["symmetric", "general", "rectangle"])
def test_matrix_market_as_scipy_writes_it(read, engine, dense, shape):
    matrix = sparse.random_array((9, 9), density=0.3, rng=1).toarray() * (1 - np.eye(9))
    matrix = {"symmetric": matrix + matrix.T, "general": matrix, "rectangle": matrix[:4]}[shape]
    mmwrite(file := io.BytesIO(), matrix if dense else sparse.coo_array(matrix))
    found = read(file.getvalue()).to_numpy()
    expected = matrix + matrix.T if shape == "general" else matrix
    assert np.allclose(found[:4, 4:] if shape == "rectangle" else found, expected)


@pytest.mark.parametrize("names", ["none", "both", "columns", "rows", "R"])
@pytest.mark.parametrize("size", [3, 4, 7])
def test_adjacency_matrices(read, names, size):
    matrix = np.roll(np.diag(np.arange(1, size + 1)), 1, axis=1)
    labels = list("abcdefg"[:size])
    frame = pd.DataFrame(matrix + matrix.T, labels, labels)
    index, header = names in ("both", "rows", "R"), names in ("both", "columns", "R")
    graph = read(
        frame.to_csv(index=index, header=header, index_label=False if names == "R" else None)
    )
    assert graph.nodes == (labels if names != "none" else [str(i) for i in range(size)])
    assert np.array_equal(graph.to_numpy(), frame.to_numpy())


def test_matrix_columns_are_matched_by_name(read):
    assert edges_of(read(",c,a,b\na,0,0,5\nb,2,5,0\nc,0,0,2\n")) == {("a", "b"): 5, ("b", "c"): 2}
    visits = ",bee,fly\nrose,3,0\niris,1,2\nlily,0,0\n"
    assert edges_of(read(visits, format="matrix")) == {
        ("bee", "rose"): 3,
        ("bee", "iris"): 1,
        ("fly", "iris"): 2,
    }


def test_a_small_square_with_an_empty_diagonal_is_a_matrix(read):
    text = "0 1 2\n1 0 3\n2 3 0\n"
    assert noted(read(text), "adjacency matrix")
    assert read(text, format="edgelist").n_nodes == 4
    assert edges_of(read("1 2 5\n2 3 6\n3 1 7\n")) == {("1", "2"): 5, ("2", "3"): 6, ("1", "3"): 7}


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "bsr", "dense"])
def test_numpy_and_scipy_files(read, layout):
    matrix, file = read(WEIGHTED["plain.txt"]).adjacency, io.BytesIO()
    if layout == "dense":
        np.save(file, matrix.toarray())
    else:
        sparse.save_npz(file, matrix.asformat(layout))
    assert np.array_equal(read(file.getvalue()).to_numpy(), matrix.toarray())


@pytest.mark.parametrize("kind", ["int64", "uint8", "str", "category"])
def test_parquet(read, kind):
    frame = pd.DataFrame({"src": [1, 2, 3, 3], "dst": [2, 3, 1, 4]}).astype(kind)
    graph = read(
        frame.assign(weight=[2, 0.5, 1, 7]).set_axis([5, 3, 9, 1]).to_parquet(row_group_size=3)
    )
    assert (graph.nodes, edges_of(graph)) == (["1", "2", "3", "4"], KITE)


def test_workbook(read):
    book = openpyxl.Workbook()
    book.active.title = "About"
    book.active.append(["A kite"])
    sheet = book.create_sheet("Edges")
    rows = [["Kite"], [], ["From", "To", "Weight"], [1, 2, 2], [2, "3", 0.5], [3, 1, 1], [3, 4, 7]]
    for row in rows:
        sheet.append([None, *row])
    broken = book.create_sheet("Draft")
    for row in (["source", "target", "weight"], [], ["007", "b", -1]):
        broken.append(row)
    book.save(file := io.BytesIO())
    graph = read(file.getvalue())
    assert edges_of(graph) == KITE
    assert noted(graph, "sheet 'Edges'") and noted(graph, "'About', 'Draft'", "sheet=")
    assert read(file.getvalue(), sheet=3, unweighted=True).nodes == ["007", "b"]
    with pytest.raises(gs.InputError, match=":3: weight -1"):
        read(file.getvalue(), sheet="draft")


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("x", graphml('<node id="a"/>\n<node id="a"/>'), ":3: node 'a' is declared twice"),
        ("x", graphml('<edge source="a"/>'), ":2: an element lacks its 'target'"),
        ("x", graphml("<hyperedge/>"), ":2: a hyperedge"),
        ("x", graphml(""), "there are no nodes"),
        ("x", graphml('<node id="a"/>')[:-4], ":2: the XML is broken"),
        ("x", WEIGHTED["default.graphml"].replace("> 0.5", ">-0.5"), ":4: weight -0.5"),
        ("x", "graph [\nnode [ id 1 ]\nedge [ source 1 ] ]", ":3: the edge has no target"),
        ("x", "graph [\nnode [ id 1 ]", "ends inside a list"),
        ("x", 'graph [\nnode [ id 1 label "a ] ]', ":2: .* out of place"),
        ("x", "*Vertices 2\n*Edges\n1 3\n", ":3: there is no node 3"),
        ("x", "*Vertices 2\n*Matrix\n0 1\n1\n", ":2: the matrix has 3 values"),
        ("x", BANNER + "2 2 2\n1 2 1\n", "Truncated file"),
        ("x", BANNER + "2 2 1\n0 1 1\n", "Line 3: Row index out of bounds"),
        ("x", BANNER + "2 2 1\n2 1 1,5\n", ":3: this is not a row of plain numbers"),
        ("x.graph", "3 2\n2\n1 4\n2\n", ":3: there is no node 4"),
        ("x.graph", "5 4\n2\n1 3\n2 4\n", ":1: the header declares 5 nodes"),
        ("x.sif", "a pp b\na c\n", ":2: a SIF line"),
        ("x", ",a,a\na,0,1\na,1,0\n", "the name 'a' is used twice"),
        ("x", ",a,b\na,0,1\nb,-1,0\n", ":3: weight -1"),
    ],
)
def test_broken_files(read, name, text, message):
    with pytest.raises(gs.InputError, match=message):
        read(text, name)
