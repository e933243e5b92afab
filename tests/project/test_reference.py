"""The reference page follows the docstrings."""

import runpy
from pathlib import Path

import graphspec as gs

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "reference.md").read_text(encoding="utf-8")


def test_the_page_is_up_to_date():
    current = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]() == PAGE
    assert current, "docs/reference.md is stale; run: python docs/make_reference.py"


def test_the_page_has_every_public_name_and_repeats_no_example():
    assert [name for name in dir(gs) if f"### `{name}`" not in PAGE] == []
    assert ">>>" not in PAGE
