"""The report as a file, and results as Jupyter shows them."""

import gzip
import json
import re
from base64 import b64decode
from dataclasses import replace
from html import unescape

import networkx as nx
import numpy as np
import pytest

import graphspec as gs
from graphspec.analysis.tables import Tables
from graphspec.report.display import view_of
from graphspec.report.html.data import NodeData, pack_edges
from graphspec.report.html.methods import methods_paragraph
from graphspec.report.html.pictures import HIGH, picture
from graphspec.runtime.messages import Note


def unpacked(nodes):
    return json.loads(gzip.decompress(b64decode(nodes.text)))


def packed_nodes(graph, labels, room):
    k = labels.max() + 1
    nodes = NodeData({int(k): Tables(graph, labels)}, k, {}, None).pack(room)
    return nodes, {each["title"]: each for each in unpacked(nodes)["columns"]}


def random_words(count, length):
    letters = np.random.default_rng(0).integers(0x4E00, 0x9FFF, (count, length), dtype=np.uint32)
    return letters.view(f"U{length}").ravel().astype(object)


def test_the_page_stays_under_10_mb_with_far_more_text_than_that(tmp_path):
    graph = gs.planted_partition([200] * 3, degree=10, mixing=0.05, seed=1)
    words = random_words(600 * 40, 300).reshape(40, 600)
    attributes = {"&" * 10**4 + str(i): column for i, column in enumerate(words)}
    names = np.array(['"' * 20_000 + str(row) for row in range(600)], dtype=object)
    graph = replace(graph, names=names, attributes=attributes, notes=(Note("<" * 10**7),))
    path = tmp_path / "report.html"
    gs.analyze(graph, max_k=3).write_report(path, title="t" * 10**7)
    assert path.stat().st_size < 10_000_000
    assert "of the 600 nodes, with the first 30 attributes" in path.read_text(encoding="utf-8")


def test_a_node_table_without_room_keeps_the_first_ranks_of_every_cluster():
    graph = gs.planted_partition([3000, 500], degree=6, mixing=0.1, seed=1)
    graph = replace(graph, names=random_words(3500, 20))
    nodes, columns = packed_nodes(graph, graph.attributes["block"], 50_000)
    clusters, ranks = (np.array(columns[name]["byK"]["2"]) for name in ("cluster", "rank"))
    assert 45_000 < len(nodes.text) <= 50_000
    for cluster in (0, 1):
        kept = np.sort(ranks[clusters == cluster])
        assert len(kept) >= nodes.rows // 2 and kept.tolist() == list(range(1, len(kept) + 1))


def test_edges_without_room_for_all_keep_those_of_the_least_linked_nodes():
    network = nx.gnm_random_graph(1000, 30_000, seed=1)
    network.add_edges_from((leaf, leaf - 1000) for leaf in range(1000, 1100))
    edges = pack_edges(gs.as_graph(network), np.arange(1100), 20_000)
    ends = (np.cumsum(unpacked(edges)[f"{end}Steps"]).tolist() for end in ("source", "target"))
    kept = nx.Graph(zip(*ends, strict=True))
    assert len(edges.text) <= 20_000 and 5000 < len(kept.edges) == edges.rows < 30_000
    assert all(network.has_edge(*edge) for edge in kept.edges) and set(range(1000, 1100)) < set(
        kept
    )


def test_attributes_reach_the_page_unchanged():
    attributes = {
        "id": np.array([2**62 + 1, 3]),
        "score": np.array([0.123456789, np.nan]),
        "odds": np.array([np.inf, 1.5]),
        "rank": np.array(["007", None], dtype=object),
    }
    graph = replace(gs.as_graph(nx.path_graph(2)), attributes=attributes)
    _, columns = packed_nodes(graph, np.zeros(2, int), 10_000)
    assert columns["id"]["values"] == [str(2**62 + 1), "3"]
    assert columns["score"]["values"] == [0.123456789, None]
    assert columns["odds"]["values"] == ["inf", "1.5"]
    assert columns["rank_2"]["values"] == ["007", None]


def test_a_picture_gives_up_resolution_to_fit(scattered):
    drawing = view_of(scattered).plots()["network"].panel
    full = len(picture(drawing, HIGH, "", "", room=10**7).address)
    assert len(picture(drawing, HIGH, "", "", room=full // 2).address) < full // 2 + 30


def test_the_methods_paragraph_follows_the_settings(awkward, scattered):
    karate = gs.load_dataset("karate")
    textbook = methods_paragraph(gs.analyze(karate, 3, method="njw", assign="qr", seed=7))
    for phrase in (
        "34 nodes and 78 weighted edges",
        gs.__version__,
        "seed 7",
        "set to k = 3",
        "QR",
    ):
        assert phrase in textbook
    assert "moved" not in textbook and "bootstrap" not in textbook
    assert "2 resamples of the Bayesian bootstrap" in methods_paragraph(awkward)
    assert "left 60 nodes in no cluster" in methods_paragraph(scattered)
    cloud = gs.similarity_graph(gs.load_dataset("iris"), kind="knn", n_neighbors=12)
    assert "12-nearest-neighbour graph" in methods_paragraph(gs.analyze(cloud, 3))


def test_the_methods_paragraph_says_what_was_done_and_not_how_the_file_was_read(saved):
    ring = "".join(f"{u},{v},2\n" for u, v in nx.ring_of_cliques(5, 6).edges)
    graph = gs.read(saved(f"from,to,weight\n{ring}x,y,3\n0,9,0.1\n", "edges.csv"), min_weight=1)
    paragraph = methods_paragraph(gs.analyze(gs.largest_component(graph)))
    assert "weight below 1" in paragraph and "kept the largest component" in paragraph
    assert not re.search("read as|comma|header|unless|otherwise", paragraph, re.IGNORECASE)
    fine = methods_paragraph(gs.analyze(graph, "fine"))
    assert "smallest tight groups" in fine and "k-means" not in fine
    assert "sizes of 6 to 6" in methods_paragraph(gs.analyze(graph, min_size=6, max_size=6))


def test_only_an_analysis_has_a_report(awkward, tmp_path):
    with pytest.raises(gs.InputError, match=r"pass the result of analyze\(\)"):
        gs.write_report(awkward.clustering, tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_jupyter_shows_names_as_text(awkward):
    results = [awkward, awkward.clustering, awkward.comparison, gs.score(awkward.graph, "<b>$a^$")]
    for result in results:
        shown = result._repr_html_()
        assert not re.search("<(script|img|b>)", shown)
        assert "<script>" in unescape(shown) and "$x^$" in shown and "mathjax_ignore" in shown


def test_jupyter_shows_the_evidence_and_cuts_long_tables_short(scattered):
    assert f"{scattered.choice.candidates[1].ncut:.4g}" in scattered.choice._repr_html_()
    assert f"{scattered.spectrum.values[0]:.4g}" in scattered.spectrum._repr_html_()
    assert "600, 2, 2" in scattered.components._repr_html_()
    singletons = gs.score(scattered.graph, range(660), bounds=False)._repr_html_()
    assert "The first 20 of 660 rows" in singletons
