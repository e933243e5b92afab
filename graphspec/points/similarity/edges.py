"""Edge weights from distances or from a user's kernel, and the matrices that hold them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.points.distances import SYMMETRY_TOLERANCE
from graphspec.points.rows import Rows
from graphspec.points.similarity.recipe import Kernel
from graphspec.points.similarity.space import SAMPLE_ROWS, Space, matrix_chunks, sample_rows
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.threads import row_chunks

# A weight and its column in the graph, and as much again while it is built and then solved.
BYTES_PER_ENTRY = 32
# A kernel is asked for all pairs between this many points and their neighbours.
KERNEL_ROWS = 32
_KERNEL = Option("kernel")


def gaussian(distances: Floats, sigma: float | Floats) -> Floats:
    """exp(-d² / 2σ²)."""
    with np.errstate(over="ignore"):
        return np.exp(-0.5 * (distances / sigma) ** 2)


def locally_scaled(distances: Floats, first: Floats, second: Floats) -> Floats:
    """exp(-d² / σ_i σ_j), for the scales of the two ends."""
    with np.errstate(over="ignore"):
        return np.exp(-(distances / first) * (distances / second))


def listed_neighbors(indices: Ints, weights: Floats, width: int) -> sparse.csr_array:
    """The matrix with a row for each list of neighbours among `width` points."""
    n, k = indices.shape
    index = sparse.get_index_dtype(maxval=2 * n * k + width)
    starts = k * np.arange(n + 1, dtype=index)
    return sparse.csr_array((weights.ravel(), indices.astype(index).ravel(), starts), (n, width))


def neighbor_adjacency(indices: Ints, weights: Floats, *, mutual: bool = False) -> sparse.csr_array:
    """Join i and j if either lists the other as a neighbour, or with ``mutual`` if both do."""
    listed = listed_neighbors(indices, weights, len(indices))
    # Transposing sorts each row, faster than sorting does.
    reverse = listed.T.tocsr()
    listed = reverse.T.tocsr()
    return listed.minimum(reverse) if mutual else listed.maximum(reverse)


def pair_adjacency(first: Ints, second: Ints, weights: Floats, n: int) -> sparse.csr_array:
    """The symmetric matrix of pairs that are listed once each."""
    index = sparse.get_index_dtype(maxval=max(n, 2 * len(first)))
    half = sparse.csr_array((weights, (first.astype(index), second.astype(index))), (n, n))
    return half + half.T


def full_adjacency(
    space: Space, threshold: float | None, similarities: Callable[[slice | Ints], Floats]
) -> sparse.csr_array:
    """Join all pairs whose similarity is above ``threshold``, or above 0.

    ``similarities(rows)`` gives those rows of the similarity matrix.
    """
    n = len(space)
    what, share = f"a fully connected graph of {n:,} points", 1.0
    if threshold is not None:
        share = float(np.mean(similarities(sample_rows(n)) > threshold))
        what = f"a graph of about {share * n * n / 2:,.0f} edges"
    remedy = ("use ", Option("kind", "knn"), ", which is sparse")
    require_memory(BYTES_PER_ENTRY * share * n * n, what, remedy)
    chunks, negative = [], 0
    for rows in matrix_chunks(n):
        # One triangle is mirrored, so that rounding cannot break the symmetry.
        chunk = np.triu(similarities(rows), rows.start + 1)
        negative += int(np.count_nonzero(chunk < 0))
        chunk[chunk <= (threshold or 0.0)] = 0
        chunks.append(sparse.csr_array(chunk))
    note_negative(space, negative)
    upper = sparse.vstack(chunks, format="csr")
    del chunks
    return upper + upper.T


def note_negative(space: Space, count: int) -> None:
    """Say how many pairs were left out, if any were."""
    if count:
        pairs = counted(count, "pair")
        space.notes.append(Note(f"Left out {pairs} of negative similarity as no edge"))


def apply_kernel(kernel: Kernel, left: Rows, right: Rows) -> Floats:
    """Call a user's kernel, and refuse what cannot be similarities."""
    result: Any = kernel(left, right)
    values = np.asarray(result.toarray() if sparse.issparse(result) else result, dtype=np.float64)
    if values.shape != (shape := (left.shape[0], right.shape[0])):
        raise InputError(
            _KERNEL,
            f"it gave the shape {values.shape} for {shape[0]} and {shape[1]} points",
            "let kernel(X, Y) return one row for each row of X and one column for each row of Y",
        )
    if not np.isfinite(values).all():
        raise InputError(
            _KERNEL, "it gave a value that is NaN or infinite", "return finite numbers"
        )
    return values


def check_kernel(kernel: Kernel, points: Rows) -> None:
    """Refuse a kernel that is not symmetric on a sample of the points."""
    if not callable(kernel):
        raise InputError(_KERNEL, f"{kernel!r} is not a function", "pass one, or choose a kind")
    sample = points[:: points.shape[0] // SAMPLE_ROWS + 1]
    values = apply_kernel(kernel, sample, sample)
    if np.abs(values - values.T).max() > SYMMETRY_TOLERANCE * np.abs(values).max():
        raise InputError(_KERNEL, "k(x, y) differs from k(y, x)", "pass a symmetric function")


def kernel_weights(kernel: Kernel, points: Rows, indices: Ints) -> Floats:
    """The kernel's value between each point and each of its neighbours."""
    weights = np.empty(indices.shape)
    for rows in row_chunks(len(indices), KERNEL_ROWS):
        others, places = np.unique(indices[rows], return_inverse=True)
        values = apply_kernel(kernel, points[rows], points[others])
        weights[rows] = np.take_along_axis(values, places.reshape(indices[rows].shape), axis=1)
    return weights
