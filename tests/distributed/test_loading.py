"""Workers read, name and merge edges exactly as one machine does."""

import gzip

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import graphspec as gs
from graphspec.distributed import pieces as parquet_pieces
from graphspec.distributed import pieces as text_pieces
from graphspec.distributed.files import read_on_cluster


def messy(rows=900):
    """Edges with loops, zeros, repeats and both directions, between awkward names."""
    rng = np.random.default_rng(0)
    names = np.array(["007", "7", "NA", "C#", *(f"n{number}" for number in range(60))])
    source, target = names[rng.integers(len(names), size=(2, rows))]
    return pd.DataFrame({"source": source, "target": target, "weight": rng.integers(4, size=rows)})


def assert_same(there, here):
    assert not there.in_memory
    assert (there.nodes, there.n_edges, there.weighted) == (here.nodes, here.n_edges, here.weighted)
    assert (there.gathered().adjacency != here.adjacency).nnz == 0
    assert there.notes == here.notes


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"unweighted": True},
        {"symmetrize": "mean"},
        {"symmetrize": "sum", "unweighted": True},
        {"unweighted": True, "repeats": "count"},
    ],
    ids=str,
)
def test_conventions_for_a_dask_dataframe(client, options):
    edges = messy()
    assert_same(gs.as_graph(dd.from_pandas(edges, 5), **options), gs.as_graph(edges, **options))


@pytest.mark.parametrize("last_weight", [1, 2])
def test_one_disagreement_anywhere_makes_all_directions_add_up(client, last_weight):
    nodes = np.arange(200)
    edges = pd.DataFrame({"source": [*nodes, *nodes + 1], "target": [*nodes + 1, *nodes]})
    edges["weight"] = [*[1] * 399, last_weight]
    there = gs.as_graph(dd.from_pandas(edges, 4))
    assert there.degrees[0] == last_weight
    assert_same(there, gs.as_graph(edges))


def test_a_log_is_counted(client):
    log = messy().rename(columns={"weight": "time"})
    assert gs.as_graph(log).weighted
    assert_same(gs.as_graph(dd.from_pandas(log, 5)), gs.as_graph(log))


@pytest.mark.parametrize("negatives", ["drop", "absolute"])
def test_negative_weights_can_be_settled(client, negatives):
    edges = messy().eval("weight = weight - 1")
    there, here = (
        gs.as_graph(one, negatives=negatives) for one in (dd.from_pandas(edges, 5), edges)
    )
    assert there.nodes == here.nodes and there.kind == ()
    assert (there.gathered().adjacency != here.adjacency).nnz == 0


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a b\n", {"two_mode": True}, "two-mode network is not offered"),
        ("userId,movieId\n1,1\n", {}, "two-mode network is not offered"),
        ("% bip unweighted\n1 1\n", {}, "two-mode network is not offered"),
        ("a b -1\n", {}, "signed network is not offered"),
        ("a b 2\n", {"repeats": "once"}, "not offered"),
    ],
)
def test_other_kinds_are_refused_before_any_worker_is_asked(
    saved, monkeypatch, text, options, message
):
    monkeypatch.delattr("distributed.Client")
    with (
        pytest.raises(gs.InputError, match=message),
        read_on_cluster(saved(text), "local", **options),
    ):
        pass


def test_empty_partitions_and_fewer_nodes_than_blocks(client):
    edges = messy()
    spread = dd.from_pandas(edges, 6).query("index > 897")
    assert_same(gs.as_graph(spread), gs.as_graph(edges.query("index > 897")))


def test_parquet_files_are_cut_between_row_groups(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_pieces, "PIECE_ROWS", 250)
    edges, folder = messy(), tmp_path / "edges"
    folder.mkdir()
    for number, rows in enumerate([slice(0), slice(600), slice(600, None)]):
        edges[rows].to_parquet(folder / f"{number}.parquet", row_group_size=100, index=False)
    (folder / "_SUCCESS").write_text("done")
    edges.to_parquet(tmp_path / "all.parquet", index=False)
    for pattern in (folder, folder / "*.parquet"):
        with read_on_cluster(pattern, cluster.scheduler_address) as graph:
            assert_same(graph, gs.read(tmp_path / "all.parquet"))


@pytest.mark.parametrize(
    ("top", "line", "repeated"),
    [
        ("\ufeffsource,target,weight\r\n", "{},{},{}\r\n", True),
        ("source;target;weight\n", '"{}";"{}";{},5\n', False),
        ("# A comment\n", "{} {}\n", False),
        ("% sym weighted\n", "{}\t{}\t{}\n", True),
    ],
)
def test_text_is_cut_at_line_ends(cluster, tmp_path, monkeypatch, top, line, repeated):
    monkeypatch.setattr(text_pieces, "PIECE_BYTES", 1999)
    lines = [line.format(*row) for row in messy().itertuples(index=False)]
    (tmp_path / "whole.txt").write_bytes("".join([top, *lines]).encode())
    (tmp_path / "part-1.txt").write_bytes("".join([top, *lines[:600]]).encode())
    rest = "".join([top * repeated, *lines[600:]]).encode()
    (tmp_path / "part-2.txt.gz").write_bytes(gzip.compress(rest))
    with read_on_cluster(tmp_path / "part-*", cluster.scheduler_address) as graph:
        assert_same(graph, gs.read(tmp_path / "whole.txt"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "no file with any content matches"),
        (["source,target\n"], "header but no edge"),
        (["a b 1\nb c 2\n", "c d 1\nd e -2\n"], r"1\.txt:2: a signed network is not offered"),
        (["source,target\na,b\n", "source,target\nb,c\nc,\n"], r"1\.txt:3: an edge needs two"),
        (["source,target\na,b\n", "target,source\nb,c\n"], r"1\.txt: its header is not"),
        (["<graphml></graphml>"], "only edge tables"),
    ],
)
def test_bad_files_are_named(cluster, tmp_path, files, message):
    for number, text in enumerate(files):
        (tmp_path / f"{number}.txt").write_text(text)
    reading = read_on_cluster(tmp_path / "*.txt", cluster.scheduler_address)
    with pytest.raises(gs.InputError, match=message), reading:
        pass
