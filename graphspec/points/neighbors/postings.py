"""Exact distances between sparse rows, in memory that follows their non-zeros.

Σ |x - y|^p is Σ |x|^p + Σ |y|^p, corrected in the columns where both have a value. A column's
postings, the rows that have a value there, lead to just those corrections.
"""

import numpy as np
from scipy import sparse

from graphspec.points.rows import with_values
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.kernels import kernel
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import parallel_map, row_chunks

# In columns this full, a dense product is quicker than the postings.
_FULL_COLUMN = 1 / 8
# Distances that a thread holds at a time.
_CHUNK_ENTRIES = 2**20


class Postings:
    """Some sparse points, arranged by column."""

    def __init__(self, points: sparse.csr_array, power: float) -> None:
        if np.isinf(power):
            text = "sparse points take no infinite power"
            raise InputError(Option("p"), text, "choose a finite one, or pass a dense array")
        self._power = power
        counts = np.bincount(points.indices, minlength=points.shape[1])
        is_full = (counts > _FULL_COLUMN * points.shape[0]) & (power == 2)
        self._full = np.flatnonzero(is_full)
        self._dense = -2 * points[:, self._full].toarray()
        self._columns = with_values(points, points.data * ~is_full[points.indices]).tocsc()
        self._columns.eliminate_zeros()
        self._lengths = _row_powers(points, power)

    def distances(self, queries: sparse.csr_array) -> Floats:
        """From each query to each point. Rounding blurs those far below the rows' lengths."""
        powers = self._relative(queries) + _row_powers(queries, self._power)[:, None]
        return powers.clip(0) ** (1 / self._power)

    def nearest(self, queries: sparse.csr_array, k: int) -> Ints:
        """The k nearest points to each query."""
        found = np.zeros((queries.shape[0], k), dtype=np.intp)
        _select(self._relative(queries), np.full(found.shape, np.inf), found)
        return found

    def _relative(self, queries: sparse.csr_array) -> Floats:
        """The distances' powers, less each query's own term."""
        powers = queries[:, self._full].toarray() @ self._dense.T
        rows, columns = ((one.indptr, one.indices, one.data) for one in (queries, self._columns))
        _correct(rows, columns, self._lengths, self._power, powers)
        return powers


def sparse_search(
    points: sparse.csr_array, queries: sparse.csr_array, k: int, power: float
) -> tuple[Floats, Ints]:
    """Distances and indices of the k nearest points to each query."""
    postings = Postings(points, power)

    def search(rows: slice) -> tuple[Floats, Ints]:
        some = queries[rows]
        found = postings.nearest(some, k)
        # Measured again by their differences, which rounding does not blur.
        offsets = points[found.ravel()] - some[np.arange(len(found)).repeat(k)]
        distances = _row_powers(offsets, power).reshape(found.shape) ** (1 / power)
        order = np.argsort(distances, axis=1, kind="stable")
        return np.take_along_axis(distances, order, 1), np.take_along_axis(found, order, 1)

    # A difference of two rows takes about eight numbers for each non-zero of one.
    a_query = points.shape[0] + 8 * k * points.nnz // points.shape[0]
    parts = parallel_map(search, row_chunks(queries.shape[0], _CHUNK_ENTRIES // a_query + 1))
    distances, indices = map(np.concatenate, zip(*parts, strict=True))
    return distances, indices


def _row_powers(rows: sparse.csr_array, power: float) -> Floats:
    return with_values(rows, np.abs(rows.data) ** power).sum(axis=1)


@kernel(always=True)
def _correct(
    queries: tuple[Ints, Ints, Floats],
    columns: tuple[Ints, Ints, Floats],
    lengths: Floats,
    power: float,
    powers: Floats,
) -> None:
    query_starts, query_columns, query_values = queries
    starts, rows, values = columns
    for query in range(len(powers)):
        own = powers[query]
        own += lengths
        for entry in range(query_starts[query], query_starts[query + 1]):
            column, x = query_columns[entry], query_values[entry]
            first, end = np.uint64(starts[column]), np.uint64(starts[column + 1])
            if power == 2:
                for posting in range(first, end):
                    own[np.uint64(rows[posting])] -= 2 * x * values[posting]
            else:
                for posting in range(first, end):
                    y = values[posting]
                    own[rows[posting]] += abs(x - y) ** power - abs(x) ** power - abs(y) ** power


@kernel(always=True)
def _select(values: Floats, smallest: Floats, places: Ints) -> None:
    last = smallest.shape[1] - 1
    for row in range(len(values)):
        own, bar = values[row], np.inf
        for place in range(len(own)):
            if own[place] < bar:
                slot = last
                while slot > 0 and smallest[row, slot - 1] > own[place]:
                    smallest[row, slot] = smallest[row, slot - 1]
                    places[row, slot] = places[row, slot - 1]
                    slot -= 1
                smallest[row, slot], places[row, slot] = own[place], place
                bar = smallest[row, last]
