"""The flags that say what kind of network a file holds."""

from pathlib import Path

import pytest

CASES = Path(__file__).parents[2] / "io" / "cases"


@pytest.mark.parametrize(
    ("name", "flags", "kind", "sizes"),
    [
        ("corr.csv", "", ["signed"], [6, 6]),
        ("corr.csv", "--negatives drop", [], [6, 6]),
        ("ratings.csv", "", ["two-mode"], [6, 6]),
        ("log.csv", "--repeats count -k 2", [], [4, 4]),
        ("distances.csv", "--points --metric precomputed -k 2", [], [6, 6]),
    ],
)
def test_each_kind_is_clustered(cli, name, flags, kind, sizes):
    answer = cli(f"analyze --json {flags}", CASES / name).json
    assert (answer["graph"]["kind"], answer["partition"]["sizes"]) == (kind, sizes)


def test_distances_name_the_flags_for_points(cli):
    assert "--points --metric precomputed" in cli("analyze", CASES / "distances.csv").err


def test_the_node_table_has_the_mode(cli):
    Path("visits.txt").write_text("1 1\n1 2\n2 2\n")
    assert cli("cluster visits.txt --two-mode -k 2 -o nodes.csv").status == 0
    rows = [line.split(",") for line in Path("nodes.csv").read_text().splitlines()]
    assert [(row[0], row[-1]) for row in rows[:3]] == [
        ("node", "mode"),
        ("row 1", "row"),
        ("column 1", "column"),
    ]


def test_correlations_of_a_table(cli):
    graph = cli("components wine --metric correlation --negatives absolute --json").json["graph"]
    assert (graph["nodes"], graph["edges"], graph["kind"]) == (13, 78, [])
    assert "joins the columns" in cli("cluster wine --metric correlation --save model.npz").err
