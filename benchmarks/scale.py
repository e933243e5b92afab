"""Awkward shapes, and the growth of time and memory from 1 to 100 million edges."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import graphspec as gs
from benchmarks.harness import Job, Table
from benchmarks.processes import Setup
from graphspec.graph.edge_list import EdgeList
from graphspec.measures.agreement import adjusted_rand_index

MILLION = 1_000_000
GROUPS = 10
MEAN_DEGREE = 20
MIXING = 0.2


def path(n: int) -> Any:
    return sparse.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1])


def path_values(n: int) -> Any:
    return 4 * np.sin(np.pi * np.arange(n) / (2 * n)) ** 2


def star() -> Any:
    leaves = np.arange(1, MILLION)
    return EdgeList(np.arange(MILLION), 0 * leaves, leaves).to_graph()


def crumbs() -> Any:
    """200,000 paths of three nodes and 100,000 of four."""
    kinds = [sparse.kron(sparse.eye_array(100_000 * many), path(n)) for many, n in ((2, 3), (1, 4))]
    return sparse.block_diag(kinds)


# Each shape's components, and the non-zero eigenvalues of its L = D - W in rising order.
SHAPES: dict[str, tuple[Callable[[], Any], int, Callable[[], Any]]] = {
    "path of 1,000,000": (lambda: path(MILLION), 1, lambda: path_values(MILLION)[1:]),
    "star of 1,000,000": (star, 1, lambda: np.ones(20)),
    "1000 × 1000 grid": (
        lambda: sparse.kronsum(path(1000), path(1000)),
        1,
        lambda: np.sort(np.add.outer(path_values(1000), path_values(1000)), axis=None)[1:],
    ),
    "1,000,000 nodes in 300,000 components": (crumbs, 300_000, lambda: path_values(4)[[1] * 20]),
    "5,000 nodes, fully connected": (lambda: 1 - np.eye(5000), 1, lambda: np.full(20, 5000)),
}


def warmed(setup: Setup) -> Setup:
    """Load the kernels on a small graph, since a trial run would double these long jobs."""

    def prepared() -> Callable[[], Any]:
        gs.analyze(gs.planted_partition([3000] * GROUPS, degree=MEAN_DEGREE, mixing=MIXING), n=2)
        return setup()

    return prepared


def shape_job(label: str) -> Job:
    make, components, values = SHAPES[label]

    def setup() -> Callable[[], Any]:
        graph = gs.as_graph(make())

        def call() -> Any:
            result = gs.analyze(graph, laplacian="unnormalized")
            return result.components.count, result.multiplicity.verdict, result.spectrum.values

        return call

    def check(answer: Any, _: Any) -> bool:
        close = np.allclose(answer[2], values()[:20], rtol=1e-4, atol=4e-14)
        return answer[:2] == (components, "holds") and close

    return Job(label, warmed(setup), check, limit=120, warm_up=False, runs=1)


def planted_job(label: str, edges: int, groups: int) -> Job:
    """From two arrays of ends, with each group's nodes scattered, to clusters and their cuts."""
    n = 2 * edges // MEAN_DEGREE

    def setup() -> Callable[[], Any]:
        rng = np.random.default_rng(0)
        source, target = rng.integers(n, size=(2, edges), dtype=np.int32)
        inner = slice(int(MIXING * edges), None)
        target[inner] += source[inner] % groups - target[inner] % groups
        return lambda: gs.cluster(EdgeList(np.arange(n), source, target).to_graph(), groups).labels

    def check(labels: Any, _: Any) -> tuple[bool, str]:
        agreement = adjusted_rand_index(labels, np.arange(n) % groups)
        return agreement > 0.99, f"ARI {agreement:.3f}"

    return Job(label, warmed(setup), check, limit=600, warm_up=False, runs=1)


def tables() -> Iterator[Table]:
    yield Table("`analyze` on hard shapes, single runs", map(shape_job, SHAPES))
    sized = partial(planted_job, groups=GROUPS)
    jobs = [sized(f"{size} million edges, k = 10", size * MILLION) for size in (1, 10, 100)]
    jobs.append(planted_job("2 million edges, k = 200", 2 * MILLION, 200))
    yield Table("From listed edges to clusters, mean degree 20, single runs", jobs)
