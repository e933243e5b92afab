"""A clustering of points, kept so that new points can be assigned to its clusters."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from graphspec.graph.partition import UNASSIGNED
from graphspec.points.copies import find_copies
from graphspec.points.distances import Metric
from graphspec.points.model_file import StoredModel, read_model, write_model
from graphspec.points.table import PointTable, as_points, match_points
from graphspec.points.voting import vote, vote_within
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads


@dataclass(frozen=True, eq=False)
class Assignment:
    """The clusters of new points.

    Attributes:
        labels: Each point's cluster; -1 if it is far, or lies among points that had none.
        far: Whether the point lies far from all the training data.
        nearest: The cluster that the point would get if it were not far.
        confidence: The share of its neighbours' vote that this cluster got; 0 if it is far.
        distances: The distance to the nearest training point, after the model's scaling.
        k: The number of clusters in the model.
        table: The new points, with their names and attributes.
        notes: What was decided about the columns, and how many points are far.
    """

    labels: Ints = field(repr=False)
    far: Bools = field(repr=False)
    nearest: Ints = field(repr=False)
    confidence: Floats = field(repr=False)
    distances: Floats = field(repr=False)
    k: int
    table: PointTable = field(repr=False)
    notes: tuple[str, ...]

    @property
    def sizes(self) -> Ints:
        """The number of new points in each of the model's clusters."""
        return np.bincount(self.labels[self.labels >= 0], minlength=self.k)


class Model(StoredModel):
    """Labelled points with their columns and scaling. Get one from `fit_model` or `load_model`."""

    def __repr__(self) -> str:
        parts = {"cluster": self.k, "point": len(self.points), "column": len(self.columns)}
        return f"<Model: {', '.join(counted(count, noun) for noun, count in parts.items())}>"

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def assign(self, points: Any, *, threads: int | None = None) -> Assignment:
        """Give each new point the cluster of the training points around it, unless it is far.

        The points come in their original units. Columns are matched by name where both tables
        have names, and else by position.
        """
        table = match_points(
            points, columns=self.columns, named=self.named, center=self.center, scale=self.scale
        )
        known = self.points, self.labels, table.features
        with using_threads(threads), stage("Assigning the new points"):
            if self.eps is None:
                votes = vote(*known, metric=self.metric, p=self.p)
            else:
                votes = vote_within(*known, self.eps, metric=self.metric, p=self.p)
        notes = table.notes
        if table.named != self.named:
            order = ", ".join(self.columns if self.named else table.columns)
            notes += (f"Matched the columns by position, as only one table names them: {order}.",)
        if count := int(votes.far.sum()):
            notes += (f"Left {counted(count, 'point')} unassigned: far from the training data.",)
        return Assignment(
            labels=np.where(votes.far, UNASSIGNED, votes.labels),
            far=votes.far,
            nearest=votes.labels,
            confidence=np.where(votes.far, 0.0, votes.shares),
            distances=votes.distances,
            k=self.k,
            table=table,
            notes=notes,
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as a NumPy ``.npz`` archive. It holds the training points."""
        write_model(path, self)


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a saved model. Nothing in the file is ever run."""
    stored = read_model(path)
    return Model(*(getattr(stored, part.name) for part in fields(stored)))


def fit_model(
    points: Any,
    labels: Any = None,
    *,
    metric: str = "euclidean",
    p: float = 2.0,
    columns: Sequence[Hashable] | str | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
) -> Model:
    """Keep a clustering for new points.

    Args:
        points: The result of `cluster_points` or `dbscan`, which needs no other argument; or
            the table that was clustered.
        labels: For a table, the result of `cluster` or `analyze`, or an array of cluster
            numbers from 0, with -1 for none.
        metric, p, columns, id_column, standardize: For a table, as given to `similarity_graph`.
    """
    if labels is None:
        if not hasattr(points, "to_model"):
            raise InputError(
                "labels",
                "none were given",
                "pass the points and their labels, or the result of cluster_points or dbscan",
            )
        return points.to_model()
    distance = metric_of({"metric": metric, "p": p})
    table = as_points(
        points, columns=columns, id_column=id_column, standardize=standardize, metric=metric
    )
    return model_of(table, _checked_labels(labels, table), **distance)


def model_of(
    table: PointTable,
    labels: Ints,
    *,
    metric: str,
    p: float,
    rows: Bools | slice = slice(None),
    eps: float | None = None,
) -> Model:
    """The model of some rows of a table. Of identical points, the first speaks for all."""
    points, labels = table.features[rows], labels[rows]
    if not (labels >= 0).any():
        raise InputError("model", "no point is in a cluster", "cluster with other options first")
    kept = find_copies(Metric.fit(points, metric, p).prepare(points)).first
    return Model(
        points=points[kept],
        labels=labels[kept].astype(np.int64),
        columns=table.columns,
        named=table.named,
        center=table.center,
        scale=table.scale,
        metric=metric,
        p=float(p),
        eps=eps,
    )


def metric_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """The `metric` and `p` by which to compare points, given `similarity_graph`'s options."""
    kind, metric = options.get("kind"), options.get("metric", "euclidean")
    if "precomputed" in (kind, metric):
        raise InputError(
            "points",
            "a precomputed matrix has no coordinates to compare other points with",
            "pass the measurements themselves",
        )
    return {"metric": "cosine" if kind == "cosine" else metric, "p": options.get("p", 2.0)}


def _checked_labels(given: Any, table: PointTable) -> Ints:
    clustered = getattr(getattr(given, "graph", None), "points", None)
    if clustered is not None and not np.array_equal(clustered, table.features):
        raise InputError(
            "labels",
            "this result is of other points, or of other columns or scaling",
            "pass the same table, columns and standardize as to similarity_graph",
        )
    labels = np.asarray(getattr(given, "labels", given))
    n = len(table.features)
    if labels.shape != (n,):
        raise InputError("labels", f"{labels.size:,} labels for {n:,} points", "give one a point")
    if labels.dtype.kind not in "iu" or labels.min() < UNASSIGNED or labels.max() >= n:
        raise InputError(
            "labels", "they are not cluster numbers", "number them from 0, -1 for none"
        )
    return labels
