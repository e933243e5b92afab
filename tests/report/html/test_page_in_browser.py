"""The report as a reader uses it: the switch of k, the tables, printing and a phone's screen."""

import csv
import io

import pytest

import graphspec as gs
from graphspec.report.html.methods import methods_paragraph

LINKS, TERMS, CLUSTERS = (f"[data-table={kind}]" for kind in ("links", "terms", "clusters"))
TITLE = "</title><script>alert(1)</script>"


@pytest.fixture(scope="module")
def awkward_report(awkward, written):
    return written(awkward, title=TITLE)


@pytest.fixture
def reader(read, nested_report):
    return read(nested_report)


def test_it_opens_with_the_answer_and_shows_names_as_typed(read, awkward_report, awkward_names):
    reader = read(awkward_report)
    assert "falls into 4 clusters of 6 nodes each" in reader.text(".answer")
    assert reader.run("() => [...document.images].every(image => image.naturalWidth > 0)")
    assert reader.run("() => document.title") == reader.text("h1") == TITLE
    assert set(awkward_names) <= set(reader.column("node"))
    assert "<script>" in reader.column("<b>$a^$")
    assert any("<script>, $x^$" in one for one in reader.column("most central members", CLUSTERS))
    assert {"<script>", "$x^$"} <= set(reader.column("value", "[data-table=values]"))
    reader.type("#find", awkward_names[2])
    assert awkward_names[2] in reader.each("#details h3")
    assert reader.run("() => document.querySelectorAll('script, #details img').length") == 1
    assert "Eigengap" in reader.each("#eigengap a", "decodeURIComponent(one.href)")[0]


def test_everything_follows_the_switch_of_k_or_says_that_it_does_not(reader, nested):
    graph, cuts_pictures = nested.graph, set()
    assert len(nested.choice.candidates) > 1
    for candidate in nested.choice.candidates:
        k = candidate.k
        reader.click(f"#gap-{k} path")
        alone = gs.analyze(graph, k, compare="family")
        assert f"falls into {k} clusters" in reader.text(".answer")
        assert float(reader.text(".measures dd")) == pytest.approx(alone.score.ratio_cut, rel=1e-3)
        assert f"k = {k}" in reader.text(".methods")
        assert f"{alone.score.ncut:.4g}" in reader.text(".methods")
        ours, family = reader.rows("#comparison .wide")[:2]
        assert (ours["k"], family["ARI"]) == (str(k), f"{alone.comparison['family'].ari:.3f}")
        assert reader.text(f"{CLUSTERS} .count").endswith((f"of {k}", f"{k} rows"))
        cuts_pictures.add(reader.each("#choice img", "one.src")[0])
        expected = alone.node_table().set_index("node")
        for row in reader.rows():
            measures = expected.loc[row["node"], ["cluster", "rank"]]
            assert [row["cluster"], row["rank"]] == list(map(str, measures))
        assert "at k = 3, whichever k is on show" in reader.text("#evidence h2")
    assert len(cuts_pictures) == len(nested.choice.candidates)


def test_a_reload_keeps_k_the_search_and_the_filters(reader):
    reader.focus("#picker button[data-k='12']").press("Enter").type("#search", "g1")
    reader.choose("#attribute", "role").choose("#value", "kinase")
    before = reader.rows()
    reader.click("#contents a[href='#methods']").open(reader.run("() => location.href"))
    assert "12 clusters" in reader.text(".answer")
    assert reader.text("#candidates tr.shown td") == "12"
    assert reader.each("#search", "one.value") == ["g1"]
    assert reader.rows() == before != []


def test_a_damaged_address_gives_the_start(read, nested_report):
    reader = read(nested_report, "k=999&cluster=77&node=9999&level=x&attribute=40&drawing=?")
    assert reader.text("#node-table .count") == "Rows 1 to 25 of 122"


def test_several_names_are_found_whatever_their_accents(reader):
    reader.type("#search", "ZOE, soren g11;nobody")
    assert sorted(reader.column("node")) == ["Søren", "Zoë", "g11"]
    assert "not found: nobody" in reader.text("#node-table .count")
    reader.type("#search", "g11")
    assert reader.column("node")[0] == "g11" and len(reader.column("node")) == 11
    reader.type("#search", "unusually long")
    assert len(reader.column("node")) == 1


