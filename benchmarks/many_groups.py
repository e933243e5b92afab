"""The time to find many small groups with k chosen, against Infomap and Leiden."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import graphspec as gs
from benchmarks.harness import Job, Table
from benchmarks.scales import infomap, lfr
from graphspec.measures.agreement import adjusted_rand_index

GRAPHS = ((3000, 0.3), (10_000, 0.5), (50_000, 0.3), (50_000, 0.6))
# An answer is right if its adjusted Rand index with the planted groups is at least this.
RIGHT = 0.95


def ours(n: int, mixing: float) -> Callable[[], Any]:
    adjacency = lfr(n, mixing)[0]
    return lambda: gs.cluster(adjacency).labels


def by_infomap(n: int, mixing: float) -> Callable[[], Any]:
    return partial(infomap, lfr(n, mixing)[0])


def by_leiden(n: int, mixing: float) -> Callable[[], Any]:
    graph = gs.as_graph(lfr(n, mixing)[0]).to_igraph()
    return lambda: np.array(graph.community_leiden("modularity").membership)


def check(n: int, mixing: float, labels: Any, _: Any) -> tuple[bool, str]:
    index = adjusted_rand_index(lfr(n, mixing)[1], labels)
    return index >= RIGHT, f"ARI {index:.2f}"


def job(n: int, mixing: float) -> Job:
    peers = {"Leiden": partial(by_leiden, n, mixing), "Infomap": partial(by_infomap, n, mixing)}
    label = f"{n:,} nodes, mixing {mixing}"
    return Job(label, partial(ours, n, mixing), partial(check, n, mixing), peers)


def tables() -> Iterator[Table]:
    yield Table("LFR graphs, with k chosen", [job(*graph) for graph in GRAPHS])
