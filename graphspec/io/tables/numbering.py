"""Number the names in two columns, without making a Python object of any."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphspec.io.tables.parsing import as_arrow
from graphspec.runtime.arrays import Ints
from graphspec.runtime.threads import parallel_map, row_chunks

# Whole-number names index a table directly while that is not much larger than the file.
_TABLE_SLOTS_PER_END = 4
# So many values at a time stay in the processor's cache.
_STEP = 2**17
# Arrow's dictionary slows down once it outgrows that cache, and is filled by one thread. So the
# names are dealt into piles of about this many cells, by some of their bytes.
_CELLS_A_PILE = 2**19
_MOST_PILES = 128

# As R, pandas and NumPy write a whole number that they hold as a float: 1e+05, 2.0.
_FLOAT_SPELLING = r"^-?(0|[1-9]\d*)(\.\d*|(\.\d*)?[eE]\+\d+)$"
# Up to here a float has all its digits.
_EXACT = 1e15

Piece = tuple[pa.Array, Ints]  # some names, and the place for their numbers


def number_ends(columns: list[pa.ChunkedArray]) -> tuple[pa.Array, Ints]:
    """The names in order of first appearance, and the rows of both ends of each edge in turn.

    The list of the two columns is emptied, so that their memory is reused along the way.
    """
    ends = np.empty(2 * len(columns[0]), dtype=np.int32)
    pieces = [*_pieces(columns.pop(0), ends[0::2]), *_pieces(columns.pop(), ends[1::2])]
    if _fill_whole_numbers(pieces, _TABLE_SLOTS_PER_END * len(ends)):
        return as_arrow(renumber(ends)).cast(pa.large_string()), ends
    texts = _fill_codes(pieces, min(_MOST_PILES, 1 + len(ends) // _CELLS_A_PILE))
    return texts.take(as_arrow(renumber(ends))), ends


def plain_whole_numbers(names: pa.Array) -> pa.Array | None:
    """If all names are whole numbers and some are spelled as floats, each in plain digits."""
    data = bytes(names.buffers()[2] or b"")
    if data[:1] not in b"-0123456789" or not (b"." in data or b"+" in data):
        return None
    floats = np.from_dlpack(pc.match_substring_regex(names, _FLOAT_SPELLING).cast(pa.uint8())) > 0
    others = names.take(as_arrow(np.flatnonzero(~floats)))
    if not floats.any() or pc.match_substring_regex(others, r"^-?\d*$").false_count:
        return None
    texts = np.array(names.to_pylist(), dtype=object)
    values = texts[floats].astype(np.float64)
    if (abs(values) >= _EXACT).any() or (values % 1).any():
        return None
    texts[floats] = values.astype(np.int64).astype(str)
    return pa.array(texts, pa.large_string())


def _pieces(column: pa.ChunkedArray, out: Ints) -> Iterator[Piece]:
    for chunk in column.chunks:
        for rows in row_chunks(len(chunk), _STEP):
            yield chunk[rows], out[rows]
        out = out[len(chunk) :]


def _fill_whole_numbers(pieces: list[Piece], limit: int) -> bool:
    """Store the names as numbers if each is one below ``limit``, spelled the one plain way."""

    def fill(piece: Piece) -> bool:
        chunk, out = piece
        plain = pa.types.is_integer(chunk.type) or (chunk.type == "str" and _is_plain_digits(chunk))
        if chunk.null_count or not plain:
            return False
        out[:] = numbers = np.from_dlpack(chunk.cast(pa.int32()))
        return bool(numbers.min() >= 0 and numbers.max() < limit)

    with suppress(pa.ArrowInvalid):
        return all(map(fill, pieces[:1])) and all(parallel_map(fill, pieces[1:]))
    return False


def _is_plain_digits(chunk: pa.Array) -> bool:
    """Arrow reads 007, 0x7 and -0 as numbers too. They all start below ``1``, as 0 itself does."""
    bounds, data = _offsets_and_bytes(chunk)
    if bounds[-1] == bounds[-2]:
        return False
    suspects = np.flatnonzero(data.take(bounds[:-1]) < ord("1"))
    return bool((bounds[suspects + 1] - bounds[suspects] == 1).all())


def _fill_codes(pieces: list[Piece], piles: int) -> pa.Array:
    """Store each name as its position among the distinct ones, and return those."""

    def deal(number: int) -> list[int]:
        texts, out = _as_text(pieces[number][0]), pieces[number][1]
        bounds, data = _offsets_and_bytes(texts)
        starts, lasts = bounds[:-1], bounds[1:] - 1
        pile = np.zeros(len(texts), dtype=np.uint8)
        for at in (lasts, lasts - 1, lasts - 2, (starts + lasts) >> 1) if len(data) else ():
            pile = pile * np.uint8(37) + data.take(np.maximum(at, starts), mode="clip")
        pile = np.where(lasts < starts, np.uint8(0), pile % np.uint8(piles))
        # The order waits in the place of the numbers.
        out[:] = order = pile.argsort(kind="stable")
        pieces[number] = texts.take(as_arrow(order)), out
        return [0, *np.bincount(pile, minlength=piles).cumsum().tolist()]

    def encode(pile: int) -> tuple[pa.Array, Ints]:
        cells = [one[at[pile] : at[pile + 1]] for (one, _), at in zip(pieces, stops, strict=True)]
        coded = pa.chunked_array(cells, pa.string()).dictionary_encode().chunks
        codes = [np.empty(0, np.int32), *(np.from_dlpack(one.indices) for one in coded)]
        distinct = coded[0].dictionary if coded else pa.nulls(0)
        return distinct.cast(pa.large_string()), np.concatenate(codes)

    def store(number: int) -> None:
        out, spans = pieces[number][1], zip(taken[number], taken[number + 1], firsts, strict=False)
        parts = [codes[a:b] + first for (_, codes), (a, b, first) in zip(coded, spans, strict=True)]
        out[out.astype(np.intp)] = np.concatenate(parts)

    stops = parallel_map(deal, range(len(pieces)))
    coded = parallel_map(encode, range(piles))
    taken = np.cumsum([[0] * piles, *map(np.diff, stops)], axis=0).tolist()
    firsts = np.cumsum([0, *(len(texts) for texts, _ in coded)]).tolist()
    parallel_map(store, range(len(pieces)))
    return pa.concat_arrays([texts for texts, _ in coded])


def _as_text(chunk: pa.Array) -> pa.Array:
    try:
        text = chunk.cast(pa.string())
    except pa.ArrowException:
        text = pa.array([None if cell is None else str(cell) for cell in chunk.to_pylist()], "str")
    return text.fill_null("") if text.null_count else text


def _offsets_and_bytes(chunk: pa.Array) -> tuple[Ints, Ints]:
    """Where each string starts, then where the last one ends, and the bytes they index."""
    _, offsets, data = chunk.buffers()
    bounds = np.frombuffer(offsets, np.int32)[chunk.offset : chunk.offset + len(chunk) + 1]
    return bounds - bounds[0], np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]


def renumber(ends: Ints) -> Ints:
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
