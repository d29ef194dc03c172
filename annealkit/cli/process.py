"""Setting up a process that is one of the commands. Importing the library changes none of this."""

import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python 3.11 collects after every 700

# n_jobs says how many threads there are, and a run is timed on its own.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@contextmanager
def command_process() -> Iterator[None]:
    """Enter before NumPy is loaded."""
    os.environ.update(ONE_THREAD | dict(os.environ))
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # The libraries' many objects live to the end, so the collector's passes over them, on import
    # and at exit, would only add a second or two.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # A command gives the notice of compiling itself, and its workers must not repeat it.
    logging.getLogger("annealkit").setLevel(logging.ERROR)
    try:
        yield
    finally:
        gc.freeze()
