"""From a published network and its known groups to findings, in one command."""

from pathlib import Path

import networkx as nx
import pytest
from sklearn.metrics import adjusted_rand_score


@pytest.mark.parametrize("name", ["yeast_vonmering", "sp_primaryschool"])
def test_the_whole_job(cli, corpus, name):
    folder = corpus / "networks" / name
    record = cli(
        "analyze --compare label,leiden --stability 2 --report page.html -o modules.graphml --json",
        *(folder / "edges.tsv", "--nodes", folder / "labels.tsv"),
    ).json
    nodes = [data for _, data in nx.read_graphml("modules.graphml").nodes(data=True)]
    pairs = [(data["cluster"], data["label"]) for data in nodes if "cluster" in data]
    assert len(nodes) - len(pairs) == record["partition"]["unassigned"]
    known = record["comparison"][0]
    assert known["ari"] == pytest.approx(adjusted_rand_score(*zip(*pairs, strict=True)))
    assert known["enrichment"]
    assert record["multiplicity"]["verdict"] == "holds"
    assert 0 < Path("page.html").stat().st_size < 10e6
