"""The steps of replacing files without losing any: stage, set aside what is in the way, move in.

Files are set aside by copying, and replaced by renaming. So an interruption at any point loses
nothing, and a link is never written through.
"""

import itertools
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from analysis.results.digests import ABSENT, file_state

SET_ASIDE = "earlier"

States = Mapping[str, str]  # each file's digest, by its path within a folder


@contextmanager
def staging(work: Path) -> Iterator[Path]:
    """Yield `work` as an empty folder, once no other command has it, and remove it afterwards."""
    work.parent.mkdir(parents=True, exist_ok=True)
    with _locked(Path(f"{work}.lock")):
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        try:
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Hold a lock whose file is removed afterwards."""
    while True:
        with path.open("a") as opened, FileLock(path):
            # Whoever held it before has removed the file, and a lock on that keeps nobody out.
            if os.fstat(opened.fileno()).st_nlink == 0:
                continue
            try:
                yield
            finally:
                with suppress(OSError):  # Windows removes no open file
                    path.unlink()
            return


def states(work: Path) -> dict[str, str]:
    names = sorted(path.relative_to(work).as_posix() for path in work.rglob("*") if path.is_file())
    return {name: file_state(work / name) for name in names}


def in_the_way(folder: Path, staged: States) -> list[str]:
    """The files whose contents would be lost if the staged ones were moved in."""
    return [name for name in staged if file_state(folder / name) not in (ABSENT, staged[name])]


def set_aside(folder: Path, names: Collection[str], stem: Path) -> Path | None:
    """Copy files to a new folder, named `stem` and the time, and return that."""
    if not names:
        return None
    stamp = f"{stem}_{datetime.now():%Y-%m-%dT%H%M%S}"
    places = (Path(f"{stamp}_{count}" if count > 1 else stamp) for count in itertools.count(1))
    aside = next(place for place in places if not place.exists())
    copy(folder, names, aside)
    return aside


def copy(source: Path, names: Iterable[str], destination: Path) -> None:
    for name in names:
        if (source / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source / name, destination / name)


def move_in(work: Path, names: Iterable[str], folder: Path) -> None:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).replace(folder / name)
