"""Each command's answers and files, against networkx, LAPACK and scikit-learn."""

import json
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import graphspec as gs
from graphspec.cli.program import COMMANDS

CONTRACT = {
    "graph": {"nodes", "edges", "weighted"},
    "components": {"count", "sizes"},
    "multiplicity": {"zero_eigenvalues", "verdict"},
    "spectrum": {"laplacian", "values"},
    "k": {"chosen", "clear", "textbook", "rule", "values", "candidates"},
    "partition": {"method", "k", "sizes", "unassigned", "ratio_cut", "ncut"},
}


def agreement(path, column):
    table = pd.read_csv(path)
    return adjusted_rand_score(table["cluster"], table[column])


def test_analyze_prints_the_same_json_as_python_on_any_number_of_threads(cli, planted):
    first = cli("analyze edges.csv --json --threads 1")
    assert all(keys <= first.json[name].keys() for name, keys in CONTRACT.items())
    assert first.out == cli("analyze edges.csv --json --threads 3").out
    assert first.json == gs.analyze(gs.read("edges.csv")).to_dict()


def test_results_go_to_standard_output_and_notes_to_standard_error(cli, planted):
    done = cli("analyze edges.csv")
    assert done.out == f"{gs.analyze(gs.read('edges.csv'))}\n"
    assert "3, of sizes 20, 20, 20" in done.out
    assert done.err.startswith("note: ")
    assert cli("analyze edges.csv --quiet").err == ""


