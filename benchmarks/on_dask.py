"""The same job on one machine and on Dask workers that share its cores."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
from pyarrow import parquet

import graphspec as gs
from benchmarks.harness import in_time_units, isolated, markdown_table
from benchmarks.inputs import cached_file
from benchmarks.processes import peak_bytes
from graphspec.measures.agreement import adjusted_rand_index
from graphspec.runtime.limits import usable_cpus

GROUPS = 25
MIXING = 0.2
ROW_GROUP = 1_000_000


@dataclass(frozen=True)
class Case:
    """A planted partition, and the cluster and the job for it."""

    title: str
    nodes: int
    edges: int
    weighted: bool
    workers: int
    memory_limit: float
    job: Callable[[gs.Graph], Any]


def whole_analysis(graph: gs.Graph) -> tuple[Any, Any]:
    result = gs.analyze(graph, refine=False)
    return result.labels, result.spectrum.values


def clusters(graph: gs.Graph) -> tuple[Any, Any]:
    result = gs.cluster(graph, GROUPS, refine=False)
    return result.labels, result.ncut


CASES = [
    Case("`analyze`", 500_000, 20_000_000, False, max(usable_cpus(), 2), 4e9, whole_analysis),
    # Held in blocks, these edges take 1.68 GB: more than any one worker may use.
    Case("`cluster`", 500_000, 70_000_000, True, 4, 1.5e9, clusters),
]


def write_edges(case: Case, path: Path) -> None:
    rng, size = np.random.default_rng(0), case.nodes // GROUPS
    names = rng.permutation(case.nodes)

    def row_group() -> pa.Table:
        source, anyone = rng.integers(case.nodes, size=(2, ROW_GROUP))
        inside = source // size * size + anyone % size
        target = np.where(rng.random(ROW_GROUP) < MIXING, anyone, inside)
        weights = {"weight": rng.uniform(1, 2, ROW_GROUP)} if case.weighted else {}
        return pa.table({"source": names[source], "target": names[target], **weights})

    first = row_group()
    with parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for _ in range(case.edges // ROW_GROUP - 1):
            writer.write_table(row_group())


def on_one_machine(case: Case, path: Path) -> dict[str, Any]:
    start = time.perf_counter()
    graph = gs.read(path)
    loaded = time.perf_counter() - start
    answer = case.job(graph)
    seconds = time.perf_counter() - start
    return {"loading": loaded, "seconds": seconds, "answer": answer, "client": peak_bytes()}


def on_a_cluster(case: Case, path: Path) -> dict[str, Any]:
    from graphspec.distributed.connection import local_workers
    from graphspec.distributed.files import read_on_cluster

    with local_workers(case.workers, memory_limit=case.memory_limit) as cluster:
        start = time.perf_counter()
        with read_on_cluster(path, cluster.scheduler_address) as graph:
            loaded = time.perf_counter() - start
            processes = set(graph.held.client.nthreads())
            answer = case.job(graph)
            seconds = time.perf_counter() - start
            peaks = graph.held.client.run(peak_bytes)
            assert set(peaks) == processes, "a worker was restarted, so its peak is not known"
            measured = {"loading": loaded, "seconds": seconds, "answer": answer}
            measured |= {"client": peak_bytes(), "worker": max(peaks.values())}
            return measured | {"moved": bytes_a_product(graph)}


def bytes_a_product(graph: Any) -> float:
    """What crosses the loopback interface for one product with 32 float32 vectors."""
    from graphspec.distributed import tasks

    def traffic() -> int:
        interfaces = psutil.net_io_counters(pernic=True).items()
        return sum(counts.bytes_sent for name, counts in interfaces if name.startswith("lo"))

    vectors, amounts = tasks.Aligned(np.ones((graph.n_nodes, 32), np.float32)), []
    for _ in range(3):
        before = traffic()
        graph.held.call(tasks.product, vectors, 1.0)
        amounts.append(traffic() - before)
    return float(np.median(amounts))


def warm_up() -> None:
    """Compile whatever is not yet cached, on a graph that takes the same paths."""
    case = Case("", 50_000, ROW_GROUP, True, 2, 4e9, whole_analysis)
    path = cached_file("dask-warm-up.parquet", partial(write_edges, case))
    isolated(partial(on_one_machine, case, path))
    isolated(partial(on_a_cluster, replace(case, job=clusters), path))


def row(case: Case) -> list[str]:
    path = cached_file(f"dask-{case.nodes}-{case.edges}.parquet", partial(write_edges, case))
    here, there = (isolated(partial(run, case, path)) for run in (on_one_machine, on_a_cluster))
    (labels, values), (their_labels, their_values) = here["answer"], there["answer"]
    agreement = isolated(partial(adjusted_rand_index, labels, their_labels))
    assert agreement > 0.99 and np.allclose(values, their_values, rtol=2e-4), "the answers differ"

    def times(run: dict[str, Any]) -> str:
        return f"{in_time_units(run['seconds'])} ({in_time_units(run['loading'])})"

    sizes = here["client"], there["client"], there["worker"], there["moved"]
    return [
        f"{case.title}, {case.nodes:,} nodes, {case.edges:,} {'weighted ' * case.weighted}edges",
        f"{case.workers} of {case.memory_limit / 1e9:g} GB",
        times(here),
        times(there),
        f"{there['seconds'] / here['seconds']:.1f}×",
        *(f"{size / 1e6:,.0f} MB" for size in sizes),
    ]


def tables() -> Iterator[str]:
    warm_up()
    header = ["Job, from a Parquet file", "Workers", "One machine (loading)", "Cluster (loading)"]
    header += ["Slowdown", "Peak, one machine", "Peak, client", "Peak, worker", "Moved a product"]
    yield f"### On Dask, single runs\n\n{markdown_table(header, map(row, CASES))}"
