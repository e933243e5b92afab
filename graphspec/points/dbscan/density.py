"""DBSCAN on a table of points: its clusters, a suggested radius, and the merging of small ones."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from graphspec.graph.components import number_by_size
from graphspec.measures.cuts import cluster_cuts
from graphspec.points.dbscan.scan import cluster_by_scan
from graphspec.points.dbscan.tree import DensityTree
from graphspec.points.distances import (
    CoordinateMetricName,
    Metric,
    MetricName,
    Radius,
    coordinate_metric,
)
from graphspec.points.linkage import absorb_groups
from graphspec.points.models.model import Model, model_of
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.points.rows import dense
from graphspec.points.similarity.build import similarity_graph
from graphspec.points.tables.table import ColumnNames, PointsLike, PointTable, as_points
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.seeding import generator
from graphspec.runtime.threads import row_chunks, using_threads

# All pairs of this many points are compared before numba could load.
FEW_POINTS = 5000
# Matrix products compare all pairs in the time that a tree takes for this share of them.
TREE_SHARE = 0.02
PROBES = 64
# In units of eps. Beyond it, differences between points overflow.
LARGEST_COORDINATE = 1e300
# Neighbours searched at a time, which bounds the memory that a large min_points takes.
SEARCH_CHUNK = 4_000_000
# A sample of this size has the knee of the whole curve.
CURVE_POINTS = 20_000
# The curve's very end is left out, or a few far points would set the chord.
OUTLIER_SHARE = 0.01
# Without noise the knee comes early, and chance gaps would break up even clusters. They hold
# together once the radius around a typical point has room for this many.
JOINING_POINTS = 25
# Distances this close, relatively, differ only by rounding.
ROUNDING = 1e-12

_EPS, _STANDARDIZE = Option("eps"), Option("standardize", True)


@dataclass(frozen=True, eq=False)
class DensityClustering(Displayable):
    """DBSCAN's result.

    Attributes:
        labels: Each point's cluster, numbered from 0 by falling size; -1 for a point in none.
        core, noise: The points' roles before any merging. The others are `border`.
        table: The points, with their names, attributes and scaling.
        eps, min_points, metric, p: The parameters that were used.
        ratio_cut, ncut: On the default similarity graph, if `cuts` was asked for.
        notes: What was decided and merged.
    """

    labels: Ints = field(repr=False)
    core: Bools = field(repr=False)
    noise: Bools = field(repr=False)
    table: PointTable = field(repr=False)
    eps: float
    min_points: int
    metric: MetricName
    p: float
    ratio_cut: float | None
    ncut: float | None
    notes: tuple[Note, ...]

    @property
    def border(self) -> Bools:
        """The points that are no cores but lie within eps of one."""
        return ~(self.core | self.noise)

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    @property
    def sizes(self) -> Ints:
        """The number of points in each cluster."""
        return np.bincount(self.labels[self.labels >= 0])

    @property
    def points(self) -> Floats:
        """The coordinates that were clustered, after any standardising."""
        return dense(self.table.features)

    @cached_property
    def k_distances(self) -> Floats:
        """Each point's distance to its min_points-th nearest point, itself included."""
        return k_distances(self.points, self.points, self.min_points, Metric(self.metric, self.p))

    @cached_property
    def suggested_eps(self) -> float | None:
        """The radius that the k-distances suggest; None if they are all 0 or infinite."""
        return suggest_eps(self.points, self.min_points, Metric(self.metric, self.p))

    def _view(self) -> Any:
        from graphspec.points.views import DensityView

        return DensityView(self)

    def to_model(self) -> Model:
        """The model that gives a new point the cluster of the nearest core within eps."""
        metric = Metric(self.metric, self.p)
        if (self.labels[self.noise] >= 0).any():
            # Merged noise lies beyond eps, so the radius no longer describes the clusters.
            return model_of(self.table, self.labels, metric)
        return model_of(self.table, self.labels, metric, rows=self.core, eps=self.eps)


