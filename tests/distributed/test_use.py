"""The command line on a cluster, and the errors that come before any work."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager

import dask.dataframe as dd
import pandas as pd
import psutil
import pytest
from distributed import Client

import graphspec as gs
from graphspec.distributed import connection
from graphspec.distributed.files import read_on_cluster

EDGES = pd.DataFrame({"source": ["a", "b", "d"], "target": ["b", "c", "e"]})


@pytest.fixture
def edge_file(tmp_path):
    EDGES.to_parquet(tmp_path / "edges.parquet")
    return tmp_path / "edges.parquet"


def test_the_command_with_workers_of_its_own(tmp_path):
    graph = gs.planted_partition([100] * 3, degree=12, mixing=0.1, seed=1)
    dd.from_pandas(graph.to_pandas(), 3).to_parquet(
        tmp_path / "edges", write_index=False, compute_kwargs={"scheduler": "sync"}
    )
    arguments = ["edges/*.parquet", "--scheduler", "local", "--threads", "2", "-o", "clusters/"]
    command = [sys.executable, "-m", "graphspec", "analyze", "--json", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    record = json.loads(done.stdout)
    assert (record["graph"]["edges"], record["k"]["chosen"]) == (graph.n_edges, 3)
    (table,) = (tmp_path / "clusters").glob("nodes*")
    assert len(gs.read_partition(table)) == 300


def test_a_local_workers_listens_on_loopback_only(client):
    processes = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [one for process in processes for one in psutil.Process(process).net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_no_scheduler_answers(edge_file, monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        message = f"^{address}: no Dask scheduler answers"
        with pytest.raises(gs.InputError, match=message), read_on_cluster(edge_file, address):
            pass


def test_a_scheduler_without_workers(monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE", 0.3)
    refusal = pytest.raises(gs.InputError, match="no workers")
    with connection.local_workers(0) as empty, Client(empty), refusal:
        gs.components(dd.from_pandas(EDGES))


@contextmanager
def one_worker_altered(client, change, undo):
    worker = [min(client.nthreads())]
    client.run(exec, f"import sys, graphspec; sys.kept = graphspec; {change}", {}, workers=worker)
    try:
        yield worker[0]
    finally:
        client.run(exec, f"import sys; {undo}", {}, workers=worker)


@pytest.mark.parametrize(
    ("change", "undo", "has"),
    [
        (
            "graphspec.__version__ = '9'",
            f"sys.kept.__version__ = '{gs.__version__}'",
            "graphspec 9",
        ),
        ("sys.modules['graphspec'] = None", "sys.modules['graphspec'] = sys.kept", "no graphspec"),
    ],
)
def test_a_worker_without_this_version(client, change, undo, has):
    with one_worker_altered(client, change, undo) as worker:
        refusal = pytest.raises(gs.InputError, match=f"^worker {worker}: it has {has} ")
        with refusal:
            gs.components(dd.from_pandas(EDGES))


def test_a_dask_dataframe_without_a_client():
    with pytest.raises(gs.InputError, match=r"connect a distributed\.Client"):
        gs.components(dd.from_pandas(EDGES))


def test_a_graph_whose_client_has_closed(cluster, edge_file):
    with read_on_cluster(edge_file, cluster.scheduler_address) as graph:
        pass
    with pytest.raises(gs.InputError, match="is closed"):
        gs.components(graph)


@pytest.mark.parametrize(
    "request_",
    [
        gs.laplacian,
        gs.stability,
        lambda edges: gs.refine(edges, [0, 0, 0, 1, 1]),
        lambda edges: gs.cluster(edges, 2, assign="sweep"),
        lambda edges: gs.analyze(edges, stability=3),
        lambda edges: gs.analyze(edges, compare="leiden"),
        lambda edges: gs.compare(edges, others="leiden"),
        lambda edges: gs.write("unwritten.csv", edges),
    ],
)
def test_what_is_not_offered_is_refused_before_a_cluster_is_needed(request_):
    with pytest.raises(gs.InputError, match="not offered on a Dask cluster"):
        request_(dd.from_pandas(EDGES))


def test_reading_options_that_are_not_offered(edge_file):
    reading = read_on_cluster(edge_file, "local", min_weight=2)
    with pytest.raises(gs.InputError, match=r"^min_weight: not offered"), reading:
        pass
