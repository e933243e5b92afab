"""A user's own matrix of distances or similarities between all points."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.points.distances import SYMMETRY_TOLERANCE
from graphspec.points.table import PointTable, as_points
from graphspec.runtime.arrays import Floats, is_instance
from graphspec.runtime.errors import InputError


def as_square_table(matrix: Any, id_column: Hashable | None, *, distances: bool) -> PointTable:
    """Check the matrix. In a DataFrame, a first column too many names the points."""
    if distances and sparse.issparse(matrix):
        raise InputError(
            "distances",
            "a sparse matrix would put the pairs that it omits at distance 0",
            "pass all distances, or pass sparse similarities to as_graph",
        )
    columns = None
    if is_instance(matrix, "pandas", "DataFrame"):
        if id_column is None and matrix.shape[1] == len(matrix) + 1:
            id_column = matrix.columns[0]
        columns = [name for name in matrix.columns if name != id_column]
    table = as_points(matrix, columns=columns, id_column=id_column, standardize=False)
    _check(table.features, "distances" if distances else "similarities")
    # The notes on features and their scaling do not apply.
    return replace(table, notes=tuple(getattr(matrix, "attrs", {}).get("notes", ())))


def _check(matrix: Floats, what: str) -> None:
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
