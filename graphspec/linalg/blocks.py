"""Tall blocks of vectors, and work on them that is threaded over fixed chunks of rows.

The chunks do not depend on the number of threads, so neither does any sum.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from graphspec.runtime.arrays import Floats
from graphspec.runtime.threads import parallel_map, row_chunks

Block = NDArray[np.floating[Any]]
_Result = TypeVar("_Result")

# Products are fastest on a multiple of this many columns: one 256-bit register of float32.
LANES = 8
CACHE_LINE = 64
_HUGE_PAGE = 2**21
# Enough rows to repay handing them to another thread.
_CHUNK_ROWS = 8192


def padded(width: int) -> int:
    """The narrowest width from `width` up at which no float32 row straddles a cache line."""
    step = LANES if width <= LANES else 2 * LANES
    return -(-width // step) * step


def empty_block(rows: int, width: int, dtype: DTypeLike) -> Block:
    """An uninitialised row-major block that starts on a cache line."""
    size = rows * width * np.dtype(dtype).itemsize
    # NumPy asks for huge pages from 4 MB up. They spare most page faults and address lookups.
    boundary = _HUGE_PAGE if size > _HUGE_PAGE // 2 else CACHE_LINE
    raw = np.empty(size + 2 * boundary, np.uint8)
    start = -raw.ctypes.data % boundary
    return raw[start : start + size].view(dtype).reshape(rows, width)


def over_chunks(function: Callable[[slice], _Result], rows: int) -> list[_Result]:
    """Call `function` on each chunk of rows, and return the results in order."""
    return parallel_map(function, row_chunks(rows, _CHUNK_ROWS))


def copy_into(target: Block, source: Block) -> None:
    """target[:] = source."""
    over_chunks(lambda rows: np.copyto(target[rows], source[rows]), len(target))


def as_block(columns: Block, dtype: DTypeLike) -> Block:
    """A copy of `columns` as a block."""
    return side_by_side([columns], dtype)


def side_by_side(parts: Sequence[Block], dtype: DTypeLike) -> Block:
    """One block with the columns of all `parts`."""
    block = empty_block(len(parts[0]), sum(part.shape[1] for part in parts), dtype)
    over_chunks(
        lambda rows: np.concatenate([part[rows] for part in parts], axis=1, out=block[rows]),
        len(block),
    )
    return block


def random_block(rows: int, width: int, rng: np.random.Generator) -> Block:
    """A float32 block of independent entries with mean zero, in columns of length about 1."""
    bits = rng.bit_generator.random_raw(rows * width // 4 + 1).view(np.int16)[: rows * width]
    block = empty_block(rows, width, np.float32)
    return np.multiply(bits.reshape(rows, width), np.float32((3 / rows) ** 0.5 / 2**15), out=block)


def scale_rows(block: Block, scales: Floats, out: Block) -> Block:
    """out = diag(scales) · block."""
    over_chunks(lambda rows: np.multiply(block[rows], scales[rows, None], out=out[rows]), len(out))
    return out
