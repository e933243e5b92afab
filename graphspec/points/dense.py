"""The fully connected similarity graphs, computed a block of rows at a time."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.points.distances import SYMMETRY_TOLERANCE
from graphspec.points.links import SAMPLE_ROWS, matrix_blocks
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option, counted
from graphspec.runtime.threads import row_chunks

# A user's similarity: from a rows and b rows to an a × b matrix.
Kernel: TypeAlias = Callable[[Floats, Floats], Any]

# A weight and its column in the graph, and as much again while it is built and then solved.
BYTES_PER_ENTRY = 32
# A kernel is asked for all pairs between this many points and their neighbours.
KERNEL_ROWS = 32


def full_adjacency(
    similarities: Callable[[Any], Floats], n: int, threshold: float | None, notes: list[str]
) -> sparse.csr_array:
    """Join all pairs whose similarity is above ``threshold``, or above 0.

    ``similarities(rows)`` gives those rows of the similarity matrix.
    """
    what, share = f"a fully connected graph of {n:,} points", 1.0
    if threshold is not None:
        sample = np.linspace(0, n - 1, min(n, SAMPLE_ROWS)).astype(np.intp)
        share = float(np.mean(similarities(sample) > threshold))
        what = f"a graph of about {share * n * n / 2:,.0f} edges"
    require_memory(BYTES_PER_ENTRY * share * n * n, what, "use kind='knn', which is sparse")
    blocks, negative = [], 0
    for rows in matrix_blocks(n):
        # One triangle is mirrored, so that rounding cannot break the symmetry.
        block = np.triu(similarities(rows), rows.start + 1)
        negative += int(np.count_nonzero(block < 0))
        block[block <= (threshold or 0.0)] = 0
        blocks.append(sparse.csr_array(block))
    if negative:
        notes.append(f"Left out {counted(negative, 'pair')} of negative similarity as no edge.")
    upper = sparse.vstack(blocks, format="csr")
    del blocks
    return upper + upper.T


def apply_kernel(kernel: Kernel, left: Floats, right: Floats) -> Floats:
    """Call a user's kernel, and refuse what cannot be similarities."""
    result = kernel(left, right)
    values = np.asarray(result.toarray() if sparse.issparse(result) else result, dtype=np.float64)
    if values.shape != (len(left), len(right)):
        raise InputError(
            Option("kernel"),
            f"it gave the shape {values.shape} for {len(left)} and {len(right)} points",
            "let kernel(X, Y) return one row for each row of X and one column for each row of Y",
        )
    if not np.isfinite(values).all():
        raise InputError(
            Option("kernel"), "it gave a value that is NaN or infinite", "return finite numbers"
        )
    return values


def check_kernel(kernel: Kernel, points: Floats) -> None:
    """Refuse a kernel that is not symmetric on a sample of the points."""
    if not callable(kernel):
        raise InputError(
            Option("kernel"), f"{kernel!r} is not a function", "pass one, or choose a kind"
        )
    sample = points[:: len(points) // SAMPLE_ROWS + 1]
    values = apply_kernel(kernel, sample, sample)
    if np.abs(values - values.T).max() > SYMMETRY_TOLERANCE * np.abs(values).max():
        raise InputError(
            Option("kernel"), "k(x, y) differs from k(y, x)", "pass a symmetric function"
        )


def kernel_weights(kernel: Kernel, points: Floats, indices: Ints) -> Floats:
    """The kernel's value between each point and each of its neighbours."""
    weights = np.empty(indices.shape)
    for rows in row_chunks(len(points), KERNEL_ROWS):
        others, places = np.unique(indices[rows], return_inverse=True)
        values = apply_kernel(kernel, points[rows], points[others])
        weights[rows] = np.take_along_axis(values, places.reshape(indices[rows].shape), axis=1)
    return weights
