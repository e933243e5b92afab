"""Arrays and DataFrames as scaled features, names and attributes."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.points.distances import EUCLIDEAN, SYMMETRY_TOLERANCE, Metric
from graphspec.points.tables.columns import assign_roles, listing
from graphspec.points.tables.scaling import decide_scaling, mean_and_deviation
from graphspec.runtime.arrays import Floats, is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted

if TYPE_CHECKING:
    import pandas as pd

PointsLike: TypeAlias = "ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix | PointTable"
ColumnNames: TypeAlias = Sequence[Hashable] | str

_OR_LEAVE_OUT = ("drop the row, or leave the column out with ", Option("columns"))


@dataclass(frozen=True, eq=False)
class PointTable:
    """One point a row, with ``features = (measurements - center) / scale``.

    ``columns`` names the features. ``named`` is false where those names are only positions,
    as in an array.
    """

    features: Floats = field(repr=False)
    names: np.ndarray = field(repr=False)
    attributes: dict[str, np.ndarray] = field(repr=False)
    columns: tuple[str, ...]
    named: bool
    center: Floats = field(repr=False)
    scale: Floats = field(repr=False)
    notes: tuple[Note, ...]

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
    if_scales_differ: Note | None = None,
) -> PointTable:
    """Turn an array or a DataFrame into points, with the options of `similarity_graph`.

    With ``if_scales_differ``, that note takes the place of standardising that was not asked for.
    """
    if isinstance(points, PointTable):
        return points
    table = _unscaled(points, [columns] if isinstance(columns, str) else columns, id_column)
    wanted, note = decide_scaling(table.features, table.columns, standardize, metric)
    if wanted and standardize is None and if_scales_differ:
        wanted, note = False, if_scales_differ
    center, scale = mean_and_deviation(table.features) if wanted else (table.center, table.scale)
    return _scaled(table, center, scale, note)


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
    if distances and sparse.issparse(matrix):
        text = "a sparse matrix would put the pairs that it omits at distance 0"
        raise InputError(
            "distances", text, "pass all distances, or pass sparse similarities to as_graph"
        )
    columns = None
    if _is_frame(matrix):
        if id_column is None and matrix.shape[1] == len(matrix) + 1:
            id_column = matrix.columns[0]
        columns = [name for name in matrix.columns if name != id_column]
    table = as_points(matrix, columns=columns, id_column=id_column, standardize=False)
    _check_square(table.features, "distances" if distances else "similarities")
    # The notes on features and their scaling do not apply.
    return replace(table, notes=_reading_notes(matrix) if _is_frame(matrix) else ())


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
    table = (_from_frame if _is_frame(points) else _from_array)(points, columns, id_column)
    _check_values(table, _source(points))
    return table


def _scaled(table: PointTable, center: Floats, scale: Floats, *notes: Note) -> PointTable:
    features = np.subtract(table.features, center, order="C")
    features /= scale
    return replace(table, features=features, center=center, scale=scale, notes=table.notes + notes)


def _from_frame(
    frame: pd.DataFrame, columns: Sequence[Hashable] | None, id_column: Hashable | None
) -> PointTable:
    source, table = _source(frame), {str(name): column for name, column in frame.items()}
    if len(table) < frame.shape[1]:
        raise InputError(source, "two columns have the same name", "rename one")
    chosen, key = assign_roles(table, columns, id_column, source)
    carried = {
        name: _attribute(table[name]) for name in table if name not in chosen and name != key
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


def _attribute(column: pd.Series) -> np.ndarray:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return column.to_numpy(copy=True)
    return column.to_numpy(dtype=object, na_value=None, copy=True)


def _from_array(
    points: Any, columns: Sequence[Hashable] | None, id_column: Hashable | None
) -> PointTable:
    if id_column is not None:
        raise InputError(Option("id_column"), "an array has no id column", "pass a DataFrame")
    values = _as_matrix(points)
    available = tuple(map(str, range(values.shape[1])))
    chosen = available if columns is None else tuple(map(str, columns))
    if unknown := set(chosen) - set(available):
        remedy = f"give positions from 0 to {len(available) - 1}"
        raise InputError(Option("columns"), f"the array has no column {min(unknown)!r}", remedy)
    if columns is not None:
        values = values[:, [int(column) for column in chosen]]
    center, scale = np.zeros(len(chosen)), np.ones(len(chosen))
    return PointTable(values, np.arange(len(values)), {}, chosen, False, center, scale, ())


def _as_matrix(points: Any) -> Floats:
    if isinstance(points, str | os.PathLike):
        raise InputError("points", "got a path, not a table", "load it with graphspec.read_points")
    if isinstance(points, Graph):
        raise InputError(
            "points", "got a Graph, not a table", "pass the points that it was made from"
        )
    if sparse.issparse(points):
        n_bytes = 16 * points.shape[0] * points.shape[-1]
        require_memory(n_bytes, "the sparse table as dense points", "reduce its columns first")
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
    if len(table.features) == 0:
        raise InputError(source, "the table has no rows", "give one row for each point")
    if not table.columns:
        name_them = ("name them with ", Option("columns"))
        raise InputError(source, "no column holds measurements", name_them)
    finite = np.isfinite(table.features)
    if finite.all():
        return
    row, column = np.unravel_index(np.argmin(finite), finite.shape)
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


def _check_square(matrix: Floats, what: str) -> None:
    remedy = f"pass the square matrix of {what} between all points"
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(what, f"the shape is {matrix.shape}", remedy)
    slack = SYMMETRY_TOLERANCE * np.abs(matrix).max()
    faults = {"differs from its mirror image": np.abs(matrix - matrix.T) > slack}
    if what == "distances":
        faults["is negative"] = matrix < -slack
        faults["is not 0 on the diagonal"] = np.diag(matrix.diagonal() > slack)
    for fault, places in faults.items():
        if places.any():
            row, column = np.unravel_index(np.argmax(places), places.shape)
            raise InputError(what, f"entry ({row}, {column}) {fault}", remedy)
