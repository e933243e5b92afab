"""The group round three seeds, beside igraph's personalised PageRank with a sweep."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

import graphspec as gs
from benchmarks.harness import Job, Table, isolated, markdown_table
from benchmarks.inputs import corpus
from graphspec.io.annotations import read_annotations

SEEDS, SMALLEST_GROUP = 3, 6
# A long sweep runs on into larger groups than the known ones, and scores far lower.
SWEPT = 20
QUERIES = 10

Search = Callable[[np.ndarray], set[Any]]


def by_around(graph: gs.Graph) -> Search:
    return lambda rows: set(gs.around(graph, graph.names.take(rows).tolist()).nodes)


def by_pagerank(graph: gs.Graph) -> Search:
    network, degrees = graph.to_igraph(), graph.degrees
    weights = "weight" if graph.weighted else None

    def search(rows: np.ndarray) -> set[Any]:
        ranks = network.personalized_pagerank(reset_vertices=rows.tolist(), weights=weights)
        density = np.array(ranks) / degrees
        density[rows] = np.inf
        first = np.argpartition(-density, SWEPT)[:SWEPT]
        first = first[np.argsort(-density[first])]
        inner = 2 * np.tril(graph.adjacency[first][:, first].toarray()).sum(axis=1).cumsum()
        kept = (inner / degrees[first].cumsum())[SEEDS - 1 :].argmax() + SEEDS
        return set(graph.names.take(first[:kept]).tolist())

    return search


def scores(folder: Path) -> list[Any]:
    """The distinct known groups, cut to the network, and each method's mean F1 with them."""
    graph, rng = gs.read(folder / "edges.tsv"), np.random.default_rng(0)
    members = read_annotations(graph, folder / "groups.gmt").has.T.tolil().rows
    groups = sorted({tuple(rows) for rows in members if len(rows) >= SMALLEST_GROUP})
    seeds = [rng.choice(group, SEEDS, replace=False) for group in groups]
    known = [set(graph.names.take(group).tolist()) for group in groups]

    def f1(search: Search) -> float:
        pairs = zip(map(search, seeds), known, strict=True)
        return mean(2 * len(found & group) / (len(found) + len(group)) for found, group in pairs)

    return [len(groups), f1(by_around(graph)), f1(by_pagerank(graph))]


def quality_table(folder: Path) -> str:
    found = {each.name: scores(each) for each in sorted((folder / "modules").iterdir())}
    counts, *f1s = np.array(list(found.values())).T
    found["**Mean of the networks**"] = ["", *(f1.mean() for f1 in f1s)]
    found["Mean of the groups"] = [int(counts.sum()), *(f1 @ counts / counts.sum() for f1 in f1s)]
    rows = [[name, count, *(f"{f1:.3f}" for f1 in two)] for name, (count, *two) in found.items()]
    table = markdown_table(["Network", "Groups", "graphspec", "PageRank and sweep"], rows)
    return f"### F1 with the known group, from three of its members\n\n{table}"


def queries(path: Path, method: Callable[[gs.Graph], Search]) -> Callable[[], list[int]]:
    """Each query's seeds are a random node and two of its neighbours."""
    graph, rng = gs.read(path), np.random.default_rng(0)
    nodes = rng.choice(np.flatnonzero(graph.degrees >= SEEDS), QUERIES)
    others = (rng.choice(graph.adjacency[[node]].indices, SEEDS - 1, False) for node in nodes)
    seeds = [np.append(node, two) for node, two in zip(nodes, others, strict=True)]
    search = method(graph)
    return lambda: [len(search(rows)) for rows in seeds]


def tables() -> Iterator[Table | str]:
    if folder := corpus():
        yield isolated(lambda: quality_table(folder))
        path = folder / "graphs/collab_dblp/edges.tsv"
        job = Job(
            "collab_dblp",
            ours=partial(queries, path, by_around),
            peers={"igraph's PageRank and a sweep": partial(queries, path, by_pagerank)},
            check=lambda sizes, _: (min(sizes) >= SEEDS, f"{mean(sizes):.0f} nodes an answer"),
        )
        yield Table(f"{QUERIES} queries of three seeds", [job])
