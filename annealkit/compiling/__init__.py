"""Plain Python functions in, cached machine code out; with vectors and threads for it to use."""

from annealkit.compiling.ahead import compiling_ahead
from annealkit.compiling.announcing import announce_compiling
from annealkit.compiling.decorators import compiled, kernel, piece, routine, specialised
from annealkit.compiling.internals import (
    CompilingError,
    compile_afresh,
    compiling_seconds,
)

__all__ = [
    "CompilingError",
    "announce_compiling",
    "compile_afresh",
    "compiled",
    "compiling_ahead",
    "compiling_seconds",
    "kernel",
    "piece",
    "routine",
    "specialised",
]
