"""Tables of measurements."""

import io

import numpy as np
import pandas as pd
import pytest

import graphspec as gs
from graphspec.runtime.messages import Note

CLEAN = "id,größe,y,kind\n007,1.5,-2,a\n008,2.125,3,b\n009,1250.5,4,a\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
VALUES = [[1.5, -2], [2.125, 3], [1250.5, 4]]
VARIATIONS = {
    "clean": CLEAN,
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "decimal commas": GERMAN,
    "thousands": GERMAN.replace("1250", "1.250"),
    "aligned": CLEAN.replace(",", "   "),
    "title": "Field season 2021\n\n" + CLEAN,
    "title as wide as the table": ("Sizes in the field\n" + CLEAN).replace(",", " "),
    "trailing separators and blank rows": CLEAN.replace("\n", ",\n,,,,\n"),
    "a row of totals": CLEAN + "Total,1254.1,5,\n",
    "commented header": "# " + CLEAN,
}


@pytest.mark.parametrize("variation", VARIATIONS)
def test_variations_give_the_clean_table(saved, engine, variation):
    frame = gs.read_points(saved(VARIATIONS[variation]))
    assert list(frame) == ["id", "größe", "y", "kind"]
    assert frame["id"].tolist() == ["007", "008", "009"]
    assert frame[["größe", "y"]].to_numpy().tolist() == VALUES
    assert frame["y"].dtype == np.int64


@pytest.mark.parametrize("top", ["", "0,1\n", "Two columns\n# of numbers\n"])
def test_without_names_no_row_is_lost_or_gained(saved, engine, top):
    frame = gs.read_points(saved(top + "1.5,-2.5\n2.5,3.5\n"))
    assert frame.to_numpy().tolist() == [[1.5, -2.5], [2.5, 3.5]]


def test_row_names_as_r_writes_them(saved):
    frame = gs.read_points(saved('"mpg" "hp"\n"Mazda RX4" 21 110\n"Fiat 128" 32.4 66\n'))
    assert frame.to_dict("list") == {
        "": ["Mazda RX4", "Fiat 128"],
        "mpg": [21, 32.4],
        "hp": [110, 66],
    }


@pytest.mark.parametrize(
    ("cell", "message"), [("", "missing"), ("NA", "missing"), ("tall", "'tall' is not a number")]
)
def test_a_bad_value_is_named_by_row_and_column(saved, engine, cell, message):
    frame = gs.read_points(saved(f"a;b\n1,5;2,5\n2,5;{cell}\n3,5;1,5\n0;7\n"))
    with pytest.raises(gs.InputError, match=f"input.txt: row 2, column 'b'.*{message}"):
        gs.similarity_graph(frame)


def test_a_stray_word_does_not_make_the_first_row_a_header(saved):
    frame = gs.read_points(saved("id,x\ns1,#DIV/0!\ns2,1\ns3,2\ns4,3\n"))
    assert frame.to_dict("list") == {"id": ["s1", "s2", "s3", "s4"], "x": ["#DIV/0!", 1, 2, 3]}


@pytest.mark.parametrize(
    "text", ["x,y\n#N/A,1\n2,3\n4,5\n", "x\n#N/A\n2\n4\n", "#REF!,1\n2,3\n4,5\n"]
)
def test_a_spreadsheet_error_is_not_a_comment(saved, engine, text):
    assert len(gs.read_points(saved(text))) == 3


def test_npy_and_parquet(saved):
    np.save(file := io.BytesIO(), np.array(VALUES))
    assert gs.read_points(saved(file.getvalue())).to_numpy().tolist() == VALUES
    frame = pd.DataFrame({"name": ["a", "b"], "x": [0.5, 1.5]})
    pd.testing.assert_frame_equal(gs.read_points(saved(frame.to_parquet())), frame)


def test_pickles_and_networks_are_refused(saved):
    np.save(file := io.BytesIO(), np.array([{}]))
    with pytest.raises(gs.InputError, match="allow_pickle"):
        gs.read_points(saved(file.getvalue()))
    with pytest.raises(gs.InputError, match="this is a network"):
        gs.read_points(saved("*Vertices 2\n*Edges\n1 2\n"))


def test_notes_survive_being_stored_by_pandas(saved, tmp_path):
    frame = gs.read_points(saved("x,y\n0,1\n2,3\n4,7\n"))
    frame.to_parquet(tmp_path / "stored.parquet")
    notes = gs.similarity_graph(pd.read_parquet(tmp_path / "stored.parquet")).notes
    assert notes == gs.similarity_graph(frame).notes
    assert all(isinstance(note, Note) for note in notes)
