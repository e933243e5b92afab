"""Every result can be drawn and saved, on awkward inputs too."""

import xml.etree.ElementTree as ElementTree

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest

import graphspec as gs
from graphspec.cli.commands import clusters, points
from graphspec.report.display import view_of


def svg_texts(path):
    return {text.text for text in ElementTree.parse(path).iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("ending", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_file_has_its_format_and_the_same_bytes_each_time(tmp_path, ending, start):
    components = gs.components(nx.path_graph(4))
    first, second = tmp_path / f"a.{ending}", tmp_path / f"b.{ending}"
    gs.save_plot(components, first)
    gs.save_plot(components, second)
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()
    assert not plt.get_fignums()


def test_names_are_drawn_as_typed(awkward, awkward_names, tmp_path):
    path = tmp_path / "plot.svg"
    gs.save_plot(awkward, path, "network")
    assert {name for name in awkward_names if len(name) < 24} <= svg_texts(path)
    gs.save_plot(awkward, path, "comparison")
    assert {"<script>", "$x^$", "<b>$a^$"} <= svg_texts(path)
    gs.save_plot(gs.score(awkward.graph, "<b>$a^$"), path)
    assert {"<script>", "$x^$"} <= svg_texts(path)


def test_names_in_a_key_and_on_an_axis_are_not_read_as_formulas(tmp_path):
    gs.plot_network(nx.path_graph(2), ["$x^$", "_b"]).figure.canvas.draw()
    points = gs.load_dataset("rings").rename(columns={"x": "$x^$", "y": "a\x00b"})
    gs.save_plot(gs.dbscan(points), tmp_path / "plot.svg")
    assert {"$x^$", "a\\x00b"} <= svg_texts(tmp_path / "plot.svg")


def test_bad_requests_are_refused_and_leave_the_old_file(awkward, tmp_path):
    path = tmp_path / "plot.png"
    path.write_text("old")
    with pytest.raises(gs.InputError, match="no 'k-distance' plot; use eigengap, network"):
        gs.save_plot(awkward, path, "k-distance")
    with pytest.raises(gs.InputError, match=r"end it in \.png, \.svg or \.pdf"):
        gs.save_plot(awkward, tmp_path / "plot.jpg")
    assert path.read_text() == "old" and len(list(tmp_path.iterdir())) == 1


def test_the_command_line_knows_every_kind(awkward):
    density = gs.dbscan(gs.load_dataset("rings"))
    assert set(gs.plot_kinds(awkward)) == set(clusters.ANALYSIS_PLOTS)
    assert set(gs.plot_kinds(density)) == set(points.PLOTS)


def weighted(network, weight):
    return gs.as_graph(nx.to_numpy_array(network, weight=None) * weight)


RANDOM = np.random.default_rng(0)
AWKWARD = {
    "one node": lambda: gs.analyze(nx.empty_graph(1)),
    "no edges": lambda: gs.analyze(nx.empty_graph(30)),
    "one edge": lambda: gs.analyze(nx.path_graph(2), 2),
    "a cluster a node": lambda: gs.analyze(nx.cycle_graph(20), 20, method="ncut"),
    "fewer clusters than components": lambda: gs.analyze(nx.empty_graph(30), 2, method="njw"),
    "star": lambda: gs.analyze(nx.star_graph(100)),
    "sweep": lambda: gs.analyze(nx.karate_club_graph(), 2, method="ncut", assign="sweep"),
    "huge weights": lambda: gs.analyze(weighted(nx.ring_of_cliques(3, 30), 1e150)),
    "tiny weights": lambda: gs.analyze(weighted(nx.ring_of_cliques(3, 5), 1e-150)),
    "one column": lambda: gs.analyze(gs.similarity_graph(RANDOM.normal(size=(40, 1))), 2),
    "more columns than rows": lambda: gs.cluster_points(RANDOM.normal(size=(20, 500)), 2),
    "all noise": lambda: gs.dbscan(RANDOM.normal(size=(20, 3)), eps=1e-3),
    "copies of one point": lambda: gs.dbscan(np.ones((20, 2)), eps=1),
    "too few points for a core": lambda: gs.dbscan(np.eye(3), eps=1),
    "only zeros": lambda: gs.spectrum(nx.empty_graph(30), 5),
    "similarity operator": lambda: gs.similarity_spectrum(nx.path_graph(5)),
    "multiplicity": lambda: gs.verify_multiplicity(nx.empty_graph(2)),
    "fiedler": lambda: gs.fiedler(nx.path_graph(5)),
    "embedding": lambda: gs.embed(nx.path_graph(5), 2),
    "refinement": lambda: gs.refine(nx.path_graph(4), [0, 1, 0, 1]),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("make", AWKWARD.values(), ids=AWKWARD)
def test_every_plot_of_an_awkward_result_has_a_title_and_finite_limits(make):
    result = make()
    for drawing in view_of(result).plots().values():
        ax = drawing.on_figure(plt.Figure())
        assert ax.get_title("left") and np.isfinite(ax.viewLim.extents).all()
    assert "<p><strong>" in result._repr_html_()
