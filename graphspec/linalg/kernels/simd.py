"""The two innermost loops of the solvers, as LLVM vector code.

Their sums must stay in vector registers while the entries stream by, and numba does not do that
for a loop over a run-time width. numba's cache does not see edits to this file: touch the
callers' files too.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features

from graphspec.linalg.blocks import CACHE_LINE

# Untyped, because callers do not pass an intrinsic's first parameter.
intrinsic: Any = extending.intrinsic

# Short rows end in mispredicted branches, which stop the processor from loading ahead by itself.
_ENTRIES_AHEAD = 48
_READ_DATA_SOON = (0, 3, 1)
# Independent sums that keep two multiply-add units busy.
TILE_ROWS = 8
# As wide as lets a tile's sums fill no more than half of the vector registers.
TILE_BYTES = 128 if "+avx512f" in get_host_cpu_features() else 32


class _Lanes:
    """Emits arithmetic on vectors of one type."""

    def __init__(self, builder: Any, element: Any, count: int) -> None:
        self.builder = builder
        self.type = ir.VectorType(element, count)

    def zero(self) -> Any:
        """A variable, which LLVM will keep in registers."""
        return cgutils.alloca_once_value(self.builder, self.type(None))

    def address(self, array: Any, offset: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(array.data, [offset]), self.type.as_pointer())

    def load(self, array: Any, offset: Any) -> Any:
        return self.builder.load(self.address(array, offset), align=4)

    def store(self, value: Any, array: Any, offset: Any) -> None:
        self.builder.store(value, self.address(array, offset), align=4)

    def spread(self, scalar: Any) -> Any:
        first = self.builder.insert_element(self.type(None), scalar, cgutils.int32_t(0))
        everywhere = ir.VectorType(cgutils.int32_t, self.type.count)(None)
        return self.builder.shuffle_vector(first, first, everywhere)

    def add_to(self, total: Any, scalar: Any, vector: Any) -> None:
        """total += scalar · vector."""
        builder, fused = self.builder, ("contract",)
        term = builder.fmul(self.spread(scalar), vector, flags=fused)
        builder.store(builder.fadd(builder.load(total), term, flags=fused), total)


def _arrays(context: Any, builder: Any, kinds: Any, packed: Any) -> list[Any]:
    values = cgutils.unpack_tuple(builder, packed)
    return [context.make_array(k)(context, builder, v) for k, v in zip(kinds, values, strict=True)]


@intrinsic(prefer_literal=True)
def sparse_row(_: Any, width: Any, entries: Any, blocks: Any, place: Any, factors: Any) -> Any:
    """out[row, c] = α Σ data[e] x[indices[e], c] + β y[row, c] + γ z[row, c], on `width` columns.

    The tuples are (indices, data), (x, y, z, out), (row, first c, first e, last e + 1), (α, β, γ).
    """
    if not isinstance(width, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        indices, data = _arrays(context, builder, entries, arguments[1])
        x, y, z, out = _arrays(context, builder, blocks, arguments[2])
        row, column, first, last = cgutils.unpack_tuple(builder, arguments[3])
        alpha, beta, gamma = cgutils.unpack_tuple(builder, arguments[4])
        lanes = _Lanes(builder, alpha.type, width.literal_value)

        def offset(at: Any) -> Any:
            return builder.add(builder.mul(at, builder.extract_value(x.shape, 1)), column)

        def neighbour(entry: Any) -> Any:
            return offset(builder.zext(builder.load(builder.gep(indices.data, [entry])), row.type))

        def prefetch(entry: Any) -> None:
            entry = builder.select(builder.icmp_signed("<", entry, indices.nitems), entry, first)
            start = builder.bitcast(lanes.address(x, neighbour(entry)), cgutils.voidptr_t)
            kind = ir.FunctionType(ir.VoidType(), [start.type, *[cgutils.int32_t] * 3])
            fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            for byte in range(0, context.get_abi_sizeof(lanes.type), CACHE_LINE):
                line = builder.gep(start, [entry.type(byte)])
                builder.call(fetch, [line, *map(cgutils.int32_t, _READ_DATA_SOON)])

        total = lanes.zero()
        with cgutils.for_range(builder, last, start=first) as loop:
            prefetch(builder.add(loop.index, first.type(_ENTRIES_AHEAD)))
            weight = builder.load(builder.gep(data.data, [loop.index]))
            lanes.add_to(total, weight, lanes.load(x, neighbour(loop.index)))
        builder.store(builder.fmul(builder.load(total), lanes.spread(alpha)), total)
        for factor, block in ((beta, y), (gamma, z)):
            # A block with factor 0 is not read: it may hold anything, NaN included.
            with builder.if_then(builder.fcmp_ordered("!=", factor, factor.type(0))):
                lanes.add_to(total, factor, lanes.load(block, offset(row)))
        lanes.store(builder.load(total), out, offset(row))

    return types.void(width, entries, blocks, place, factors), emit


@intrinsic(prefer_literal=True)
def dense_tile(_: Any, size: Any, arrays: Any, starts: Any, strides: Any, extent: Any) -> Any:
    """c[i, j] += Σ a[i, k] b[k, j], on up to TILE_ROWS rows and `size` bytes of columns, or one.

    The tuples are (a, b, c), the tile's flat offset in each, the strides (a by i, a by k, b and c
    by row), and the ends (of i, of k). Returns the number of columns done.
    """
    if not isinstance(size, types.IntegerLiteral):
        return None

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        a, b, c = _arrays(context, builder, arrays, arguments[1])
        (a_start, b_start, c_start), (across, along, width), (height, depth) = (
            cgutils.unpack_tuple(builder, argument) for argument in arguments[2:]
        )
        element = context.get_data_type(arrays[0].dtype)
        lanes = _Lanes(
            builder, element, max(size.literal_value // context.get_abi_sizeof(element), 1)
        )

        def offset(start: Any, steps: Any, stride: Any) -> Any:
            return builder.add(start, builder.mul(steps, stride))

        # Rows past the end repeat row 0, and so store the same sum again.
        rows = [
            builder.select(builder.icmp_signed("<", row, height), row, row.type(0))
            for row in map(height.type, range(TILE_ROWS))
        ]
        totals = [lanes.zero() for _ in rows]
        with cgutils.for_range(builder, depth) as loop:
            vector = lanes.load(b, offset(b_start, loop.index, width))
            for row, total in zip(rows, totals, strict=True):
                at = offset(offset(a_start, row, across), loop.index, along)
                lanes.add_to(total, builder.load(builder.gep(a.data, [at])), vector)
        places = [offset(c_start, row, width) for row in rows]
        for place, before, total in zip(
            places, [lanes.load(c, at) for at in places], totals, strict=True
        ):
            lanes.store(builder.fadd(before, builder.load(total)), c, place)
        return height.type(lanes.type.count)

    return types.intp(size, arrays, starts, strides, extent), emit


@intrinsic
def atomic_add(_: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to an int64 that threads share; return what it held."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array = context.make_array(counters)(context, builder, arguments[0])
        place = builder.gep(array.data, [arguments[1]])
        return builder.atomic_rmw("add", place, arguments[2], "seq_cst")

    return types.int64(counters, types.intp, types.int64), emit


@intrinsic
def atomic_swap(_: Any, counters: Any, index: Any, expected: Any, new: Any) -> Any:
    """Replace a shared int64 if it is as expected; return whether it was."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array = context.make_array(counters)(context, builder, arguments[0])
        place = builder.gep(array.data, [arguments[1]])
        return builder.extract_value(builder.cmpxchg(place, *arguments[2:], "seq_cst"), 1)

    return types.boolean(counters, types.intp, types.int64, types.int64), emit
