"""Numba, set up once for every compiled loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from titlecore.kernels.cache import CodeCache, unstored
from titlecore.kernels.compiler import Kernel

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def _jit(function: _Function, **options: Any) -> _Function:
    if numba.config.DISABLE_JIT:
        return function
    kernel = Kernel(function, _OPTIONS | options)
    try:
        kernel._cache = CodeCache(kernel)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        unstored.add(function.__name__)
    return cast(_Function, kernel)


def compiled(function: _Function) -> _Function:
    """Compiles on first use, and keeps the machine code for later processes."""
    return _jit(function)


def inlined(function: _Function) -> _Function:
    """For a small step of a hot loop. Passing arrays to a real call costs more than such a step."""
    return _jit(function, forceinline=True, _nrt=False)


def hot(function: _Function) -> _Function:
    """As `compiled`, for a loop that only fills arrays which it is given, and neither makes nor returns one.

    Numba then counts no references, which can cost several times the work itself.
    """
    return _jit(function, _nrt=False)


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """In compiled code, `prefetch(array, offset)` starts to load the element at any flat offset, safely."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, every_cache, of_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, read, every_cache, of_data])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), generate
