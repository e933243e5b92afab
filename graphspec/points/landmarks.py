"""From points to labels in one call; very large clouds through a few points that stand in."""

import math
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from inspect import signature
from typing import Any, TypedDict, Unpack

import numpy as np
from scipy import sparse

from graphspec.clustering.assign.rows import FinalStep
from graphspec.clustering.cluster import Clustering, cluster
from graphspec.clustering.settings import K, MethodName, Rule, Settings
from graphspec.graph.components import number_by_size
from graphspec.points.copies import find_copies
from graphspec.points.distances import (
    CoordinateMetricName,
    Metric,
    MetricName,
    metric_of,
    unit_rows,
)
from graphspec.points.models.model import Model, model_of
from graphspec.points.neighbors.search import Search, nearest_neighbors
from graphspec.points.rows import Rows, canonical
from graphspec.points.similarity.build import similarity_graph
from graphspec.points.similarity.recipe import EdgeWeights, GraphKind, Kernel
from graphspec.points.similarity.space import NEIGHBORS, positive
from graphspec.points.tables.table import ColumnNames, PointsLike, PointTable, as_points
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.messages import Note, Option
from graphspec.runtime.progress import stage
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import using_threads
from graphspec.spectral.solver import SolverName
from graphspec.spectral.spectrum import SimilarityOperator

# k-means sees this many points a landmark; more only polish centres that need no precision.
POINTS_PER_LANDMARK = 30
# After this many of Lloyd's steps the landmarks are evenly spaced, which is all that counts.
LLOYD_STEPS = 8


class PointOptions(TypedDict, total=False):
    """The keywords that `cluster_points` passes on to `similarity_graph` and to `cluster`."""

    kind: GraphKind
    n_neighbors: int | None
    weights: EdgeWeights | None
    epsilon: float | None
    threshold: float | None
    sigma: float | None
    gamma: float | None
    kernel: Kernel | None
    metric: CoordinateMetricName
    p: float
    search: Search
    method: MethodName
    operator: SimilarityOperator | None
    assign: FinalStep
    refine: bool
    rule: Rule
    max_k: int | None
    min_size: int | None
    max_size: int | None
    keep_small: bool
    solver: SolverName


@dataclass(frozen=True, eq=False)
class PointClustering(Displayable):
    """A cluster for every point.

    Attributes:
        labels: Each point's cluster, numbered from 0 by falling size.
        table: The points, with their names, attributes and scaling.
        representative: Each point's row in `clustering`.
        clustering: The clustering of the landmarks, of the subsample or of all points. It holds
            the graph, the embedding and the choice of k, and numbers the clusters by its own sizes.
        metric, p: The distance between points.
        notes: What was decided on the way.
    """

    labels: Ints = field(repr=False)
    table: PointTable = field(repr=False)
    representative: Ints = field(repr=False)
    clustering: Clustering
    metric: MetricName
    p: float
    notes: tuple[Note, ...]

    @property
    def k(self) -> int:
        """The number of clusters."""
        return self.clustering.k

    @property
    def sizes(self) -> Ints:
        """The number of points in each cluster."""
        return np.bincount(self.labels[self.labels >= 0], minlength=self.k)

    @property
    def ratio_cut(self) -> float:
        """RatioCut on the graph that was clustered."""
        return self.clustering.ratio_cut

    @property
    def ncut(self) -> float:
        """NCut on the graph that was clustered."""
        return self.clustering.ncut

    def _view(self) -> Any:
        from graphspec.points.views import PointClusteringView

        return PointClusteringView(self)

    def to_model(self) -> Model:
        """The model that assigns new points to these clusters."""
        return model_of(self.table, self.labels, Metric(self.metric, self.p))


def cluster_points(
    points: PointsLike,
    k: K = "auto",
    *,
    landmarks: int | None = None,
    subsample: int | None = None,
    columns: ColumnNames | None = None,
    id_column: Hashable | None = None,
    names: Collection[Hashable] | None = None,
    standardize: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    **keywords: Unpack[PointOptions],
) -> PointClustering:
    """Build the similarity graph of some points and cluster it.

    Args:
        points: As `similarity_graph` takes them, with its `columns`, `id_column`, `names` and
            `standardize`.
        k: The number of clusters, or "auto".
        landmarks: Cluster this many k-means centroids; each point follows the nearest one.
        subsample: Cluster this many points drawn at random; the others follow the nearest one.
        keywords: The options of `similarity_graph`, and those that choose `cluster`'s method.

    Returns:
        A label for every point, and the clustering of the graph behind them.

    Raises:
        InputError: As `similarity_graph` and `cluster` do, or there are fewer landmarks than k.
        TypeError: A keyword is not known.

    >>> gs.cluster_points([0, 1, 2, 20, 21], 2, n_neighbors=1).labels.tolist()
    [0, 0, 0, 1, 1]
    """
    options = _known(keywords)
    _check_sizes(k, landmarks=landmarks, subsample=subsample)
    rng = generator(seed)
    for_cluster = {
        one.name: options.pop(one.name) for one in fields(Settings) if one.name in options
    }
    metric = metric_of(options)
    table = as_points(points, metric, columns=columns, id_column=id_column, standardize=standardize)
    table = table.with_names(names)
    chosen, features, n = table, table.features, len(table.names)
    representative: Ints = np.arange(n)
    notes: tuple[Note, ...] = ()
    with using_threads(threads):
        if reduced := (landmarks or subsample or n) < n:
            _refuse_sizes(for_cluster)
            if landmarks:
                stand_ins = place_landmarks(features, landmarks, rng, metric)
            else:
                stand_ins = features[draw_subsample(features, subsample or n, rng)]
            chosen, representative = _represent(table, stand_ins, metric)
            what = f"{len(chosen.names):,} {'landmarks' if landmarks else 'sampled points'}"
            text = f"Clustered {what} in place of the {n:,} points, which follow the nearest one"
            notes = (Note(f"{text}. The cuts are those of the smaller graph"),)
        graph = similarity_graph(chosen, seed=seed, **options)
        if reduced:
            graph = replace(graph, counts=np.bincount(representative).astype(np.float64))
        if reduced and graph.spacing is not None:
            graph = replace(graph, spacing=_spacing_among(features, chosen.features, metric))
        clustering = cluster(graph, k, seed=seed, **for_cluster)
    labels, notes = number_by_size(clustering.labels[representative]), (*clustering.notes, *notes)
    return PointClustering(labels, table, representative, clustering, metric.name, metric.p, notes)