def test_the_whole_job_in_one_command(cli, planted):
    done = cli(
        "analyze edges.csv --nodes groups.csv --compare group,leiden --compare groups.csv "
        "--stability 3 --report report.html -o modules.graphml -o nodes.csv "
        "--cluster-table clusters.tsv --plot gap.png --plot cuts=cuts.svg"
    )
    assert done.status == 0, done.err
    assert all(word in done.out for word in ("Stability", "More", "Enriched", "leiden"))
    nodes = pd.read_csv("nodes.csv")
    assert list(nodes) == [
        *("node", "cluster", "component", "degree", "rank", "participation", "stability", "group")
    ]
    assert agreement("nodes.csv", "group") == 1
    written = nx.read_graphml("modules.graphml")
    assert nx.utils.edges_equal(written.edges, planted.edges)
    assert dict(written.nodes("cluster")) == dict(zip(nodes.node, nodes.cluster, strict=True))
    clusters = pd.read_csv("clusters.tsv", sep="\t")
    leaders = nodes[nodes["rank"] == 1].sort_values("cluster")["node"]
    assert [names.split("; ")[0] for names in clusters["central"]] == leaders.tolist()
    assert Path("gap.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in Path("cuts.svg").read_text()
    assert "edges.csv" in Path("report.html").read_text()


def test_a_folder_gets_both_tables_and_the_json(cli, planted):
    done = cli("analyze edges.csv --json -o results/")
    assert json.loads(Path("results/analysis.json").read_text()) == done.json
    assert len(pd.read_csv("results/nodes.csv")) == 60
    assert pd.read_csv("results/clusters.csv")["size"].tolist() == [20, 20, 20]


def test_unassigned_nodes_have_empty_cells_which_score_reads_back(cli):
    graph = nx.planted_partition_graph(2, 80, 0.3, 0.01, seed=0)
    graph.add_edge("x", "y")
    nx.write_edgelist(graph, "edges.txt", data=False)
    found = cli("analyze edges.txt --json -o nodes.csv -o graph.graphml").json["partition"]
    assert Path("nodes.csv").read_text().splitlines()[-1].startswith("y,,1,")
    clusters = dict(nx.read_graphml("graph.graphml").nodes("cluster"))
    assert clusters["y"] is None
    assert type(clusters["0"]) is int
    scored = cli("score edges.txt nodes.csv --json").json["partition"]
    assert (scored["unassigned"], scored["ncut"]) == (2, pytest.approx(found["ncut"]))


def test_ignored_values_leave_the_comparison_and_may_hold_commas(cli, planted):
    table = Path("groups.csv").read_text().replace(",a\n", ',"other, unsure"\n')
    Path("groups.csv").write_text(table)
    done = cli("analyze edges.csv --compare groups.csv --json --ignore", '"other, unsure",b')
    assert [done.json["comparison"][0][key] for key in ("k", "unassigned")] == [1, 40]


def test_components(cli):
    record = cli("components three-blocks --json -o parts.csv --plot sizes.pdf").json
    assert list(record) == ["graph", "components", "multiplicity", "notes"]
    assert record["components"] == {"count": 3, "sizes": [30, 20, 10]}
    assert agreement("parts.csv", "block") == 1
    assert "holds" in cli("components three-blocks").out


@pytest.mark.parametrize("name", ["analyze", "components"])
def test_a_failed_check_is_printed_and_ends_with_status_1(cli, monkeypatch, name):
    monkeypatch.setattr("graphspec.spectral.multiplicity.ZERO", 0.2)
    done = cli(f"{name} karate --json")
    assert done.status == 1
    assert json.loads(done.out)["multiplicity"]["verdict"] == "fails"


def test_spectrum_with_its_vectors(cli, planted):
    line = "spectrum edges.csv -n all --laplacian unnormalized --json -o values.csv --vectors v.tsv"
    values = cli(line).json["spectrum"]["values"]
    vectors = pd.read_csv("v.tsv", sep="\t", index_col="node")
    matrix = nx.laplacian_matrix(planted, list(vectors.index)).toarray()
    assert values == pytest.approx(np.linalg.eigvalsh(matrix), abs=1e-12)
    assert pd.read_csv("values.csv")["eigenvalue"].tolist() == pytest.approx(values)
    assert matrix @ vectors.to_numpy() == pytest.approx(vectors.to_numpy() * values, abs=1e-10)


def test_spectrum_of_an_operator_falls(cli, planted):
    values = cli("spectrum edges.csv -n 3 --operator similarity --json").json["spectrum"]["values"]
    assert values == pytest.approx(np.linalg.eigvalsh(nx.to_numpy_array(planted))[:-4:-1])


def test_spectrum_prints_the_digits_that_its_tolerance_promises(cli):
    line = "spectrum karate -n 2 --laplacian unnormalized"
    assert " 1.187 " in cli(line).out
    assert " 1.187107 " in cli(line, "--tol", 1e-7).out


@pytest.mark.parametrize(
    "options",
    [
        "",
        "-k 3 --method ncut",
        "-k 3 --method njw --no-refine --assign qr",
        "--method ratiocut --rule textbook --max-k 6",
        "-k 3 --operator transition --solver power",
    ],
)
def test_cluster(cli, planted, options):
    line = f"cluster edges.csv --nodes groups.csv -o nodes.csv --embedding rows.csv {options}"
    assert "3, of sizes 20, 20, 20" in cli(line).out
    assert agreement("nodes.csv", "group") == 1
    assert pd.read_csv("rows.csv")["node"].tolist() == pd.read_csv("nodes.csv")["node"].tolist()


def test_a_dash_prints_the_node_table_alone(cli):
    lines = cli("cluster karate -k 2 -o -").out.splitlines()
    assert lines[0].startswith("node,cluster,")
    assert len(lines) == 35


def test_score(cli):
    found = cli("score karate club --unweighted --json -o clusters.csv").json["partition"]
    assert (found["cut"], found["ratio_cut"]) == (11, pytest.approx(22 / 17))
    assert found["ncut"] == pytest.approx(0.282469, abs=1e-6)
    assert found["ratio_cut_bound"] == pytest.approx(0.468525, abs=1e-6)
    assert pd.read_csv("clusters.csv")["cluster"].tolist() == ["Mr. Hi", "Officer"]


@pytest.mark.parametrize("partition", ["side --nodes sides.csv", "sides.csv"])
def test_minus_one_is_a_cluster_unless_it_is_named(cli, partition):
    Path("path.txt").write_text("a b\nb c\nc d\n")
    Path("sides.csv").write_text("node,side\na,-1\nb,-1\nc,1\nd,1\n")
    assert cli(f"score path.txt {partition} --json").json["partition"]["sizes"] == [2, 2]
    found = cli(f"score path.txt {partition} --json --unassigned -1").json["partition"]
    assert (found["sizes"], found["unassigned"]) == ([2], 2)


@pytest.mark.parametrize(
    "options", ["", "--similarity epsilon --epsilon 1", "--landmarks 100", "--subsample 200"]
)
def test_points_are_clustered_saved_and_assigned(cli, options):
    cli("datasets rings -o rings.csv")
    done = cli(f"cluster rings.csv --points -k 2 -o nodes.csv --save model.npz --json {options}")
    assert done.json["partition"]["sizes"] == [200, 100]
    assert agreement("nodes.csv", "shape") == 1
    new = pd.DataFrame({"y": [3.0, 0.0], "x": [0.0, 1.0]})
    assert gs.load_model("model.npz").assign(new).labels.tolist() == [0, 1]


@pytest.mark.parametrize("name", gs.list_datasets())
def test_every_data_set_is_credited_and_analysed_by_name(cli, name):
    dataset = gs.list_datasets()[name]
    assert dataset.terms in cli("datasets", name).out
    record = cli("analyze --json", name, *["--compare", dataset.groups] * bool(dataset.groups)).json
    assert record["multiplicity"]["verdict"] == "holds"
    assert dataset.credit in record["notes"][0]


def test_a_file_wins_over_the_data_set_of_its_name(cli):
    Path("karate").write_text("a b\n")
    assert cli("components karate --json").json["graph"]["nodes"] == 2


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(cli, name):
    done = cli(f"{name} --help")
    assert done.status == 0
    assert f"  graphspec {name}" in done.out.partition("Examples:")[2]
