"""Listed edges merged into a symmetric matrix, with counts of what was dropped or combined."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.threads import parallel_map, row_chunks, thread_count

# Two directions this close carry the same weight: a matrix computed in float32 is no closer.
SAME_WEIGHT = 1e-6
# Below this many edges, handing one direction to another thread costs more than it saves.
_PARALLEL_EDGES = 50_000
_PLACES = ("indptr", "indices")


@dataclass(frozen=True)
class Tally:
    """What it took to merge some edges.

    Attributes:
        loops, zeros: Self-loops, and other edges of weight 0, all dropped.
        repeats: Listings dropped or added up because they repeat an earlier one's direction.
        mutual: Pairs listed in both directions.
        rule: What became of the two directions: "once", "sum", "max" or "mean".
        cancelled: Pairs whose weights, of both signs, add up to 0.
    """

    loops: int
    zeros: int
    repeats: int
    mutual: int
    rule: str
    cancelled: int = 0


def merge_edges(
    source: Ints,
    target: Ints,
    weight: Floats | None,
    n: int,
    rule: str | None,
    *,
    mirror: bool = True,
) -> tuple[sparse.csr_array, Tally]:
    """The adjacency matrix, whose lower triangle may be left out unless ``mirror``.

    Without a ``rule``, the two directions count once if they all agree, and else add up. The
    "max" of signed weights is the one that is furthest from 0.
    """
    loops = int(np.count_nonzero(source == target))
    if weight is None and rule in (None, "once", "max"):
        adjacency, repeats = symmetric_pattern(source, target, n)
        mutual = len(source) - loops - repeats - adjacency.nnz // 2
        return adjacency, Tally(loops, 0, repeats, mutual, "once")

    zeros = 0 if weight is None else int(np.count_nonzero((weight == 0) & (source != target)))
    forward, backward = _directions(source, target, weight, n)
    upper = forward + backward
    signed = weight is not None and weight.min(initial=0) < 0
    pairs = (_pattern(forward) + _pattern(backward)).nnz if signed else upper.nnz
    listed = forward.nnz + backward.nnz
    mutual = listed - pairs
    if rule is None:
        rule = "once" if not mutual or _directions_agree(forward, backward) else "sum"
    if rule == "mean":
        upper = upper / 2
    elif rule != "sum" and mutual:
        upper = forward.maximum(backward)
        if signed:
            least = forward.minimum(backward)
            wins = -least > upper
            upper = upper - upper.multiply(wins) + least.multiply(wins)
    del forward, backward
    repeats = len(source) - loops - zeros - listed
    tally = Tally(loops, zeros, repeats, mutual, rule, pairs - upper.nnz)
    return upper + upper.T if mirror else upper, tally


def _directions(
    source: Ints, target: Ints, weight: Floats | None, n: int
) -> list[sparse.csr_array]:
    """The edges listed from the lower row, and those from the higher, as upper triangles."""

    def triangle(ends: tuple[Ints, Ints]) -> sparse.csr_array:
        low, high = ends
        chosen = np.flatnonzero(low < high if weight is None else (low < high) & (weight != 0))
        # Booleans add up to True, so unweighted repeats stay one edge.
        values = np.ones(len(chosen), dtype=bool) if weight is None else weight[chosen]
        matrix = sparse.csr_array((values, (low[chosen], high[chosen])), shape=(n, n))
        return matrix.astype(np.float64, copy=False)

    both = [(source, target), (target, source)]
    return parallel_map(triangle, both) if len(source) > _PARALLEL_EDGES else [*map(triangle, both)]


def _pattern(matrix: sparse.csr_array) -> sparse.csr_array:
    """True for each stored entry, also where repeats have added up to 0."""
    parts = np.ones(matrix.nnz, dtype=bool), matrix.indices, matrix.indptr
    return sparse.csr_array(parts, shape=matrix.shape)


def _directions_agree(forward: sparse.csr_array, backward: sparse.csr_array) -> bool:
    there, back = forward.multiply(_pattern(backward)), backward.multiply(_pattern(forward))
    return there.nnz == back.nnz and _same_weights(there.data, back.data)


def is_symmetric(matrix: sparse.csr_array, *, exactly: bool = False) -> bool:
    """Whether a canonical matrix is its own transpose, to rounding unless ``exactly``."""
    mirror = matrix.T.tocsr()
    if not all(np.array_equal(getattr(matrix, at), getattr(mirror, at)) for at in _PLACES):
        return False
    return (np.array_equal if exactly else _same_weights)(matrix.data, mirror.data)


def _same_weights(first: Floats, second: Floats) -> bool:
    # A correlation near 0 is a difference of larger numbers, and has their rounding error.
    floor = SAME_WEIGHT * np.abs(first).max() if first.min(initial=0) < 0 else 0
    return np.allclose(first, second, rtol=SAME_WEIGHT, atol=floor if floor < np.inf else 0)


# Two rows and a direction fill an int64.
MAX_NODES = 2**31 - 1
_LOOP = np.iinfo(np.int64).max
_CHUNK = 2**16


def symmetric_pattern(source: Ints, target: Ints, n: int) -> tuple[sparse.csr_array, int]:
    """The 0/1 matrix without loops, and how many listings repeated one in the same direction."""
    keys = _packed(source, target)
    _sort(keys)
    indices, indptr, repeats = _unpacked(keys[: keys.searchsorted(_LOOP)], n)
    keys.resize(len(indices), refcheck=False)
    ones = keys.view(np.float64)
    parallel_map(lambda part: ones[part].fill(1), row_chunks(len(ones), 16 * _CHUNK))
    adjacency = sparse.csr_array((ones, indices, indptr), shape=(n, n))
    adjacency.has_canonical_format = True
    return adjacency, repeats


def _packed(source: Ints, target: Ints) -> Ints:
    keys = np.empty(2 * len(source), dtype=np.int64)

    def pack(part: slice) -> None:
        first, second = source[part].astype(np.int64), target[part].astype(np.int64)
        both = keys[2 * part.start : 2 * part.stop].reshape(2, -1)
        both[0] = first << 32 | second << 1
        both[1] = second << 32 | first << 1 | 1
        both[:, np.flatnonzero(first == second)] = _LOOP

    parallel_map(pack, row_chunks(len(source), _CHUNK))
    return keys


def _sort(keys: Ints) -> None:
    """Split at medians until each thread has a piece, then sort the pieces."""

    def halves(piece: Ints) -> tuple[Ints, Ints]:
        middle = len(piece) // 2
        piece.partition(middle)
        return piece[:middle], piece[middle:]

    pieces = [keys]
    while len(pieces) < thread_count() and len(pieces[0]) > _CHUNK:
        pieces = [half for pair in parallel_map(halves, pieces) for half in pair]
    parallel_map(np.ndarray.sort, pieces)


def _unpacked(keys: Ints, n: int) -> tuple[Ints, Ints, int]:
    """The CSR indices and row pointers of sorted keys, and the number of repeated listings."""
    chunks = row_chunks(len(keys), _CHUNK)

    def survey(part: slice) -> tuple[Bools, int]:
        before = keys[part.start - 1] if part.start else -1
        changed = keys[part] ^ np.append(before, keys[part][:-1])
        return changed.view(np.uint64) > 1, len(changed) - int(np.count_nonzero(changed))

    surveys = parallel_map(survey, chunks)
    starts = np.cumsum([0, *(np.count_nonzero(new) for new, _ in surveys)])
    index = sparse.get_index_dtype(maxval=max(n, starts[-1]))
    indices, indptr = np.empty(starts[-1], index), np.full(n + 1, starts[-1], index)
    # A chunk sets the pointers of the rows after the previous chunk's last, up to its own last.
    row_bounds = [0, *((keys[part.stop - 1] >> 32) + 1 for part in chunks)]
    row_ranges = list(pairwise(row_bounds))

    def fill(number: int) -> None:
        new, (low, high) = surveys[number][0], row_ranges[number]
        kept = keys[chunks[number]] if new.all() else keys[chunks[number]][new]
        indices[starts[number] : starts[number + 1]] = kept >> 1 & MAX_NODES
        indptr[low:high] = starts[number] + kept.searchsorted(np.arange(low, high) << 32)

    parallel_map(fill, range(len(chunks)))
    return indices, indptr, sum(repeats for _, repeats in surveys) // 2
