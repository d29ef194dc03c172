"""Saying why the first call is slow, since the wait would otherwise look like a hang."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_unsaid = ["Compiling annealkit's loops. This takes some seconds, once: they are cached."]
# Python prints a logged warning unless it is told otherwise, and no filter makes it an error.
_logger = logging.getLogger("annealkit")
_speakers: list[Callable[[str], object]] = []


def is_heard() -> bool:
    """Whether anyone would get the notice. The commands' workers silence it."""
    return bool(_speakers) or _logger.isEnabledFor(logging.WARNING)


def announce() -> None:
    """Say it, unless this process has."""
    if _unsaid and is_heard():
        (_speakers[-1] if _speakers else _logger.warning)(_unsaid.pop())


@contextmanager
def announce_compiling(say: Callable[[str], object]) -> Iterator[None]:
    """Meanwhile, give the notice of compiling to `say`, and not to the logger `annealkit`."""
    _speakers.append(say)
    try:
        yield
    finally:
        _speakers.remove(say)
