"""The quality of the defaults on public point clouds."""

import csv

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

import graphspec as gs


def test_mean_scores_reach_their_targets(corpus):
    scores = []
    with (corpus / "BASELINES-points.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            folder = corpus / "points" / row["name"]
            graph = gs.similarity_graph(gs.read_points(folder / "points.tsv"))
            groups = np.loadtxt(folder / "labels.tsv", dtype=str, delimiter="\t", skiprows=1)
            known = groups != "noise"
            found = (gs.cluster(graph, k).labels[known] for k in (int(row["k"]), "auto"))
            scores.append([adjusted_mutual_info_score(groups[known], labels) for labels in found])
    given, chosen = np.mean(scores, axis=0)
    assert given >= 0.93
    assert chosen >= 0.91
