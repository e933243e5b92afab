"""Groups at every scale: LFR graphs beside Infomap, fine modules beside MCL, and a size range."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from scipy import sparse

import graphspec as gs
from benchmarks.harness import isolated, markdown_table
from benchmarks.inputs import cached, corpus
from benchmarks.quality import read_rows
from graphspec.measures.agreement import adjusted_rand_index

LFR_NODES = (3000, 10_000, 50_000, 200_000)
LFR_MIXINGS = (0.1, 0.3, 0.5, 0.6, 0.7)
# The networks of modules that the rules were not tuned on.
HELD_OUT = ("facebook_circles", "yeast_collins", "yeast_gavin")
# The customary overlap score from which a module matches a known group.
MATCH = 0.25


def lfr(n: int, mixing: float, seed: int = 7) -> tuple[sparse.csr_array, np.ndarray]:
    """NetworKit's LFR graph with mean degree 20, largest 50 and groups of 20 to 100; its groups."""

    def build() -> tuple[sparse.csr_array, np.ndarray]:
        import networkit

        networkit.setNumberOfThreads(1)
        networkit.setSeed(seed, False)
        model = networkit.generators.LFRGenerator(n)
        model.generatePowerlawDegreeSequence(20, 50, -2)
        model.generatePowerlawCommunitySizeSequence(20, 100, -1)
        model.setMu(mixing)
        ends = np.array(list(model.generate().iterEdges())).T
        upper = sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(n, n))
        return upper + upper.T, np.array(model.getPartition().getVector())

    return cached(f"lfr-{n}-{mixing}-{seed}", build)


def infomap(adjacency: sparse.csr_array) -> np.ndarray:
    from infomap import Infomap

    model, upper = Infomap(two_level=True, silent=True, seed=1), sparse.triu(adjacency).tocoo()
    model.add_links(zip(upper.row.tolist(), upper.col.tolist(), strict=True))
    model.run()
    modules = model.get_modules()
    return np.array([modules.get(node, 0) for node in range(adjacency.shape[0])])


def lfr_table() -> str:
    cells = {}
    for n, mixing in product(LFR_NODES, LFR_MIXINGS):
        adjacency, groups = lfr(n, mixing)
        found = (
            gs.cluster(adjacency).labels,
            cached(f"lfr-{n}-{mixing}-infomap", lambda a=adjacency: infomap(a)),
        )
        cells[n, mixing] = [adjusted_rand_index(groups, labels) for labels in found]
    rows = [
        [f"{n:,}", *("{:.3f} / {:.3f}".format(*cells[n, mixing]) for mixing in LFR_MIXINGS)]
        for n in LFR_NODES
    ]
    table = markdown_table(["Nodes", *(f"Mixing {mixing}" for mixing in LFR_MIXINGS)], rows)
    return f"### LFR graphs: adjusted Rand index of graphspec / Infomap\n\n{table}"


def known_groups(graph: gs.Graph, path: Path) -> sparse.csr_array:
    """The distinct groups with three or more of the graph's nodes, one a row."""
    row_of = {name: row for row, name in enumerate(graph.nodes)}
    lines = (line.split("\t")[2:] for line in path.read_text(encoding="utf-8").splitlines())
    groups = {tuple(sorted({row_of[name] for name in line if name in row_of})) for line in lines}
    groups = sorted(group for group in groups if len(group) > 2)
    starts = np.cumsum([0, *map(len, groups)])
    return sparse.csr_array(
        (np.ones(starts[-1]), np.concatenate(groups), starts), (len(groups), graph.n_nodes)
    )


def matching(groups: sparse.csr_array, labels: np.ndarray) -> list[float]:
    """The maximum matching ratio, the modules of three or more, and the share that match."""
    from scipy.optimize import linear_sum_assignment

    rows = np.flatnonzero(labels >= 0)
    members = sparse.csc_array(
        (np.ones(len(rows)), (rows, labels[rows])), (len(labels), labels.max() + 1)
    )
    members = members[:, members.sum(axis=0) > 2]
    overlaps = (groups @ members).toarray() ** 2 / groups.sum(axis=1)[:, None] / members.sum(axis=0)
    matched = overlaps[linear_sum_assignment(overlaps, maximize=True)].sum()
    return [matched / groups.shape[0], members.shape[1], np.mean(overlaps.max(axis=0) >= MATCH)]


def mcl(graph: gs.Graph) -> np.ndarray:
    """The program `mcl`, at inflation 2."""
    labels = np.full(graph.n_nodes, -1)
    with tempfile.TemporaryDirectory() as folder:
        edges, found = Path(folder, "edges"), Path(folder, "clusters")
        np.savetxt(edges, np.column_stack(graph.edges()), "%d\t%d\t%g")
        subprocess.run(
            ["mcl", edges, "--abc", "-I", "2", "-o", found], check=True, capture_output=True
        )
        for label, line in enumerate(found.read_text().splitlines()):
            labels[list(map(int, line.split()))] = label
    return labels


def module_table(folder: Path) -> str:
    scores = {}
    for row in read_rows(folder / "BASELINES-modules.tsv"):
        files = folder / "modules" / row["name"]
        graph = gs.read(files / "edges.tsv")
        groups = known_groups(graph, files / "groups.gmt")
        peer = (
            matching(groups, mcl(graph))
            if shutil.which("mcl")
            else [float(row["mcl"]), np.nan, np.nan]
        )
        label = row["name"] + " *" * (row["name"] in HELD_OUT)
        scores[label] = [*matching(groups, gs.cluster(graph, "fine").labels), *peer]
    scores["**Mean**"] = np.mean(list(scores.values()), axis=0)
    formats = ["{:.3f}", "{:,.0f}", "{:.0%}"] * 2
    rows = [[name, *map(str.format, formats, cells)] for name, cells in scores.items()]
    header = [
        "Network",
        "Matching ratio",
        "Modules",
        "That match",
        "MCL's ratio",
        "Its modules",
        "That match",
    ]
    return f"### Fine modules\n\n{markdown_table(header, rows)}"


def size_range(folder: Path) -> str:
    graph = gs.read(folder / "graphs" / "ppi_string_human" / "edges.tsv")
    found = gs.cluster(graph, min_size=10, max_size=300)
    share = np.mean(found.labels[graph.components.labels == 0] >= 0)
    held = f"{found.k} clusters hold {share:.1%} of the largest component"
    return f"ppi_string_human with sizes of 10 to 300: {held}."


def tables() -> Iterator[str]:
    if folder := corpus():
        yield isolated(lambda: module_table(folder))
        yield isolated(lambda: size_range(folder))
    yield isolated(lfr_table)
