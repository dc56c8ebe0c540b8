"""Machine operations that Numba lacks: arithmetic on rows of 16 weights as single vectors.

Numba unrolls so short a loop and leaves it scalar.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_SHORTS = ir.VectorType(ir.IntType(16), LANES)


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any, *positions: int) -> list[Any]:
    return [context.make_array(signature.args[i])(context, builder, arguments[i]) for i in positions]


def _pointer(context: Any, builder: Any, array: Any, offset: Any, element: Any) -> Any:
    """To an `element`, which may be a vector, at a flat offset. `NUMBA_BOUNDSCHECK` checks both its ends."""
    if context.enable_boundscheck:
        for lane in (0, getattr(element, "count", 1) - 1):
            cgutils.do_boundscheck(context, builder, builder.add(offset, offset.type(lane)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset]), element.as_pointer())


@intrinsic
def add_rows(_: Any, target: Any, at: Any, weights: Any, rows: Any, first: Any, count: Any) -> Any:
    """`target[at : at + 16] += weights[rows.flat[first : first + count]].sum(axis=0)`.

    All are contiguous: `target` float32, `weights` float32 or int8 of shape (n, 16), and `rows` int32.
    Rows of int8 are added in 16 bits, so there may be at most 256.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, table, numbers = _arrays(context, builder, signature, arguments, 0, 2, 3)
        _, at, _, _, first, count = arguments
        lanes = ir.VectorType(context.get_data_type(weights.dtype), LANES)
        are_bytes = weights.dtype == types.int8
        total = cgutils.alloca_once_value(builder, ir.Constant(_SHORTS if are_bytes else _FLOATS, None))
        with cgutils.for_range(builder, count) as loop:
            position = builder.add(first, loop.index)
            number = builder.load(_pointer(context, builder, numbers, position, cgutils.int32_t))
            offset = builder.mul(builder.sext(number, loop.index.type), loop.index.type(LANES))
            row = builder.load(_pointer(context, builder, table, offset, lanes), align=1)
            add, row = (builder.add, builder.sext(row, _SHORTS)) if are_bytes else (builder.fadd, row)
            builder.store(add(builder.load(total), row), total)
        found = builder.sitofp(builder.load(total), _FLOATS) if are_bytes else builder.load(total)
        place = _pointer(context, builder, sums, at, _FLOATS)
        builder.store(builder.fadd(builder.load(place, align=4), found), place, align=4)

    return types.void(target, types.intp, weights, rows, types.intp, types.intp), generate


@intrinsic
def add_scaled(_: Any, weights: Any, row: Any, source: Any, at: Any, scale: Any) -> Any:
    """`weights[row] += scale * source[at : at + 16]`. Both are contiguous float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, values = _arrays(context, builder, signature, arguments, 0, 2)
        _, row, _, at, scale = arguments
        place = _pointer(context, builder, table, builder.mul(row, row.type(LANES)), _FLOATS)
        factor = builder.insert_element(ir.Constant(_FLOATS, None), scale, cgutils.int32_t(0))
        every_lane = ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None)
        factor = builder.shuffle_vector(factor, factor, every_lane)
        step = builder.fmul(builder.load(_pointer(context, builder, values, at, _FLOATS), align=4), factor)
        builder.store(builder.fadd(builder.load(place, align=4), step), place, align=4)

    return types.void(weights, types.intp, source, types.intp, types.float32), generate


def row_writer(function: Callable[..., None]) -> Any:
    """Compiles `function(row, column, first, second)` once, for any integers, and lets LLVM inline it.

    Numba's own inlining takes seconds where a loop has dozens of such calls.
    """

    def typed(_: Any, row: Any, column: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return context.compile_internal(builder, function, signature, arguments)

        return types.void(row, types.int64, types.int64, types.int64), generate

    return intrinsic(typed)
