"""Sharing one fit's work among threads, in pieces that do not depend on how many there are."""

import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Self, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# Of Linux's control groups, versions 2 and 1. Each starts with a digit if a quota is set.
_QUOTA_FILES = (Path("/sys/fs/cgroup/cpu.max"), Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us"))


def thread_count(n_jobs: int | None) -> int:
    """scikit-learn's convention: −1 is every core, −2 all but one, and None is one unless joblib's
    `parallel_config` says otherwise.
    """
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0: give a count, or -1 for every core")
    if n_jobs is None:
        joblib = sys.modules.get("joblib")  # whoever has set a configuration has loaded it
        return int(joblib.effective_n_jobs(None)) if joblib else 1
    return n_jobs if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)


def _cores() -> int:
    """joblib knows a container's share, but is slow to load, so the commands ask it only there."""
    if "joblib" in sys.modules or any(map(_sets_quota, _QUOTA_FILES)):
        from joblib import cpu_count

        return int(cpu_count())
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _sets_quota(file: Path) -> bool:
    return os.access(file, os.R_OK) and file.read_bytes()[:1].isdigit()


def pieces(length: int, size: float) -> list[tuple[int, int]]:
    """Cut 0 … length into equal (start, stop) ranges of at most about `size`."""
    count = max(min(-int(-length // max(size, 1)), length), 1)
    return list(pairwise(length * index // count for index in range(count + 1)))


class Threads:
    """A pool for kernels, which release the GIL. joblib polls every 10 ms, too slowly for these."""

    def __init__(self, n_jobs: int | None = 1) -> None:
        count = thread_count(n_jobs)
        self._pool = ThreadPoolExecutor(count) if count > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Return the results in the order of `items`."""
        items = list(items)
        return list((self._pool.map if self._pool and len(items) > 1 else map)(function, items))