def dbscan(
    points: PointsLike,
    eps: float | None = None,
    min_points: int = 5,
    *,
    metric: CoordinateMetricName = "euclidean",
    p: float = 2.0,
    merge_below: int | None = None,
    merge_noise: bool = False,
    merge_metric: CoordinateMetricName | None = None,
    cuts: bool = False,
    columns: ColumnNames | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
    threads: int | None = None,
) -> DensityClustering:
    """Cluster points by density.

    A core has at least `min_points` points within `eps`, itself included. Cores within `eps` of
    each other share a cluster, other points within `eps` of a core are its border, and the
    rest is noise.

    Args:
        points: An array or DataFrame with one row for each point.
        eps: The radius, in the table's own units unless `standardize` is true. Without it, the
            one that the k-distance curve suggests is used.
        metric: "euclidean", "manhattan", "minkowski" with power `p`, or "cosine".
        merge_below: Give each cluster of fewer points to the nearest cluster that has as many.
        merge_noise: Give each noise point to the nearest such cluster.
        merge_metric: The distance that decides what is nearest; by default, `metric`.
        cuts: Add RatioCut and NCut on the default similarity graph, with noise unassigned.
        columns, id_column, standardize: As for `similarity_graph`.

    Returns:
        The labels, with -1 for noise, each point's role, and the radius that was used.

    Raises:
        InputError: A value is missing or no number, an option is out of range, or no radius was
            given and none can be suggested.

    >>> gs.dbscan([0, 1, 2, 9], eps=1, min_points=3).labels.tolist()
    [0, 0, 0, -1]
    """
    _check_options(eps, min_points, merge_below, merge_noise, merge_metric)
    distance = nearness = coordinate_metric(metric, p)
    if merge_metric is not None:
        nearness = coordinate_metric(merge_metric, p if merge_metric == "minkowski" else 2)
    # A radius means nothing in units that its author has not seen, so it turns scaling off.
    own_units = Note(
        "The columns' scales differ widely, and the radius is in their own units",
        ("pass ", _STANDARDIZE, " to measure it in standard deviations"),
    )
    table = as_points(
        points,
        distance,
        columns=columns,
        id_column=id_column,
        standardize=standardize,
        plain=True,
        if_scales_differ=None if eps is None else own_units,
    )
    features, notes, min_points = dense(table.features), table.notes, int(min_points)
    table = replace(table, features=features)
    with using_threads(threads), stage("Clustering by density"):
        if eps is None:
            eps = _required_suggestion(features, min_points, distance)
            scaled = (" and ", _STANDARDIZE) if table.is_scaled else ""
            notes += (
                Note(("Took the radius from the k-distance curve: ", Option("eps", eps), scaled)),
            )
        eps = float(eps)
        labels, core = density_clusters(features, Radius.of(eps, distance), min_points)
        noise = labels < 0
        if noise.all():
            notes += (Note(f"All is noise: no point has {min_points:,} points within {eps:g}"),)
        elif merge_below is not None or merge_noise:
            labels, note = _merge(features, labels, merge_below or 1, merge_noise, nearness)
            notes += (note,)
        labels = number_by_size(labels)
        values = cluster_cuts(similarity_graph(table, metric=metric, p=p), labels) if cuts else None
    ratio_cut, ncut = (values.ratio_cut, values.ncut) if values else (None, None)
    return DensityClustering(
        labels, core, noise, table, eps, min_points, metric, p, ratio_cut, ncut, notes
    )


def _check_options(
    eps: object,
    min_points: int,
    merge_below: int | None,
    merge_noise: bool,
    merge_metric: str | None,
) -> None:
    if eps is not None and not (isinstance(eps, Real) and 0 < float(eps) < np.inf):
        raise InputError(
            _EPS, f"{eps!r} is not a radius", "give a positive number, or leave it out"
        )
    check_count("min_points", min_points)
    if merge_below is not None:
        check_count("merge_below", merge_below)
    elif merge_metric is not None and not merge_noise:
        remedy = ("add ", Option("merge_below"), " or ", Option("merge_noise", True))
        raise InputError(Option("merge_metric"), "nothing is merged", remedy)


