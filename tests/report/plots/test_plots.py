"""What each plot shows, read back from its artists."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from scipy.spatial.distance import cdist, pdist

import graphspec as gs
from graphspec.report.plots import network as network_plot
from graphspec.report.plots import style
from graphspec.report.plots.cuts import plot_cuts
from graphspec.report.plots.layout import network_layout


def line(ax, label):
    (found,) = [each for each in ax.lines if each.get_label().startswith(label)]
    return found


def key(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_eigengap_plot_marks_the_zeros_and_every_candidate(scattered):
    choice = scattered.choice
    ax = scattered.plot()
    assert choice.k == 3
    assert np.array_equal(line(ax, "chosen gap").get_ydata(), choice.values[2:4])
    assert {each.get_gid() for each in ax.patches} == {f"gap-{c.k}" for c in choice.candidates}
    assert "1 zero (30 more, for unclustered components)" in key(ax)


def test_the_plain_spectrum_stands_beside_a_regularised_one_on_the_same_indices(scattered):
    plain, ranked = scattered.plot().figure.axes
    largest = gs.largest_component(scattered.graph).to_networkx()
    laplacian = nx.normalized_laplacian_matrix(largest).toarray()
    index, values = plain.lines[1].get_data()
    assert plain.get_xlim() == ranked.get_xlim()
    assert plain.get_title("left").endswith("for the largest component")
    assert index.tolist() == list(range(2, 22))
    assert np.allclose(values, np.linalg.eigvalsh(laplacian)[1:21])


def test_a_lower_bound_names_its_components(scattered):
    assert "for the largest component)" in " ".join(str(scattered).split())
    assert "lower bound for the largest component" in key(scattered.plot("cuts"))


def test_no_partition_is_drawn_below_the_lower_bound():
    graph = nx.disjoint_union_all([nx.ring_of_cliques(6, 5), *[nx.path_graph(2)] * 12])
    ax = gs.analyze(graph, "fine").plot("cuts")
    bound, found = line(ax, "lower bound for the largest component"), line(ax, "found")
    cuts = dict(zip(*found.get_data(), strict=True))
    assert all(cuts.get(k, np.inf) >= least for k, least in zip(*bound.get_data(), strict=True))


def test_components_that_are_the_clusters_open_the_summary():
    sentences = gs.analyze(gs.load_dataset("three-blocks"))._view().card().sentences
    assert sentences[0].startswith("The graph has 3 connected components")


def test_a_plain_spectrum_that_was_ranked_is_not_drawn_twice():
    assert len(gs.analyze(nx.karate_club_graph(), rule="textbook").plot().figure.axes) == 1


def test_a_given_k_is_not_passed_off_as_the_chosen_one():
    ax = gs.cluster(nx.ring_of_cliques(4, 6), 7).plot("eigengap")
    assert line(ax, "given k").get_xdata()[0] == 7.5
    assert "suggests k = 4" in ax.get_title("left")


def test_the_cuts_are_those_of_each_partition_and_the_bounds_sums_of_eigenvalues():
    network = nx.karate_club_graph()
    graph = gs.as_graph(network)
    upper = plot_cuts(gs.cluster(graph, 3, method="ncut"), ks=[2, 3, 5])
    matrices = nx.laplacian_matrix(network), nx.normalized_laplacian_matrix(network)
    for ax, cut, matrix in zip(upper.figure.axes, [gs.ratio_cut, gs.ncut], matrices, strict=True):
        cuts = [cut(graph, gs.cluster(graph, k, method="ncut")) for k in (2, 3, 5)]
        assert np.allclose(line(ax, "found").get_ydata(), cuts)
        bounds = np.linalg.eigvalsh(matrix.toarray())[:5].cumsum()
        assert np.allclose(line(ax, "lower bound").get_ydata(), bounds)


def test_bounds_that_are_extended_without_a_solve_still_hold(scattered, monkeypatch):
    solved = line(scattered.plot("cuts"), "lower bound").get_ydata()
    monkeypatch.setattr("graphspec.analysis.analyze.CANDIDATE_BOUNDS_EDGES", 0)
    extended = line(gs.analyze(scattered.graph).plot("cuts"), "lower bound").get_ydata()
    assert np.allclose(extended[:3], solved[:3])
    assert (extended[3:] < solved[3:]).all() and (np.diff(extended) > 0).all()


def test_the_adjacency_matrix_is_in_cluster_order():
    network = nx.disjoint_union_all([nx.complete_graph(size) for size in (3, 5, 4)])
    order = np.random.default_rng(0).permutation(12)
    graph = gs.as_graph(nx.to_numpy_array(network, nodelist=order))
    cells = gs.cluster(graph, 3).plot("adjacency").images[0].get_array().filled(0)
    blocks = np.repeat([0, 1, 2], [5, 4, 3])
    assert np.array_equal(cells, (blocks[:, None] == blocks) - np.eye(12))


def test_the_cells_of_a_large_adjacency_matrix_hold_every_edge():
    graph = gs.erdos_renyi(2000, 0.004, seed=1)
    cells = graph.plot("adjacency").images[0].get_array()
    assert len(cells) <= 300 and cells.sum() == 2 * graph.n_edges


def test_component_sizes_are_bars_or_for_many_a_distribution(scattered):
    few = gs.components(gs.load_dataset("three-blocks")).plot()
    assert [bar.get_height() for bar in few.patches] == [30, 20, 10]
    assert scattered.plot("components").lines[0].get_xydata().tolist() == [[2, 30], [600, 1]]


def test_a_cloud_is_drawn_at_its_points_with_its_edges():
    graph = gs.similarity_graph(gs.load_dataset("rings"))
    clustering = gs.cluster(graph, 2)
    ax = clustering.plot()
    for cluster, markers in enumerate(ax.lines):
        assert np.array_equal(markers.get_xydata(), graph.points[clustering.labels == cluster])
    assert len(ax.collections[0].get_segments()) == graph.n_edges


def test_a_sample_of_the_edges_is_declared(monkeypatch):
    monkeypatch.setattr(network_plot, "EDGES_DRAWN", 50)
    ax = gs.plot(nx.karate_club_graph())
    assert len(ax.collections[0].get_segments()) == 50
    assert "78 edges (50 drawn)" in ax.get_title("left")


def test_a_network_takes_any_partition_and_the_positions_of_networkx():
    network = nx.karate_club_graph()
    positions = nx.circular_layout(network)
    ax = gs.plot_network(network, "club", positions=positions)
    officers = [positions[node] for node, club in network.nodes("club") if club == "Officer"]
    assert key(ax) == ["Mr. Hi", "Officer"]
    assert np.allclose(ax.lines[1].get_xydata(), officers)
    with pytest.raises(gs.InputError, match="positions: not two finite numbers"):
        gs.plot_network(network, positions={0: (0, 0)})


def test_unassigned_nodes_are_grey(scattered):
    ax = scattered.plot("network")
    assert key(ax) == ["in no cluster", "0", "1", "2"]
    assert ax.lines[0].get_color() == style.PALE and len(ax.lines[0].get_xdata()) == 60


def test_the_layout_keeps_planted_groups_apart_and_no_two_nodes_on_a_spot():
    network = nx.planted_partition_graph(3, 60, 0.25, 0.01, seed=1)
    network.add_edges_from((f"a{i}", f"b{i}") for i in range(30))
    xy = network_layout(gs.as_graph(network))
    distances = cdist(xy[:180], xy[:180]) + np.diag(np.full(180, np.inf))
    assert np.mean(distances.argmin(axis=1) // 60 == np.arange(180) // 60) > 0.95
    assert pdist(xy).min() > 0.1


def test_a_large_network_is_drawn_as_discs_that_do_not_overlap(monkeypatch):
    monkeypatch.setattr(network_plot, "LAID_OUT_UP_TO", 100)
    graph = gs.planted_partition(list(range(49, 9, -1)), degree=8, mixing=0.2, seed=1)
    ax = gs.plot_network(graph, "block")
    boxes = [path.get_extents() for path in ax.collections[1].get_paths()]
    centers = np.array([box.get_points().mean(axis=0) for box in boxes])
    radii = np.array([box.width / 2 for box in boxes])
    assert np.allclose(radii**2 * graph.n_nodes, range(49, 9, -1), rtol=1e-3)
    assert (cdist(centers, centers) + np.eye(40) > radii[:, None] + radii).all()


def test_the_embedding_of_many_clean_clusters_keeps_them_apart():
    ax = gs.cluster(nx.ring_of_cliques(12, 8), 12, method="njw").plot("embedding")
    centers = np.array([markers.get_xydata().mean(axis=0) for markers in ax.lines])
    assert np.allclose(np.linalg.norm(centers, axis=1), 1, atol=0.1)
    assert pdist(centers).min() > 0.4


def test_the_k_distance_curve_crosses_eps_at_the_number_of_cores():
    points = np.random.default_rng(0).normal(size=(200, 2))
    result = gs.dbscan(points, eps=0.3, min_points=4)
    curve = result.plot("k-distance").lines[0].get_ydata()
    assert np.allclose(curve, np.sort(np.sort(cdist(points, points))[:, 3]))
    assert (curve <= 0.3).sum() == result.core.sum()


def test_the_comparison_plot_writes_the_shared_counts():
    analysis = gs.analyze(gs.load_dataset("karate"), 2, compare="club")
    counts = analysis.comparison.contingency_table("club").to_numpy()
    written = sorted(int(text.get_text()) for text in analysis.plot("comparison").texts)
    assert written == sorted(counts[counts > 0])


def test_forty_clusters_have_forty_looks():
    ax = gs.plot_network(nx.ring_of_cliques(40, 6), np.arange(240) // 6)
    assert len({(markers.get_color(), markers.get_marker()) for markers in ax.lines}) == 40


def test_clusters_that_touch_differ_in_colour_and_each_number_points_at_its_own():
    # Rows of 24 put each cluster on top of the one that is a whole palette further on.
    labels = np.arange(96).repeat(9)
    xy = np.column_stack([labels % 24, labels // 24]) + np.random.default_rng(0).random((864, 2))
    ax = gs.plot_network(nx.empty_graph(864), labels, positions=xy)
    color_at = {tuple(spot): one.get_color() for one in ax.lines for spot in one.get_xydata()}
    colors = np.array([color_at[tuple(spot)] for spot in xy[::9]]).reshape(4, 24)
    assert (colors[1:] != colors[:-1]).all() and (colors[:, 1:] != colors[:, :-1]).all()
    assert len(ax.texts) > 20
    for text in ax.texts:
        assert text.xy in map(tuple, xy[labels == int(text.get_text())])
        assert text.arrow_patch is not None or not any(text.get_position())


def test_a_network_is_coloured_by_any_number():
    network = nx.karate_club_graph()
    fiedler, degrees = gs.fiedler(network), dict(network.degree)
    points = gs.plot_network(network, values=fiedler).collections[-1]
    assert np.array_equal(points.get_array(), fiedler.vector) and points.norm(0) == 0.5
    del degrees[33]
    nx.set_node_attributes(network, degrees, "ties")
    for values in (degrees, "ties", [*degrees.values(), None]):
        shown = gs.plot_network(network, values=values).collections[-1].get_array()
        assert shown.tolist() == [*degrees.values(), None]
    for wrong in ({"values": "club"}, {"values": [1]}, {"values": "ties", "partition": "club"}):
        with pytest.raises(gs.InputError, match="values"):
            gs.plot_network(network, **wrong)


@pytest.mark.parametrize("missing", ["red", "green"])
def test_the_colours_stay_apart_without_one_kind_of_cone(missing):
    # Without either cone, red and green act as one channel; these are its weights.
    share_of_red = {"red": 0.11, "green": 0.29}[missing]
    linear = np.array([to_rgb(color) for color in style.COLORS]) ** 2.2
    seen = linear @ np.array([[share_of_red, 0], [1 - share_of_red, 0], [0, 1]])
    assert pdist(seen ** (1 / 2.2)).min() > 0.1


def test_plots_stay_on_the_axes_that_they_are_given(awkward):
    kinds = gs.plot_kinds(awkward)
    settings = dict(plt.rcParams)
    figure, axes = plt.subplots(len(kinds))
    for ax, kind in zip(axes, kinds, strict=True):
        assert awkward.plot(kind, ax=ax) is ax and ax.has_data()
    assert plt.get_fignums() == [figure.number]
    assert dict(plt.rcParams) == settings


def test_the_two_cut_panels_share_the_place_of_axes_outside_a_grid(awkward):
    figure = plt.figure()
    awkward.plot("cuts", ax=figure.add_axes((0.2, 0.3, 0.5, 0.4)))
    upper, lower = (ax.get_position() for ax in figure.axes)
    assert np.allclose([lower.x0, lower.y0, upper.x1, upper.y1], [0.2, 0.3, 0.7, 0.7])
