"""How well the defaults find the known groups of point clouds."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import graphspec as gs
from benchmarks import cloud_families
from benchmarks.harness import isolated, markdown_table
from benchmarks.inputs import corpus
from benchmarks.quality import read_rows
from graphspec.points import gaps, method
from graphspec.points.similarity import adaptive

DRAWS = 10
# The rules were tuned on the draws below this seed.
FIRST_SEED = 1000
# No rule was tuned on these.
HELD_OUT = [
    "chainlink",
    "compound",
    "iris",
    "optdigits",
    "pbmc68k_reduced",
    "r15",
    "spiral",
    "unbalance",
    "wingnut",
    "zelnik3",
    "zelnik6",
]
PEERS = {
    "sklearn_knn": "scikit-learn",
    "hdbscan_free_k": "HDBSCAN",
    "eigengap_free_k": "Widest gap",
}


@dataclass(frozen=True)
class Cloud:
    """A table of points, their groups, and the peers' scores."""

    points: Any
    groups: np.ndarray
    baselines: Mapping[str, Any]

    def scores(self) -> tuple[float, float, int]:
        """The adjusted mutual information with k given and with k chosen, and the chosen k."""
        from sklearn.metrics import adjusted_mutual_info_score

        graph, known = gs.similarity_graph(self.points), self.groups != "noise"
        results = gs.cluster(graph, int(self.baselines["k"])), gs.cluster(graph)
        given, chosen = (
            adjusted_mutual_info_score(self.groups[known], each.labels[known]) for each in results
        )
        return given, chosen, results[1].k

    def with_strays(self) -> "Cloud":
        """The same cloud and a pair of noise points, as far beyond its corner as it is wide."""
        values = np.asarray(self.points, dtype=float)
        strays = values.max(axis=0) + np.outer([1, 1.01], np.ptp(values, axis=0))
        groups = np.append(self.groups, ["noise"] * 2)
        return replace(self, points=np.vstack([values, strays]), groups=groups)


def read_clouds(folder: Path) -> dict[str, Cloud]:
    clouds = {}
    for baselines in read_rows(folder / "BASELINES-points.tsv"):
        files = folder / "points" / baselines["name"]
        groups = np.array([row["label"] for row in read_rows(files / "labels.tsv")])
        clouds[baselines["name"]] = Cloud(gs.read_points(files / "points.tsv"), groups, baselines)
    return clouds


def drawn_clouds(family: Any) -> list[Cloud]:
    draws = (family(np.random.default_rng(FIRST_SEED + draw)) for draw in range(DRAWS))
    return [
        Cloud(points, np.where(groups < 0, "noise", groups.astype(str)), {"k": groups.max() + 1})
        for points, groups in draws
    ]


def _means(scores: Any) -> list[str]:
    return [f"{x:.3f}" for x in np.mean(list(scores), axis=0)]


def cloud_table(folder: Path) -> str:
    scores, rows = {}, []
    for name, cloud in read_clouds(folder).items():
        *ours, k = cloud.scores()
        scores[name] = [*ours, *(float(cloud.baselines[peer]) for peer in PEERS)]
        rows.append(
            [name + " *" * (name in HELD_OUT), cloud.baselines["k"], k, *_means([scores[name]])]
        )
    parts = {"Tuning": set(scores) - set(HELD_OUT), "Held out": HELD_OUT, "All": scores}
    for title, names in parts.items():
        rows.append([f"**{title} ({len(names)})**", "", "", *_means(map(scores.get, names))])
    header = ["Cloud", "Groups", "Chosen k", "k given", "k chosen", *PEERS.values()]
    return f"### Point clouds with known groups\n\n{markdown_table(header, rows)}"


def family_table() -> str:
    rows = [
        [
            family.__name__ + " *" * (family in cloud_families.HELD_OUT),
            *_means(cloud.scores()[:2] for cloud in drawn_clouds(family)),
        ]
        for family in (*cloud_families.TUNING, *cloud_families.HELD_OUT)
    ]
    table = markdown_table(["Family", "k given", "k chosen"], rows)
    return f"### Generated clouds, the mean of {DRAWS} draws\n\n{table}"


def ablation_table(folder: Path) -> str:
    clouds = list(read_clouds(folder).values())
    sets = {
        "Corpus": clouds,
        "Small ones with two outliers": [
            one.with_strays() for one in clouds if len(one.groups) < 2000
        ],
        "Rings and spirals": drawn_clouds(cloud_families.rings)
        + drawn_clouds(cloud_families.spirals),
    }
    variants: dict[str, Any] = {
        "The whole method": nullcontext(),
        "No shared neighbours": patch.object(
            adaptive, "_share_in_common", lambda *a: a[-1].fill(1)
        ),
        "No weighting by density": patch.object(method, "DENSITY_POWER", 0),
        "Rows not scaled to length 1": patch.object(method, "unit_rows", lambda rows: rows),
        "Outliers may take a cluster": patch.object(
            method.CloudAuto, "_gap_follows", lambda *_: False
        ),
        "Small clusters cast no doubt": patch.object(gaps, "FULL_SIZE", 1),
        "Plain gaps": patch.object(gaps, "stretched", lambda values: values),
    }
    rows = []
    for title, variant in variants.items():
        with variant:
            means = (_means(each.scores()[:2] for each in some) for some in sets.values())
            rows.append([title, *map(" / ".join, means)])
    table = markdown_table(["Variant", *sets], rows)
    return f"### What each part is worth for clouds, k given / k chosen\n\n{table}"


def cell_table(folder: Path) -> str:
    """Leiden as scanpy runs it, by modularity, and our defaults on the same neighbour graph."""
    import random

    from sklearn.metrics import adjusted_mutual_info_score
    from sklearn.neighbors import kneighbors_graph

    cells = read_clouds(folder)["pbmc68k_reduced"]
    lists = kneighbors_graph(cells.points, 15)
    graph = gs.as_graph(lists.maximum(lists.T))
    random.seed(0)
    runs = (graph.to_igraph().community_leiden("modularity", n_iterations=-1) for _ in range(DRAWS))
    ways = {
        "From the points": [gs.cluster_points(cells.points).labels],
        "From the graph": [gs.cluster(graph).labels],
        f"Leiden on the graph, mean of {DRAWS}": [run.membership for run in runs],
    }
    rows = [
        [
            way,
            f"{np.mean([max(labels) + 1 for labels in found]):g}",
            *_means([adjusted_mutual_info_score(cells.groups, labels)] for labels in found),
        ]
        for way, found in ways.items()
    ]
    return f"### pbmc68k_reduced, k chosen\n\n{markdown_table(['Way', 'k', 'AMI'], rows)}"


def tables() -> Iterator[str]:
    yield isolated(family_table)
    if folder := corpus():
        yield isolated(lambda: cloud_table(folder))
        yield isolated(lambda: cell_table(folder))
        yield isolated(lambda: ablation_table(folder))
