"""How well the defaults find known groups in networks, and the number of planted ones."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np

import graphspec as gs
from benchmarks.harness import isolated, markdown_table
from benchmarks.inputs import corpus
from graphspec.clustering.methods import communities, verdict
from graphspec.measures.agreement import adjusted_rand_index

PEERS = {
    "sklearn": "scikit-learn",
    "scikit_network": "scikit-network",
    "leiden_free_k": "Leiden",
    "infomap_free_k": "Infomap",
    "eigengap_free_k": "Widest gap",
}
# Scores differ by a few thousandths from seed to seed, which is as much as some parts are worth.
SEEDS = range(4)
# The networks that the rules were not tuned on.
HELD_OUT = (
    "acm_papers", "airports_world", "eurosis", "newsgroups_3", "newsgroups_5a", "senate_covoting",
    "twitter_olympics",
)  # fmt: skip
GROUP_COUNTS = (2, 3, 5, 10, 20, 40, 60)
DRAWS = 10


@dataclass(frozen=True)
class Network:
    """A whole network, the rows of its largest component, their groups, and the peers' scores."""

    graph: gs.Graph
    rows: np.ndarray
    groups: list[str]
    baselines: dict[str, str]

    def score(self, labels: np.ndarray) -> float:
        """The adjusted mutual information with the known groups."""
        from sklearn.metrics import adjusted_mutual_info_score

        return adjusted_mutual_info_score(self.groups, labels[self.rows])

    def clusterings(self, **options: Any) -> list[tuple[gs.Clustering, gs.Clustering]]:
        """For each seed, the result with the true k given and with k chosen."""
        chosen = (gs.cluster(self.graph, seed=seed, **options) for seed in SEEDS)
        return [(one.at(int(self.baselines["k"])), one) for one in chosen]

    def mean_scores(self, runs: list[tuple[gs.Clustering, gs.Clustering]]) -> list[float]:
        """The mean over the seeds, with k given and with k chosen."""
        return [mean(self.score(one.labels) for one in side) for side in zip(*runs, strict=True)]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_networks(folder: Path) -> dict[str, Network]:
    networks = {}
    for baselines in read_rows(folder / "BASELINES-networks.tsv"):
        files = folder / "networks" / baselines["name"]
        graph = gs.read(files / "edges.tsv")
        group = {row["node"]: row["label"] for row in read_rows(files / "labels.tsv")}
        rows = np.flatnonzero(gs.components(graph).labels == 0)
        groups = [group[graph.nodes[row]] for row in rows]
        networks[baselines["name"]] = Network(graph, rows, groups, baselines)
    return networks


def held_out(names: Sequence[str]) -> list[str]:
    """Every third name in sorted order: the inputs that rules are not tuned on."""
    return sorted(names)[2::3]


def summary_rows(
    scores: Mapping[str, Sequence[float]], aside: Sequence[str] = ()
) -> dict[str, list[str]]:
    """Each column's mean over the tuning inputs, the held-out ones, and all."""
    aside = aside or held_out(list(scores))
    parts = {
        "Tuning": [name for name in scores if name not in aside],
        "Held out": aside,
        "All": list(scores),
    }
    return {
        f"{title} ({len(names)})": [f"{x:.3f}" for x in np.mean([scores[n] for n in names], axis=0)]
        for title, names in parts.items()
    }


def score_table(
    noun: str, peers: dict[str, str], results: dict[str, tuple[dict[str, str], float, float, int]]
) -> str:
    """For each name: its baselines, our scores with k given and with k chosen, and that k."""
    scores, rows = {}, []
    for name, (baselines, given, chosen, k) in results.items():
        scores[name] = [given, chosen, *(float(baselines[peer]) for peer in peers)]
        label = name + " *" * (name in held_out(list(results)))
        rows.append([label, baselines["k"], k, *(f"{x:.3f}" for x in scores[name])])
    rows += [[f"**{title}**", "", "", *means] for title, means in summary_rows(scores).items()]
    header = [noun, "Groups", "Chosen k", "k given", "k chosen", *peers.values()]
    return markdown_table(header, rows)


