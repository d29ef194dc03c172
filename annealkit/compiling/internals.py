"""All that annealkit needs of numba beyond its public interface. Check this file on an upgrade."""

import os
import pickle
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils, config, event, serialize
from numba.core.base import BaseContext as Context
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler import CompileResult as _CompileResult
from numba.core.compiler_lock import global_compiler_lock as compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError as CompilingError
from numba.core.errors import TypingError
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from numba.core.typing import Signature
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import intrinsic, lower_builtin

__all__ = [
    "CPUDispatcher",
    "CompileResult",
    "Compiler",
    "CompilingError",
    "Context",
    "JITCodeLibrary",
    "Signature",
    "TypingError",
    "compiler_lock",
]

CompileResult: TypeAlias = (
    Any  # numba's record of one compilation, whose fields it does not declare
)

# No reference counting, and so no allocation; and no wrapper for callers in C.
BARE = {"_nrt": False, "no_cfunc_wrapper": True}
# NUMBA_DISABLE_JIT and NUMBA_BOUNDSCHECK, as numba has read them.
INTERPRETING = bool(vars(config)["DISABLE_JIT"])
CHECKING_BOUNDS = bool(vars(config)["BOUNDSCHECK"])
_methods: dict[tuple[type, str], Callable[..., object]] = {}


def declare_function(function: Callable[..., object], body: Dispatcher) -> None:
    """Let compiled code call `body` where it names `function`."""

    class Call(AbstractTemplate):
        key = function

        def generic(
            self, given: tuple[types.Type, ...], named: dict[str, types.Type]
        ) -> Signature | None:
            return types.Dispatcher(body).get_call_type(self.context, given, named)

        def get_impl_key(self, signature: Signature) -> object:
            return body.get_overload(signature.args)

    infer_global(function, types.Function(Call))


def declare_method(cls: type, name: str, method: Callable[..., object]) -> None:
    """Let compiled code call a function that numba already knows as a method of a NamedTuple."""
    _methods[cls, name] = method

    @lower_builtin((cls, name), types.VarArg(types.Any))
    def call(
        context: Context, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
    ) -> ir.Value:
        function = context.typing_context.resolve_value_type(method)
        typed = function.get_call_type(context.typing_context, signature.args, {})
        body = context.get_function(function, typed)
        context.add_linking_libs(getattr(body, "libs", ()))
        return body(builder, values)


@infer_getattr
class _Methods(AttributeTemplate):
    """Finds a method by its class. `overload_method` would give a name one signature in all."""

    key = types.BaseNamedTuple

    def generic_resolve(self, owner: types.NamedTuple, name: str) -> types.BoundFunction | None:  # type: ignore[override]
        method = _methods.get((owner.instance_class, name))
        if method is None:
            return None
        context, function = self.context, self.context.resolve_value_type(method)

        class Call(AbstractTemplate):
            key = (owner.instance_class, name)

            def generic(
                self, given: Sequence[types.Type], named: dict[str, types.Type]
            ) -> Signature:
                return function.get_call_type(context, (owner, *given), named).as_method()

        return types.BoundFunction(Call, owner)


def address_of(function: Dispatcher) -> int:
    """Where the machine code of a function with one signature is, for `call_address`."""
    result: Any = next(iter(function.overloads.values()))
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_address(_: object, address: types.Type, arguments: Any) -> object:
    """In a kernel, call the function there, which takes just these types and returns a float.

    So the kernel need not be compiled again for each function. An exception passes through.
    """

    def build(
        context: Any, builder: ir.IRBuilder, _: Signature, values: Sequence[ir.Value]
    ) -> ir.Value:
        convention, kinds = context.call_conv, tuple(arguments)
        kind = convention.get_function_type(types.float64, kinds)
        function = builder.inttoptr(values[0], kind.as_pointer())
        given = cgutils.unpack_tuple(builder, values[1])
        status, result = convention.call_function(builder, function, types.float64, kinds, given)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.float64(address, arguments), build


def llvm_function(module: ir.Module, kind: ir.FunctionType, name: str) -> ir.Function:
    """Declare a function in `module`, unless it is there."""
    return cgutils.get_or_insert_function(module, kind, name)


def row_pointer(
    context: Context,
    builder: ir.IRBuilder,
    kind: types.Array,
    array: ir.Value,
    indices: Sequence[ir.Value],
    length: int,
) -> ir.Value:
    """Point at an element. Where numba checks bounds, its row must hold `length` from there on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        last = [*indices[:-1], builder.add(indices[-1], indices[-1].type(length - 1))]
        for element in (indices, last):
            cgutils.get_item_pointer(context, builder, kind, view, element, boundscheck=True)
    return cgutils.get_item_pointer(context, builder, kind, view, indices)


class _CompilerClock(event.Listener, threading.local):
    """Each thread's CPU time under numba's lock, which it holds to compile or to read its cache."""

    depth, began, seconds = 0, 0.0, 0.0

    def on_start(self, _: event.Event) -> None:
        if self.depth == 0:
            self.began = time.thread_time()
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.seconds += time.thread_time() - self.began


_clock = _CompilerClock()
event.register("numba:compiler_lock", _clock)


def compiling_seconds() -> float:
    """Return the CPU seconds that this thread has spent so far in numba's compiler or its cache.

    Take it from `time.thread_time()` to time a call as if its kernels had been ready.

    >>> before = compiling_seconds()
    >>> sum(range(1000))
    499500
    >>> compiling_seconds() - before
    0.0
    """
    return _clock.seconds


def cache_folder(function: Callable[..., object]) -> Path | None:
    """Where numba would keep this function's code, or None if no such folder can be written."""
    try:
        return Path(FunctionCache(function).cache_path)
    except (RuntimeError, OSError):
        return None


def processor() -> tuple[object, ...]:
    """All that decides which instructions numba chooses."""
    options = [vars(config)[name] for name in ("OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE")]
    return (*cpu_target.target_context.codegen().magic_tuple(), *map(int, options))


def to_bytes(result: CompileResult) -> bytes:
    """Pickle machine code, without the listing of its types, which is slow to write."""
    return serialize.dumps(result._replace(type_annotation="")._reduce())


def from_bytes(code: bytes) -> CompileResult:
    """Undo `to_bytes`. This needs none of the compiler's tables, which are slow to load."""
    context = cpu_target.target_context
    rtsys.initialize(context)
    return _CompileResult._rebuild(context, *pickle.loads(code))


def compile_afresh(applies_to: Callable[[str], bool]) -> None:
    """From now on, in this process, ignore `cache=True` in the files that `applies_to` picks."""
    enable_caching = Dispatcher.enable_caching

    def unless_picked(dispatcher: Dispatcher) -> None:
        if not applies_to(os.path.abspath(dispatcher.py_func.__code__.co_filename)):  # noqa: PTH100
            enable_caching(dispatcher)

    Dispatcher.enable_caching = unless_picked  # type: ignore[method-assign,assignment]
