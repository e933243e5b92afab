"""Number millions of names without making a Python object of any.

Text is encoded by way of 64-bit fingerprints. Arrow encodes integers several times faster than
text, and does either on one thread, whereas fingerprints are made and checked on all. The check
makes the result exact.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from graphspec.io.tables.arrow_csv import cell_lengths
from graphspec.runtime.arrays import Ints
from graphspec.runtime.threads import parallel_map, row_chunks

# Whole-number names index a table directly while that is not much larger than the file.
_TABLE_SLOTS_PER_END = 4
# So many values at a time stay in the processor's cache.
_STEP = 2**17

Piece = tuple[pa.Array, Ints]  # some names, and the place for their numbers

_WORD = 8
# Only so much of a name is fingerprinted; names that differ later fail the check.
_MAX_BYTES = 256
_MASKS = np.array([2 ** (8 * kept) - 1 for kept in range(_WORD + 1)], dtype=np.uint64)
_ODD_CONSTANT = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio


def number_arrow_nodes(
    first: pa.ChunkedArray, second: pa.ChunkedArray
) -> tuple[pa.Array, Ints, int]:
    """The names, the rows of both ends of each edge in turn, and the empty name's row or -1."""
    ends = np.empty(2 * len(first), dtype=np.int32)
    pieces = [*_pieces(first, ends[0::2]), *_pieces(second, ends[1::2])]
    if _fill_whole_numbers(pieces, _TABLE_SLOTS_PER_END * len(ends)):
        return numbers_as_text(_renumber(ends)), ends, -1
    texts, codes = encode([_text(chunk) for chunk, _ in pieces])
    for (_, out), code in zip(pieces, codes, strict=True):
        out[:] = code
    names = texts.take(wrap(_renumber(ends)))
    lengths = cell_lengths(names)
    return names, ends, -1 if lengths.all() else int(lengths.argmin())


def numbers_as_text(numbers: Ints) -> pa.Array:
    """Whole numbers as an Arrow array of text."""
    return wrap(numbers).cast(pa.large_string())


def _pieces(column: pa.ChunkedArray, out: Ints) -> Iterator[Piece]:
    for chunk in column.chunks:
        for rows in row_chunks(len(chunk), _STEP):
            yield chunk[rows], out[rows]
        out = out[len(chunk) :]


def _text(chunk: pa.Array) -> pa.Array:
    try:
        text = chunk.cast(pa.string())
    except pa.ArrowException:
        text = pa.array([None if cell is None else str(cell) for cell in chunk.to_pylist()], "str")
    return text.fill_null("") if text.null_count else text


def _fill_whole_numbers(pieces: list[Piece], limit: int) -> bool:
    """Store the names as numbers if each is one below ``limit``, spelled the one plain way."""

    def fill(piece: Piece) -> bool:
        chunk, out = piece
        plain = pa.types.is_integer(chunk.type) or (chunk.type == "str" and _is_plain_digits(chunk))
        if chunk.null_count or not plain:
            return False
        out[:] = numbers = np.from_dlpack(chunk.cast(pa.int32()))
        return bool(numbers.min() >= 0 and numbers.max() < limit)

    try:
        return all(map(fill, pieces[:1])) and all(parallel_map(fill, pieces[1:]))
    except pa.ArrowInvalid:
        return False


def _is_plain_digits(chunk: pa.Array) -> bool:
    """Arrow reads 007, 0x7 and -0 as numbers too. They all start below ``1``, as 0 itself does."""
    bounds, data = offsets_and_bytes(chunk)
    if bounds[-1] == bounds[-2]:
        return False
    suspects = np.flatnonzero(data.take(bounds[:-1]) < ord("1"))
    return bool((bounds[suspects + 1] - bounds[suspects] == 1).all())


def _renumber(ends: Ints) -> Ints:
    """Number the values from 0 by first appearance, in place, and return them in that order."""
    row_of = np.full(int(ends.max(initial=0)) + 1, -1, dtype=np.int32)
    order, count = [np.empty(0, dtype=np.int32)], 0
    for step in row_chunks(len(ends), _STEP):
        values = ends[step]
        rows = row_of.take(values)
        unseen = np.flatnonzero(rows < 0)
        if len(unseen):
            fresh = values[unseen]
            # The table briefly holds each new value's earliest position, as a negative number.
            marks = np.arange(-len(fresh) - 1, -1, dtype=np.int32)
            np.minimum.at(row_of, fresh, marks)
            order.append(fresh[row_of.take(fresh) == marks])
            row_of[order[-1]] = np.arange(count, count := count + len(order[-1]), dtype=np.int32)
            rows[unseen] = row_of.take(fresh)
        ends[step] = rows
    return np.concatenate(order)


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
