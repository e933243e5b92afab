"""How well the defaults find the known groups of point clouds."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import graphspec as gs
from benchmarks.harness import isolated, markdown_table
from benchmarks.inputs import corpus
from benchmarks.quality import read_rows, score_table, summary_rows
from graphspec.clustering.methods.textbook import Method
from graphspec.points import gaps as cloud_gaps
from graphspec.points import method as cloud
from graphspec.points import method as cloud_clusterer
from graphspec.points.similarity import adaptive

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
    baselines: dict[str, str]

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
        values = self.points.to_numpy(dtype=float)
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


def cloud_table(folder: Path) -> str:
    results = {name: (each.baselines, *each.scores()) for name, each in read_clouds(folder).items()}
    return f"### Point clouds with known groups\n\n{score_table('Cloud', PEERS, results)}"


def ablation_table(folder: Path) -> str:
    clouds = read_clouds(folder)
    variants: dict[str, Any] = {
        "The whole method": nullcontext(),
        "Neighbour weights of 1": patch.object(adaptive, "WEAKEST_EDGE", 1.0),
        "No weighting by density": patch.object(cloud, "DENSITY_POWER", 0),
        "Rows not scaled to length 1": patch.object(cloud.CloudAuto, "rows", Method.rows),
        "Strays may take a cluster": patch.object(cloud_clusterer, "_ROUNDS", 0),
        "Plain gaps, not those of fifth roots": patch.object(cloud.CloudAuto, "rank", _plain_gaps),
    }
    rows = []
    for title, variant in variants.items():
        with variant:
            summary = summary_rows({name: each.scores()[:2] for name, each in clouds.items()})
            strayed = np.mean([each.with_strays().scores()[:2] for each in clouds.values()], axis=0)
        summary["All, with two strays"] = [f"{x:.3f}" for x in strayed]
        rows.append([title, *(" / ".join(means) for means in summary.values())])
    table = markdown_table(["Variant", *summary], rows)
    return f"### What each part is worth for clouds, k given / k chosen\n\n{table}"


def _plain_gaps(method: Method, parts: Any, roots: Any, components: int) -> Any:
    return Method.rank(method, parts, roots**cloud_gaps.ROOT, components)


def tables() -> Iterator[str]:
    if folder := corpus():
        yield isolated(lambda: cloud_table(folder))
        yield isolated(lambda: ablation_table(folder))
