"""Signed, two-mode and directed networks: the corpus's known groups, and a million edges."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

import graphspec as gs
from benchmarks.harness import Job, Table, isolated, markdown_table
from benchmarks.inputs import corpus
from benchmarks.quality import read_rows
from graphspec.graph.edge_list import EdgeList
from graphspec.measures.agreement import adjusted_rand_index

# The networks that the methods were not designed on.
HELD_OUT = ("gahuku_gama", "stocks_2008", "senate_votes", "olympics_follows")
# The other directed networks' known groups are communities.
WITH_ROLES = ("florida_bay", "mushroom_body_left")
KINDS = ("plain", "signed", "two-mode", "directed")
NODES, EDGES, GROUP_COUNTS = 100_000, 1_000_000, (8, 40)


def quality_table(folder: Path, kind: str) -> str:
    from sklearn.metrics import adjusted_mutual_info_score

    scores, chosen, baselines = {}, {}, read_rows(folder / f"BASELINES-{kind}.tsv")
    peers = list(baselines[0])[2:]
    for row in baselines:
        files = folder / kind / row["name"]
        graph = gs.read(files / "edges.tsv", **({"two_mode": True} if kind == "twomode" else {}))
        known = {one["node"]: one["label"] for one in read_rows(files / "labels.tsv")}
        rows = [at for at, name in enumerate(graph.nodes) if str(name) in known]
        groups = [known[str(graph.nodes[at])] for at in rows]
        method = "roles" if kind == "directed" else "auto"
        found = [gs.cluster(graph, k, method=method) for k in (int(row["k"]), "auto")]
        label = row["name"] + " *" * (row["name"] in HELD_OUT)
        scores[label] = [adjusted_mutual_info_score(groups, one.labels[rows]) for one in found]
        scores[label] += [float(row[peer]) for peer in peers]
        chosen[label] = f"{row['k']}, {found[1].k}"
    counted = [one for name, one in scores.items() if kind != "directed" or name in WITH_ROLES]
    scores["**Mean of the first two**" if kind == "directed" else "**Mean**"] = np.mean(counted, 0)
    lines = [
        [name, chosen.get(name, ""), *(f"{one:.3f}" for one in cells)]
        for name, cells in scores.items()
    ]
    header = ["Network", "k known, chosen", "k given", "k chosen", *peers]
    return f"### {kind}/: adjusted mutual information\n\n{markdown_table(header, lines)}"


def planted(kind: str, k: int, n: int = NODES, m: int = EDGES, noise: float = 0.3) -> gs.Graph:
    """A graph of m listed edges, with node i in group i % k. A share `noise` is random.

    The others stay in their group, or if directed go on to the next. If signed, half are foes.
    """
    rng, groups = np.random.default_rng(0), np.arange(n) % k
    source, target = rng.integers(n, size=(2, m))
    sides = np.arange(n) >= n // k // 4 * k if kind == "two-mode" else None
    if sides is not None:
        first = int(np.sum(~sides))
        source, target = rng.integers(first, size=m), rng.integers(first, n, size=m)
    random, hostile = rng.random(m) < noise, (rng.random(m) < 1 / 2) & (kind == "signed")
    step = np.where(hostile, rng.integers(1, k, m), int(kind == "directed"))
    target = np.where(random, target, target - groups[target] + (groups[source] + step) % k)
    weight = np.where(hostile, -1.0, 1.0) if kind == "signed" else None
    edges = EdgeList(np.arange(n), source, target, weight, directed=kind == "directed", sides=sides)
    return edges.to_graph()


def ours(kind: str, groups: int, k: int | str):
    graph, method = planted(kind, groups), "roles" if kind == "directed" else "auto"
    # A copy has nothing cached from the call before.
    fresh = partial(gs.Graph, graph.adjacency, graph.names, origin=graph.origin)
    return lambda: gs.cluster(fresh(), k, method=method).labels


def by_arpack(kind: str, k: int, tol: float):
    """The usual recipe: normalise, take k vectors, scale the rows, and run k-means."""
    from scipy.sparse.linalg import eigsh, svds
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize

    graph = planted(kind, k)
    matrix = graph.arcs if kind == "directed" else graph.adjacency
    if kind == "two-mode":
        matrix = matrix[~graph.sides][:, graph.sides]

    def run() -> np.ndarray:
        left, right = (sparse.diags_array(abs(matrix).sum(axis).clip(1) ** -0.5) for axis in (1, 0))
        scaled = left @ matrix @ right
        if kind in ("plain", "signed"):
            rows = eigsh(scaled, k - (kind == "signed"), which="LA", tol=tol)[1]
        else:
            u, _, vt = svds(scaled, k, tol=tol, random_state=0)
            rows = (np.vstack if kind == "two-mode" else np.hstack)([u, vt.T])
        return KMeans(k, n_init=10, random_state=0).fit_predict(normalize(rows))

    return run


def check(k: int, labels: np.ndarray, _: np.ndarray) -> tuple[bool, str]:
    agreement = adjusted_rand_index(np.arange(NODES) % k, labels)
    return agreement > 0.9, f"ARI {agreement:.3f}"


def job(kind: str, k: int) -> Job:
    peer = {f"tol {tol:g}": partial(by_arpack, kind, k, tol) for tol in (1e-2, 1e-4)}
    return Job(kind, partial(ours, kind, k, k), partial(check, k), {"ARPACK and KMeans": peer})


def tables() -> Iterator[str | Table]:
    if folder := corpus():
        for kind in ("signed", "twomode", "directed"):
            yield isolated(partial(quality_table, folder, kind))

    for k in GROUP_COUNTS:
        yield Table(f"A million edges in {k} groups, k given", (job(kind, k) for kind in KINDS))
        chosen = (Job(kind, partial(ours, kind, k, "auto"), partial(check, k)) for kind in KINDS)
        yield Table(f"A million edges in {k} groups, k chosen", chosen)
