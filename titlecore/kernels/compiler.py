"""Spares Numba the work that makes no loop faster, and so shortens a first run."""

import functools
import pkgutil
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

_ENVIRONMENT = "_ZN08NumbaEnv"  # Starts the name of a function's variable that Numba sets after compiling.
# They serve what no loop has: `with`, `isinstance`, inlining by Numba itself, and arithmetic on whole arrays.
_UNUSED_PASSES = ("WithLifting", "LiteralPropagationSubPipelinePass", "InlineInlinables", "NopythonRewrites")


class _Library(JITCodeLibrary):
    """One function's code. Without a wrapper for calls from Python, it only runs as a copy in its callers."""

    _final_module: Any
    _has_wrapper = False

    def add_ir_module(self, module: Any) -> None:
        """A wrapper is often longer than its loop, and takes no time worth optimising."""
        if module.name == "wrapper":
            self._has_wrapper = True
            for function in (each for each in module.functions if not each.is_declaration):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module repeat these."""
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        if self._has_wrapper:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        """Machine code is made only of what Python can call."""
        if not self._has_wrapper:
            self._finalized = True
            self._get_module_for_linking()
            bare = self.codegen._create_empty_module(self.name)
            for each in self._final_module.global_variables:
                if each.name.startswith(_ENVIRONMENT):
                    variable = ir.GlobalVariable(bare, ir.IntType(64), each.name)
                    variable.linkage, variable.initializer = "common", ir.IntType(64)(0)
            self._final_module = binding.parse_assembly(str(bare))
        super()._finalize_final_module()


class _Compiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].__name__ not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class Kernel(CPUDispatcher):
    """`options` are those of `numba.njit`."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, {}, options, _Compiler)
        self._compiler.compile = functools.partial(self._compile_lean, self._compiler.compile)

    def __reduce__(self) -> Any:
        return pkgutil.resolve_name, (f"{self.py_func.__module__}:{self.py_func.__qualname__}",)

    def _compile_lean(self, compile: Any, *signature: Any) -> Any:
        """Numba's lock is held, so no other code is compiled meanwhile."""
        self.targetctx.refresh()  # The first time, this compiles Numba's runtime, which needs machine code.
        codegen = self.targetctx.codegen()
        usual, codegen._library_class = codegen._library_class, _Library
        try:
            return compile(*signature)
        finally:
            codegen._library_class = usual

    @functools.cached_property
    def _step(self) -> Any:
        return CPUDispatcher(self.py_func, {}, self.targetoptions | {"no_cpython_wrapper": True}, _Compiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """A call from compiled code needs no wrapper, nor a version for each constant that it passes."""
        return self._step.get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def get_overload(self, signature: Any) -> Any:
        return self._step.get_overload(signature)
