"""Signed, two-mode and directed networks, correlations, logs and distances, from every source."""

import io
import json
from collections import Counter
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from file_samples import edges_of
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite, savemat
from scipy.spatial.distance import pdist, squareform

import graphspec as gs
from graphspec.runtime.messages import Option

CASES = Path(__file__).parent / "cases"
COUNTS = np.array([[2, 1, 0, 0, 0], [0, 3, 1, 0, 0], [0, 0, 0, 1, 4]])
TABLE = pd.DataFrame(COUNTS, ["ann", "bob", "cy"], [f"club{i}" for i in range(5)])
SIGNED = [("a", "b", 2.0), ("b", "c", -3.0), ("c", "d", 1.0)]


def counts(graph):
    return graph.n_nodes, graph.n_edges, graph.components.count


def sizes(graph, *k):
    return sorted(np.bincount(gs.cluster(graph, *k).labels).tolist())


def saved_by(save, value):
    save(file := io.BytesIO(), value)
    return file.getvalue()


def frame(rows):
    return pd.DataFrame(rows, columns=["source", "target", "weight"])


def test_known_cases():
    assert gs.cluster(gs.read(CASES / "corr.csv")).labels.tolist() == [0] * 6 + [1] * 6
    assert counts(gs.read(CASES / "ratings.csv")) == (12, 18, 2)
    assert counts(gs.read(CASES / "ratings.csv", two_mode=False)) == (6, 11, 1)
    assert counts(gs.read(CASES / "two_mode.csv")) == (13, 24, 1)
    assert sizes(gs.read(CASES / "log.csv", repeats="count"), 2) == [4, 4]
    assert gs.read(CASES / "log.csv").notes[-1].option == Option("repeats", "count")


@pytest.mark.parametrize(
    ("signs", "zeros"), [([1, 1, -1], 0), ([1, -1, -1], 1), ([1, 1, -1, 1, -1, -1], 1)]
)
def test_signed_triangles(read, signs, zeros):
    pairs = ["a b", "b c", "c a", "d e", "e f", "f d"]
    graph = read("".join(f"{pair} {sign}\n" for pair, sign in zip(pairs, signs, strict=False)))
    check = gs.verify_multiplicity(graph)
    assert (check.zero_eigenvalues, check.verdict) == (zeros, "holds")


@pytest.mark.parametrize(
    ("negatives", "weight"),
    [("signed", {("b", "c"): -3}), ("drop", {}), ("absolute", {("b", "c"): 3})],
)
def test_negatives_from_every_source(read, negatives, weight):
    network = nx.Graph()
    network.add_weighted_edges_from(SIGNED)
    square = nx.to_pandas_adjacency(network)
    objects = network, igraph.Graph.TupleList(SIGNED, weights=True), frame(SIGNED), square
    texts = frame(SIGNED).to_csv(), square.to_csv(), "\n".join(nx.generate_graphml(network))
    graphs = [gs.as_graph(one, negatives=negatives) for one in (*objects, gs.as_graph(network))]
    for graph in graphs + [read(text, negatives=negatives) for text in texts]:
        assert edges_of(graph) == {("a", "b"): 2, ("c", "d"): 1} | weight
        assert graph.kind == ("signed",) * (negatives == "signed")
        assert any("negative weight" in note for note in graph.notes)


@given(
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-2, 2)), min_size=1),
    st.sampled_from(["sum", "max", "mean", None]),
)
def test_signed_arcs_merge_as_dense_arithmetic_says(arcs, symmetrize):
    graph = gs.as_graph(frame(arcs), symmetrize=symmetrize)
    dense, listed = np.zeros((5, 5)), np.zeros((5, 5), bool)
    for source, target, weight in arcs:
        dense[source, target] += weight * (source != target)
        listed[source, target] |= weight != 0
    high, low = np.maximum(dense, dense.T), np.minimum(dense, dense.T)
    rules = {"sum": high + low, "mean": (high + low) / 2, "max": np.where(-low > high, low, high)}
    rule = symmetrize or ("max" if (high == low)[listed & listed.T].all() else "sum")
    assert (graph.to_numpy() == rules[rule][np.ix_(graph.nodes, graph.nodes)]).all()
    assert graph.adjacency.data.all()


@pytest.mark.parametrize("signs", [(1, -1, 1), "+-+", ("Positive", "Negative", "Positive")])
def test_a_column_of_signs_is_never_lost(read, signs):
    weighted = frame(SIGNED).assign(weight=[2, 3, 1], sign=[*signs])
    for table, weights in ((weighted, [2, -3, 1]), (weighted.drop(columns="weight"), [1, -1, 1])):
        network = nx.from_pandas_edgelist(table, edge_attr=True)
        texts = table.to_csv(), "\n".join(nx.generate_graphml(network))
        for graph in (gs.as_graph(table), gs.as_graph(network), *map(read, texts)):
            assert graph.edges()[2].tolist() == weights


