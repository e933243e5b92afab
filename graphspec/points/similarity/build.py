"""From a table of points to a similarity graph."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import Literal, get_args

from scipy import sparse

from graphspec.io.objects.anndata import checked_names
from graphspec.points.distances import Metric, MetricName, coordinate_metric
from graphspec.points.graph import SimilarityGraph
from graphspec.points.neighbors.search import Search
from graphspec.points.similarity import kinds
from graphspec.points.similarity.adaptive import adaptive_graph
from graphspec.points.similarity.correlations import correlation_graph
from graphspec.points.similarity.edges import check_kernel
from graphspec.points.similarity.recipe import EdgeWeights, GraphKind, Kernel, Recipe
from graphspec.points.similarity.space import Space
from graphspec.points.tables.table import (
    ColumnNames,
    PointsLike,
    as_points,
    as_samples,
    as_square_table,
)
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option, Step
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads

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
    points: PointsLike,
    *,
    kind: GraphKind = "auto",
    n_neighbors: int | None = None,
    weights: EdgeWeights | None = None,
    epsilon: float | None = None,
    threshold: float | None = None,
    sigma: float | None = None,
    gamma: float | None = None,
    kernel: Kernel | None = None,
    metric: MetricName | Literal["correlation"] = "euclidean",
    p: float = 2.0,
    search: Search = "auto",
    columns: ColumnNames | None = None,
    id_column: Hashable | None = None,
    names: Collection[Hashable] | None = None,
    standardize: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> SimilarityGraph:
    """The graph that joins similar points. Its notes say how it was made.

    Args:
        points: An array, a sparse matrix, a DataFrame or an AnnData with one row for each point.
        kind: ``auto`` needs no parameter and does not depend on the units. The others are
            ``knn``, ``mutual-knn``, ``epsilon``, ``gaussian``, ``local-gaussian``, ``cosine``,
            ``kernel``, and ``precomputed`` for a dense or sparse matrix of similarities.
        n_neighbors: The neighbours of each point; for ``local-gaussian``, the one that sets σ_i.
        weights: On neighbour and ε-graphs, ``binary`` (the default), ``gaussian`` or ``local``.
        epsilon: Join the points at most this far apart.
        threshold: Join only the points whose similarity is above this.
        sigma: The width in exp(-d² / 2σ²). Without it or ``gamma``, it is chosen from the data.
        gamma: The rate in exp(-γ d²).
        kernel: A function from two sets of points to the matrix of their similarities.
        metric: ``euclidean``, ``manhattan``, ``minkowski`` with power ``p``, ``cosine``, or
            ``precomputed`` if ``points`` is the matrix of distances. With ``correlation`` the rows
            are samples, and the result is the signed network of the columns.
        search: ``exact`` or ``approximate`` neighbours; ``auto`` is exact unless that is too slow.
        columns: The features; by default all numeric columns but ids and class labels.
        id_column: The column that names the points.
        names: A name for each point, for an array or a sparse matrix.
        standardize: Whether to give each column mean 0 and standard deviation 1. By default
            columns are scaled where their units plainly differ, and codes count next to nothing.

    Returns:
        A Graph with a node for each point. Its `points` are the features after scaling.

    Raises:
        InputError: A value is missing or no number, an option does not go with the kind, or the
            graph would not fit in memory.

    >>> gs.similarity_graph([0, 1, 3], kind="knn", n_neighbors=1).to_numpy().tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
    """
    recipe = Recipe(kind, n_neighbors, weights, epsilon, threshold, sigma, gamma, kernel).checked()
    if metric == "correlation":
        asked = vars(Recipe(kind, n_neighbors, weights, epsilon, None, sigma, gamma, kernel))
        for name in (name for name, value in asked.items() if value not in (None, "auto")):
            raise InputError(
                Option(name), (Option("metric", metric), " has no use for it"), "leave it out"
            )
        with using_threads(threads):
            graph = correlation_graph(as_samples(points, columns, id_column), threshold)
        return graph if names is None else replace(graph, names=checked_names(names, graph.n_nodes))
    check_choice("search", search, get_args(Search))
    check_count("seed", seed, minimum=0)
    distance = Metric(metric, p)
    recipe.check_metric(distance)
    is_matrix = "precomputed" in (recipe.kind, metric)
    if not is_matrix:
        compared = coordinate_metric(metric, p, recipe.kind)
        table = as_points(
            points, compared, columns=columns, id_column=id_column, standardize=standardize
        )
    elif columns is not None or standardize:
        text = "a precomputed matrix has no features to select or scale"
        raise InputError(
            Option("standardize" if columns is None else "columns"), text, "pass it whole"
        )
    else:
        table = as_square_table(points, id_column, distances=distance.precomputed)
    table = table.with_names(names)
    if kernel is not None:
        check_kernel(kernel, table.features)
    space = Space(table.features, distance.suited_to(table.features), search, seed)
    spacing, flat = None, True
    with using_threads(threads), stage("Building the similarity graph"):
        if len(space) == 1:
            adjacency, what = sparse.csr_array((1, 1)), "graph of a single point"
        elif recipe.kind == "auto":
            adjacency, spacing, flat, what = adaptive_graph(space, recipe.n_neighbors)
        else:
            adjacency, what = _BUILDERS[recipe.kind](space, recipe)
    by = "" if metric == "euclidean" else f", by {metric} distance"
    notes = (*table.notes, Step(f"Built the {what}{by}"), *dict.fromkeys(space.notes))
    features = None if is_matrix else table.features
    copy_of = space.copies.inverse if spacing is not None and space.copies.any else None
    return SimilarityGraph(
        adjacency,
        table.names,
        table.attributes,
        notes=notes,
        points=features,
        spacing=spacing,
        flat=flat,
        copy_of=copy_of,
    )
