"""Compiling a user's function with the values that it refers to now."""

import inspect
from collections.abc import Callable
from types import CellType, CodeType, FunctionType

import numba

from annealkit.compiling.internals import Dispatcher


def with_current_values(function: Callable[..., object]) -> Dispatcher:
    """Return a new dispatcher, which checks its indices, for a plain or a compiled function.

    numba fixes a function's globals when it first compiles it. So the compiled functions that this one
    calls by name are made anew too, and so are the plain ones of its own module.
    """
    return _renewed(function, {})


def _renewed(given: Callable[..., object], done: dict[object, Dispatcher]) -> Dispatcher:
    function = getattr(given, "py_func", given)
    if not isinstance(function, FunctionType):
        raise TypeError(f"{given!r} is no function")
    if function in done:
        return done[function]
    names, cells = dict(function.__globals__), [CellType() for _ in function.__closure__ or ()]
    copy = FunctionType(function.__code__, names, None, function.__defaults__, tuple(cells))
    options = {"error_model": getattr(given, "targetoptions", {}).get("error_model", "python")}
    done[function] = numba.njit(boundscheck=True, **options)(copy)

    def current(value: object) -> object:
        own = inspect.isfunction(value) and value.__globals__ is function.__globals__
        return _renewed(value, done) if own or isinstance(value, Dispatcher) else value  # type: ignore[arg-type]

    for name in _names_in(function.__code__) & names.keys():
        names[name] = current(names[name])
    for cell, old in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = current(old.cell_contents)
    return done[function]


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
