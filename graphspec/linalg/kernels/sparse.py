"""The sparse-times-block kernel, in which the solvers spend most of their time."""

from typing import Any

from graphspec.linalg.kernels.simd import atomic_add, atomic_swap, sparse_row
from graphspec.runtime.arrays import Ints
from graphspec.runtime.kernels import kernel

# The shared counters: ranges finished, and, a cache line on, the steps claimed of each range.
_FINISHED, CLAIMED = 0, 8
# About a millisecond. A longer wait means that the other thread has lost its processor.
_MOST_POLLS = 200_000


@kernel(always=True)
def fused_products(
    indptr: Ints,
    entries: Any,
    blocks: Any,
    factors: Any,
    bounds: Ints,
    steps: int,
    shared: Ints,
    home: int,
) -> None:
    """out = α M x + β y + γ z, `steps` times over, with (x, y) and (z, out) swapped each time.

    Any number of threads may run this together. In every step each claims ranges of rows in
    `bounds` from its `home` on, so that its rows stay in its cache. They poll for the next step,
    because waking a thread can take longer than a whole one. A thread that tires of polling
    leaves the rest to the one that it waited for.
    """
    x, y, z, out = blocks
    width, ranges = x.shape[1], len(bounds) - 1
    visited, polls = -1, 0
    while polls < _MOST_POLLS and visited < steps - 1:
        step = atomic_add(shared, _FINISHED, 0) // ranges
        if step == visited:
            polls += 1
            continue
        visited, polls = step, 0
        turn = (out, out, x, x) if step % 2 else (x, y, z, out)
        for offset in range(ranges if step < steps else 0):
            part = (home + offset) % ranges
            if not atomic_swap(shared, CLAIMED + part, step, step + 1):
                continue
            for row in range(bounds[part], bounds[part + 1]):
                first, last, column = indptr[row], indptr[row + 1], 0
                while width - column >= 32:
                    sparse_row(32, entries, turn, (row, column, first, last), factors)
                    column += 32
                if width - column >= 16:
                    sparse_row(16, entries, turn, (row, column, first, last), factors)
                    column += 16
                if width - column >= 8:
                    sparse_row(8, entries, turn, (row, column, first, last), factors)
                    column += 8
                for single in range(column, width):
                    sparse_row(1, entries, turn, (row, single, first, last), factors)
            atomic_add(shared, _FINISHED, 1)
