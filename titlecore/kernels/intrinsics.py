"""Machine operations that Numba lacks: arithmetic on rows of 16 weights as single vectors.

Numba unrolls so short a loop and leaves it scalar.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


def _data(context: Any, builder: Any, signature: Any, arguments: Any, position: int) -> Any:
    return context.make_array(signature.args[position])(context, builder, arguments[position]).data


def _vector_at(builder: Any, data: Any, offset: Any, element: Any) -> Any:
    return builder.bitcast(builder.gep(data, [offset]), ir.VectorType(element, LANES).as_pointer())


@intrinsic
def add_rows(_: Any, target: Any, at: Any, weights: Any, rows: Any, first: Any, count: Any) -> Any:
    """`target[at : at + 16] += weights[rows.flat[first : first + count]].sum(axis=0)`, unchecked.

    All are contiguous: `target` float32, `weights` float32 or int8 of shape (n, 16), and `rows` int32.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        sums, table, numbers = (_data(context, builder, signature, arguments, i) for i in (0, 2, 3))
        element = context.get_data_type(weights.dtype)
        total = cgutils.alloca_once(builder, _FLOATS)
        builder.store(ir.Constant(_FLOATS, None), total)
        with cgutils.for_range(builder, arguments[5]) as loop:
            number = builder.load(builder.gep(numbers, [builder.add(arguments[4], loop.index)]))
            offset = builder.mul(builder.sext(number, loop.index.type), loop.index.type(LANES))
            row = builder.load(_vector_at(builder, table, offset, element), align=1)
            row = builder.sitofp(row, _FLOATS) if weights.dtype == types.int8 else row
            builder.store(builder.fadd(builder.load(total), row), total)
        place = _vector_at(builder, sums, arguments[1], ir.FloatType())
        builder.store(builder.fadd(builder.load(place, align=4), builder.load(total)), place, align=4)

    return types.void(target, types.intp, weights, rows, types.intp, types.intp), generate


@intrinsic
def add_scaled(_: Any, weights: Any, row: Any, source: Any, at: Any, scale: Any) -> Any:
    """`weights[row] += scale * source[at : at + 16]`, unchecked. Both are contiguous float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, values = (_data(context, builder, signature, arguments, i) for i in (0, 2))
        place = _vector_at(
            builder, table, builder.mul(arguments[1], arguments[1].type(LANES)), ir.FloatType()
        )
        factor = builder.insert_element(ir.Constant(_FLOATS, None), arguments[4], ir.IntType(32)(0))
        factor = builder.shuffle_vector(
            factor, factor, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        )
        step = builder.fmul(
            builder.load(_vector_at(builder, values, arguments[3], ir.FloatType()), align=4), factor
        )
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
