"""Arrays and DataFrames as scaled features, names and attributes."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.io.objects.anndata import (
    COMPONENTS,
    AnnDataLike,
    checked_names,
    column_values,
    is_anndata,
    observations,
)
from graphspec.points.distances import EUCLIDEAN, SYMMETRY_TOLERANCE, Metric
from graphspec.points.neighbors.search import TREE_DIMENSIONS
from graphspec.points.rows import Rows, canonical, dense, extent, stored, with_values
from graphspec.points.tables.columns import assign_roles, listing
from graphspec.points.tables.scaling import choose_scaling
from graphspec.runtime.arrays import Floats, is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted

if TYPE_CHECKING:
    import pandas as pd

PointsLike: TypeAlias = (
    "ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix | AnnDataLike | PointTable"
)
ColumnNames: TypeAlias = Sequence[Hashable] | str

# A sparse table with this share of its cells filled takes no more memory as an array.
_FILLED = 2 / 3
_SQUARE = "pass the square matrix of {} between all points"
_OR_LEAVE_OUT = ("drop the row, or leave the column out with ", Option("columns"))


@dataclass(frozen=True)
class Positions(Sequence[str]):
    """The names "0", "1", ... of a sparse table's columns, which may be millions."""

    width: int

    def __len__(self) -> int:
        return self.width

    def __getitem__(self, index: Any) -> Any:
        found = range(self.width)[index]
        return str(found) if isinstance(found, int) else tuple(map(str, found))


@dataclass(frozen=True, eq=False)
class PointTable:
    """One point a row, with ``features = (measurements - center) / scale``.

    ``columns`` names the features. ``named`` is false where those names are only positions,
    as in an array. Sparse features stay sparse, and their center is 0.
    """

    features: Rows = field(repr=False)
    names: np.ndarray = field(repr=False)
    attributes: dict[str, np.ndarray] = field(repr=False)
    columns: Sequence[str]
    named: bool
    center: Floats = field(repr=False)
    scale: Floats = field(repr=False)
    notes: tuple[Note, ...]

    def with_names(self, names: Collection[Hashable] | None) -> PointTable:
        """The same points under a caller's names, if any are given."""
        return self if names is None else replace(self, names=checked_names(names, len(self.names)))

    @property
    def is_scaled(self) -> bool:
        """Whether the features are in other units than the measurements."""
        return bool((self.scale != 1).any())


def as_points(
    points: PointsLike,
    metric: Metric = EUCLIDEAN,
    *,
    columns: ColumnNames | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
    plain: bool = False,
    if_scales_differ: Note | None = None,
) -> PointTable:
    """Turn an array or a DataFrame into points, with the options of `similarity_graph`.

    With ``plain``, columns are either left alone or scaled just as ``standardize=True`` does.
    With ``if_scales_differ``, that note takes the place of standardising that was not asked for.
    """
    if isinstance(points, PointTable):
        return points
    table = _unscaled(points, [columns] if isinstance(columns, str) else columns, id_column)
    scaling = choose_scaling(table.features, table.columns, standardize, metric, plain)
    if standardize is None and if_scales_differ and scaling.standardized:
        return _scaled(table, table.center, table.scale, if_scales_differ)
    notes = [scaling.note]
    if codes := [table.columns[column] for column in np.flatnonzero(scaling.codes).tolist()]:
        text = (
            f"Gave next to no weight to columns of codes, which split every group: {listing(codes)}"
        )
        notes.append(Note(text, ("pass ", Option("standardize", True), " to count them in full")))
    return _scaled(table, scaling.center, scaling.scale, *notes)


def match_points(
    points: PointsLike, *, columns: Sequence[str], named: bool, center: Floats, scale: Floats
) -> PointTable:
    """New points, with the columns and the scaling of an earlier table.

    Columns are matched by name where both tables have names, and else by position.
    """
    if named and _is_frame(points) and _has_names(points):
        return _scaled(_unscaled(points, columns), center, scale)
    # In a table of the right width, no column may be taken for an id.
    own = list(points.columns) if _is_frame(points) else []
    table = _unscaled(points, own if len(own) == len(columns) else None)
    if len(table.columns) != len(columns):
        if named or table.named or list(columns) == [str(i) for i in range(len(columns))]:
            found = counted(len(table.columns), "column")
            text = f"it has {found} of measurements where {len(columns)} are needed"
            raise InputError(_source(points), text, f"give the columns {listing(columns)}")
        # The earlier features were some columns of a wider array.
        table = _unscaled(points, columns)
    return _scaled(table, center, scale)


