"""From points to labels in one call; very large clouds through a few points that stand in."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from graphspec.clustering.cluster import Clustering, cluster
from graphspec.clustering.settings import Options
from graphspec.graph.components import number_by_size
from graphspec.points.copies import find_copies
from graphspec.points.distances import unit_rows
from graphspec.points.model import Model, metric_of, model_of
from graphspec.points.neighbors import nearest_neighbors
from graphspec.points.similarity import similarity_graph
from graphspec.points.table import PointTable, as_points
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.messages import Option
from graphspec.runtime.progress import stage
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import using_threads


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
    metric: str
    p: float
    notes: tuple[str, ...]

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
        return model_of(self.table, self.labels, metric=self.metric, p=self.p)


def cluster_points(
    points: Any,
    k: int | str = "auto",
    *,
    landmarks: int | None = None,
    subsample: int | None = None,
    columns: Sequence[Hashable] | str | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    **options: Any,
) -> PointClustering:
    """Build the similarity graph of some points and cluster it.

    Args:
        points: An array or DataFrame with one row for each point.
        k: The number of clusters, or "auto".
        landmarks: Cluster this many k-means centroids; each point follows the nearest one.
        subsample: Cluster this many points drawn at random; the others follow the nearest one.
        options: Any other options of `similarity_graph` and of `cluster`.
    """
    _check_sizes(k, landmarks=landmarks, subsample=subsample)
    rng = generator(seed)
    for_cluster = {
        one.name: options.pop(one.name) for one in fields(Options) if one.name in options
    }
    distance = metric_of(options)
    table = as_points(
        points,
        columns=columns,
        id_column=id_column,
        standardize=standardize,
        metric=distance["metric"],
    )
    chosen, features, n = table, table.features, len(table.features)
    representative: Ints = np.arange(n)
    notes = []
    with using_threads(threads):
        if (landmarks or subsample or n) < n:
            if landmarks:
                stand_ins = place_landmarks(features, landmarks, rng, **distance)
            else:
                stand_ins = features[draw_subsample(features, subsample or n, rng)]
            chosen, representative = _represent(table, stand_ins, distance)
            notes.append(
                f"Clustered {len(chosen.names):,} {'landmarks' if landmarks else 'sampled points'} "
                f"in place of the {n:,} points, which follow the nearest one. "
                "The cuts are those of the smaller graph."
            )
        graph = similarity_graph(chosen, seed=seed, **options)
        clustering = cluster(graph, k, seed=seed, **for_cluster)
    return PointClustering(
        labels=number_by_size(clustering.labels[representative]),
        table=table,
        representative=representative,
        clustering=clustering,
        notes=(*clustering.notes, *notes),
        **distance,
    )


def _represent(
    table: PointTable, stand_ins: Floats, distance: dict[str, Any]
) -> tuple[PointTable, Ints]:
    """The table of the stand-ins that some point is nearest to, and each point's row in it."""
    nearest = nearest_rows(stand_ins, table.features, **distance)
    used = np.bincount(nearest, minlength=len(stand_ins)) > 0
    smaller = replace(table, features=stand_ins[used], names=np.arange(used.sum()), attributes={})
    return smaller, (np.cumsum(used) - 1)[nearest]


def _check_sizes(k: int | str, **sizes: int | None) -> None:
    given = {name: size for name, size in sizes.items() if size is not None}
    if len(given) > 1:
        raise InputError(
            Option("landmarks"), "they cannot be combined with a subsample", "give one of them"
        )
    for name, size in given.items():
        check_count(name, size, minimum=1 if isinstance(k, str) else check_count("k", k))


# k-means sees this many points a landmark; more only polish centres that need no precision.
POINTS_PER_LANDMARK = 30
# After this many of Lloyd's steps the landmarks are evenly spaced, which is all that counts.
LLOYD_STEPS = 8


def draw_subsample(points: Floats, size: int, rng: np.random.Generator) -> Ints:
    """The rows of `size` distinct points, or of all if there are fewer, in their order."""
    distinct = find_copies(points).first
    return np.sort(rng.choice(distinct, min(size, len(distinct)), replace=False))


def place_landmarks(
    points: Floats, count: int, rng: np.random.Generator, *, metric: str, p: float
) -> Floats:
    """The centroids of k-means with up to `count` clusters.

    `partition.kmeans` seeks the best few centres by comparing each row with all of them. With
    thousands of centres, a random start and the neighbour search are enough, and far faster.
    """
    if metric == "cosine":
        points = unit_rows(points)
    starts = draw_subsample(points, count, rng)
    extra = rng.choice(len(points), min(POINTS_PER_LANDMARK * count, len(points)), replace=False)
    sample, centers = points[np.union1d(starts, extra)], points[starts]
    with stage("Placing the landmarks", LLOYD_STEPS) as advance:
        for _ in range(LLOYD_STEPS):
            owners = nearest_rows(centers, sample, metric=metric, p=p)
            sizes = np.bincount(owners)
            sums = np.column_stack([np.bincount(owners, column) for column in sample.T])
            centers = sums[sizes > 0] / sizes[sizes > 0, None]
            advance()
    return centers


def nearest_rows(points: Floats, queries: Floats, *, metric: str, p: float) -> Ints:
    """The row of the point that is nearest to each query."""
    found = nearest_neighbors(points, 1, queries=queries, metric=metric, p=p, search="exact")
    return found.indices[:, 0]
