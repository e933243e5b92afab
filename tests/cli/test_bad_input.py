"""Bad input ends in one line and status 2, with no file changed. Names stay text."""

from pathlib import Path

import networkx as nx
import pytest

import graphspec as gs

FILES = {
    "empty.csv": "",
    "broken.txt": "a b\nb c\nc\nc d\n",
    "infinite.csv": "source,target,weight\na,b,1\nb,c,inf\n",
    "partial.csv": "node,group\nn0,a\nn1,b\n",
    "out.csv": "earlier work\n",
}


def snapshot():
    return {path: path.is_dir() or path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("analyze missing.csv -o out.csv", "missing.csv: "),
        ("analyze karte", "did you mean the data set karate"),
        ("analyze . -o out.csv", "folder"),
        ("analyze empty.csv -o out.csv -o new/", "empty.csv: "),
        ("analyze broken.txt -o out.csv", "broken.txt:3: "),
        ("analyze infinite.csv -o out.csv", "infinite.csv:3: "),
        ("analyze infinite.csv", "pass --unweighted to ignore weights"),
        ("cluster edges.csv -k 3 --assign sweep", "pass -k 2 or --assign kmeans"),
        ("analyze edges.csv -k 61 -o out.csv", "-k: 61 is more than the number of nodes"),
        ("analyze edges.csv -k two", "give a whole number from 1 up, or auto"),
        ("analyze edges.csv -k 0", "give a whole number from 1 up"),
        ("analyze edges.csv --max-k 0", "--max-k: 0"),
        ("analyze edges.csv --tol 0", "--tol: 0"),
        ("analyze edges.csv --method louvain", "ratiocut"),
        ("analyze edges.csv --nodes groups.csv --compare grup -o out.csv", "'group'"),
        ("analyze edges.csv --compare missing.csv", "missing.csv: "),
        ("analyze edges.csv --ignore unknown", "add --compare"),
        ("analyze edges.csv --sigma 1", "--sigma: this option is for points; add --points"),
        ("analyze edges.csv --save model.npz", "add --points"),
        ("analyze iris --min-weight 2", "--min-weight: this option is for networks"),
        ("analyze iris --similarity knn --neighbors 0", "--neighbors: 0"),
        ("analyze iris --columns petal", "'petal'"),
        ("analyze karate --points", "is a network"),
        ("analyze", "INPUT"),
        ("analyze edges.csv --report=", "'--report': it is empty"),
        ("analyze edges.csv --output=", "it is empty"),
        ("analyze edges.csv --scheduler local --stability 5", "--stability: not offered"),
        ("analyze edges.csv --scheduler local --compare leiden", "leiden: not offered"),
        ("analyze edges.csv --scheduler local --report r.html", "--report: not offered"),
        ("analyze edges.csv --scheduler local -o g.graphml", "g.graphml: not offered"),
        ("analyze *.csv --scheduler local -o out.csv", "also an input"),
        ("cluster edges.csv --scheduler local --plot g.png", "network plot: not offered"),
        ("cluster edges.csv --scheduler local --assign sweep", "sweep: not offered"),
        ("cluster iris --scheduler local", "--points: not offered"),
        ("analyse karate", "begin with one of analyze"),
        ("cluster edges.csv --landmarks 10", "add --points"),
        ("cluster iris --landmarks 30 --embedding e.csv", "--embedding: "),
        ("spectrum karate --operator additive --laplacian symmetric", "only one"),
        ("score edges.csv partial.csv -o out.csv", "58 of 60 nodes"),
        ("score karate clubs", "'club'"),
        ("datasets -o out.csv", "no data set is named"),
        ("datasets karte", "use one of karate"),
    ],
)
def test_bad_input(cli, planted, line, expected):
    for name, text in FILES.items():
        Path(name).write_text(text)
    before = snapshot()
    done = cli(line)
    assert (done.status, done.out) == (2, "")
    assert done.err.count("\n") == 1
    assert expected in done.err
    assert snapshot() == before


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("analyze edges.csv -o edges.csv", "also an input"),
        ("analyze edges.csv -o link.csv", "also an input"),
        ("analyze edges.csv --nodes groups.csv -o groups.csv", "also an input"),
        ("analyze edges.csv --compare groups.csv -o ./groups.csv", "also an input"),
        ("score edges.csv groups.csv -o groups.csv", "also an input"),
        ("analyze edges.csv --report edges.csv", "edges.csv: "),
        ("analyze edges.csv -o nowhere/nodes.csv", "folder does not exist"),
        ("analyze edges.csv -o nowhere/deeper/", "choose another folder"),
        ("analyze edges.csv --report nowhere/report.html", "folder does not exist"),
        ("analyze edges.csv -o a.csv --cluster-table ./a.csv", "two outputs"),
        ("analyze edges.csv -o nodes.docx", "graphml"),
        ("analyze edges.csv --plot gap.gif", ".png"),
        ("analyze edges.csv --plot pie=gap.png", "eigengap"),
        ("analyze edges.csv --plot stability=s.png", "add --stability"),
        ("analyze edges.csv --json -o -", "standard output"),
        ("cluster edges.csv --embedding rows.docx", "csv"),
        ("spectrum edges.csv --vectors nowhere/v.csv", "folder does not exist"),
        ("components edges.csv -o edges.csv", "also an input"),
    ],
)
def test_outputs_are_checked_before_anything_is_read(cli, planted, monkeypatch, line, expected):
    monkeypatch.setattr("graphspec.cli.inputs.read", None)
    Path("link.csv").symlink_to("edges.csv")
    before = snapshot()
    done = cli(line)
    assert done.status == 2
    assert expected in done.err
    assert snapshot() == before


def test_a_late_failure_leaves_every_earlier_file_as_it_was(cli, monkeypatch):
    def refuse(*arguments):
        raise gs.InputError("gap.png: nothing to draw; leave it out")

    monkeypatch.setattr("graphspec.report.display.save_plot", refuse)
    Path("out.csv").write_text("earlier work")
    before = snapshot()
    assert cli("analyze karate -o out.csv -o new/ --plot gap.png").status == 2
    assert snapshot() == before


def test_names_cannot_steer_the_terminal(cli):
    names = ["\x1b[2Jwipe", "[bold]x[/]", "\x9b31m", "\u202eflip", "Zoë", "two\nlines"]
    graph = nx.relabel_nodes(nx.barbell_graph(3, 0), dict(enumerate(names)))
    edges = "".join(f'"{u}","{v}"\n' for u, v in graph.edges)
    Path("edges.csv").write_text(f"source,target\n{edges}")
    rows = "".join(f'"{name}","{name}"\n' for name in names)
    Path("kinds.csv").write_text(f"node,kind\n{rows}")
    lines = ["analyze edges.csv -k 2 --compare kinds.csv", "score edges.csv kinds.csv"]
    for line in lines:
        done = cli(line)
        assert all(shown in done.out for shown in ("\\x1b[2Jwipe", "[bold]x[/]", "Zoë"))
        assert (done.out + done.err).replace("\n", "").isprintable()
    assert cli("analyze", "\x1b[2J.csv").err.strip().isprintable()
    done = cli("score edges.csv kinds.csv --json")
    assert done.out.isascii()
    assert {row["cluster"] for row in done.json["clusters"]} == set(names)
