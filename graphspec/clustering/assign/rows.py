"""The last step of spectral clustering: from the rows of an embedding to k clusters."""

from typing import Literal, Protocol, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from graphspec.clustering.assign.kmeans import cluster_means, fill_empty_clusters, kmeans
from graphspec.clustering.assign.lloyd import squared_norms
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import Objective, node_masses, ratio
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Option, counted
from graphspec.runtime.seeding import generator


class Estimator(Protocol):
    """A clustering estimator, such as one of scikit-learn's."""

    def fit_predict(self, rows: Floats, /) -> ArrayLike:
        """One label for each row."""


StepName: TypeAlias = Literal["kmeans", "qr", "discretize", "sweep"]
FinalStep: TypeAlias = StepName | Estimator
ASSIGNMENTS: tuple[StepName, ...] = get_args(StepName)
# The final steps that can make any number of clusters.
ANY_K = ("kmeans", "qr", "discretize")
# The rotation settles in a few steps on clear clusters, and only drifts after this many.
_MAX_ROTATIONS = 30


def check_assignment(assign: object) -> None:
    """Refuse anything but the name of an assignment or an object with `fit_predict`."""
    if isinstance(assign, type) or not hasattr(assign, "fit_predict"):
        check_choice("assign", assign, ASSIGNMENTS)


def assign_rows(
    rows: Floats,
    k: int,
    *,
    assign: FinalStep = "kmeans",
    seed: int = 0,
    graph: Graph | None = None,
    objective: Objective = "ncut",
) -> Ints:
    """Split an embedding's rows into k non-empty clusters.

    The sweep splits `graph` in two along the second column, where `objective` is lowest.
    """
    check_assignment(assign)
    if k == 1:
        return np.zeros(len(rows), dtype=np.int64)
    if not isinstance(assign, str):
        return _predicted_labels(assign, rows, k)
    if assign == "kmeans":
        return kmeans(rows, k, seed=seed).labels
    if assign == "qr":
        return fill_empty_clusters(rows, pivoted_qr(rows[:, :k]), k)
    if assign == "discretize":
        return fill_empty_clusters(rows, discretize(rows[:, :k], seed), k)
    if k != 2 or graph is None:
        raise InputError(
            Option("assign"),
            f"a sweep makes 2 clusters, not {k}",
            ("pass ", Option("k", 2), " or ", Option("assign", "kmeans")),
        )
    return sweep(graph, rows[:, 1], objective)


def pivoted_qr(rows: Floats) -> Ints:
    """Assign rows by the column-pivoted QR method of Damle, Minden and Ying, with no randomness.

    QR picks k rows that are as near orthogonal as possible. The rotation that best lays them on
    the axes turns all rows, and each row joins the axis along which it is longest.
    """
    from scipy.linalg import qr

    rows = rows / (np.abs(rows).max() or 1.0)
    pivots = qr(rows.T, mode="r", pivoting=True)[1][: rows.shape[1]]
    left, _, right = np.linalg.svd(rows[pivots].T)
    return np.abs(rows @ (left @ right)).argmax(axis=1)


def discretize(rows: Floats, seed: int) -> Ints:
    """Assign rows by the method of Yu and Shi: rotate them towards the axes, round, and repeat."""
    n, k = rows.shape
    rows = rows / (np.abs(rows).max() or 1.0)
    rows = ratio(rows, np.linalg.norm(rows, axis=0))
    rows = ratio(rows, np.linalg.norm(rows, axis=1, keepdims=True))
    # The first axes are rows that are as near orthogonal as a greedy choice finds.
    axes, overlap = [rows[generator(seed).integers(n)]], np.zeros(n)
    while len(axes) < k:
        overlap += np.abs(rows @ axes[-1])
        axes.append(rows[overlap.argmin()])
    rotation, fit = np.array(axes), 0.0
    for _ in range(_MAX_ROTATIONS):
        labels = (rows @ rotation.T).argmax(axis=1)
        sums = cluster_means(rows, labels, k) * np.bincount(labels, minlength=k)[:, None]
        left, lengths, right = np.linalg.svd(sums)
        if lengths.sum() <= fit:
            break
        rotation, fit = left @ right, lengths.sum()
    return labels


def sweep(graph: Graph, vector: Floats, objective: Objective) -> Ints:
    """Split the nodes at the threshold on `vector` that gives the lowest NCut or RatioCut."""
    graph.require_edges(Option("assign"))
    n, order = len(vector), np.argsort(vector, kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(n)
    source, target, weights = graph.edges()
    ends = ranks[source], ranks[target]
    # An edge is cut from when its first end passes the threshold until its second does.
    change = np.bincount(np.minimum(*ends), weights, n) - np.bincount(np.maximum(*ends), weights, n)
    masses = node_masses(graph, objective)[order]
    before, after = np.cumsum(masses)[:-1], np.cumsum(masses[::-1])[::-1][1:]
    # Summing from the lighter end keeps rounding small beside the divisor that matters.
    cuts = np.where(before <= after, np.cumsum(change)[:-1], -np.cumsum(change[::-1])[::-1][1:])
    last = (ratio(cuts, before) + ratio(cuts, after)).argmin()
    return (ranks > last).astype(np.int64)


def _predicted_labels(model: Estimator, rows: Floats, k: int) -> Ints:
    """The model's clusters. What it calls noise, -1, joins the cluster with the nearest mean."""
    predicted, name = np.asarray(model.fit_predict(rows.copy())), type(model).__name__
    if predicted.shape != (len(rows),):
        raise InputError(
            Option("assign"), f"{name} gave no single label a node", "pass a clustering estimator"
        )
    found, labels = np.unique(predicted, return_inverse=True)
    has_noise = len(found) == k + 1 and found[0] == -1
    if len(found) - has_noise != k:
        made = counted(int(np.sum(found != -1)), "cluster")
        raise InputError(
            Option("assign"), f"{name} made {made} where k is {k}", "set both to the same number"
        )
    if has_noise:
        means, noise = cluster_means(rows, labels, k + 1)[1:], labels == 0
        labels -= 1
        labels[noise] = (rows[noise] @ means.T - squared_norms(means) / 2).argmax(axis=1)
    return labels
