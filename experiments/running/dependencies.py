"""What a run used, as facts that can be checked again later.

A fact is (kind, name, state): a file and the digest of its contents, a folder and that of its
listing, a module and where it is found, or a library and its version. Paths are relative to the
current folder, so that a copy of a project is checked against its own files.
"""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Literal, NamedTuple

from analysis.results.digests import ABSENT, digest_of, file_state
from experiments.design.loading import Environment

Kind = Literal["file", "folder", "module", "library"]
Fact = tuple[Kind, str, str]
NOTHING = b""  # names the empty set of facts


class Usage(NamedTuple):
    """All that a worker had used by the end of a run: what it had `before`, and these `facts`."""

    name: bytes
    before: bytes
    facts: str  # as JSON

    @classmethod
    def after(cls, before: bytes, facts: Iterable[Fact]) -> "Usage":
        text = json.dumps(sorted(facts))
        return cls(hashlib.blake2b(before + text.encode(), digest_size=16).digest(), before, text)


class Observer:
    """Finds the present state of files, modules and libraries, as one environment sees them."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def name_of(self, path: str) -> str:
        absolute = os.path.abspath(path).removeprefix(self._environment.mirror)  # noqa: PTH100
        with suppress(ValueError):  # on another drive
            return os.path.relpath(absolute, self._environment.cwd)
        return absolute

    def path_of(self, name: str) -> Path:
        return Path(os.path.normpath(Path(self._environment.cwd, name)))

    def state(self, kind: Kind, name: str) -> str:
        if kind == "module":
            spec = PathFinder.find_spec(name, list(self._environment.path))
            return self.name_of(spec.origin) if spec and spec.origin else ABSENT
        if kind == "library":
            return " ".join(map(self._version, sorted(set(self._owners.get(name, ()))))) or ABSENT
        return (file_state if kind == "file" else folder_state)(self.path_of(name))

    @cached_property
    def _distributions(self) -> list[metadata.Distribution]:
        return list(metadata.distributions(path=list(self._environment.path)))

    @cached_property
    def _owners(self) -> dict[str, list[int]]:
        """The distributions that hold each top-level module. importlib's own map takes half a
        second, and cannot look along another path than this process's.
        """
        owners: dict[str, list[int]] = {}
        for index, each in enumerate(self._distributions):
            listed = f"{each.read_text('top_level.txt') or ''}\n{each.read_text('RECORD') or ''}"
            for top in {line.partition("/")[0].partition(".")[0] for line in listed.splitlines()}:
                owners.setdefault(top, []).append(index)
        return owners

    def _version(self, index: int) -> str:
        found = self._distributions[index]
        if found.read_text("direct_url.json") is None:
            return found.version
        # From a folder or a repository, where the code can change under one version number.
        return f"{found.version}+{digest_of((found.read_text('RECORD') or '').encode())}"


def folder_state(path: Path) -> str:
    try:
        names = sorted(each.name for each in path.iterdir() if each.name != "__pycache__")
    except OSError:
        return ABSENT
    return digest_of(repr(names).encode())


class Currency:
    """Says whether all that a stored run used is still as it was. Each fact is checked once."""

    def __init__(self, environment: Environment, find: Callable[[bytes], Usage | None]) -> None:
        for finder in list(sys.path_importer_cache.values()):  # they remember listings
            getattr(finder, "invalidate_caches", lambda: None)()
        self._observer, self._find = Observer(environment), find
        self._states: dict[tuple[Kind, str], str] = {}
        self._changes: dict[bytes, str | None] = {NOTHING: None}

    def change_in(self, name: bytes) -> str | None:
        """Name something that has changed since that usage, or return None."""
        chain = []
        while name not in self._changes:
            if (usage := self._find(name)) is None:
                self._changes[name] = "the store"
                break
            chain.append(usage)
            name = usage.before
        change = self._changes[name]
        for usage in reversed(chain):
            change = self._changes[usage.name] = change or self._changed(json.loads(usage.facts))
        return change

    def _changed(self, facts: list[Fact]) -> str | None:
        for kind, name, state in facts:
            if (kind, name) not in self._states:
                self._states[kind, name] = self._observer.state(kind, name)
            if self._states[kind, name] != state:
                return name if kind == "file" else f"the {kind} {name}"
        return None
