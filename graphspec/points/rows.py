"""Points as the rows of a dense or a sparse matrix."""

import math
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.runtime.arrays import Floats
from graphspec.runtime.limits import require_memory

# Sparse rows are a canonical csr_array: sorted columns, no repeats and no stored zeros.
Rows: TypeAlias = Floats | sparse.csr_array


def canonical(matrix: Any) -> sparse.csr_array:
    """A copy of any SciPy sparse matrix in that form."""
    rows = sparse.csr_array(matrix, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def dense(rows: Rows) -> Floats:
    """The rows as an array, if that fits in memory."""
    if isinstance(rows, np.ndarray):
        return rows
    what = "the sparse table as dense points"
    require_memory(16 * math.prod(rows.shape), what, "reduce its columns first")
    return rows.toarray()


def stored(rows: Rows) -> Floats:
    """The numbers that the matrix holds."""
    return rows if isinstance(rows, np.ndarray) else rows.data


def extent(rows: Rows) -> float:
    """The size of the largest coordinate."""
    values = stored(rows)
    return float(max(values.max(initial=0), -values.min(initial=0)))


def with_values(rows: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """Other values in the same places."""
    return sparse.csr_array((values, rows.indices, rows.indptr), rows.shape)
