"""From a file to a graph in memory, beside networkx and igraph."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Job, Table
from benchmarks.inputs import cached_file

EDGES_PER_NODE = 10
EDGES = 1_000_000
GRAPHML_EDGES = 200_000
SCALING = (100_000, 1_000_000, 10_000_000)
# The pattern of a node's name, and whether edges have weights.
KINDS = {
    "numeric names": ("{}", False),
    "numeric names, weights": ("{}", True),
    "text names": ("ENSP{:011d}", False),
    "text names, weights": ("ENSP{:011d}", True),
}

Answer = tuple[int, int]


def tables() -> Iterator[Table | str]:
    jobs = [_edge_list_job(kind) for kind in KINDS]
    yield Table(f"Reading an edge list of {EDGES:,} edges", jobs)
    yield Table(f"Reading GraphML of {GRAPHML_EDGES:,} edges", [_graphml_job()])
    yield Table(f"Reading Pajek and Matrix Market of {EDGES:,} edges", [_pajek_job(), _mtx_job()])
    for kind in ("numeric names", "text names"):
        sizes = [
            Job(f"{m:,} edges", _ours(_edge_list(kind, m)), _has(m), warm_up=m <= EDGES)
            for m in SCALING
        ]
        yield Table(f"Reading ever larger edge lists, {kind}", sizes)


def _edge_list_job(kind: str) -> Job:
    pattern, weighted = KINDS[kind]
    path = _edge_list(kind, EDGES)
    # Read_Edgelist is igraph's fastest reader, but takes only unweighted lists of indices.
    method = "Read_Edgelist" if pattern == "{}" and not weighted else "Read_Ncol"
    peers = {
        "igraph": _igraph(path, method, directed=False),
        "networkx": _networkx(path, "read_weighted_edgelist" if weighted else "read_edgelist"),
    }
    return Job(kind, _ours(path), _has(EDGES), peers, hopeless=math.inf)


def _graphml_job() -> Job:
    path = partial(cached_file, f"reading-{GRAPHML_EDGES}.graphml", _write_graphml)
    peers = {"networkx": _networkx(path, "read_graphml"), "igraph": _igraph(path, "Read_GraphML")}
    return Job(
        "weights, a node attribute", _ours(path), _has(GRAPHML_EDGES), peers, hopeless=math.inf
    )


def _pajek_job() -> Job:
    n = EDGES // EDGES_PER_NODE
    top = f"*Vertices {n}\n" + "".join(f'{i} "v{i}"\n' for i in range(1, n + 1)) + "*Edges\n"
    path = _numbered_from_one("net", top)
    peers = {"igraph": _igraph(path, "Read_Pajek")}
    return Job("Pajek, labels, weights", _ours(path), _has(EDGES), peers, hopeless=math.inf)


def _mtx_job() -> Job:
    n = EDGES // EDGES_PER_NODE
    top = f"%%MatrixMarket matrix coordinate real general\n{n} {n} {EDGES}\n"
    return Job("Matrix Market", _ours(_numbered_from_one("mtx", top)), _has(EDGES))


def _numbered_from_one(ending: str, top: str) -> Callable[[], Path]:
    def write(path: Path) -> None:
        source, target, weight = _random_edges(EDGES)
        columns = (part.tolist() for part in (source + 1, target + 1, weight))
        path.write_text(top + "".join(map("{} {} {}\n".format, *columns)))

    return partial(cached_file, f"reading-{EDGES}.{ending}", write)


def _has(edges: int) -> Callable[[Answer, Answer], bool]:
    return lambda answer, _: answer == (edges // EDGES_PER_NODE, edges)


def _ours(path: Callable[[], Path]) -> Callable[[], Callable[[], Answer]]:
    def setup() -> Callable[[], Answer]:
        import graphspec as gs

        read, file = gs.read, path()
        return lambda: ((graph := read(file)).n_nodes, graph.n_edges)

    return setup


def _igraph(path: Callable[[], Path], method: str, **options: Any) -> Callable[[], Any]:
    def setup() -> Callable[[], Answer]:
        import igraph

        read, file = getattr(igraph.Graph, method), str(path())
        return lambda: ((graph := read(file, **options)).vcount(), graph.ecount())

    return setup


def _networkx(path: Callable[[], Path], function: str) -> Callable[[], Any]:
    def setup() -> Callable[[], Answer]:
        import networkx

        read, file = getattr(networkx, function), path()
        return lambda: (len(graph := read(file)), graph.number_of_edges())

    return setup


def _random_edges(count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Distinct edges in random order, the worst for caches. Every node has some."""
    rng, n = np.random.default_rng(0), count // EDGES_PER_NODE
    source = np.arange(n).repeat(EDGES_PER_NODE)
    span = (n // 2 - 1) // EDGES_PER_NODE
    steps = 1 + span * (np.arange(count) % EDGES_PER_NODE) + rng.integers(span, size=count)
    order, renamed = rng.permutation(count), rng.permutation(n)
    weight = rng.integers(1, 1000, size=count) / 1000
    return renamed[source][order], renamed[(source + steps) % n][order], weight


def _edge_list(kind: str, count: int) -> Callable[[], Path]:
    pattern, weighted = KINDS[kind]
    line = f"{pattern} {pattern}{' {}' * weighted}\n"

    def write(path: Path) -> None:
        with path.open("w") as file:
            file.writelines(map(line.format, *(part.tolist() for part in _random_edges(count))))

    return partial(cached_file, f"reading-{kind}-{count}.txt".replace(" ", "-"), write)


def _write_graphml(path: Path) -> None:
    import networkx

    graph = networkx.Graph()
    edges = zip(*(part.tolist() for part in _random_edges(GRAPHML_EDGES)), strict=True)
    graph.add_weighted_edges_from(edges)
    networkx.set_node_attributes(graph, {node: f"group {node % 7}" for node in graph}, "group")
    networkx.write_graphml(graph, path)