def test_ratings_in_any_form(read):
    ratings = pd.read_csv(CASES / "ratings.csv").assign(year=2001, votes=7)
    pivot = ratings.pivot(index="userId", columns="movieId", values="rating") / 2
    for graph in (read(ratings.iloc[:, ::-1].to_csv()), gs.as_graph(ratings), gs.as_graph(pivot)):
        assert counts(graph) == (12, 18, 2)
    with pytest.raises(gs.InputError, match="two_mode=True, or two_mode=False"):
        read(pivot[:5].to_csv())
    assert counts(read(pivot[:5].to_csv(), two_mode=True)) == (11, 15, 2)
    assert gs.as_graph(np.zeros((2, 3)), two_mode=True).sides.sum() == 3


def test_a_threshold_follows_the_signs_and_also_drops_arcs(read):
    text = "a b 0.9\nb a 0.2\nb c -0.8\nc d 0.1\n"
    assert len(edges_of(read(text, min_weight=0.5, negatives="absolute"))) == 2
    assert read(text, min_weight=0.5).arcs.data.tolist() == [0.9, 0.2]
    assert read(text, min_weight=0.5, unweighted=True).arcs.data.tolist() == [1, 1]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_correlations_as_people_have_them(read, dtype):
    samples = np.random.default_rng(0).normal(size=(15, 30))
    samples[:, -1] = 1
    with np.errstate(invalid="ignore"):
        full = np.corrcoef(samples.T, dtype=dtype)
    named = pd.DataFrame(full, *[[f"v{i}" for i in range(30)]] * 2)
    lower = named.where(np.tri(30, dtype=bool))
    graphs = [gs.as_graph(one) for one in (full, named, lower)]
    for graph in [*graphs, read(named.to_csv(na_rep="NA")), read(lower.to_csv())]:
        assert graph.kind == ("signed",)
        assert np.allclose(graph.to_numpy(), np.nan_to_num(full) * (1 - np.eye(30)), atol=1e-6)
    assert all(any("missing cells" in note for note in graph.notes) for graph in graphs)


def test_rectangles_from_every_source(read):
    told = {"two_mode": True}
    long = TABLE.stack().loc[lambda cells: cells > 0]
    graphs = [
        *(
            gs.as_graph(one, **told)
            for one in (COUNTS, sparse.csc_array(COUNTS), pd.DataFrame(COUNTS))
        ),
        gs.as_graph(TABLE),
        gs.as_graph(long.rename_axis(["who", "where"]).unstack()),
        read(TABLE.to_csv()),
        read(TABLE.replace(0, None).to_csv(index_label="name")),
        read(TABLE.reset_index(drop=True).to_csv(index_label="id"), **told),
        read(TABLE.to_csv(index=False, header=False), **told),
        read(saved_by(np.save, COUNTS), **told),
        read(saved_by(sparse.save_npz, sparse.csr_array(COUNTS)), **told),
        read(saved_by(savemat, {"B": COUNTS}), **told),
        read(saved_by(mmwrite, sparse.coo_array(COUNTS))),
    ]
    for graph in graphs:
        assert graph.kind == ("two-mode",) and len(set(graph.nodes)) == 8
        assert (graph.to_numpy()[~graph.sides][:, graph.sides] == COUNTS).all()
        assert graph.attributes["mode"].tolist() == ["row"] * 3 + ["column"] * 5


def test_a_square_is_two_mode_only_if_told():
    square = TABLE.iloc[:, :3].set_axis(TABLE.index, axis=1)
    assert gs.as_graph(square).kind == ("directed",)
    assert gs.as_graph(square, two_mode=True).nodes[::3] == ["row ann", "column ann"]


def test_measurements_are_no_rectangle_of_counts(read):
    people = pd.DataFrame(
        np.arange(40).reshape(10, 4) + 20, columns=["age", "height", "mass", "iq"]
    )
    text = people.set_axis([f"p{i}" for i in range(10)]).to_csv(index_label="name")
    with pytest.raises(gs.InputError, match=r"measurements.*two_mode=True"):
        read(text)
    assert counts(read(text, two_mode=True)) == (14, 40, 1)