def test_the_nodes_are_filtered_by_attribute_and_by_cluster(reader):
    reader.choose("#attribute", "role").choose("#value", "kinase")
    assert set(reader.column("role")) == {"kinase", "hub;kinase"}
    assert reader.text("#node-table .count") == "Rows 1 to 25 of 26; role is kinase"
    reader.choose("#cluster-filter", "In no")
    assert sorted(reader.column("node")) == ["g120", "g121"]
    reader.choose("#cluster-filter", "All").choose("#attribute", "mass")
    reader.type("#from", "10").type("#to", "12.5")
    assert sorted(reader.column("node")) == ["g10", "g11", "g12"]


def test_a_table_counts_its_rows_and_is_paged_or_shown_whole(reader):
    assert reader.text("#node-table .count") == "Rows 1 to 25 of 122"
    assert (
        reader.click("#node-table button", "Next").text("#node-table .count").startswith("Rows 26")
    )
    assert len(reader.click("#node-table button", "Show all").rows()) == 122
    assert max(reader.each(".wide", "one.scrollHeight - one.clientHeight")) <= 1


def test_the_saved_table_is_that_of_the_k_on_show(reader, nested, tmp_path):
    reader.click("#picker button[data-k='12']")
    name, content = reader.saved("#node-table button", "Save as CSV")
    assert name == "nodes-k12.csv"
    (tmp_path / name).write_bytes(content)
    labels = [None if label < 0 else label for label in gs.cluster(nested.graph, 12).labels]
    assert gs.read_partition(tmp_path / name) == dict(zip(nested.graph.nodes, labels, strict=True))
    rows = {row["node"]: row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}
    assert "'=SUM(A1)" in rows and rows["g55"]["cluster's term"] == "complex 5"
    assert float(rows["Zoë"]["weighted degree"]) == nested.graph.degrees[0]


def test_the_links_and_terms_are_those_of_the_clusters(reader, nested):
    between = nested.graph.quotient(nested.labels, 3).toarray()
    links = {
        (int(r["cluster"]), int(r["linked to"])): float(r["weight"]) for r in reader.rows(LINKS)
    }
    assert links == {
        (a, b): between[a, b] for a in range(3) for b in range(a + 1, 3) if between[a, b]
    }
    hits = nested.enrichment.to_pandas().query("cluster == 1")
    reader.click(f"{CLUSTERS} td button", "1")
    assert reader.column("members", TERMS) == [", ".join(names) for names in hits["members"]]
    assert reader.column("best term", CLUSTERS)[1] == hits["term"].iloc[0]
    assert all("1" in (row["cluster"], row["linked to"]) for row in reader.rows(LINKS))


def test_the_keyboard_keeps_its_place(reader):
    reader.focus("#node-table th button", "weighted degree")
    for falling in (False, True):
        degrees = list(map(float, reader.press("Enter").column("weighted degree")))
        assert degrees == sorted(degrees, reverse=falling) and len(set(degrees)) > 1
        assert reader.run("() => document.activeElement.textContent") == "weighted degree"
    scrolled = reader.run("() => scrollY")
    reader.focus("#picker button").press("Tab", "Tab", "Tab", "Tab")
    assert reader.run("() => document.activeElement.closest('nav') && scrollY") == scrolled > 1000


def test_the_methods_are_copied(reader, nested):
    reader.run("() => { navigator.clipboard.writeText = async (text) => (window.copied = text) }")
    assert reader.click("#copy").text("#copied") == "Copied"
    assert reader.run("() => copied") == methods_paragraph(nested)


def test_a_phone_has_legible_labels_and_low_rows(read, nested_report):
    reader = read(nested_report, width=390)
    scale = "Math.hypot(one.getScreenCTM().a, one.getScreenCTM().b)"
    size = f"parseFloat(getComputedStyle(one).fontSize) * {scale}"
    assert min(reader.each("#eigengap text:not(:has(*))", size)) >= 8
    assert max(reader.each("tbody tr", "one.offsetHeight")) < 40
    assert reader.run("() => document.documentElement.scrollWidth") <= 390


def test_print_has_the_whole_cluster_and_every_column(read, nested_report, nested):
    reader = read(nested_report, f"cluster={nested.labels[3]}", width=700)
    # Not every browser can be told to use its print styles, so the page is given them outright.
    reader.run(
        """() => {
          dispatchEvent(new Event("beforeprint"));
          for (const { media } of document.styleSheets[0].cssRules) {
            if (media) media.mediaText = media.mediaText === "print" ? "all" : "not all";
          }
        }"""
    )
    assert len(reader.rows()) == 40 and max(map(len, reader.column("node"))) > 100
    assert reader.text("#node-table .count").startswith("40 rows; cluster")
    assert max(reader.each("table", "one.getBoundingClientRect().right")) <= 700
    assert reader.each("nav") == []
