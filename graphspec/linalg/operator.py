"""The one thing that the solvers ask of a matrix: its product with a block of vectors."""

from typing import Protocol

import numpy as np
from scipy import sparse

from graphspec.linalg.blocks import Block, empty_block
from graphspec.runtime.threads import parallel_map, thread_count

Term = tuple[float, Block]

# Reading and writing a row's own vectors costs about as much as this many entries.
_ROW_COST = 4
# Entries in a range of rows that a thread claims: some tens of microseconds of work.
_ENTRIES_A_RANGE = 8_000
# Ranges that repay waking another thread.
_RANGES_A_THREAD = 12
# Multiply-adds in one call, which Ctrl-C cannot interrupt.
_WORK_A_CALL = 2e9


class BlockOperator(Protocol):
    """A matrix M that multiplies float32 and float64 blocks."""

    def product(
        self, block: Block, *terms: Term, scale: float = 1.0, out: Block | None = None
    ) -> Block:
        """scale · M · block + Σ factor · other, over at most two (factor, other) terms.

        `out` may be the block of a term, but not `block`.
        """

    def recur(
        self, previous: Block, current: Block, steps: int, *, scale: float, shift: float
    ) -> tuple[Block, Block]:
        """The last two blocks of next = (scale · M + shift) · current - previous, in place."""
        for _ in range(steps):
            self.product(current, (shift, current), (-1, previous), scale=scale, out=previous)
            previous, current = current, previous
        return previous, current


class SparseOperator(BlockOperator):
    """A CSR matrix in this process's memory.

    `depth` is the number of levels in a breadth-first search of its pattern, if that is known.
    """

    def __init__(self, matrix: sparse.csr_array, depth: int = 0) -> None:
        self.matrix = matrix
        self.depth = depth
        self._indptr = matrix.indptr.astype(np.int64, copy=False)
        self._indices = matrix.indices.astype(np.int32, copy=False)
        self._data = {matrix.dtype: matrix.data}
        # Rows are independent, so the result does not depend on who computes which range.
        cost = self._indptr + _ROW_COST * np.arange(len(self._indptr))
        ranges = int(cost[-1]) // _ENTRIES_A_RANGE + 1
        self._bounds = cost.searchsorted(np.arange(ranges + 1) * cost[-1] // ranges)

    def product(
        self, block: Block, *terms: Term, scale: float = 1.0, out: Block | None = None
    ) -> Block:
        """See `BlockOperator.product`."""
        if out is None:
            out = empty_block(self.matrix.shape[0], block.shape[1], block.dtype)
        (beta, y), (gamma, z) = (*terms, (0.0, out), (0.0, out))[:2]
        self._run((block, y, z, out), (scale, beta, gamma), 1)
        return out

    def recur(
        self, previous: Block, current: Block, steps: int, *, scale: float, shift: float
    ) -> tuple[Block, Block]:
        """See `BlockOperator.recur`. No thread sleeps between the steps of one batch."""
        batch = max(1, int(_WORK_A_CALL / (self.matrix.nnz * current.shape[1])))
        for done in range(0, steps, batch):
            taken = min(batch, steps - done)
            self._run((current, current, previous, previous), (scale, shift, -1), taken)
            if taken % 2:
                previous, current = current, previous
        return previous, current

    def _run(self, blocks: tuple[Block, ...], factors: tuple[float, ...], steps: int) -> None:
        from graphspec.linalg.kernels.sparse import CLAIMED, fused_products

        dtype, ranges = blocks[0].dtype, len(self._bounds) - 1
        if dtype not in self._data:
            self._data[dtype] = self.matrix.data.astype(dtype)
        entries, scalars = (self._indices, self._data[dtype]), tuple(map(dtype.type, factors))
        shared = np.zeros(CLAIMED + ranges, np.int64)
        threads = max(min(thread_count(), ranges * steps // _RANGES_A_THREAD, ranges // 2), 1)
        arguments = self._indptr, entries, blocks, scalars, self._bounds, steps, shared
        homes = [ranges * thread // threads for thread in range(threads)]
        parallel_map(lambda home: fused_products(*arguments, home), homes)