def network_table(folder: Path) -> str:
    scores, rows = {}, []
    for name, network in read_networks(folder).items():
        runs = network.clusterings(candidates=True)
        best = mean(
            max(network.score(each.labels) for each in one.choice.candidates) for _, one in runs
        )
        steadiness = [
            mean(adjusted_rand_index(a.labels, b.labels) for a, b in combinations(side, 2))
            for side in zip(*runs, strict=True)
        ]
        peers = [float(network.baselines[peer]) for peer in PEERS]
        scores[name] = [*network.mean_scores(runs), best, *steadiness, *peers]
        counts = network.baselines["k"], runs[0][1].k
        rows.append(
            [name + " *" * (name in HELD_OUT), *counts, *(f"{x:.3f}" for x in scores[name])]
        )
    summary = summary_rows(scores, HELD_OUT)
    rows += [[f"**{title}**", "", "", *means] for title, means in summary.items()]
    ours = "k given", "k chosen", "Best candidate", "Seeds agree, k given", "Seeds agree, k chosen"
    header = ["Network", "Groups", "Chosen k", *ours, *PEERS.values()]
    return f"### Networks with known groups\n\n{markdown_table(header, rows)}"


def ablation_table(folder: Path) -> str:
    networks = read_networks(folder)
    variants: dict[str, Any] = {
        "The whole method": nullcontext(),
        "Raw weights": patch.object(communities, "tamed", _only_scaled),
        "No regularisation": patch.object(communities, "REGULARIZATION", 0.0),
        "Only k + 1 eigenvectors": patch.object(communities, "VECTORS_A_CUT", 1),
        "Eigenvectors not weighted": patch.object(communities, "WALK_STEPS", 0),
        "No averaging with the neighbours": patch.object(communities, "SMOOTHING_ROUNDS", 0),
        "No moves of single nodes": patch.object(
            communities.Communities, "refined", lambda _, labels: labels
        ),
        "No cost for a larger k": patch.object(verdict, "DOUBLING_COST", 0.0),
    }
    rows = []
    for title, variant in variants.items():
        with variant:
            scores = {name: one.mean_scores(one.clusterings()) for name, one in networks.items()}
        summary = summary_rows(scores, HELD_OUT)
        rows.append([title, *(" / ".join(means) for means in summary.values())])
    title = "What each part is worth: k given / k chosen"
    return f"### {title}\n\n{markdown_table(['Variant', *summary], rows)}"


def _only_scaled(graph: gs.Graph) -> gs.Graph:
    return graph.reweighted(lambda weights: weights / weights.mean())


def planted_table() -> str:
    rows = []
    for spread, exponent in product((1, 4), (None, 2.5)):
        exact = []
        for k in GROUP_COUNTS:
            sizes = np.geomspace(100 / spread**0.5, 100 * spread**0.5, k).astype(int).tolist()
            draws = (
                gs.planted_partition(sizes, degree=16, mixing=0.15, exponent=exponent, seed=seed)
                for seed in range(DRAWS)
            )
            exact.append(sum(gs.cluster(graph).k == k for graph in draws))
        sizes_are = "equal" if spread == 1 else f"1 to {spread}"
        rows.append([sizes_are, "power law" if exponent else "even", *exact])
    header = ["Sizes", "Degrees", *(f"{k} groups" for k in GROUP_COUNTS)]
    title = f"Planted partitions: draws of {DRAWS} with the exact k"
    return f"### {title}\n\n{markdown_table(header, rows)}"


def random_table() -> str:
    sizes, draws, rows = (30, 100, 1000, 10_000), 2 * DRAWS, []
    for degree in (8, 12, 25):
        ones = [
            sum(
                gs.cluster(gs.erdos_renyi(n, degree / (n - 1), seed=seed)).k == 1
                for seed in range(draws)
            )
            for n in sizes
        ]
        rows.append([degree, *ones])
    header = ["Mean degree", *(f"{n:,} nodes" for n in sizes)]
    return f"### Erdős–Rényi graphs: draws of {draws} with k = 1\n\n{markdown_table(header, rows)}"


def tables() -> Iterator[str]:
    if folder := corpus():
        yield isolated(lambda: network_table(folder))
        yield isolated(lambda: ablation_table(folder))
    yield isolated(planted_table)
    yield isolated(random_table)
