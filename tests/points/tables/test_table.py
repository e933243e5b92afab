"""Tables as users have them: which column does what, scaling, and bad values."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.preprocessing import StandardScaler

import graphspec as gs
from graphspec.points.tables.table import as_points, match_points
from graphspec.runtime.messages import Option

ROWS = 40


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["length", "width"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", np.arange(ROWS) * 17 + 3),
        ("Patient ID", np.arange(ROWS) * 17 + 3),
        ("sampleId", np.arange(ROWS) * 17 + 3),
        ("Unnamed: 0", np.arange(ROWS)),
        ("no", np.arange(ROWS) + 1),
        ("obs", np.arange(ROWS) * 7 % ROWS),
        ("gene", [f"g{row}" for row in range(ROWS)]),
        ("id", [f"{row:03}" for row in range(ROWS)]),
    ],
)
def test_an_id_column_is_a_name_and_no_feature(frame, name, values):
    table = as_points(frame.assign(**{name: values}))
    assert table.columns == ("length", "width")
    assert list(table.names) == list(values)
    assert f"Column {name!r} names the points and is not a feature." in table.notes


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("colour", ["red", "blue"] * (ROWS // 2)),
        ("class", [1, 2] * (ROWS // 2)),
        ("site_id", [5, 900] * (ROWS // 2)),
        ("kind", pd.Categorical([1, 2] * (ROWS // 2))),
        ("ripe", [True, False] * (ROWS // 2)),
        ("day", ["2024-01-05", "05.01.2024"] * (ROWS // 2)),
        ("blank", [np.nan] * ROWS),
    ],
)
def test_other_columns_are_carried_along(frame, name, values):
    graph = gs.similarity_graph(frame.assign(**{name: values}))
    assert_array_equal(graph.points, frame)
    assert list(map(str, graph.attributes[name])) == list(map(str, values))


@pytest.mark.parametrize("name", ["acid", "humid", "x", "lipid"])
def test_a_measurement_is_not_taken_for_an_id(frame, name):
    values = np.arange(ROWS) if name == "x" else np.arange(ROWS) ** 2
    assert as_points(frame.assign(**{name: values})).columns == ("length", "width", name)


def test_columns_and_id_column_override_the_guesses(frame):
    frame = frame.assign(id=np.arange(ROWS) / ROWS)
    table = as_points(frame, columns=["ID", "width"], id_column="length")
    assert_array_equal(table.features, frame[["id", "width"]])
    assert_array_equal(table.names, frame["length"])
    assert_array_equal(as_points(frame.to_numpy(), columns=[2, 1]).features, table.features)


def test_the_index_names_the_points_and_the_table_is_left_alone(frame):
    frame = frame.set_axis([f"p{row}" for row in range(ROWS)]) * [1, 1000]
    before = frame.copy()
    assert gs.similarity_graph(frame).nodes == list(frame.index)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("columns", "spreads", "standardised"),
    [
        (["age", "income"], [12, 20_000], True),
        (["height", "weight"], [10, 15], False),
        (["x", "y"], [1, 5000], False),
        (["lat", "lon"], [0.01, 3], False),
        ([0, 1], [1, 8], False),
        ([0, 1], [1, 13], True),
        ([0, 1], [1, 1000], True),
        ([0, 1, 2, 3], [1, 1, 1, 30], True),
        (["a", "b"], [1e-200, 1e-190], True),
    ],
)
def test_standardising_only_where_scales_plainly_differ(columns, spreads, standardised):
    noise = np.random.default_rng(0).normal(3, size=(200, len(columns)))
    table = as_points(pd.DataFrame(noise * spreads, columns=columns))
    expected = StandardScaler().fit_transform(noise) if standardised else noise * spreads
    assert_allclose(table.features, expected, atol=1e-12)
    assert table.notes[-1].startswith("Standardised" if standardised else "Did not standardise")


def test_one_far_point_or_a_constant_column_does_not_decide_the_scaling(frame):
    frame.loc[0, "length"] = 1e9
    frame["flat"] = 0.1
    assert_array_equal(as_points(frame).features, frame)
    assert_allclose(as_points(frame, standardize=True).features[:, 2], 0, atol=1e-12)


def test_a_mostly_zero_column_of_large_values_is_standardised(frame):
    frame["gain"] = [50_000, 90_000] + [0] * (ROWS - 2)
    assert_allclose(as_points(frame).features.std(axis=0), 1)


def test_angles_are_measured_on_the_values_as_given(frame):
    frame["width"] *= 1000
    for options in ({"kind": "cosine"}, {"metric": "cosine"}):
        assert_array_equal(gs.similarity_graph(frame, **options).points, frame)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (np.nan, "the value is missing"),
        (None, "the value is missing"),
        ("", "the value is missing"),
        (np.inf, "the value is infinite"),
        ("n/a", "'n/a' is not a number"),
        ("<0.5", "'<0.5' is not a number"),
    ],
)
def test_a_bad_value_is_named_by_row_and_column(frame, value, cause):
    frame["width"] = [value if row == 6 else row / 7 for row in range(ROWS)]
    with pytest.raises(gs.InputError, match=f"row 7, column 'width': {cause}"):
        gs.similarity_graph(frame)


@pytest.mark.parametrize("written", ["1,5", "1,200.50", "1.200,50", "$12", "45%", "12 €"])
def test_numbers_written_as_text_never_drop_out_of_the_features(frame, written):
    with pytest.raises(gs.InputError, match="row 1, column 'price'"):
        as_points(frame.assign(price=written))


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([[1, 2], [3, np.nan]], {}, r"row 1, column 1 \(counted from 0\): the value is missing"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), {}, "row 1, column 0"),
        (np.empty((0, 2)), {}, "no rows"),
        (np.zeros((2, 2, 2)), {}, "3 axes"),
        ([[1, 2], [3]], {}, "not a table of real numbers"),
        ([[1j, 2]], {}, "not a table of real numbers"),
        ("points.csv", {}, "read_points"),
        (pd.DataFrame({"word": ["a", "b"]}), {}, "no column holds measurements"),
        (pd.DataFrame({"a": [1.5]}), {"columns": ["b"]}, "no column 'b'; choose from 'a'"),
        (pd.DataFrame({"a": [1, 1], "b": [1, 2]}), {"id_column": "a"}, "repeated or missing"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "same name"),
        ([[0, 0], [1, 2]], {"metric": "cosine"}, "row 0 .* is all zeros"),
        (sparse.eye_array(3), {"metric": "precomputed"}, "at distance 0"),
    ],
)
def test_bad_tables_are_refused(points, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.similarity_graph(points, **options)


def test_new_points_get_the_earlier_columns_and_scaling(frame):
    frame["width"] *= 1000
    table = as_points(frame)
    earlier = {name: getattr(table, name) for name in ("columns", "named", "center", "scale")}
    for new in (frame[["width", "length"]].assign(extra=1.5)[:3], frame.to_numpy()[:3]):
        assert_array_equal(match_points(new, **earlier).features, table.features[:3])
    with pytest.raises(gs.InputError, match="no column 'width'"):
        match_points(frame[["length"]], **earlier)
    with pytest.raises(gs.InputError, match="3 columns of measurements where 2 are needed"):
        match_points(np.ones((4, 3)), **earlier)


@pytest.mark.parametrize(("unit", "override"), [(1, True), (1000, False)])
def test_the_note_on_scaling_names_the_option_that_overrides_it(unit, override):
    points = np.random.default_rng(0).normal(size=(50, 4)) * [1, 1, 1, unit]
    assert [note.option for note in as_points(points).notes] == [Option("standardize", override)]
    assert [note.option for note in as_points(points, standardize=override).notes] == [None]
