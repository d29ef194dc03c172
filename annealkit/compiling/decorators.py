"""How the inner loops are compiled and cached.

Compiled code never allocates: Python makes the arrays and passes them in. That lets numba drop
reference counting, which would otherwise cost more than a move on a small problem.
"""

import inspect
from collections.abc import Callable, Iterator
from functools import cache, wraps
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from annealkit.compiling.building import Body
from annealkit.compiling.cache import Cache
from annealkit.compiling.instructions import FAST_MATH
from annealkit.compiling.internals import (
    BARE,
    INTERPRETING,
    compiler_lock,
    declare_function,
    declare_method,
)
from annealkit.compiling.kernels import Kernel

Function = Callable[..., object]
F = TypeVar("F", bound=Function)
T = TypeVar("T", bound=type)

_OPTIONS: dict[str, Any] = {"fastmath": set(FAST_MATH), "error_model": "numpy", **BARE}


def piece(function: F) -> F:
    """Let kernels inline `function`. Called from Python, it stays plain Python.

    >>> @piece
    ... def square(x):
    ...     return x * x
    >>> @kernel
    ... def hypotenuse(a, b):
    ...     return (square(a) + square(b)) ** 0.5
    >>> square(3), hypotenuse(3.0, 4.0)
    (9, 5.0)
    """
    declare_function(function, Body.of(function, _OPTIONS, inlined=True))
    return function


def routine(function: F) -> F:
    """As `piece`, for a long function with several callers: it is compiled once, and not inlined."""
    declare_function(function, Body.of(function, _OPTIONS))
    return function


def kernel(function: F) -> F:
    """Compile `function` on its first call, to run without the GIL.

    It may not allocate, so it writes to arrays that it is given. Its sums may be reordered, and
    dividing by zero gives infinity or NaN. annealkit's own kernels are kept on disk.

    >>> @kernel
    ... def double(values, out):
    ...     for i in range(len(values)):
    ...         out[i] = 2 * values[i]
    >>> out = np.empty(3)
    >>> double(np.arange(3.0), out)
    >>> out
    array([0., 2., 4.])
    """
    return cast(F, _dispatcher(function, "", (function.__module__,)))


def compiled(cls: T) -> T:
    """Let kernels call the methods of a NamedTuple class, as Python does.

    Class methods, static methods, properties and special methods are left to Python.

    >>> from typing import NamedTuple
    >>> @compiled
    ... class Line(NamedTuple):
    ...     slope: float
    ...     def height(self, x):
    ...         return self.slope * x
    >>> @kernel
    ... def rise(line, start, end):
    ...     return line.height(end) - line.height(start)
    >>> rise(Line(2.0), 1.0, 4.0)
    6.0
    """
    for name, method in vars(cls).items():
        if inspect.isfunction(method) and not name.startswith("__"):
            declare_method(cls, name, piece(method))
    return cls


def specialised(function: F, *parts: object) -> F:
    """Return `function` as a kernel for these `compiled` parts, cached under their source too."""
    # Under numba's own lock, so that threads share one kernel and timers see this as compiling.
    with compiler_lock:
        return cast(F, _specialised(function, tuple(_classes(parts))))


def _classes(parts: tuple[object, ...]) -> Iterator[type]:
    for part in parts:
        if isinstance(part, tuple):
            yield type(part)
            yield from _classes(part)


@cache
def _specialised(function: Function, classes: tuple[type, ...]) -> Function:
    modules = (function.__module__, *(cls.__module__ for cls in classes))
    return _dispatcher(function, "_".join(cls.__name__ for cls in classes), modules)


def _dispatcher(function: Function, variant: str, modules: tuple[str, ...]) -> Function:
    if INTERPRETING:
        return _interpreted(function)
    copy = FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    copy.__doc__ = function.__doc__
    copy.__qualname__ = f"{function.__name__}_{variant}"
    entry = Kernel(copy, targetoptions=_OPTIONS)
    if all(module.startswith(("annealkit.", "builtins")) for module in modules):
        entry.cache = Cache(copy, modules)
    return entry


def _interpreted(function: Function) -> Function:
    """Run as plain Python. Like compiled code, it overflows and divides by zero without warning."""

    @wraps(function)
    def quietly(*arguments: object, **named: object) -> object:
        with np.errstate(all="ignore"):
            return function(*arguments, **named)

    return quietly
