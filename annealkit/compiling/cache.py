"""Machine code on disk: one file for each kernel and list of argument types.

numba's own cache has an index, which two processes can leave pointing at each other's code. Here
a file's name says what it holds, it appears whole or not at all, and a checksum guards it.
Whatever goes wrong costs only a compilation.
"""

import hashlib
import os
import re
import sys
import time
import uuid
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import FunctionType

from numba import types

from annealkit.compiling.internals import (
    CHECKING_BOUNDS,
    CompileResult,
    cache_folder,
    from_bytes,
    processor,
    to_bytes,
)
from annealkit.compiling.sources import source_digest

_DAY = 24 * 3600  # seconds
_KEPT_UNUSED = 30 * _DAY
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_ENTRY = re.compile(r"\w+-(?P<kernel>\w{16})-(?P<source>\w{16})-\w{16}\.nbc(\.\w+)?")
# What annealkit left in numba's own format, before it had this one.
_INDEXED = re.compile(r"\w+\.\w+_[0-9a-f]{16}(_checked)?-\d+\.py\w+(\.nbi|\.\d+\.nbc)")


class Cache:
    """The files of one kernel, which is built from the source of these modules."""

    def __init__(self, function: FunctionType, modules: tuple[str, ...]) -> None:
        self._function, self._modules = function, modules
        self._source = source_digest(*modules)  # now, since it may be edited once it is imported

    def load(self, arguments: tuple[types.Type, ...]) -> CompileResult | None:
        """Return the code for these types, unless it is missing or damaged."""
        if self._folder is None:
            return None
        path = self._folder / self._name(arguments)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        code = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != _checksum(path, code):
            return None
        with suppress(OSError):
            if _unused_seconds(path) > _DAY:
                os.utime(path)
        return from_bytes(code)

    def holds(self, arguments: tuple[types.Type, ...]) -> bool:
        return self._folder is not None and os.access(self._folder / self._name(arguments), os.R_OK)

    def save(self, arguments: tuple[types.Type, ...], result: CompileResult) -> None:
        """Keep the code if the disk allows it, and remove what is out of date."""
        if self._folder is None or result.library.has_dynamic_globals:  # addresses in this process
            return
        path, code = self._folder / self._name(arguments), to_bytes(result)
        draft = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}")
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            for other in self._folder.iterdir():  # first, which may make room on a full disk
                with suppress(OSError):
                    if self._is_old(other):
                        other.unlink()
            try:
                draft.write_bytes(_checksum(path, code) + code)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def is_writable(self) -> bool:
        return self._folder is not None and os.access(self._folder, os.W_OK)

    def _is_old(self, path: Path) -> bool:
        """A folder serves one path of source files. But several Pythons or processors may share
        that, and containers may even have different releases there, so their files go only by age.
        """
        if entry := _ENTRY.fullmatch(path.name):
            edited = entry["kernel"] == self._kernel and entry["source"] != self._source
            return edited or _unused_seconds(path) > _KEPT_UNUSED
        if _INDEXED.fullmatch(path.name):
            return path.parent.name == "__pycache__" or _unused_seconds(path) > _KEPT_UNUSED
        return False

    def _name(self, arguments: tuple[types.Type, ...]) -> str:
        return f"{self._function.__name__}-{self._kernel}-{self._source}-{_digest(arguments)}.nbc"

    @cached_property
    def _folder(self) -> Path | None:
        return cache_folder(self._function)

    @cached_property
    def _kernel(self) -> str:
        """Tells apart all that may be in use at one time."""
        # Not by an import, which would put all of annealkit into each digest.
        releases = [sys.modules[name].__version__ for name in ("annealkit", "numba", "llvmlite")]
        setting = sys.implementation.cache_tag, releases, processor(), CHECKING_BOUNDS
        return _digest((self._function.__qualname__, self._modules, setting))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


def _unused_seconds(path: Path) -> float:
    return time.time() - path.stat().st_mtime
