"""Headless browsers, and reports that are open in them."""

import shutil

import networkx as nx
import pytest
from browsers import Chromium, Firefox, Reader

import graphspec as gs


@pytest.fixture(scope="package", params=[Chromium, Firefox], ids=["chromium", "firefox"])
def browser(request):
    kind = request.param
    program = next(filter(None, map(shutil.which, kind.programs)), None)
    if program is None:
        pytest.skip(f"install {kind.__name__}, on the PATH, to test the report in it")
    with kind.started(program) as started:
        yield started


@pytest.fixture
def read(browser):
    """Opens a report. A script's error, a dialog or a request for more fails the test."""
    browser.faults.clear()
    yield lambda path, state="", width=1200: Reader(browser).open(f"{path.as_uri()}#{state}", width)
    assert browser.faults == []


@pytest.fixture(scope="package")
def written(tmp_path_factory):
    def write(analysis, **options):
        path = tmp_path_factory.mktemp("report") / "report.html"
        analysis.write_report(path, **options)
        return path

    return write


@pytest.fixture(scope="package")
def nested():
    """Three groups of four cliques of 10, and a pair apart; weighted, annotated and compared."""
    sizes, chances = [10] * 12, [[0.0] * 12 for _ in range(12)]
    for a in range(12):
        for b in range(12):
            chances[a][b] = 1 if a == b else 0.15 if a // 4 == b // 4 else 0.004
    network = nx.Graph(nx.stochastic_block_model(sizes, chances, seed=1).edges)
    network.add_edge(120, 121)
    for u, v in network.edges:
        network.edges[u, v]["weight"] = 1 + (u + v) % 2 / 2
    for node in network:
        role = "hub;kinase" if node % 10 == 0 else "kinase" if node % 10 == 1 else "other"
        network.nodes[node].update(family="ABCD"[node // 40], role=role, mass=node + 0.5)
    names = {0: "Zoë", 1: "Søren", 2: "=SUM(A1)", 3: "An unusually long name " * 6 + "ends"}
    network = nx.relabel_nodes(network, lambda node: names.get(node, f"g{node}"))
    terms = {f"complex {i}": [f"g{10 * i + j}" for j in range(10)] for i in range(12)}
    return gs.analyze(network, 3, compare="family", annotations=terms)


@pytest.fixture(scope="package")
def nested_report(nested, written):
    return written(nested)
