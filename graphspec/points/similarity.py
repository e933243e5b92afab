"""From a table of points to a similarity graph."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

from scipy import sparse

from graphspec.points import kinds
from graphspec.points.adaptive import adaptive_graph
from graphspec.points.dense import Kernel, check_kernel
from graphspec.points.distances import Metric
from graphspec.points.graph import SimilarityGraph
from graphspec.points.matrices import as_square_table
from graphspec.points.neighbors import SEARCHES
from graphspec.points.recipe import KINDS, WEIGHTS, Recipe
from graphspec.points.space import Space
from graphspec.points.table import PointTable, as_points
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads

__all__ = ["KINDS", "WEIGHTS", "similarity_graph"]

_BUILDERS = {
    "knn": kinds.neighbor_graph,
    "mutual-knn": kinds.neighbor_graph,
    "epsilon": kinds.epsilon_graph,
    "gaussian": kinds.gaussian_graph,
    "local-gaussian": kinds.local_gaussian_graph,
    "cosine": kinds.cosine_graph,
    "kernel": kinds.kernel_graph,
    "precomputed": kinds.precomputed_graph,
}


def similarity_graph(
    points: Any,
    *,
    kind: str = "auto",
    n_neighbors: int | None = None,
    weights: str | None = None,
    epsilon: float | None = None,
    threshold: float | None = None,
    sigma: float | None = None,
    gamma: float | None = None,
    kernel: Kernel | None = None,
    metric: str = "euclidean",
    p: float = 2.0,
    search: str = "auto",
    columns: Sequence[Hashable] | str | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> SimilarityGraph:
    """The graph that joins similar points. Its notes say how it was made.

    >>> similarity_graph([0, 1, 3], kind="knn", n_neighbors=1).to_numpy()
    array([[0., 1., 0.],
           [1., 0., 1.],
           [0., 1., 0.]])

    Args:
        points: An array or DataFrame with one row for each point.
        kind: ``auto`` needs no parameter and does not depend on the units. The others are
            ``knn``, ``mutual-knn``, ``epsilon``, ``gaussian``, ``local-gaussian``, ``cosine``,
            ``kernel``, and ``precomputed`` for a matrix of similarities.
        n_neighbors: The neighbours of each point; for ``local-gaussian``, the one that sets σ_i.
        weights: On neighbour and ε-graphs, ``binary`` (the default), ``gaussian`` or ``local``.
        epsilon: Join the points at most this far apart.
        threshold: Join only the points whose similarity is above this.
        sigma: The width in exp(-d² / 2σ²). Without it or ``gamma``, it is chosen from the data.
        gamma: The rate in exp(-γ d²).
        kernel: A function from two sets of points to the matrix of their similarities.
        metric: ``euclidean``, ``manhattan``, ``minkowski`` with power ``p``, ``cosine``, or
            ``precomputed`` if ``points`` is the matrix of distances.
        search: ``exact`` or ``approximate`` neighbours; ``auto`` is exact unless that is too slow.
        columns: The features; by default all numeric columns but ids and class labels.
        id_column: The column that names the points.
        standardize: Whether to give each column mean 0 and standard deviation 1. By default
            that is done where the columns' scales plainly differ.
    """
    recipe = Recipe(kind, n_neighbors, weights, epsilon, threshold, sigma, gamma, kernel).checked()
    check_choice("search", search, SEARCHES)
    check_count("seed", seed, minimum=0)
    _check_metric(recipe, metric)
    given = "precomputed" in (recipe.kind, metric)
    if given:
        if columns is not None or standardize:
            raise InputError(
                Option("columns"),
                "a precomputed matrix has no features to select or scale",
                "pass it whole",
            )
        table = as_square_table(points, id_column, distances=metric == "precomputed")
    else:
        measure = "cosine" if recipe.kind == "cosine" else metric
        table = as_points(
            points, columns=columns, id_column=id_column, standardize=standardize, metric=measure
        )
    if kernel is not None:
        check_kernel(kernel, table.features)
    space = Space(table.features, Metric.fit(table.features, metric, p), search, seed)
    with using_threads(threads), stage("Building the similarity graph"):
        graph, what = _build(space, recipe, table)
    by = "" if metric == "euclidean" else f", by {metric} distance"
    notes = (*table.notes, f"Built the {what}{by}.", *dict.fromkeys(space.notes))
    return replace(graph, points=None if given else table.features, notes=notes)


def _build(space: Space, recipe: Recipe, table: PointTable) -> tuple[SimilarityGraph, str]:
    if len(space) == 1:
        adjacency, what = sparse.csr_array((1, 1)), "graph of a single point"
    elif recipe.kind == "auto":
        adjacency, spacing, what = adaptive_graph(space, recipe.n_neighbors)
        return SimilarityGraph(adjacency, table.names, table.attributes, spacing=spacing), what
    else:
        adjacency, what = _BUILDERS[recipe.kind](space, recipe)
    return SimilarityGraph(adjacency, table.names, table.attributes), what


def _check_metric(recipe: Recipe, metric: str) -> None:
    unused = recipe.kind in ("cosine", "kernel", "precomputed")
    if unused and metric not in ("euclidean", recipe.kind):
        raise InputError(
            Option("metric"), f"kind {recipe.kind!r} measures no distance", "leave metric out"
        )
    if metric == "precomputed" and (recipe.kernel or recipe.kind == "precomputed"):
        raise InputError(
            Option("metric"),
            "'precomputed' takes distances, so it goes with no kernel or similarities",
            "for a matrix of similarities pass kind='precomputed' alone",
        )
