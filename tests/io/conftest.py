"""Fixtures for the tests of readers and writers."""

from collections.abc import Callable

import pytest

import graphspec as gs


@pytest.fixture
def read(saved) -> Callable[..., gs.Graph]:
    """Read a network from its content."""
    return lambda content, name="input.txt", **options: gs.read(saved(content, name), **options)
