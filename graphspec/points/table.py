"""A table of measurements as scaled features, names and attributes."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.points.roles import Roles, assign_roles, listing
from graphspec.points.scaling import choose_scaling
from graphspec.runtime.arrays import Floats, is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option, counted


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
    notes: tuple[str, ...]


def as_points(
    points: Any,
    *,
    columns: Sequence[Hashable] | str | None = None,
    id_column: Hashable | None = None,
    standardize: bool | None = None,
    metric: str = "euclidean",
) -> PointTable:
    """Turn an array or a DataFrame into points, one a row.

    An id column names the points, and text columns become attributes. ``columns`` selects the
    features by name, or by position in an array. They are standardised where their scales
    plainly differ, unless ``standardize`` says otherwise or the ``metric`` is cosine.
    """
    if isinstance(points, PointTable):
        return points
    if isinstance(columns, str):
        columns = [columns]
    roles = _split(points, columns, id_column)
    center, scale, note = choose_scaling(roles.values, roles.columns, standardize, metric)
    return _scaled(roles, center, scale, note)


def match_points(
    points: Any, *, columns: Sequence[str], named: bool, center: Floats, scale: Floats
) -> PointTable:
    """New points, with the columns and the scaling of an earlier table.

    Columns are matched by name where both tables have names, and else by position.
    """
    if named and _has_names(points):
        return _scaled(_split(points, columns, None), center, scale)
    # In a table of the right width, no column may be taken for an id.
    fits = _is_frame(points) and points.shape[1] == len(columns)
    roles = _split(points, list(points.columns) if fits else None, None)
    if len(roles.columns) != len(columns):
        if named or roles.named or list(columns) == [str(i) for i in range(len(columns))]:
            found = counted(len(roles.columns), "column")
            raise InputError(
                _source(points),
                f"it has {found} of measurements where {len(columns)} are needed",
                f"give the columns {listing(columns)}",
            )
        # The earlier features were some columns of a wider array.
        roles = _split(points, columns, None)
    return _scaled(roles, center, scale)


def _has_names(points: Any) -> bool:
    return _is_frame(points) and any(isinstance(name, str) for name in points.columns)


def _is_frame(points: Any) -> bool:
    return is_instance(points, "pandas", "DataFrame")


def _source(points: Any) -> str:
    return str(points.attrs.get("source", "points")) if _is_frame(points) else "points"


def _split(points: Any, columns: Sequence[Hashable] | None, id_column: Hashable | None) -> Roles:
    if is_instance(points, "pandas", "Series"):
        points = points.to_frame()
    if _is_frame(points):
        roles = assign_roles(points, columns, id_column, _source(points))
    else:
        roles = _array_roles(points, columns, id_column)
    _check_values(roles, _source(points))
    return roles


def _scaled(roles: Roles, center: Floats, scale: Floats, *notes: str) -> PointTable:
    features = np.subtract(roles.values, center, order="C")
    features /= scale
    return PointTable(
        features=features,
        names=roles.names,
        attributes=roles.attributes,
        columns=roles.columns,
        named=roles.named,
        center=center,
        scale=scale,
        notes=(*roles.notes, *notes),
    )


def _array_roles(
    points: Any, columns: Sequence[Hashable] | None, id_column: Hashable | None
) -> Roles:
    if id_column is not None:
        raise InputError(Option("id_column"), "an array has no id column", "pass a DataFrame")
    values = _as_matrix(points)
    available = [str(position) for position in range(values.shape[1])]
    chosen = available if columns is None else [str(column) for column in columns]
    if unknown := set(chosen) - set(available):
        raise InputError(
            Option("columns"),
            f"the array has no column {min(unknown)!r}",
            f"give positions from 0 to {len(available) - 1}",
        )
    if columns is not None:
        values = values[:, [int(column) for column in chosen]]
    return Roles(values, tuple(chosen), False, np.arange(len(values)), {}, ())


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


def _check_values(roles: Roles, source: str) -> None:
    if len(roles.values) == 0:
        raise InputError(source, "the table has no rows", "give one row for each point")
    if not roles.columns:
        raise InputError(source, "no column holds measurements", "name them with --columns")
    finite = np.isfinite(roles.values)
    if finite.all():
        return
    row, column = np.unravel_index(np.argmin(finite), finite.shape)
    problem = "missing" if np.isnan(roles.values[row, column]) else "infinite"
    raise InputError(
        source,
        f"{roles.place(int(row), int(column))}: the value is {problem}",
        "fill it in, drop the row, or leave the column out with --columns",
    )
