"""Settings and fixtures shared by all tests."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("MPLBACKEND", "Agg")

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def corpus() -> Path:
    """The folder of public networks and point clouds, which is not part of the repository."""
    folder = os.environ.get("GRAPHSPEC_CORPUS")
    if not folder:
        pytest.skip("set GRAPHSPEC_CORPUS to the corpus folder to run this test")
    return Path(folder)


@pytest.fixture(scope="session")
def partitioned():
    """From a seed: a small weighted graph, often disconnected, and k non-empty clusters."""

    def draw(seed, *, decades=1, most=24):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(2, most))
        graph = nx.gnp_random_graph(n, rng.uniform(0.05, 0.6), seed=seed)
        for edge in graph.edges:
            graph.edges[edge]["weight"] = 10 ** rng.uniform(0, decades)
        k = int(rng.integers(1, n + 1) if seed % 4 == 0 else rng.integers(1, min(n, 5) + 1))
        return graph, rng.permutation(np.append(np.arange(k), rng.integers(k, size=n - k)))

    return draw


@pytest.fixture
def saved(tmp_path: Path) -> Callable[..., Path]:
    """Save text or bytes exactly as given, and return the path."""

    def save(content: str | bytes, name: str = "input.txt") -> Path:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(params=["rows", "chunks"])
def engine(request, monkeypatch) -> None:
    """Run a test as a small file is read, and again as a large one is, in tiny chunks."""
    if request.param == "chunks":
        monkeypatch.setattr("graphspec.io.tables.numbering._CELLS_A_PILE", 3)
        monkeypatch.setattr("graphspec.io.tables.table.CHUNK_SIZE", 24)


@pytest.fixture(autouse=True)
def no_figure_outlives_its_test():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
