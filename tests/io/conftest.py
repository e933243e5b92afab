"""Fixtures for the tests of readers and writers."""

from collections.abc import Callable
from pathlib import Path

import pytest

import graphspec as gs


@pytest.fixture
def saved(tmp_path: Path) -> Callable[..., Path]:
    """Save text or bytes exactly as given, and return the path."""

    def save(content: str | bytes, name: str = "input.txt") -> Path:
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved) -> Callable[..., gs.Graph]:
    """Read a network from its content."""
    return lambda content, name="input.txt", **options: gs.read(saved(content, name), **options)


@pytest.fixture(params=["rows", "chunks"])
def engine(request, monkeypatch) -> None:
    """Run a test as a small file is read, and again as a large one is, in tiny chunks."""
    if request.param == "chunks":
        monkeypatch.setattr("graphspec.io.tables.table.SMALL_TEXT", 1)
        monkeypatch.setattr("graphspec.io.tables.table.CHUNK_SIZE", 24)