def _required_suggestion(points: Floats, min_points: int, metric: Metric) -> float:
    if min_points > len(points):
        text = f"{min_points:,} is more than the number of points"
        raise InputError(Option("min_points"), text, f"choose at most {len(points):,}")
    suggested = suggest_eps(points, min_points, metric)
    if suggested is None:
        raise InputError(_EPS, "every k-distance is 0, so none can be suggested", "give a radius")
    return suggested


def density_clusters(points: Floats, radius: Radius, min_points: int) -> tuple[Ints, Bools]:
    """An id for every point's cluster, -1 for noise, and which points are cores.

    A border point joins its nearest core, and of several equally near the first.
    """
    with np.errstate(over="ignore"):
        prepared = radius.metric.prepare(points)
    if not np.abs(prepared).max() < LARGEST_COORDINATE:
        raise InputError(_EPS, "it is vanishingly small beside the points", "give a larger radius")
    if len(points) > FEW_POINTS:
        tree = DensityTree.build(prepared, radius)
        if radius.metric.power != 2 or tree.wasted_share(PROBES) < TREE_SHARE:
            return tree.cluster(min_points)
    return cluster_by_scan(prepared, radius, min_points)


def k_distances(points: Floats, queries: Floats, k: int, metric: Metric) -> Floats:
    """The distance from each query to the k-th nearest point; infinite if there are fewer."""
    distances = np.full(len(queries), np.inf)
    if k <= len(points):
        for rows in row_chunks(len(queries), SEARCH_CHUNK // k + 1):
            found = nearest_neighbors(points, k, metric, queries=queries[rows])
            distances[rows] = found.distances[:, -1]
    return distances


def suggest_eps(points: Floats, min_points: int, metric: Metric) -> float | None:
    """The knee of the sorted k-distance curve, where it lies farthest below its chord.

    It is raised where it would break up clusters of even density.
    """
    rows = generator(0).permutation(len(points))[:CURVE_POINTS]
    curve = np.sort(k_distances(points, points[rows], min_points, metric))
    if not 0 < curve[-1] < np.inf:
        return None
    growth = max(JOINING_POINTS / min_points, 1) ** (1 / points.shape[1])
    least = max(np.median(curve) * growth, curve[curve > 0][0])
    curve = curve[: math.ceil(len(curve) * (1 - OUTLIER_SHARE))]
    sag = np.linspace(curve[0], curve[-1], len(curve)) - curve
    knee = curve[sag.argmax()] if sag.max() > ROUNDING * curve[-1] else curve[-1]
    return _round_up(max(knee, least))


def _round_up(value: float) -> float:
    """Round up to three digits: the value can be retyped, and ties with the knee fall inside."""
    unit = 10 ** (np.floor(np.log10(value)) - 2)
    return float(f"{np.ceil(value * (1 + ROUNDING) / unit) * unit:.3g}")


def _merge(
    points: Floats, labels: Ints, min_size: int, noise: bool, metric: Metric
) -> tuple[Ints, Note]:
    """Give each cluster of under `min_size` points to the large cluster that comes nearest to it.

    With `noise`, each noise point does the same on its own. The note says what moved.
    """
    sizes = np.bincount(labels[labels >= 0])
    if sizes.max() < min_size:
        text = f"no cluster has {min_size:,} points, so there is nothing to merge into"
        raise InputError(Option("merge_below"), text, f"give at most {sizes.max():,}")
    small = sizes[(sizes > 0) & (sizes < min_size)]
    moved = f"{counted(len(small), 'small cluster')} ({counted(small.sum(), 'point')})"
    groups, absorbed = labels.copy(), sizes < min_size
    if noise:
        count = int(np.sum(labels < 0))
        groups[labels < 0] = len(sizes) + np.arange(count)
        absorbed = np.append(absorbed, np.ones(count, dtype=bool))
        moved += f" and {counted(count, 'noise point')}"
    rows = groups >= 0
    if absorbed[groups[rows]].any():
        groups[rows] = absorb_groups(points[rows], groups[rows], absorbed, metric)
    return groups, Note(f"Merged {moved} into the nearest large cluster, by {metric.name} distance")
