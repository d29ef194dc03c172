"""What a call from Python does when a kernel has no machine code for its arguments' types."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from numba import types

from annealkit.compiling.ahead import start_helpers
from annealkit.compiling.announcing import announce
from annealkit.compiling.building import Body, build
from annealkit.compiling.cache import Cache
from annealkit.compiling.internals import CompileResult, CPUDispatcher, compiler_lock


class Kernel(CPUDispatcher):
    """Python's entry to a `Body`. Only annealkit's own kernels have a `cache`."""

    cache: Cache | None = None

    @cached_property
    def body(self) -> Any:  # a Body, which mypy would take for a method
        return Body.of(self.py_func, self.targetoptions)

    @property
    def _numba_type_(self) -> types.Dispatcher:
        """Other kernels call the body, so a kernel that Python never calls gets no machine code."""
        return types.Dispatcher(self.body)

    def compile(self, arguments: tuple[types.Type, ...]) -> Callable[..., object]:  # type: ignore[override]
        with compiler_lock, _collecting_no_garbage():
            if self.cache and arguments not in self.overloads and not self.cache.holds(arguments):
                announce()
                if self.cache.is_writable():
                    start_helpers()  # which may get this very kernel compiled
            if arguments not in self.overloads:
                self.add_overload(self._load_or_build(arguments))
            return self.get_overload(arguments)

    def _load_or_build(self, arguments: tuple[types.Type, ...]) -> CompileResult:
        if self.cache is None:
            return build(self.body, arguments)
        result = self.cache.load(arguments)
        if result is None:
            announce()
            result = build(self.body, arguments)
            self.cache.save(arguments, result)
        return result


@contextmanager
def _collecting_no_garbage() -> Iterator[None]:
    """The compiler makes millions of objects, and Python would search them all again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
