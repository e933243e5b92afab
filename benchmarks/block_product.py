"""How close the solver's block product comes to this machine's memory bandwidth."""

import timeit

import numpy as np

import graphspec as gs
from benchmarks import inputs
from benchmarks.harness import in_time_units, isolated, markdown_table
from graphspec.linalg.blocks import random_block
from graphspec.runtime.threads import parallel_map, row_chunks
from graphspec.spectral.operator import component_matrix

WIDTH = 32
GRAPHS = ("neighbours_2d", "planted_even")
# Three arrays of this many float64 are far larger than any cache.
STREAM = 2**25


def median_seconds(call):
    return float(np.median(timeit.repeat(call, number=1, repeat=15)))


def bandwidth():
    """Bytes a second in c = a + b on all threads, as STREAM counts them."""
    a, b, c = np.ones((3, STREAM))
    chunks = row_chunks(STREAM, STREAM // 32)
    return (
        3
        * a.nbytes
        / median_seconds(
            lambda: parallel_map(lambda part: np.add(a[part], b[part], out=c[part]), chunks)
        )
    )


def row(name, peak):
    graph = gs.as_graph(inputs.adjacency(name))
    size, rng = graph.n_nodes, np.random.default_rng(0)
    _, operator = component_matrix(graph, np.arange(size), np.ones(size), graph.degrees**-0.5)
    x, y = random_block(size, WIDTH, rng), random_block(size, WIDTH, rng)
    seconds = median_seconds(lambda: operator.product(x, (-1, x), (-1, y), out=y))
    vector = rng.standard_normal(size)
    single = median_seconds(lambda: operator.matrix @ vector)
    # At the least, the matrix and x are read once, and y is read and written.
    least = 8 * (operator.matrix.nnz + size) + 3 * x.nbytes
    uncached = least + (operator.matrix.nnz - size) * x[0].nbytes
    shares = [f"{traffic / seconds / peak:.0%}" for traffic in (least, uncached)]
    return [name, in_time_units(seconds), in_time_units(single), *shares]


def tables():
    peak = isolated(bandwidth)
    header = [
        "Input",
        f"{WIDTH} vectors",
        "SciPy, 1 vector",
        "Share of bandwidth, each byte once",
        "Counting each neighbour's row",
    ]
    rows = [isolated(lambda name=name: row(name, peak)) for name in GRAPHS]
    yield (
        f"### The block product\n\nMemory bandwidth: {peak / 1e9:.0f} GB/s.\n\n"
        + markdown_table(header, rows)
    )