def _known(keywords: Mapping[str, object]) -> dict[str, Any]:
    """Refuse a keyword as Python would if all were named, and suggest the nearest."""
    known = {*PointOptions.__annotations__, *signature(cluster_points).parameters}
    for name in keywords:
        if name not in PointOptions.__annotations__:
            hint = "".join(f"; did you mean {one!r}?" for one in get_close_matches(name, known, 1))
            raise TypeError(f"cluster_points() got an unexpected keyword argument {name!r}{hint}")
    return dict(keywords)


def _represent(table: PointTable, stand_ins: Rows, metric: Metric) -> tuple[PointTable, Ints]:
    """The table of the stand-ins that some point is nearest to, and each point's row in it."""
    nearest = nearest_rows(stand_ins, table.features, metric)
    used = np.bincount(nearest, minlength=stand_ins.shape[0]) > 0
    smaller = replace(table, features=stand_ins[used], names=np.arange(used.sum()), attributes={})
    return smaller, (np.cumsum(used) - 1)[nearest]


def _spacing_among(points: Rows, stand_ins: Rows, metric: Metric) -> Floats:
    """How closely all the points lie around each stand-in. Landmarks alone lie almost evenly."""
    # Between a neighbourhood, which is noisy, and a landmark's whole share, which is costly.
    count = math.isqrt(points.shape[0] * min(NEIGHBORS, stand_ins.shape[0]) // stand_ins.shape[0])
    return positive(nearest_neighbors(points, count, metric, queries=stand_ins).distances.mean(1))


def _refuse_sizes(options: Mapping[str, object]) -> None:
    for name in ("min_size", "max_size"):
        if options.get(name) is not None:
            text = "it would count the stand-ins, not the points"
            raise InputError(Option(name), text, "leave it out, or cluster all points")


def _check_sizes(k: int | str, **sizes: int | None) -> None:
    given = {name: size for name, size in sizes.items() if size is not None}
    if len(given) > 1:
        text = ("they cannot be combined with ", Option("subsample"))
        raise InputError(Option("landmarks"), text, "give one of them")
    for name, size in given.items():
        check_count(name, size, minimum=1 if isinstance(k, str) else check_count("k", k))


def draw_subsample(points: Rows, size: int, rng: np.random.Generator) -> Ints:
    """The rows of `size` distinct points, or of all if there are fewer, in their order."""
    distinct = find_copies(points).first
    return np.sort(rng.choice(distinct, min(size, len(distinct)), replace=False))


def place_landmarks(points: Rows, count: int, rng: np.random.Generator, metric: Metric) -> Rows:
    """The centroids of k-means with up to `count` clusters.

    The k-means that assigns clusters seeks the best few centres, and compares each row with all.
    With thousands of centres, a random start and the neighbour search do as well, far faster.
    """
    if metric.name == "cosine":
        points = unit_rows(points)
    starts = draw_subsample(points, count, rng)
    n = points.shape[0]
    extra = rng.choice(n, min(POINTS_PER_LANDMARK * count, n), replace=False)
    sample, centers = points[np.union1d(starts, extra)], points[starts]
    with stage("Placing the landmarks", LLOYD_STEPS) as advance:
        for _ in range(LLOYD_STEPS):
            owners = nearest_rows(centers, sample, metric)
            _, owners, sizes = np.unique(owners, return_inverse=True, return_counts=True)
            means = sparse.csr_array((1 / sizes[owners], (owners, np.arange(len(owners)))))
            centers = (
                means @ sample if isinstance(sample, np.ndarray) else canonical(means @ sample)
            )
            advance()
    return centers


def nearest_rows(points: Rows, queries: Rows, metric: Metric) -> Ints:
    """The row of the point that is nearest to each query."""
    return nearest_neighbors(points, 1, metric, queries=queries).indices[:, 0]
