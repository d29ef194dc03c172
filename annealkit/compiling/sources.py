"""A digest of the source behind a module, so that caches notice an edit anywhere in it."""

import hashlib
import re
import sys
from functools import cache
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages"}
_OUR_ROOT = Path(__file__).parents[2]
# Only the project's own files are read, and a test compares this with Python's parser on all of
# them. That would add a quarter of a second to every start.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def source_digest(*modules: str) -> str:
    """Hash the named modules, which are already imported, and the project code that they import.

    Imports are followed into annealkit, into the module's own package and, for a module that is
    not installed, into the files beside it. Other libraries are not followed.
    """
    sources: dict[str, bytes] = {}
    for name in modules:
        file = getattr(sys.modules[name], "__file__", None)
        if file:
            path = Path(file)
            _collect(name, path.parents[name.count(".") + (path.stem == "__init__")], sources)
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


def _collect(name: str, root: Path, sources: dict[str, bytes]) -> None:
    if name in sources or not (source := _source(name, root)):
        return
    sources[name] = source
    for imported in _imports(source):
        top = imported.split(".")[0]
        if top == "annealkit":
            _collect(imported, _OUR_ROOT, sources)
        elif top == name.split(".")[0] or root.name not in _INSTALLED:
            _collect(imported, root, sources)


@cache
def _source(name: str, root: Path) -> bytes:
    """Empty if the name is not that of a module there."""
    stem = root.joinpath(*name.split("."))
    paths = (stem / "__init__.py", stem.with_suffix(".py"))
    return next((path.read_bytes() for path in paths if path.is_file()), b"")


@cache
def _imports(source: bytes) -> list[str]:
    """Whatever could be a module's name."""
    names: list[str] = []
    for base, listed in _IMPORT.findall(source.decode()):
        each = re.findall(r"[\w.]+", listed)
        names += [base, *(f"{base}.{name}" for name in each)] if base else each
    return names