def as_square_table(
    matrix: PointsLike, id_column: Hashable | None, *, distances: bool
) -> PointTable:
    """A checked matrix of distances or similarities. A first column too many names the points."""
    if sparse.issparse(matrix):
        if not distances:
            return _sparse_similarities(matrix)
        text = "a sparse matrix would put the pairs that it omits at distance 0"
        remedy = ("pass all distances, or sparse similarities with ", Option("kind", "precomputed"))
        raise InputError("distances", text, remedy)
    columns = None
    if _is_frame(matrix):
        if id_column is None and matrix.shape[1] == len(matrix) + 1:
            id_column = matrix.columns[0]
        columns = [name for name in matrix.columns if name != id_column]
    table = as_points(matrix, columns=columns, id_column=id_column, standardize=False)
    _check_square(dense(table.features), "distances" if distances else "similarities")
    # The notes on features and their scaling do not apply.
    return replace(table, notes=_reading_notes(matrix) if _is_frame(matrix) else ())


def as_samples(points: Any, columns: ColumnNames | None, id_column: Hashable | None) -> PointTable:
    """A table whose columns are to be correlated. Cells may be missing."""
    chosen = [columns] if isinstance(columns, str) else columns
    points = points.to_df() if hasattr(points, "to_df") else points  # an AnnData
    table = (_from_frame if _is_frame(points) else _from_array)(points, chosen, id_column)
    if np.isinf(stored(table.features)).any():
        raise InputError(
            _source(points), "a value is infinite", "correct it, or leave its cell empty"
        )
    # The notes on features would speak of the rows as points.
    notes = _reading_notes(points) if _is_frame(points) else ()
    if table.attributes:
        notes += (
            Note(f"Left out columns that are no variables: {listing(list(table.attributes))}"),
        )
    return replace(table, notes=notes)


def _sparse_similarities(matrix: Any) -> PointTable:
    """Lists of neighbours are seldom symmetric, so each pair gets the mean of its two entries."""
    table = _unscaled(matrix, None)
    _check_shape(table.features, "similarities")
    given = sparse.csr_array(table.features)
    if extent(given - given.T) <= SYMMETRY_TOLERANCE * extent(given):
        return table
    note = Note("The similarities are not symmetric, so each pair got the mean of its two entries")
    return replace(table, features=given / 2 + given.T / 2, notes=(note,))


def _is_frame(points: object) -> TypeGuard[pd.DataFrame]:
    return is_instance(points, "pandas", "DataFrame")


def _has_names(frame: pd.DataFrame) -> bool:
    return any(isinstance(name, str) for name in frame.columns)


def _source(points: PointsLike) -> str:
    return str(points.attrs.get("source", "points")) if _is_frame(points) else "points"


def _reading_notes(frame: pd.DataFrame) -> tuple[Note, ...]:
    """The notes of `read_points`. Once pandas has stored a frame, they are plain sentences."""
    notes = frame.attrs.get("notes", ())
    return tuple(one if isinstance(one, Note) else Note(str(one).rstrip(".")) for one in notes)


def _unscaled(
    points: Any, columns: Sequence[Hashable] | None, id_column: Hashable | None = None
) -> PointTable:
    """The checked measurements, which may still share their memory with the caller's array."""
    if is_instance(points, "pandas", "Series"):
        points = points.to_frame()
    read = (
        _from_frame if _is_frame(points) else _from_anndata if is_anndata(points) else _from_array
    )
    table = read(points, columns, id_column)
    _check_values(table, _source(points))
    return table


def _scaled(table: PointTable, center: Floats, scale: Floats, *notes: Note) -> PointTable:
    features = table.features
    if isinstance(features, np.ndarray) or center.any():
        features = np.subtract(dense(features), center, order="C")
        features /= scale
    else:
        features = with_values(features, features.data / scale[features.indices])
    return replace(table, features=features, center=center, scale=scale, notes=table.notes + notes)


def _from_frame(
    frame: pd.DataFrame, columns: Sequence[Hashable] | None, id_column: Hashable | None
) -> PointTable:
    source, table = _source(frame), {str(name): column for name, column in frame.items()}
    if len(table) < frame.shape[1]:
        raise InputError(source, "two columns have the same name", "rename one")
    chosen, key = assign_roles(table, columns, id_column, source)
    carried = {
        name: column_values(table[name]) for name in table if name not in chosen and name != key
    }
    notes = _reading_notes(frame)
    notes += (Note(f"Measured the points by {counted(len(chosen), 'column')}: {listing(chosen)}"),)
    if key is None:
        names = frame.index.to_numpy(copy=True) if frame.index.is_unique else np.arange(len(frame))
    else:
        names = table[key].to_numpy(copy=True)
        notes += (Note(f"Column {key!r} names the points and is not a feature"),)
    if carried:
        notes += (Note(f"Carried along as attributes, not features: {listing(list(carried))}"),)
    values = np.empty((len(frame), len(chosen)))
    for position, name in enumerate(chosen):
        values[:, position] = _numbers(table[name], name, source)
    center, scale = np.zeros(len(chosen)), np.ones(len(chosen))
    return PointTable(
        values, names, carried, tuple(chosen), _has_names(frame), center, scale, notes
    )


