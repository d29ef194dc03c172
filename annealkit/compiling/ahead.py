"""Compiling on a second core. numba holds one lock, so that takes a process that fills the cache."""

import multiprocessing
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass

from annealkit.compiling.announcing import is_heard
from annealkit.compiling.threads import thread_count

# Not by multiprocessing, which would fork under a lock, or run an unguarded script again. Its
# input stays open while its parent lives. The silent logger keeps it from starting helpers itself.
_HELPER = """
import gc, logging, os, pickle, sys, threading
gc.disable()
logging.disable()
sys.path[:], rehearsal = pickle.load(sys.stdin.buffer)
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
pickle.loads(rehearsal)()
os._exit(0)
"""


@dataclass
class _Helper:
    rehearsal: Callable[[], object]
    meanwhile: Callable[[], object] | None
    ending: ExitStack
    process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        message = pickle.dumps((sys.path, pickle.dumps(self.rehearsal)))
        with suppress(OSError):  # then all is compiled here
            self.process = process = subprocess.Popen(
                [sys.executable, "-P", "-c", _HELPER],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            self.ending.enter_context(process)
            self.ending.callback(process.kill)
            assert process.stdin is not None
            process.stdin.write(message)
            if self.meanwhile:
                self.meanwhile()


_helpers: ContextVar[tuple[_Helper, ...]] = ContextVar("helpers", default=())


@contextmanager
def compiling_ahead(
    rehearsal: Callable[[], object] | None, meanwhile: Callable[[], object] | None = None
) -> Iterator[None]:
    """If a kernel has to be compiled in this block, run `rehearsal` in another process meanwhile.

    It should be a tiny job, small when pickled, that needs the kernels which the block needs last.
    Nothing waits for it, and it is ended with the block. If it is started, this process first runs
    `meanwhile`, which leaves it the time to compile kernels that the block needs early.
    """
    with ExitStack() as ending:
        if rehearsal is not None:
            helper = _Helper(rehearsal, meanwhile, ending)
            ending.callback(_helpers.reset, _helpers.set((*_helpers.get(), helper)))
        yield


def start_helpers() -> None:
    """Start those of the enclosing blocks that have a core. A worker has none to spare."""
    is_worker = multiprocessing.parent_process() is not None or not is_heard()
    if is_worker or not sys.executable or getattr(sys, "frozen", False):
        return
    for helper in _helpers.get()[: thread_count(-1) - 1]:
        if helper.process is None:
            helper.start()
