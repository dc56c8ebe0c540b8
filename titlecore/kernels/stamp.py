"""A digest of all that Numba freezes into a function's machine code.

That is the function, the constants that it reads, and the functions and intrinsics that it calls, to any
depth and in any module. They are found by following its names, so there is no list of files to keep. They are
read from memory, so a process that outlives an upgrade cannot give its old code the stamp of the new files.

No name leads to an implementation that `numba.extending.overload` registers, so compiled code must use none.
"""

import dis
import hashlib
import sys
import uuid
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

# The versions stand for the libraries' code, which is not followed.
_LIBRARIES = {"llvmlite", "numba", "numpy", *sys.stdlib_module_names}
_VERSIONS = llvmlite.__version__, numba.__version__, np.__version__


def stamp(dispatcher: Dispatcher) -> str:
    """Equal in two processes only if the function compiles to the same thing in both."""
    described = [*_VERSIONS, *_describe(dispatcher, (), [])]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _describe(value: Any, names: tuple[str, ...], seen: list[Any]) -> Iterator[Any]:
    """`names` are those in the code that reads `value`, and so include every attribute that it takes."""
    if isinstance(value, Dispatcher):
        yield sorted(value.targetoptions.items()), value.locals
        yield from _describe(value.py_func, names, seen)
    elif isinstance(value, FunctionType | ModuleType | type):
        yield from _describe_named(value, names, seen)
    elif hasattr(value, "__wrapped__"):  # An intrinsic.
        yield from _describe(value.__wrapped__, names, seen)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
        yield from _describe(value.co_consts, names, seen)
        if dis.opmap["IMPORT_NAME"] in value.co_code[::2]:
            yield uuid.uuid4()  # What it imports cannot be followed, so no stored code will do.
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, tuple | list | dict):
        yield type(value), getattr(value, "_fields", ()), len(value)
        for each in value.items() if isinstance(value, dict) else value:
            yield from _describe(each, names, seen)
    elif isinstance(value, set | frozenset):
        yield sorted(map(repr, value))
    else:
        yield value


def _describe_named(value: Any, names: tuple[str, ...], seen: list[Any]) -> Iterator[Any]:
    module = value.__name__ if isinstance(value, ModuleType) else value.__module__
    yield module, getattr(value, "__qualname__", "")
    if module.partition(".")[0] in _LIBRARIES:
        return
    visit = value if isinstance(value, FunctionType) else (value, names)
    if visit in seen:
        yield seen.index(visit)
        return
    seen.append(visit)
    if isinstance(value, FunctionType):
        names, scope = tuple(_names(value.__code__)), value.__globals__
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _describe((value.__code__, value.__defaults__, value.__kwdefaults__, cells), names, seen)
    else:
        scope = {name: getattr(value, name) for name in names if hasattr(value, name)}
        yield getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())
    for name in dict.fromkeys(names):
        if name in scope:
            yield name
            yield from _describe(scope[name], names, seen)


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that the code names, also in the functions that it defines."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
