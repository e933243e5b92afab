"""Dense algebra on tall blocks. Each block is C-contiguous, and all in one call share a type."""

from collections.abc import Sequence

import numpy as np

from graphspec.linalg.blocks import Block, empty_block, over_chunks
from graphspec.linalg.kernels.dense import PANEL, add_gram, fill_combination, fill_difference
from graphspec.runtime.arrays import Floats

# The kernel takes this many terms, so that it is compiled only once.
_TERMS = 2
_ROWS_AT_ONCE = 16


def gram(left: Block, right: Block) -> Floats:
    """leftᵀ · right, with the chunks' parts summed in float64."""

    def part(rows: slice) -> Block:
        total = np.zeros((left.shape[1], right.shape[1]), right.dtype)
        add_gram(left, right, total, rows.start, rows.stop)
        return total

    return np.sum(over_chunks(part, len(left)), axis=0, dtype=np.float64)


def combine(
    blocks: Sequence[Block], factors: Sequence[Floats], out: Block, base: Block | None = None
) -> Block:
    """out = base + Σ block · factor. `out` may be `base` or one of the blocks."""
    base = out[:0] if base is None else base
    unused = _TERMS - len(blocks)
    tall = (*blocks, *[out] * unused)
    small = (*(_aligned(factor, out.dtype) for factor in factors), *[out[:0]] * unused)

    def fill(rows: slice) -> None:
        panel = empty_block(PANEL, out.shape[1], out.dtype)
        fill_combination(tall, small, base, out, panel, rows.start, rows.stop)

    over_chunks(fill, len(out))
    return out


def project_out(block: Block, basis: Block) -> None:
    """Remove from `block` its part in the span of the orthonormal columns of `basis`."""
    if basis.shape[1]:
        combine([basis], [-gram(basis, block)], block, base=block)


def column_products(left: Block, right: Block) -> Floats:
    """The diagonal of leftᵀ · right."""
    parts = over_chunks(lambda rows: np.einsum("ij,ij->j", left[rows], right[rows]), len(left))
    return np.sum(parts, axis=0, dtype=np.float64)


def subtract_scaled(block: Block, other: Block, scales: Floats, out: Block | None) -> Floats:
    """The lengths of the columns of block - other · diag(scales), which goes to any `out`."""
    factors = np.tile(scales.astype(block.dtype), _ROWS_AT_ONCE)
    target = block[:0] if out is None else out

    def subtract(rows: slice) -> Block:
        squares = np.zeros_like(factors)
        fill_difference(
            block[rows].ravel(), other[rows].ravel(), factors, target[rows].ravel(), squares
        )
        return squares.reshape(_ROWS_AT_ONCE, -1)

    return np.sqrt(np.sum(over_chunks(subtract, len(block)), axis=(0, 1), dtype=np.float64))


def _aligned(matrix: Floats, dtype: np.dtype) -> Block:
    copy = empty_block(len(matrix), matrix.shape[1], dtype)
    copy[:] = matrix
    return copy
