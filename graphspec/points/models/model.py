"""A clustering of points, kept so that new points can be assigned to its clusters.

Its file is a NumPy archive of a few arrays and a JSON header, read without pickle. Users keep these
files, so every release reads every earlier version. A change of layout or meaning raises
``FORMAT_VERSION`` and adds a stored file of the new version to the tests. Version 2 added sparse
points; a model of dense points is still written as version 1, which earlier releases read.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphspec.graph.partition import UNASSIGNED
from graphspec.io.input import FilePath, check_archive, load
from graphspec.io.output import atomic_output
from graphspec.points.copies import find_copies
from graphspec.points.distances import (
    COORDINATE_METRICS,
    CoordinateMetricName,
    Metric,
    MetricName,
    coordinate_metric,
)
from graphspec.points.models.voting import vote, vote_within
from graphspec.points.rows import Rows, dense, stored
from graphspec.points.tables.table import (
    ColumnNames,
    PointsLike,
    PointTable,
    Positions,
    as_points,
    match_points,
)
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads

if TYPE_CHECKING:
    from graphspec.analysis.analyze import Analysis
    from graphspec.clustering.cluster import Clustering

FORMAT = "graphspec-model"
FORMAT_VERSION = 2
# Far more than points that fit in memory can form; a larger number is damage.
MAX_CLUSTERS = 10**8
_LABELS = Option("labels")
_ARRAYS = ("labels", "center", "scale")
_SPARSE_PARTS = ("data", "indices", "indptr")
_SETTINGS = ("named", "metric", "p", "eps")
# What NumPy, zipfile and json raise on a file that is foreign, cut short or altered.
_DAMAGE = (ValueError, TypeError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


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
    notes: tuple[Note, ...]

    @property
    def sizes(self) -> Ints:
        """The number of new points in each of the model's clusters."""
        return np.bincount(self.labels[self.labels >= 0], minlength=self.k)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Labelled points with their columns and scaling. Get one from `fit_model` or `load_model`.

    Attributes:
        points: The distinct training points, as (measurements - center) / scale.
        labels: The cluster of each, or -1.
        columns: The names of the features, or their positions if ``named`` is false.
        metric, p: The distance between points.
        eps: For DBSCAN, the radius, and the points are the cores. Otherwise None.
    """

    points: Rows
    labels: Ints
    columns: Sequence[str]
    named: bool
    center: Floats
    scale: Floats
    metric: MetricName
    p: float
    eps: float | None

    def __repr__(self) -> str:
        parts = {"cluster": self.k, "point": len(self.labels), "column": len(self.columns)}
        return f"<Model: {', '.join(counted(count, noun) for noun, count in parts.items())}>"

    @property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def assign(self, points: PointsLike, *, threads: int | None = None) -> Assignment:
        """Give each new point the cluster of the training points around it, unless it is far.

        The points come in their original units. Columns are matched by name where both tables
        have names, and else by position.

        Raises:
            InputError: A column of the model is missing, or a value is no number.
        """
        table = match_points(
            points, columns=self.columns, named=self.named, center=self.center, scale=self.scale
        )
        new, metric = table.features, Metric(self.metric, self.p)
        with using_threads(threads), stage("Assigning the new points"):
            if self.eps is None:
                votes = vote(self.points, self.labels, new, metric)
            else:
                votes = vote_within(dense(self.points), self.labels, dense(new), self.eps, metric)
        notes = table.notes
        if table.named != self.named:
            order = ", ".join(self.columns if self.named else table.columns)
            notes += (
                Note(f"Matched the columns by position, as only one table names them: {order}"),
            )
        if count := int(votes.far.sum()):
            notes += (
                Note(f"Left {counted(count, 'point')} unassigned: far from the training data"),
            )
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

    def save(self, path: FilePath) -> None:
        """Write the model as a NumPy ``.npz`` archive. It holds the training points."""
        arrays = {name: getattr(self, name) for name in _ARRAYS}
        if isinstance(self.points, np.ndarray):
            version, arrays["points"] = 1, self.points
        else:
            version = 2
            arrays |= {f"points_{part}": getattr(self.points, part) for part in _SPARSE_PARTS}
        settings = {name: getattr(self, name) for name in _SETTINGS}
        settings["columns"] = None if isinstance(self.columns, Positions) else self.columns
        header = json.dumps({"format": FORMAT, "version": version, **settings})
        # A zip writer seeks, which a pipe or a compressor cannot.
        archive = io.BytesIO()
        np.savez(archive, header=header, **arrays)
        with atomic_output(path) as file:
            file.write(archive.getbuffer())


@runtime_checkable
class ClusteredPoints(Protocol):
    """A result that holds its points as well as their clusters."""

    def to_model(self) -> Model: ...


def fit_model(
    points: "ClusteredPoints | PointsLike",
    labels: "Clustering | Analysis | ArrayLike | None" = None,
    *,
    metric: CoordinateMetricName = "euclidean",
    p: float = 2.0,
    columns: ColumnNames | None = None,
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

    Returns:
        The model, which can `assign` new points and `save` itself.

    Raises:
        InputError: The labels are missing, are of other points, or put no point in a cluster.

    >>> gs.fit_model([0, 1, 8, 9], [0, 0, 1, 1]).assign([0.5, 8.5, 100]).labels.tolist()
    [0, 1, -1]
    """
    if isinstance(points, ClusteredPoints):
        if labels is not None:
            raise InputError(_LABELS, "this result has its own", "leave them out")
        return points.to_model()
    if labels is None:
        remedy = "pass the points and their labels, or the result of cluster_points or dbscan"
        raise InputError(_LABELS, "none were given", remedy)
    distance = coordinate_metric(metric, p)
    table = as_points(
        points, distance, columns=columns, id_column=id_column, standardize=standardize
    )
    return model_of(table, _checked_labels(labels, table), distance)


