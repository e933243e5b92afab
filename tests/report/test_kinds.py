"""Text, tables, plots and the report of signed, two-mode and directed networks."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

import graphspec as gs
from graphspec.report.plots import style


def camps(n=12):
    side = np.repeat([1, -1], n)
    return np.outer(side, side) * nx.to_numpy_array(nx.gnp_random_graph(2 * n, 0.5, seed=1))


GRAPHS = {
    "signed": lambda: gs.as_graph(camps()),
    "only foes": lambda: gs.as_graph(-abs(camps())),
    "signed parts": lambda: gs.as_graph(np.kron(np.eye(2), [[0, 1, -1], [1, 0, 1], [-1, 1, 0]])),
    "two-mode": lambda: gs.as_graph(nx.davis_southern_women_graph()),
    "signed two-mode": lambda: gs.as_graph(camps()[:, 6:18], two_mode=True),
    "directed": lambda: gs.as_graph(nx.gnp_random_graph(20, 0.3, seed=1, directed=True)),
}


def drawn(result, name):
    return gs.plot(result, name, ax=Figure().add_subplot())


@pytest.mark.parametrize("name", GRAPHS)
def test_every_plot_and_the_report_are_made(name, tmp_path):
    graph = GRAPHS[name]()
    analysis = gs.analyze(graph, 2, method="roles" if name == "directed" else "auto", stability=2)
    for plot in gs.plot_kinds(analysis):
        assert drawn(analysis, plot).get_title("left")
    analysis.write_report(tmp_path / "report.html")
    assert f"{', '.join(graph.kind)} network of" in (tmp_path / "report.html").read_text()
    assert analysis.to_dict()["graph"]["kind"] == list(graph.kind)
    assert analysis.node_table()["participation"].between(0, 1).all()


def test_foes_are_red_and_the_check_counts_balanced_components():
    analysis = gs.analyze(graph := GRAPHS["signed"]())
    colors = drawn(analysis, "network").collections[0].get_colors()[:, :3]
    assert ((colors == to_rgb(style.HOSTILE)).all(axis=1) == (graph.edges()[2] < 0)).all()
    assert "1 zero eigenvalue for 1 balanced component" in str(analysis)
    assert drawn(analysis, "adjacency").images[0].get_clim() == (-1, 1)


def test_the_sides_are_told_apart():
    analysis = gs.analyze(GRAPHS["two-mode"](), 2)
    markers = [
        one
        for line in drawn(analysis, "network").lines
        for one in line.get_marker() * len(line.get_xdata())
    ]
    assert (markers.count("o"), markers.count("s")) == (18, 14)
    nodes = analysis.node_table()
    counts = pd.crosstab(nodes["cluster"], nodes["mode"]).to_numpy()
    assert (analysis.cluster_table()[["size_1", "size_2"]].to_numpy() == counts).all()


def test_the_matrix_of_a_directed_network_shows_its_arcs():
    cells = drawn(gs.as_graph(nx.DiGraph([(0, 1), (0, 2)])), "adjacency").images[0].get_array()
    assert cells.filled(0).sum(axis=1).tolist() == [2, 0, 0]