def _numbers(column: pd.Series, name: str, source: str) -> Floats:
    import pandas as pd

    if column.dtype.kind not in "iufb":
        text = column.astype(str).str.strip().where(column.notna(), "")
        column = pd.to_numeric(text, errors="coerce")
        words = np.flatnonzero(column.isna() & (text != ""))
        if len(words):
            place = f"{source}: row {words[0] + 1}, column {name!r}"
            problem = f"{text.iloc[words[0]]!r} is not a number"
            raise InputError(place, problem, ("correct it, ", _OR_LEAVE_OUT))
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def _from_array(
    points: Any, columns: Sequence[Hashable] | None, id_column: Hashable | None
) -> PointTable:
    if id_column is not None:
        raise InputError(Option("id_column"), "an array has no id column", "pass a DataFrame")
    values = _as_matrix(points)
    chosen: Sequence[str] = Positions(values.shape[1])
    if columns is not None:
        available, chosen = chosen, tuple(map(str, columns))
        if unknown := set(chosen) - set(available):
            remedy = f"give positions from 0 to {len(available) - 1}"
            raise InputError(Option("columns"), f"the array has no column {min(unknown)!r}", remedy)
        values = values[:, [int(column) for column in chosen]]
    if isinstance(values, np.ndarray):
        chosen = tuple(chosen)
    else:
        values.sort_indices()
    center, scale = np.zeros(len(chosen)), np.ones(len(chosen))
    return PointTable(values, np.arange(values.shape[0]), {}, chosen, False, center, scale, ())


def _from_anndata(
    data: Any, columns: Sequence[Hashable] | None, id_column: Hashable | None
) -> PointTable:
    """Its principal components if it has them, which share one unit, and else X."""
    reduced = COMPONENTS in data.obsm
    table = _from_array(data.obsm[COMPONENTS] if reduced else data.X, columns, id_column)
    names, attributes, notes = observations(data)
    notes += (Note(f"Measured the points by {f'obsm[{COMPONENTS!r}]' if reduced else 'X'}"),)
    if reduced and columns is None:
        table = replace(table, columns=tuple(f"PC{int(column) + 1}" for column in table.columns))
    return replace(table, names=names, attributes=attributes, notes=notes)


def _as_matrix(points: Any) -> Rows:
    if isinstance(points, str | os.PathLike):
        raise InputError("points", "got a path, not a table", "load it with graphspec.read_points")
    if isinstance(points, Graph):
        raise InputError(
            "points", "got a Graph, not a table", "pass the points that it was made from"
        )
    if sparse.issparse(points) and points.ndim == 2 and not np.iscomplexobj(points):
        rows = canonical(points)
        n, width = rows.shape
        return rows if width > TREE_DIMENSIONS and rows.nnz < _FILLED * n * width else dense(rows)
    if sparse.issparse(points):
        points = points.toarray()
    try:
        if np.iscomplexobj(points):
            raise TypeError
        values = np.ma.filled(np.ma.asarray(points, dtype=np.float64), np.nan)
    except (TypeError, ValueError):
        raise InputError(
            "points",
            f"this {type(points).__name__} is not a table of real numbers",
            "pass a numeric array, or a DataFrame if it has text columns",
        ) from None
    if values.ndim not in (1, 2):
        raise InputError(
            "points", f"the array has {values.ndim} axes", "pass one row for each point"
        )
    return np.asarray(values[:, None] if values.ndim == 1 else values)


def _check_values(table: PointTable, source: str) -> None:
    if len(table.names) == 0:
        raise InputError(source, "the table has no rows", "give one row for each point")
    if not table.columns:
        name_them = ("name them with ", Option("columns"))
        raise InputError(source, "no column holds measurements", name_them)
    if np.isfinite(stored(table.features)).all():
        return
    entries = sparse.coo_array(table.features)
    first = np.argmin(np.isfinite(entries.data))
    row, column = int(entries.row[first]), int(entries.col[first])
    name = table.columns[column]
    cell = (
        f"{row + 1}, column {name!r}" if table.named else f"{row}, column {name} (counted from 0)"
    )
    problem = "missing" if np.isnan(table.features[row, column]) else "infinite"
    place = f"{source}: row {cell}"
    skip = ("read the table with ", Option("skip_incomplete", True), ", ")
    from_file = problem == "missing" and source != "points"
    remedy = ("fill it in, ", skip if from_file else "", _OR_LEAVE_OUT)
    raise InputError(place, f"the value is {problem}", remedy)


def _check_shape(matrix: Rows, what: str) -> None:
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(what, f"the shape is {matrix.shape}", _SQUARE.format(what))


def _check_square(matrix: Floats, what: str) -> None:
    _check_shape(matrix, what)
    slack = SYMMETRY_TOLERANCE * np.abs(matrix).max()
    faults = {"differs from its mirror image": np.abs(matrix - matrix.T) > slack}
    if what == "distances":
        faults["is negative"] = matrix < -slack
        faults["is not 0 on the diagonal"] = np.diag(matrix.diagonal() > slack)
    for fault, places in faults.items():
        if places.any():
            row, column = np.unravel_index(np.argmax(places), places.shape)
            raise InputError(what, f"entry ({row}, {column}) {fault}", _SQUARE.format(what))
