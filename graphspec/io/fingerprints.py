"""Dictionary-encode text by way of 64-bit fingerprints.

Arrow encodes integers several times faster than text, and does either on one thread, whereas
fingerprints are made and checked on all. The check makes the result exact.
"""

import numpy as np
import pyarrow as pa

from graphspec.runtime.arrays import Ints
from graphspec.runtime.threads import parallel_map

_WORD = 8
# Only so much of a name is fingerprinted; names that differ later fail the check.
_MAX_BYTES = 256
_MASKS = np.array([2 ** (8 * kept) - 1 for kept in range(_WORD + 1)], dtype=np.uint64)
_ODD_CONSTANT = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


def encode(chunks: list[pa.Array]) -> tuple[pa.Array, list[Ints]]:
    """The distinct texts in chunks of strings without nulls, and each cell's place among them."""
    prints = pa.chunked_array(parallel_map(_fingerprints, chunks))
    codes = [view(chunk.indices) for chunk in prints.dictionary_encode().chunks]
    del prints
    firsts, seen = [], 0
    for chunk, code in zip(chunks, codes, strict=True):
        # Codes are given out in order, so each new one first appears as a new maximum.
        if (fresh := np.flatnonzero(code >= seen)).size:
            wanted = np.arange(seen, seen := code.max() + 1)
            rows = fresh[np.maximum.accumulate(code[fresh]).searchsorted(wanted)]
            firsts.append(chunk.take(wrap(rows)).cast(pa.large_string()))
    texts = pa.concat_arrays(firsts)

    def agrees(index: int) -> bool:
        return texts.take(wrap(codes[index])).equals(chunks[index].cast(pa.large_string()))

    if all(parallel_map(agrees, range(len(chunks)))):
        return texts, codes
    exact = pa.chunked_array(chunks).cast(pa.large_string()).dictionary_encode().chunks
    return exact[0].dictionary, [view(chunk.indices) for chunk in exact]


def wrap(numbers: Ints) -> pa.Array:
    """``pa.array`` would import pandas, which takes as long as reading five million edges."""
    kind = pa.from_numpy_dtype(numbers.dtype)
    return pa.Array.from_buffers(kind, len(numbers), [None, pa.py_buffer(numbers)])


def view(numbers: pa.Array) -> np.ndarray:
    """The reverse of ``wrap``, for an array without nulls."""
    return np.from_dlpack(numbers)


def offsets_and_bytes(chunk: pa.Array) -> tuple[Ints, Ints]:
    """Where each string starts, then where the last one ends, and the bytes they index."""
    _, offsets, data = chunk.buffers()
    bounds = np.frombuffer(offsets, np.int32)[chunk.offset : chunk.offset + len(chunk) + 1]
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def _fingerprints(chunk: pa.Array) -> pa.Array:
    bounds, data = offsets_and_bytes(chunk)
    starts, lengths = bounds[:-1].astype(np.intp), np.diff(bounds)
    padded = np.concatenate([data, np.zeros(_WORD, np.uint8)])
    word_at = np.ndarray(len(data) + 1, np.uint64, padded, strides=1)  # overlapping, one a byte
    prints, shortest = lengths.astype(np.uint64), lengths.min()
    for skipped in range(0, min(lengths.max(), _MAX_BYTES), _WORD):
        rows = slice(None) if skipped < shortest else np.flatnonzero(lengths > skipped)
        mixed = word_at[starts[rows] + skipped]
        if skipped + _WORD > shortest:
            mixed &= _MASKS.take(lengths[rows] - skipped, mode="clip")
        mixed ^= prints[rows] * _ODD_CONSTANT
        mixed *= _ODD_CONSTANT
        prints[rows] = mixed ^ mixed >> np.uint64(32)
    return wrap(prints)
