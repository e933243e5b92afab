"""The report as a reader uses it, in headless Chromium."""

import shutil

import pytest

import graphspec as gs
from graphspec.analysis.tables import node_columns

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip("install Chromium, on the PATH, to test the report in a browser")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    awkward.write_report(path, title="</title><script>alert(1)</script>")
    return path


@pytest.fixture
def page(browser, report):
    """The open report. Any console message, dialog or request fails the test that caused it."""
    page, events = browser.new_page(offline=True), []
    page.set_default_timeout(120_000)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda happened: events.append(happened))
    page.on(
        "request", lambda request: request.url.startswith("data:") or events.append(request.url)
    )
    page.goto(report.as_uri())
    page.wait_for_selector("#node-table td")
    yield page
    page.close()
    assert events == [report.as_uri()]


def column(page, table, number):
    return page.locator(f"{table} tbody td:nth-child({number})").all_inner_texts()


def test_it_opens_with_the_answer_and_every_picture_loads(page):
    assert "falls into 4 clusters of 6 nodes each" in page.inner_text("#answer")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.locator("img:visible").count() == 6
    assert gs.__version__ in page.inner_text("#methods-paragraph")


def test_picking_a_gap_switches_the_cuts_and_both_tables(page, awkward):
    assert len(awkward.choice.candidates) > 1
    for candidate in reversed(awkward.choice.candidates):
        page.click(f"#gap-{candidate.k} path")
        assert page.locator(".view:visible").count() == 1
        assert len(column(page, ".view:visible", 1)) == candidate.k
        ratio_cut, ncut = page.locator(".view:visible dd").all_inner_texts()[:2]
        assert float(ratio_cut) == pytest.approx(gs.ratio_cut(awkward.graph, candidate), rel=1e-3)
        assert float(ncut) == pytest.approx(gs.ncut(awkward.graph, candidate), rel=1e-3)

        expected = node_columns(awkward.graph, candidate.labels)
        for number, name in ((2, "cluster"), (5, "rank")):
            shown = zip(
                column(page, "#node-table", 1), column(page, "#node-table", number), strict=True
            )
            assert dict(shown) == dict(zip(expected["node"], map(str, expected[name]), strict=True))
        assert ("stability" in page.inner_text("#node-table thead")) == (candidate.k == awkward.k)


def test_k_can_be_picked_with_the_keyboard(page, awkward):
    k = awkward.choice.candidates[1].k
    page.press(f"#picker button[data-k='{k}']", "Enter")
    assert page.get_attribute(".view:visible", "data-k") == str(k)
    assert page.inner_text("#candidates tr.shown td >> nth=0") == str(k)


def test_names_and_attributes_are_shown_as_typed(page, awkward_names):
    assert page.title() == page.inner_text("h1") == "</title><script>alert(1)</script>"
    assert set(awkward_names) <= set(column(page, "#node-table", 1))
    assert "<b>$a^$" in page.inner_text("#node-table thead")
    assert "<script>, $x^$" in page.inner_text(".view:visible table")
    assert {"<script>", "$x^$"} <= set(column(page, "#comparison .pair", 2))
    assert page.locator("script").count() == 1


def test_the_node_table_is_searched_filtered_and_sorted(page):
    page.fill("#search", "N1")
    assert sorted(column(page, "#node-table", 1)) == ["n10", "n11", "n14", "n15", "n16", "n17"]
    page.fill("#search", "$x^$")
    found = column(page, "#node-table", 1)
    assert found[0] == "$x^$" and len(found) == 7  # the node, then the six with that attribute
    page.fill("#search", "no such node")
    assert page.inner_text("#matches") == "No match"

    page.fill("#search", "")
    page.select_option("#cluster-filter", "2")
    assert column(page, "#node-table", 2) == ["2"] * 6
    for order in (["5"] * 4 + ["6"] * 2, ["6"] * 2 + ["5"] * 4):
        page.click("#node-table th button:text-is('degree')")
        assert column(page, "#node-table", 4) == order


def test_a_picture_can_be_saved(page):
    with page.expect_download() as saving:
        page.click("#eigengap a")
    assert saving.value.suggested_filename == "eigengap.svg"
    assert "Eigengap: k = 4" in saving.value.path().read_text(encoding="utf-8")
