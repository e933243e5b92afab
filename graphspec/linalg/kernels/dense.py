"""Kernels on a range of rows of tall, narrow blocks.

BLAS is tuned for square matrices and would need a call, under the GIL, for every piece that fits
the cache; these run several times faster on blocks of 16 to 64 columns.
"""

from typing import Any

from graphspec.linalg.blocks import Block
from graphspec.linalg.kernels.simd import TILE_BYTES, TILE_ROWS, dense_tile
from graphspec.runtime.kernels import inlined, kernel

# Rows that stay in the first-level cache while every tile passes over them.
PANEL = 64


@inlined
def _add_product(arrays: Any, a_start: int, b_start: int, strides: Any, extent: Any) -> None:
    """c += a · b, tile by tile; see `dense_tile`."""
    across, _, width = strides
    height, depth = extent
    for row in range(0, height, TILE_ROWS):
        column, part = 0, (height - row, depth)
        while column < width:
            starts = (a_start + row * across, b_start + column, row * width + column)
            room = (width - column) * arrays[0].itemsize
            if room >= TILE_BYTES:
                column += dense_tile(TILE_BYTES, arrays, starts, strides, part)
            elif room >= 32:
                column += dense_tile(32, arrays, starts, strides, part)
            else:
                column += dense_tile(0, arrays, starts, strides, part)


@kernel(always=True)
def add_gram(left: Block, right: Block, total: Block, first: int, end: int) -> None:
    """total += left[first:end]ᵀ · right[first:end]."""
    height, width = total.shape
    for start in range(first, end, PANEL):
        extent = (height, min(PANEL, end - start))
        _add_product(
            (left, right, total), start * height, start * width, (1, height, width), extent
        )


@kernel(always=True)
def fill_combination(
    blocks: Any, factors: Any, base: Block, out: Block, panel: Block, first: int, end: int
) -> None:
    """out = base + Σ block · factor, through `panel` so that `out` may be an input.

    An unused `base` or factor is empty.
    """
    width = out.shape[1]
    held = panel.reshape(panel.size)
    for start in range(first, end, PANEL):
        height = min(PANEL, end - start)
        target = out.reshape(out.size)[start * width : (start + height) * width]
        source = base.reshape(base.size)[start * width : (start + height) * width]
        for cell in range(len(source)):
            held[cell] = source[cell]
        for cell in range(len(source), len(target)):
            held[cell] = 0
        for term in range(len(blocks)):
            depth = len(factors[term])
            if depth:
                arrays = (blocks[term], factors[term], panel)
                _add_product(arrays, start * depth, 0, (depth, 1, width), (height, depth))
        for cell in range(len(target)):
            target[cell] = held[cell]


@kernel(always=True)
def fill_difference(block: Block, other: Block, scales: Block, out: Block, squares: Block) -> None:
    """out = block - other · scales, if `out` has room, and squares += out², on flat blocks.

    `scales` and `squares` hold several rows' worth, so that the inner loops vectorise.
    """
    for start in range(0, len(block), len(scales)):
        end = min(start + len(scales), len(block))
        minuends, subtrahends, target = block[start:end], other[start:end], out[start:end]
        for cell in range(end - start):
            squares[cell] += (minuends[cell] - subtrahends[cell] * scales[cell]) ** 2
        for cell in range(len(target)):
            target[cell] = minuends[cell] - subtrahends[cell] * scales[cell]
