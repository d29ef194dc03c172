"""Watching a worker process for all that its runs use: files, folders, modules and libraries."""

import os
import stat
import sys
import sysconfig
import threading
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from analysis.results.digests import ABSENT, file_state
from annealkit.compiling import compile_afresh
from experiments.design.loading import Environment
from experiments.running.dependencies import NOTHING, Fact, Observer, Usage, folder_state
from experiments.running.journal import Journal
from experiments.running.versions import PACKAGES, ROOT

_STANDARD = sysconfig.get_path("stdlib") + os.sep
_COVERED = (_STANDARD, *(f"{ROOT / name}{os.sep}" for name in PACKAGES), "/proc/", "/sys/", "/dev/")
_LIBRARY_FOLDERS = tuple(f"{os.sep}{name}-packages{os.sep}" for name in ("site", "dist"))
_COMPILED = (".pyc", ".nbi", ".nbc")  # each follows from a source file
_NOT_READ = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_LISTINGS = ("os.listdir", "os.scandir")
_LISTERS = ("os", "glob", "pathlib")  # modules that list a folder for their caller
_WATCHED = {"open", "sqlite3.connect", "ctypes.dlopen", *_LISTINGS}
_UNSETTLED = "changed while it was in use"

Stamp = tuple[int, int, int] | None


def is_own(path: str) -> bool:
    """Whether a file is anyone's but Python's, annealkit's or an installed library's."""
    installed = any(folder in path for folder in _LIBRARY_FOLDERS)
    return not (installed or path.startswith(_COVERED) or path.endswith(_COMPILED))


class Recorder:
    """What a worker has read counts for all its later runs, since it may have kept it."""

    def __init__(self, environment: Environment) -> None:
        self.name = NOTHING  # of all that has been used so far
        self._observer = Observer(environment)
        self._known: set[Fact] = set()
        self._new: set[Fact] = set()
        self._modules: set[str] = set()
        self._module_count = 0
        self._versions: dict[str, str] = {}
        self._stamps: dict[str, Stamp] = {}  # of each file, when its digest was last taken
        self._read: dict[str, Fact] = {}  # in this run, as are the next three
        self._written: set[str] = set()
        self._missed: set[str] = set()
        self._libraries: set[str] = set()  # of subprocesses
        self._inside = threading.local()

    def watch(self, journal: str) -> None:
        """Start watching this process, for good."""
        cached_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            # Python takes a .pyc file to be fresh if its source has the same size and second.
            if is_own(os.path.abspath(loader.path)):  # noqa: PTH100
                return loader.source_to_code(loader.get_data(loader.path), loader.path)
            return cached_code(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
        # numba's cache watches a function's own file, and would miss an edit to one that it calls.
        compile_afresh(is_own)
        self._journal = Journal(journal)
        sys.meta_path.append(self)
        sys.addaudithook(self._notice)

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        """As the last finder, note a module that was not found, since it may appear."""
        if path is None:
            self._missed.add(name)

    def declare(self, names: Iterable[str]) -> None:
        """Count files, and whole folders, that are read where Python cannot see it."""
        for name in names:
            for folder, _, files in os.walk(name):
                self._notice("declared folder", (folder,))
                self.declare(str(Path(folder, file)) for file in files)
            self._notice("declared file", (name,))

    def end_run(self) -> Usage | None:
        """Return what has been used for the first time since the last call, if anything has."""
        for path, flags in self._journal.opened():
            self._notice("open", (path, None, flags))
            for place in (place for place in _LIBRARY_FOLDERS if place in path):
                self._libraries.add(
                    path.rpartition(place)[2].partition(os.sep)[0].partition(".")[0]
                )
        self._inside.busy = True
        self._new |= {
            ("module", name, self._observer.state("module", name)) for name in self._missed
        }
        self._new |= {("library", top, self._library(top)) for top in self._libraries}
        self._missed, self._libraries = set(), set()
        if len(sys.modules) != self._module_count:
            self._add_modules()
        for path, (kind, name, state) in self._read.items():
            stamp = _stamp(path)
            if (state != ABSENT) if stamp is None else (state == ABSENT and path in self._written):
                continue  # a temporary file, or one that the run looked for and then made
            self._new.add((kind, name, state))
            if stamp != self._stamps[path] and path not in self._written:
                self._new.add((kind, name, _UNSETTLED))
        new, self._new, self._read, self._written = self._new - self._known, set(), {}, set()
        self._inside.busy = False
        if not new:
            return None
        self._known |= new
        self.name = (usage := Usage.after(self.name, new)).name
        return usage

    def _notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        declared = event.startswith("declared")
        if not (event in _WATCHED or declared) or getattr(self._inside, "busy", False):
            return
        given = "." if event in _LISTINGS and arguments[0] is None else arguments[0]
        if not isinstance(given, str | bytes | os.PathLike):
            return
        self._inside.busy = True
        try:
            path = os.path.abspath(os.fsdecode(given))  # noqa: PTH100
            if not (declared or is_own(path)):
                return
            if event == "declared folder" or (event in _LISTINGS and _asked_by_own_code()):
                self._new.add(("folder", self._observer.name_of(path), folder_state(Path(path))))
            elif event == "open" and arguments[2] & _NOT_READ:
                self._written.add(path)
            elif event not in _LISTINGS and path not in self._written:
                self._add_file(path)
        finally:
            self._inside.busy = False

    def _add_file(self, path: str) -> None:
        stamp = _stamp(path)
        if path not in self._stamps or self._stamps[path] != stamp:
            if path in self._read:
                self._new.add(self._read[path])
            state = file_state(Path(path)) if stamp else ABSENT
            self._read[path] = ("file", self._observer.name_of(path), state)
            self._stamps[path] = stamp

    def _add_modules(self) -> None:
        modules = dict(sys.modules)
        for name in modules.keys() - self._modules:
            top = name.partition(".")[0]
            # Not by getattr, which would wake a lazy module.
            file = getattr(modules[name], "__dict__", {}).get("__file__")
            if not isinstance(file, str) or top in PACKAGES:
                continue
            if file.startswith(_STANDARD) and top in sys.stdlib_module_names:
                continue
            path, version = os.path.abspath(file), self._library(top)  # noqa: PTH100
            self._new.add(("library", top, version))
            if is_own(path) or version == ABSENT:
                self._add_file(path)
            if name == top and is_own(path):
                self._new.add(("module", top, self._observer.state("module", top)))
        self._modules, self._module_count = set(modules), len(modules)

    def _library(self, top: str) -> str:
        if top not in self._versions:
            self._versions[top] = self._observer.state("library", top)
        return self._versions[top]


def _stamp(path: str) -> Stamp:
    """What changes whenever a file does. None if there is no ordinary file."""
    try:
        found = Path(path).stat()
    except (OSError, ValueError):
        return None
    return (
        (found.st_ctime_ns, found.st_mtime_ns, found.st_size)
        if stat.S_ISREG(found.st_mode)
        else None
    )


def _asked_by_own_code() -> bool:
    """Whether the user's code lists a folder, as by glob. Imports and libraries list the current
    one, in which any new file would then rerun everything.
    """
    frame = sys._getframe(2)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _LISTERS:
        frame = frame.f_back
    file = frame.f_code.co_filename
    return is_own(file) and not file.startswith("<frozen")
