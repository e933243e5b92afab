"""DBSCAN on a table of points, with the evidence behind its radius."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from graphspec.graph.components import number_by_size
from graphspec.measures.cuts import cluster_cuts
from graphspec.points.dbscan import density_clusters, k_distances, merge_into_large, suggest_eps
from graphspec.points.model import Model, metric_of, model_of
from graphspec.points.radius import Radius
from graphspec.points.similarity import similarity_graph
from graphspec.points.table import PointTable, as_points
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_count
from graphspec.runtime.messages import Option, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads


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
    metric: str
    p: float
    ratio_cut: float | None
    ncut: float | None
    notes: tuple[str, ...]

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
        return self.table.features

    @cached_property
    def k_distances(self) -> Floats:
        """Each point's distance to its min_points-th nearest point, itself included."""
        return k_distances(self.points, self.points, self.min_points, metric=self.metric, p=self.p)

    @cached_property
    def suggested_eps(self) -> float | None:
        """The radius that the k-distances suggest; None if they are all 0 or infinite."""
        return suggest_eps(self.points, self.min_points, metric=self.metric, p=self.p)

    def _view(self) -> Any:
        from graphspec.points.views import DensityView

        return DensityView(self)

    def to_model(self) -> Model:
        """The model that gives a new point the cluster of the nearest core within eps."""
        metric, p = self.metric, self.p
        if (self.labels[self.noise] >= 0).any():
            # Merged noise lies beyond eps, so the radius no longer describes the clusters.
            return model_of(self.table, self.labels, metric=metric, p=p)
        return model_of(self.table, self.labels, metric=metric, p=p, rows=self.core, eps=self.eps)


def dbscan(
    points: Any,
    eps: float | None = None,
    min_points: int = 5,
    *,
    metric: str = "euclidean",
    p: float = 2.0,
    merge_below: int | None = None,
    merge_noise: bool = False,
    merge_metric: str | None = None,
    cuts: bool = False,
    columns: Sequence[Hashable] | str | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
    threads: int | None = None,
) -> DensityClustering:
    """Cluster points by density.

    A core has at least `min_points` points within `eps`, itself included. Cores within `eps` of
    each other share a cluster, other points within `eps` of a core are its border, and the
    rest is noise.

    >>> dbscan([0, 1, 2, 9], eps=1, min_points=3).labels
    array([ 0,  0,  0, -1])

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
    """
    _check_options(eps, min_points, merge_below, merge_noise, merge_metric)
    distance = metric_of({"metric": metric, "p": p})
    table, notes = _in_units_of_eps(points, eps, metric, columns, id_column, standardize)
    features = table.features
    with using_threads(threads), stage("Clustering by density"):
        if eps is None:
            eps = _required_suggestion(features, min_points, distance)
            scaled = " --standardize" if _is_scaled(table) else ""
            notes += (f"Took eps from the k-distance curve: --eps {eps:g}{scaled}.",)
        eps = float(eps)
        labels, core = density_clusters(features, Radius.of(eps, metric, p), int(min_points))
        noise = labels < 0
        if noise.all():
            notes += (f"All is noise: no point has {min_points:,} points within {eps:g}.",)
        elif merge_below is not None or merge_noise:
            nearness = metric_of({"metric": merge_metric or metric, "p": p})
            labels, note = _merge(features, labels, merge_below or 1, merge_noise, nearness)
            notes += (note,)
        labels = number_by_size(labels)
        values = cluster_cuts(similarity_graph(table, **distance), labels) if cuts else None
    return DensityClustering(
        labels=labels,
        core=core,
        noise=noise,
        table=table,
        eps=eps,
        min_points=int(min_points),
        ratio_cut=values.ratio_cut if values else None,
        ncut=values.ncut if values else None,
        notes=notes,
        **distance,
    )


def _check_options(
    eps: Any, min_points: int, merge_below: int | None, merge_noise: bool, merge_metric: str | None
) -> None:
    if eps is not None and not (isinstance(eps, Real) and 0 < float(eps) < np.inf):
        raise InputError(
            Option("eps"), f"{eps!r} is not a radius", "give a positive number, or leave it out"
        )
    check_count("min_points", min_points)
    if merge_below is not None:
        check_count("merge_below", merge_below)
    elif merge_metric is not None and not merge_noise:
        raise InputError(
            Option("merge_metric"), "nothing is merged", "add --merge-below or --merge-noise"
        )


def _in_units_of_eps(
    points: Any,
    eps: float | None,
    metric: str,
    columns: Sequence[Hashable] | str | None,
    id_column: Hashable | None,
    standardize: bool | None,
) -> tuple[PointTable, tuple[str, ...]]:
    """A radius means nothing in units that its author has not seen, so it turns scaling off."""
    table = as_points(
        points, columns=columns, id_column=id_column, standardize=standardize, metric=metric
    )
    if eps is None or standardize is not None or table is points or not _is_scaled(table):
        return table, table.notes
    table = as_points(points, columns=columns, id_column=id_column, standardize=False)
    warning = (
        "The columns' scales differ widely, and eps is in their own units; "
        "pass --standardize to measure it in standard deviations."
    )
    # The last note is the one on scaling.
    return table, (*table.notes[:-1], warning)


def _is_scaled(table: PointTable) -> bool:
    return bool((table.scale != 1).any())


def _required_suggestion(points: Floats, min_points: int, distance: dict[str, Any]) -> float:
    if min_points > len(points):
        raise InputError(
            Option("min_points"),
            f"{min_points:,} is more than the number of points",
            f"choose at most {len(points):,}",
        )
    suggested = suggest_eps(points, min_points, **distance)
    if suggested is None:
        raise InputError(
            Option("eps"), "every k-distance is 0, so none can be suggested", "give a radius"
        )
    return suggested


def _merge(
    points: Floats, labels: Ints, min_size: int, noise: bool, distance: dict[str, Any]
) -> tuple[Ints, str]:
    """Merge, and say what moved."""
    sizes = np.bincount(labels[labels >= 0])
    if sizes.max() < min_size:
        raise InputError(
            Option("merge_below"),
            f"no cluster has {min_size:,} points, so there is nothing to merge into",
            f"give at most {sizes.max():,}",
        )
    small = sizes[(sizes > 0) & (sizes < min_size)]
    moved = f"{counted(len(small), 'small cluster')} ({counted(small.sum(), 'point')})"
    if noise:
        moved += f" and {counted(int(np.sum(labels < 0)), 'noise point')}"
    merged = merge_into_large(points, labels, min_size=min_size, noise=noise, **distance)
    by = distance["metric"]
    return merged, f"Merged {moved} into the nearest large cluster, by {by} distance."
