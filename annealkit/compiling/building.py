"""From a Python function to machine code, with each step taken once.

numba optimises every function together with all that it calls, and makes machine code of it, so
a helper five calls deep is compiled six times. Here a function is only translated to LLVM's
language. Optimising and machine code wait until Python calls a kernel.
"""

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, Self

import llvmlite.binding as llvm
from numba import types

from annealkit.compiling.internals import (
    Compiler,
    CompileResult,
    CPUDispatcher,
    JITCodeLibrary,
    TypingError,
)


class _Translation(JITCodeLibrary):
    """A function and its callees in LLVM's language, for linking into others."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which it keeps
        # numba stores the address of each function's environment in a variable, so that must exist.
        variables = self._final_module.global_variables
        common = [str(each) for each in variables if each.linkage == llvm.Linkage.common]
        self._final_module = llvm.parse_assembly("\n".join(common))
        super()._finalize_final_module()


class _Program(JITCodeLibrary):
    """A kernel with its entry from Python, which is all that can be called from outside."""

    entry = ""

    def _optimize_final_module(self) -> None:
        # LLVM may then drop what it has inlined, and the many fields that a callee does not read.
        for function in self._final_module.functions:
            if not function.is_declaration and function.name != self.entry:
                function.linkage = llvm.Linkage.internal
        super()._optimize_final_module()


class _Translator(Compiler):
    def compile_extra(self, function: FunctionType) -> CompileResult:
        self.state.library = _Translation(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class Body(CPUDispatcher):
    """A function as compiled code calls it: translated once for each list of argument types."""

    @classmethod
    def of(
        cls, function: Callable[..., object], options: dict[str, Any], inlined: bool = False
    ) -> Self:
        options = options | {"nopython": True, "no_cpython_wrapper": True, "forceinline": inlined}
        return cls(function, targetoptions=options, pipeline_class=_Translator)

    def get_call_template(self, given: Sequence[types.Type], named: dict[str, types.Type]) -> Any:  # type: ignore[override]
        """Serve a call from compiled code. Only a function that needs a constant is made for it."""
        try:
            plain = {name: _general(kind) for name, kind in named.items()}
            return super().get_call_template(tuple(map(_general, given)), plain)
        except TypingError:
            return super().get_call_template(given, named)


def _general(kind: types.Type) -> types.Type:
    """numba has a type for each constant, and for each width of integer, and translates for each."""
    kind = types.unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


def build(body: Body, arguments: tuple[types.Type, ...]) -> CompileResult:
    """Make the machine code by which Python calls `body`, without the GIL."""
    body.compile(arguments)
    translated: CompileResult = body.overloads[arguments]
    context, names, environment = (
        translated.target_context,
        translated.fndesc,
        translated.environment,
    )
    program = _Program(context.codegen(), translated.library.name)
    program.entry = names.llvm_cpython_wrapper_name
    program.enable_object_caching()
    program.add_linking_library(translated.library)
    with context.push_code_library(program):
        context.create_cpython_wrapper(
            program, names, environment, translated.call_helper, release_gil=True
        )
    entry = context.get_executable(program, names, environment)
    return translated._replace(library=program, entry_point=entry)