@pytest.mark.parametrize(
    ("header", "nodes"),
    [
        *((pair, 4) for pair in ("userId,movieId", "user_id,item_id", "Person,Event", "doc,terms")),
        *(
            (pair, 2)
            for pair in ("user_id,friend_id", "user1,user2", "gene,protein", "from_id,to_id")
        ),
        *((pair, 2) for pair in ("paper_id,cited_paper_id", "employee_id,manager_id", "row,col")),
        ("user_id,widget_id", None),
    ],
)
def test_headers_say_whether_the_ends_are_two_kinds(read, header, nodes):
    text = f"{header}\n1,2\n2,1\n1,1\n"
    for convert in (
        read,
        lambda text, **given: gs.as_graph(pd.read_csv(io.StringIO(text)), **given),
    ):
        assert convert(text, two_mode=True).n_nodes == 4
        if nodes is None:
            with pytest.raises(gs.InputError, match="two_mode=True, or two_mode=False"):
                convert(text)
            assert convert(text, two_mode=False).n_nodes == 2
        elif header not in ("row,col", "gene,protein") or convert is read:
            assert convert(text).n_nodes == nodes


def test_sides_that_share_no_name_keep_their_names(read):
    for text, format in (("ann chess\nbob chess\n", None), ("ann chess\nbob chess\n", "adjlist")):
        graph = read(text, two_mode=True, format=format)
        assert (graph.nodes, graph.sides.tolist()) == (
            ["ann", "chess", "bob"],
            [False, True, False],
        )


def test_a_node_table_joins_the_side_that_its_column_names(saved):
    films = saved("movieId,title\n1,Up\n2,Her\n9,Ran\n", "films.csv")
    graph = gs.read(CASES / "ratings.csv", nodes=films)
    titles = zip(
        graph.nodes, graph.attributes["title"], graph.attributes["mode"], graph.sides, strict=True
    )
    assert [row for row in titles if row[1]] == [
        (f"movieId {number}", title, "movieId", True)
        for number, title in ((1, "Up"), (2, "Her"), (9, "Ran"))
    ]


def test_sides_by_attribute_or_by_links(read):
    women = nx.davis_southern_women_graph()
    women.graph.clear()
    expected = [bool(side) for _, side in women.nodes(data="bipartite")]
    for graph in (gs.as_graph(women), read("\n".join(nx.generate_graphml(women)))):
        assert graph.sides.tolist() == expected
        assert gs.as_graph(graph.to_networkx()).sides.tolist() == expected
        assert gs.as_graph(graph, two_mode=False).kind == ()
    assert gs.as_graph(nx.path_graph(4), two_mode=True).sides.tolist() == [False, True] * 2
    women.add_edge(*list(women)[:2])
    assert gs.as_graph(women).kind == ()
    with pytest.raises(gs.InputError, match="do not run between two sides"):
        gs.as_graph(women, two_mode=True)
    with pytest.raises(gs.InputError, match="leave it open"):
        gs.as_graph(nx.disjoint_union(*[nx.path_graph(3)] * 2), two_mode=True)


def test_logs_and_multigraphs_are_counted(read):
    rows = np.random.default_rng(0).integers(6, size=(60, 2)).astype(str).tolist()
    expected = Counter(tuple(sorted(row)) for row in rows if row[0] != row[1])
    log = pd.DataFrame(rows, columns=["from", "to"]).assign(time=range(60))
    multi = nx.MultiGraph(map(tuple, rows))
    objects = log, multi, nx.MultiDiGraph(map(tuple, rows)), igraph.Graph.TupleList(rows)
    texts = (
        log.to_csv(),
        "\n".join(nx.generate_gml(multi)),
        json.dumps(nx.node_link_data(multi, edges="links")),
    )
    for convert, source in [
        *((gs.as_graph, one) for one in objects),
        *((read, one) for one in texts),
    ]:
        assert edges_of(convert(source)) == expected
        for once in ({"repeats": "once"}, {"unweighted": True}):
            assert edges_of(convert(source, **once)) == dict.fromkeys(expected, 1)
    assert edges_of(gs.as_graph(log[["from", "to"]], repeats="count")) == expected
    assert edges_of(read("a b 2\nb c 1\na b 5\n", repeats="once"))["a", "b"] == 2


def test_direction_is_kept_from_every_source(read):
    network = nx.gnp_random_graph(12, 0.2, seed=1, directed=True)
    dense = nx.to_numpy_array(network)
    objects = (
        network,
        igraph.Graph.from_networkx(network),
        dense,
        sparse.coo_array(dense),
        pd.DataFrame(dense),
    )
    files = (
        saved_by(np.savetxt, dense),
        saved_by(np.save, dense),
        saved_by(mmwrite, sparse.coo_array(dense)),
    )
    for graph in [*map(gs.as_graph, objects), *map(read, files)]:
        assert graph.kind == ("directed",) and (graph.arcs.toarray() == dense).all()
    assert gs.as_graph(dense + dense.T, symmetrize="sum").kind == ()
    chain = np.arange(1_000_002)
    long = gs.as_graph(pd.DataFrame({"source": chain[1:], "target": chain[:-1]}))
    assert long.arcs.nnz == long.n_edges and long.arcs[0, 1] == 1


