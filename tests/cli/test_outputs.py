"""No command replaces a file that the user did not name and that we did not write."""

import os
from pathlib import Path

import networkx as nx
import pytest


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize("command", ["analyze", "cluster", "components"])
def test_a_folder_keeps_the_users_own_files(cli, planted, command):
    Path("nodes.csv").write_text("node,cluster,component\nn0,1,0\n")
    before = contents()
    outcome = cli(f"{command} edges.csv -o .")
    assert outcome.status == 2 and "nodes.csv: graphspec did not write" in outcome.err
    assert contents() == before


def test_a_rerun_replaces_our_files_until_the_user_changes_one(cli, planted):
    for line in ("analyze karate", "components edges.csv", "analyze edges.csv"):
        assert cli(f"{line} -o out/").status == 0
    with Path("out/clusters.csv").open("a") as file:
        file.write("my remark\n")
    assert "clusters.csv: graphspec did not write" in cli("analyze edges.csv -o out/").err
    assert cli("cluster edges.csv -o out/clusters.csv").status == 0


@pytest.mark.parametrize(("saved_later", "status"), [(0, 0), (60, 2)])
@pytest.mark.parametrize("name", ["nodes.csv", "analysis.json"])
def test_a_folder_from_before_records_were_kept(cli, name, saved_later, status):
    cli("analyze karate -o out/")
    Path("out/.graphspec").unlink()
    for path in Path("out").iterdir():
        os.utime(path, (0, 1e9 + saved_later * (path.name == name)))
    assert cli("analyze karate -o out/").status == status


@pytest.mark.parametrize("first_exists", [False, True])
@pytest.mark.parametrize(
    "line",
    ["cluster karate -o a.csv -o b.csv", "generate erdos-renyi -n 9 -p 1 --labels a.csv -o b.csv"],
)
def test_a_failed_rename_changes_no_output(cli, monkeypatch, line, first_exists):
    for name in ["b.csv", *["a.csv"] * first_exists]:
        Path(name).write_text("earlier")
    before, rename = contents(), Path.replace

    def locked(draft, target):
        if target.name == "b.csv":
            raise PermissionError(13, "Permission denied")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", locked)
    outcome = cli(line)
    assert outcome.status and "b.csv: cannot be replaced" in outcome.err
    assert contents() == before


def test_a_graph_has_positions_if_the_network_is_drawn(cli):
    cli("cluster karate -o plain.graphml")
    cli("cluster karate -o drawn.graphml --plot network=net.svg")
    assert "x" not in nx.read_graphml("plain.graphml").nodes["0"]
    assert (
        len({(d["x"], d["y"]) for _, d in nx.read_graphml("drawn.graphml").nodes(data=True)}) == 34
    )


def test_the_advice_on_a_missing_measurement_works(cli):
    Path("p.csv").write_text("x,y\n1.5,\n" + "".join(f"{i % 7}.5,{i % 5}.5\n" for i in range(30)))
    assert "--skip-incomplete" in cli("components p.csv --points").err
    assert cli("components p.csv --points --skip-incomplete --json").json["graph"]["nodes"] == 30
