"""Numbers and tables as they are printed, and JSON as it is encoded."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphspec as gs
from graphspec.report.records import to_json
from graphspec.report.text_layout import listed, number, table
from graphspec.report.views.measures import eigenvalue_texts


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.int32(1234567), "1,234,567"),
        (0.123456, "0.1235"),
        (9999.7, "10,000"),
        (-0.0, "0"),
        (3e150, "3e+150"),
        (np.nan, "-"),
        ("007", "007"),
    ],
)
def test_number(value, text):
    assert number(value) == text


def test_long_lists_and_tables_say_what_they_leave_out():
    assert listed(range(15), limit=2) == "0, 1 and 13 more"
    assert table(["n"], [[n] for n in range(15)], limit=2).endswith(
        "  1\n  and 13 more; to_dict() has every row"
    )


def test_columns_line_up():
    rows = [["東京", 0.5, 30208.0], ["x", 12.25, 5978.0], ["y", None, 0.0]]
    assert table(["name", "cut", "volume"], rows).splitlines() == [
        "  name    cut  volume",
        "  東京   0.50  30,208",
        "  x     12.25   5,978",
        "  y         -       0",
    ]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_every_cell_keeps_two_digits(values):
    cells = table(["x"], [[value] for value in values]).split()[1:]
    shown = [min(max(float(cell.replace(",", "")), -1.79e308), 1.79e308) for cell in cells]
    assert shown == pytest.approx(values, rel=0.05, abs=0)


def test_tiny_eigenvalues_get_only_the_digits_that_hold():
    values = np.array([0, 3e-17, 4.934802e-12, 0.123456789])
    spectrum = replace(gs.spectrum([[0, 1], [1, 0]]), values=values)
    assert eigenvalue_texts(spectrum) == ["0", "<1e-14", "4.9e-12", "0.1235"]
    assert eigenvalue_texts(replace(spectrum, tol=1e-8))[2:] == ["4.9e-12", "0.12345679"]


def test_json_is_strict():
    record = {"a": np.array([np.nan, -np.inf, -0.0]), "b": (np.int8(1), np.True_), "c": "\x9b é"}
    text = to_json(record)
    assert text.isascii()
    assert "-0" not in text
    assert json.loads(text) == {"a": [None, None, 0], "b": [1, True], "c": "\x9b é"}