@pytest.mark.parametrize("ending", ["graphml", "gexf", "csv", "txt", "parquet"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a b 2\nb c -3\nb a 2\nc b -3\n", {}),
        ("a b 2\nb a -2\nb c -1\nc d 4\nd c 1\n", {}),
        ("a b\nb a\nb c\n", {}),
        ("time,from,to\n1,a,b\n2,b,a\n3,a,b\n4,c,a\n", {}),
        ("userId,movieId,weight\n1,1,-2\n1,2,1\n2,1,3\n3,3,0\n", {}),
        (TABLE.to_csv(), {"two_mode": True}),
    ],
    ids=["signed", "signed arcs", "arcs", "log", "ratings", "rectangle"],
)
def test_each_kind_is_written_and_read_back(read, tmp_path, text, options, ending):
    graph = read(text)
    gs.write(path := tmp_path / f"out.{ending}", graph)
    back = gs.read(path, **({} if ending in ("graphml", "gexf") else options))
    assert sorted(back.nodes) == sorted(graph.nodes)
    back = back.subgraph(graph.nodes)
    assert (edges_of(back), back.kind) == (edges_of(graph), graph.kind)
    assert np.array_equal(back.sides, graph.sides)
    assert "directed" not in graph.kind or (back.arcs != graph.arcs).nnz == 0


def test_a_list_is_written_as_an_option_merged_it(read, tmp_path):
    gs.write(tmp_path / "out.csv", read("a b 2\nb a 3\n", symmetrize="max"))
    assert edges_of(gs.read(tmp_path / "out.csv")) == {("a", "b"): 3}


@pytest.mark.parametrize(
    "metric", ["euclidean", "sqeuclidean", "cityblock", "correlation", "braycurtis"]
)
@pytest.mark.parametrize(("n", "dimensions"), [(9, 4), (60, 200), (700, 3)])
def test_distances_are_never_similarities(read, metric, n, dimensions):
    rng = np.random.default_rng(0)
    points = rng.random((n, dimensions)) + rng.random((3, dimensions))[np.arange(n) % 3]
    distances = squareform(pdist(points, metric))
    named = pd.DataFrame(distances, *[[f"p{i}" for i in range(n)]] * 2)
    attempts = [(gs.as_graph, one) for one in (distances, named, sparse.tril(distances))]
    attempts += (
        [
            (read, one)
            for one in (named.to_csv(), saved_by(np.save, distances), saved_by(mmwrite, distances))
        ]
        if n < 99
        else []
    )
    for convert, source in attempts:
        with pytest.raises(gs.InputError, match=r"distances.*metric='precomputed'"):
            convert(source)
    assert gs.as_graph(distances, symmetrize="max").kind == ()
    for similar in (np.exp(-distances / distances.mean()), distances.max() * 1.1 - distances):
        assert gs.as_graph(similar * (1 - np.eye(n))).n_edges == n * (n - 1) // 2


def test_a_list_of_all_distances_is_not_advised_as_weights(read):
    rows = "".join(f"n{i},n{j},{j - i}\n" for i in range(6) for j in range(i + 1, 6))
    with pytest.raises(gs.InputError, match="metric='precomputed'"):
        read(f"from,to,distance\n{rows}")


def test_full_networks_are_not_distances():
    blocks = np.kron(np.eye(10), np.ones((5, 5)))
    noise = squareform(np.random.default_rng(0).random(50 * 49 // 2))
    for weights in (0.3 + 0.6 * blocks, 0.5 + 0.01 * blocks, noise, np.ones((50, 50))):
        assert gs.as_graph(weights * (1 - np.eye(50))).n_edges == 50 * 49 // 2
    assert gs.read(CASES / "distances.csv", format="matrix").n_edges == 66
    with pytest.raises(gs.InputError, match="distances"):
        gs.read(CASES / "distances.csv")


@pytest.mark.parametrize("option", [{"negatives": "keep"}, {"repeats": True}, {"two_mode": "yes"}])
def test_unknown_choices_are_refused(option):
    with pytest.raises(gs.InputError, match=next(iter(option))):
        gs.as_graph(COUNTS, **option)


def test_a_second_header_is_not_an_edge(read):
    ratings = (CASES / "ratings.csv").read_text()
    assert read(f"Details,,Values\n{ratings}").nodes == read(ratings).nodes
    doubled = f"left,right,more\n{ratings}"
    with pytest.raises(gs.InputError, match=r":2: this row looks like a second header"):
        read(doubled)
    assert "userId" in read(doubled, format="edgelist").nodes
