"""The commands generate, dbscan and assign."""

import io
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs

import graphspec as gs


@pytest.fixture
def measured():
    """Two groups in train.csv; in new.csv one of each and a far point, in another order."""
    points, group = make_blobs([90, 60], centers=[[0, 0], [20, 0]], random_state=0)
    table = pd.DataFrame(points * [1, 1000], columns=["width", "mass"])
    table.assign(kind=np.array(["a", "b"])[group]).to_csv("train.csv", index_label="id")
    Path("new.csv").write_text("mass,id,width\n100,007,0.1\n-300,NA,20\n0,far,500\n")
    return group


@pytest.mark.parametrize("ending", ["csv", "graphml", "mtx", "tsv.gz"])
def test_a_generated_graph_reads_back_with_its_isolated_nodes(cli, ending):
    record = cli(f"generate erdos-renyi -n 200 -p 0.005 --seed 3 --json -o g.{ending}").json
    drawn, read = gs.erdos_renyi(200, 0.005, seed=3), gs.read(f"g.{ending}")
    assert (drawn.degrees == 0).any()
    assert record["graph"] == {"nodes": 200, "edges": drawn.n_edges, "weighted": False, "kind": []}
    assert sorted(read.degrees) == sorted(drawn.degrees)


def test_generate_prints_the_edges_as_a_list_or_as_json(cli):
    line = "generate erdos-renyi -n 5,3,2 -m 6,2,1 --connected"
    edges = pd.read_csv(io.StringIO(cli(line).out))
    assert edges.to_numpy().tolist() == cli(line, "--json").json["edges"]
    graph = nx.from_pandas_edgelist(edges)
    assert [len(nodes) for nodes in nx.connected_components(graph)] == [5, 3, 2]


def test_planted_blocks_are_written_and_found(cli):
    cli("generate planted-partition -n 60,40 --p-in 0.4 --p-out 0.01 -o g.csv --labels truth.csv")
    assert pd.read_csv("truth.csv")["block"].tolist() == [0] * 60 + [1] * 40
    assert cli("cluster g.csv --json").json["partition"]["sizes"] == [60, 40]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("generate erdos-renyi -n 10 -o old.csv", "exactly one of -p and -m"),
        ("generate erdos-renyi -n ten -p 0.5 -o old.csv", "'ten' is not a whole number"),
        ("generate erdos-renyi -n 10 -p 2 -o old.csv", "-p: 2.0 is not a probability"),
        ("generate erdos-renyi -n 10 -p 0.5 -o g.doc --labels old.csv", "g.doc"),
        ("generate planted-partition -n 9,9 --p-in 0.5 -o old.csv", "not determined"),
        ("dbscan train.csv --eps -1 -o old.csv", "--eps: -1.0 is not a radius"),
        ("dbscan train.csv --eps 1e-9 -o old.csv --save m.npz", "no point is in a cluster"),
        ("dbscan train.csv -o train.csv", "also an input"),
        ("dbscan karate -o old.csv", "is a network"),
        ("assign none.npz new.csv -o old.csv", "none.npz: no such file"),
        ("assign train.csv new.csv -o old.csv", "not a graphspec model"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(cli, measured, line, message):
    Path("old.csv").write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = cli(line)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_dbscan_reports_and_writes_each_points_role(cli):
    Path("line.csv").write_text("name,x\na,0\nb,1\nc,2\nd,9\n")
    line = "dbscan line.csv --eps 1 --min-points 3"
    record = cli(line, "--json", "--cuts", "-o", "out.csv", "--plot", "k.svg").json
    assert [record[role] for role in ("core", "border", "noise")] == [1, 2, 1]
    assert record["partition"]["sizes"] == [3]
    assert record["partition"]["ncut"] > 0
    rows = ["node,cluster,role", "a,0,border", "b,0,core", "c,0,border", "d,,noise"]
    assert Path("out.csv").read_text().splitlines() == rows
    assert "<svg" in Path("k.svg").read_text()
    assert "4: 1 core, 2 border, 1 noise" in cli(line).out


@pytest.mark.parametrize(
    "line",
    [
        "analyze train.csv --points -k 2",
        "cluster train.csv --points -k 2",
        "cluster train.csv --points -k 2 --landmarks 60",
        "cluster train.csv --points -k 2 --subsample 100",
        "dbscan train.csv --standardize --eps 0.9",
    ],
)
def test_a_saved_model_labels_new_points(cli, measured, line):
    assert cli(line, "--save", "model.npz").status == 0
    record = cli("assign model.npz new.csv --json -o out.csv").json
    found = [(row["node"], row["cluster"], row["far"]) for row in record["assignments"]]
    assert found == [("007", 0, False), ("NA", 1, False), ("far", None, True)]
    assert (record["sizes"], record["far"]) == ([1, 1], 1)
    assert Path("out.csv").read_text().splitlines()[3].startswith("far,,")
    assert "1 far from the training data" in cli("assign model.npz new.csv").out


def test_assign_names_a_missing_column_or_value(cli, measured):
    cli("cluster train.csv --points -k 2 --save model.npz")
    Path("short.csv").write_text("id,width\na,1\n")
    Path("gap.csv").write_text("width,mass\n1,2\n3,\n")
    assert "no column 'mass'" in cli("assign model.npz short.csv").err
    assert "row 2, column 'mass'" in cli("assign model.npz gap.csv").err