def model_of(
    table: PointTable,
    labels: Ints,
    metric: Metric,
    *,
    rows: Bools | slice = slice(None),
    eps: float | None = None,
) -> Model:
    """The model of some rows of a table. Of identical points, the first speaks for all."""
    points, labels = table.features[rows], labels[rows]
    if not (labels >= 0).any():
        raise InputError("model", "no point is in a cluster", "cluster with other options first")
    kept = find_copies(metric.suited_to(points).prepare(points)).first
    scaling = table.columns, table.named, table.center, table.scale
    return Model(
        points[kept], labels[kept].astype(np.int64), *scaling, metric.name, float(metric.p), eps
    )


def _checked_labels(given: object, table: PointTable) -> Ints:
    clustered = getattr(getattr(given, "graph", None), "points", None)
    if clustered is not None and not _same(clustered, table.features):
        raise InputError(
            _LABELS,
            "this result is of other points, or of other columns or scaling",
            "pass the same table and options as to similarity_graph",
        )
    labels = np.asarray(getattr(given, "labels", given))
    n = len(table.names)
    if labels.shape != (n,):
        raise InputError(_LABELS, f"{labels.size:,} labels for {n:,} points", "give one a point")
    if labels.dtype.kind not in "iu" or labels.min() < UNASSIGNED or labels.max() >= n:
        raise InputError(_LABELS, "they are not cluster numbers", "number them from 0, -1 for none")
    return labels


def _same(left: Rows, right: Rows) -> bool:
    return left.shape == right.shape and not (left != right).sum()


def load_model(path: FilePath) -> Model:
    """Read a saved model. Nothing in the file is ever run.

    Returns:
        The model as it was saved.

    Raises:
        InputError: The file is no model, is damaged, or comes from a later release.

    >>> gs.fit_model([0, 1, 8, 9], [0, 0, 1, 1]).save("model.npz")
    >>> gs.load_model("model.npz")
    <Model: 2 clusters, 4 points, 1 column>
    """
    source = load(path)
    if source.data.startswith(b"PK") and "header.npy" in check_archive(source):
        try:
            with np.load(io.BytesIO(source.data), allow_pickle=False) as archive:
                model = _unpack(archive, source.name)
            if _is_sound(model):
                return model
        except InputError:
            raise
        except _DAMAGE:
            pass
    remedy = ("name a file written by ", Option("save", in_python="Model.save()"))
    raise InputError(source.name, "this is not a graphspec model, or it is damaged", remedy)


def _unpack(archive: Mapping[str, Any], name: str) -> Model:
    header = json.loads(str(archive["header"]))
    if header["format"] != FORMAT:
        raise ValueError
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            name,
            f"the model has format version {header['version']}, and this release reads up to "
            f"{FORMAT_VERSION}",
            "upgrade graphspec",
        )
    parts = {key: archive[key] for key in _ARRAYS} | {key: header[key] for key in _SETTINGS}
    if header["version"] == 1:
        return Model(archive["points"], columns=tuple(header["columns"]), **parts)
    shape = len(parts["labels"]), len(parts["scale"])
    points = sparse.csr_array(tuple(archive[f"points_{part}"] for part in _SPARSE_PARTS), shape)
    points.check_format(full_check=True)  # SciPy trusts the indices unless asked
    columns = Positions(shape[1]) if header["columns"] is None else tuple(header["columns"])
    return Model(points, columns=columns, **parts)


def _is_sound(model: Model) -> bool:
    n, width = model.points.shape
    numbers = (stored(model.points), model.center, model.scale)
    return (
        all(array.dtype.kind == "f" and np.isfinite(array).all() for array in numbers)
        and model.center.shape == model.scale.shape == (len(model.columns),) == (width,)
        and model.scale.min() > 0
        and model.labels.dtype.kind == "i"
        and model.labels.shape == (n,)
        and -1 <= model.labels.min() <= model.labels.max() < MAX_CLUSTERS
        and all(isinstance(column, str) for column in model.columns)
        and model.metric in COORDINATE_METRICS
        and model.p > 0
        and (model.eps is None or 0 < model.eps < math.inf)
    )
