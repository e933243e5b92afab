"""``around``, ``--annotations``, and a summary that fits the screen."""

from pathlib import Path

import pandas as pd
import pytest

import graphspec as gs
from graphspec.report.text_layout import SCREEN_LINES, WIDTH


@pytest.fixture
def gene_sets(planted):
    members = (" ".join(f"n{20 * group + i}" for i in range(15)) for group in range(3))
    lines = (f"GO:{i}\tprocess {i}\t" + "\t".join(one.split()) for i, one in enumerate(members))
    Path("go.gmt").write_text("\n".join(lines))


@pytest.mark.parametrize("command", ["analyze", "cluster"])
def test_annotations_name_the_clusters_in_every_output(cli, gene_sets, command):
    line = f"{command} edges.csv --annotations go.gmt"
    done = cli(f"{line} -o out/ --enrichment hits.tsv --plot network=modules.svg")
    assert "process 2" in done.out and "45 of 60 nodes have a term" in done.err
    assert "process 2" in Path("modules.svg").read_text()
    hits = pd.read_csv("out/enrichment.csv")
    assert hits.equals(pd.read_csv("hits.tsv", sep="\t"))
    assert hits["members"].str.split("; ").str.len().tolist() == [15, 15, 15]
    assert pd.read_csv("out/clusters.csv")["term"].tolist() == hits["term"].tolist()
    assert [hit["term"] for hit in cli(f"{line} --json").json["enrichment"]["hits"]] == list(
        hits.term
    )


def test_around_prints_writes_and_draws_the_group(cli, planted):
    Path("seeds.txt").write_text("# mine\nn22\n\n n23 \n")
    done = cli("around edges.csv n21 --seeds seeds.txt -o group.csv --plot group.png")
    assert "20 nodes round n21, n22, n23" in done.out and Path("group.png").exists()
    assert sorted(pd.read_csv("group.csv")["node"]) == [f"n{i}" for i in range(20, 40)]
    apart = cli("around edges.csv n1 n41 --json")
    assert sorted(group["seeds"] for group in apart.json["around"]["groups"]) == [["n1"], ["n41"]]
    assert "different groups" in apart.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("around edges.csv", "name nodes after INPUT, or list them in --seeds"),
        ("around edges.csv N7", "did you mean 'n7'?"),
        ("around edges.csv --seeds go.gmt -o go.gmt", "go.gmt"),
        ("analyze edges.csv --enrichment hits.csv", "add --annotations"),
        ("cluster karate --annotations go.gmt", "it has 'n0', 'n1'"),
        ("analyze edges.csv --annotations groups.csv -o groups.csv", "groups.csv"),
    ],
)
def test_mistakes(cli, gene_sets, line, cause):
    done = cli(line)
    assert done.status == 2 and cause in done.err


def test_the_summary_fits_a_screen_and_says_where_the_rest_is(cli):
    gs.write("many.graphml", gs.planted_partition([12] * 60, degree=9, mixing=0.1, seed=1))
    lines = cli("analyze many.graphml --compare block,leiden").out.splitlines()
    assert len(lines) <= SCREEN_LINES and max(map(len, lines)) <= WIDTH
    assert "--report report.html" in lines[-1] and any("Comparison" in line for line in lines)


def test_a_comparison_that_fits_the_screen_is_printed_whole(cli, planted):
    out = cli("analyze edges.csv --compare groups.csv").out
    assert "Contingency" in out and "Enriched" in out and "--report" not in out


def test_a_report_is_titled_by_its_folder_if_the_file_name_says_nothing(cli, planted):
    Path("yeast").mkdir()
    for name, title in [("edges.csv", "yeast (edges.csv)"), ("collins.csv", "collins.csv")]:
        Path("yeast", name).write_text("a,b\nb,c\nc,a\n")
        assert cli(f"analyze yeast/{name} --report report.html").status == 0
        assert f"<title>{title}</title>" in Path("report.html").read_text()
