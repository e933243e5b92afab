"""The report's picture of the network, as a reader moves about in it."""

import re

import numpy as np
import pytest

import graphspec as gs

# Where the picture has a node, and the colour that the canvas holds there.
NODE = """(name) => {
  const { context, density, canvas } = picture.screen;
  const [x, y] = picture.pixelOf(nodes.names.indexOf(name));
  const [red, green, blue] = context.getImageData(x * density, y * density, 1, 1).data;
  const { left, top } = canvas.getBoundingClientRect();
  return { place: [left + x, top + y], color: [red, green, blue] };
}"""


@pytest.fixture
def reader(read, nested_report):
    reader = read(nested_report)
    reader.place("#network")
    return reader


@pytest.fixture(scope="module")
def large(written):
    """Over 5,000 nodes in 260 groups, too many for a layout of them all."""
    graph = gs.planted_partition([20] * 260, degree=10, mixing=0.1, seed=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("graphspec.report.html.page.LAID_OUT_UP_TO", 1000)
        patch.setattr("graphspec.clustering.choice.CANDIDATES", 1)
        analysis = gs.analyze(graph)
        return analysis, written(analysis)


def node(reader, name):
    return reader.run(NODE, name)


def zoom(reader):
    return float(re.search(r"Zoom (\S+)×", reader.text("#network-caption"))[1])


def click_node(reader, name):
    reader.drag(*[node(reader, name)["place"]] * 2)


def test_it_is_zoomed_and_moved_by_mouse_buttons_and_keys(reader):
    x, y = node(reader, "g50")["place"]
    moved = node(reader.drag((x, y), (x + 20, y - 15)), "g50")
    assert moved["place"] == pytest.approx([x + 20, y - 15], abs=1.5)
    assert moved["color"] != [255] * 3 and reader.text("#details h3") == "Clusters"

    reader.browser.scroll(moved["place"], -300)
    reader.run("() => until(() => !visible('#network-caption')[0].textContent.includes('1.0×'))")
    assert zoom(reader) > 1.2
    assert node(reader, "g50")["place"] == pytest.approx(moved["place"], abs=4)

    assert zoom(reader.click("#zoom-whole")) == 1
    assert zoom(reader.click("#zoom-in")) == 1.6
    assert zoom(reader.focus("#network").press("-")) == 1
    assert node(reader.focus("#network").press("ArrowLeft"), "g50")["place"][0] > x + 50


def test_a_search_marks_a_node_shows_its_links_and_leads_to_its_cluster(reader, nested):
    graph, row = nested.graph, nested.graph.nodes.index("Zoë")
    neighbors = {graph.nodes[other] for other in graph.adjacency[[row]].indices}
    before = node(reader, "Zoë")
    reader.type("#find", "zoe")
    assert reader.text("#details h3") == "Zoë" and zoom(reader) > 1
    assert node(reader, "Zoë")["color"] == before["color"]
    assert set(reader.each("#details li button")) == neighbors
    assert f"{len(neighbors)} links" in reader.text("#details")

    reader.click("#details button", "In cluster")
    assert reader.text("#details h3").startswith(f"Cluster {nested.labels[row]} complex")
    assert reader.text("#node-table .count") == f"Rows 1 to 25 of 40; cluster {nested.labels[row]}"


def test_a_click_picks_a_node_and_a_picked_cluster_stands_out(reader, nested):
    click_node(reader, "g55")
    own = nested.labels[nested.graph.nodes.index(reader.settled().text("#details h3"))]
    assert own == nested.labels[nested.graph.nodes.index("g55")]

    reader.click("#details button", "In cluster").click("#zoom-whole")
    strength = [np.ptp(node(reader, f"g{i}")["color"]) for i in range(40, 120, 4)]
    assert np.median(strength[:10]) > 2 * np.median(strength[10:])
    assert reader.click("#details button", "Back to all").text("#details h3") == "Clusters"


@pytest.mark.parametrize("drawing", ["nodes", "map"])
def test_a_cluster_opens_into_its_finer_levels(reader, nested, drawing):
    cluster = nested.labels[nested.graph.nodes.index("g55")]
    reader.click(f"#drawings [value={drawing}]")
    reader.choose("#cluster-filter", f"Cluster {cluster}").click("#details button", "4 parts")
    reader.click("#node-table button", "Show all")
    parts = {(int(row["node"][1:]) // 10, row["part"]) for row in reader.rows()}
    assert len(parts) == len(dict(parts)) == len(set(dict(parts).values())) == 4
    reader.click("#details button", dict(parts)[5])
    assert sorted(reader.column("node")) == [f"g{i}" for i in range(50, 60)]


def test_the_picture_is_saved(reader):
    name, content = reader.saved("#explorer button", "Save as PNG")
    assert name == "network-k3.png" and content.startswith(b"\x89PNG")


def test_a_large_network_starts_from_its_map_and_a_disc_opens(read, large):
    analysis, path = large
    reader = read(path)
    reader.place("#network")
    assert "A disc's area" in reader.text("#network-caption")
    assert "In sight" not in reader.text("#network-caption")
    assert reader.text("[data-table=clusters] .count") == "Rows 1 to 12 of 260"

    click_node(reader, "777")
    assert reader.settled().text("#details h3") == f"Cluster {analysis.labels[777]}"
    assert "In sight" in reader.text("#network-caption") and zoom(reader) > 5
    assert "777" in reader.column("node")


def test_a_heavy_picture_moves_as_an_image_and_is_drawn_again_at_rest(read, large):
    reader = read(large[1], "search=1")
    reader.place("#network")
    steps = reader.run(
        """async () => {
          const [{ screen }, steps] = [picture, []];
          const { paint } = screen;
          screen.paint = (context) => steps.push("drawn") && paint(context);
          screen.shapes = 100_000;
          screen.pan(30, 0);
          await new Promise(requestAnimationFrame);
          steps.push("moved");
          await until(() => steps.length > 1);
          return steps;
        }"""
    )
    assert steps == ["moved", "drawn"]


def test_foes_are_red_and_the_second_side_is_square(read, written):
    camps = np.kron([[1, -1], [-1, 1]], np.ones((3, 4)))
    reader = read(written(gs.analyze(gs.as_graph(camps, two_mode=True), 2)))
    reader.place("#network")
    assert "Red edges are negative. Discs are one side" in reader.text("#network-caption")
    corner = NODE.replace("x * density, y * density", "(x + 5) * density, (y + 5) * density")
    for name, is_square in (("row 0", False), ("column 0", True)):
        assert (reader.run(corner, name)["color"] == node(reader, name)["color"]) == is_square
