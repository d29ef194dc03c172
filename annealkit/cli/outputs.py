"""Putting a command's files into --out without losing what is there.

The same command on the same input writes the same bytes. So the files themselves show whether they
may be replaced: one that differs from its successor has another input, option, version or author,
and is kept. No record is needed, and the input is not read again.
"""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from analysis.results.digests import file_state
from analysis.results.replacing import SET_ASIDE, in_the_way, move_in, set_aside, staging, states
from annealkit.cli.options import SUMMARY, Options

_WORK = ".annealkit-writing"


def check_folder(options: Options) -> None:
    """Refuse before the search what would fail, or do harm, after it."""
    file, out = options.file, options.out
    for path in filter(os.path.lexists, (out / name for name in options.outputs)):
        if path.is_dir():
            raise ValueError(f"{path} is a folder. Choose another --out")
        if not (path.is_file() and os.access(path, os.R_OK)):
            raise ValueError(f"{path} cannot be read, and so not kept. Choose another --out")
        if file.exists() and path.samefile(file):
            raise ValueError(f"{path} would overwrite the input. Choose another --out")
        _check_writable(out / SET_ASIDE, "earlier results need a folder")
    _check_writable(out, "--out must be a folder")


def _check_writable(folder: Path, need: str) -> None:
    existing = next(filter(os.path.lexists, (folder, *folder.parents)))
    if not existing.is_dir():
        kind = "file" if existing.exists() else "broken link"
        raise ValueError(f"{need}, and {existing} is a {kind}. Choose another --out")
    if not os.access(existing, os.W_OK):
        raise ValueError(f"cannot write to {existing.resolve()}. Choose another --out")


@contextmanager
def writing(options: Options, say: Callable[[str], None]) -> Iterator[Path]:
    """Yield a place for the results, which are moved into --out only once all are written."""
    out = options.out
    with staging(out / _WORK) as work:
        yield work
        check_folder(options)  # again, since the search may have been long
        staged = states(work)
        lost = set(in_the_way(out, staged))
        for names in _results_in(out, options.outputs):
            if lost.intersection(names):
                say(f"Kept the earlier {', '.join(sorted(names))} in {_keep(out, names)}")
        move_in(work, sorted(staged, key=lambda name: name == SUMMARY), out)
    say(f"Wrote {', '.join(staged)} to {out}")


def _results_in(out: Path, outputs: Sequence[str]) -> tuple[list[str], list[str]]:
    """Files that belong together: those that the summary describes, and the other `outputs`."""
    present = {path.name for path in out.iterdir() if os.access(path, os.R_OK) and path.is_file()}
    try:
        listed = json.loads((out / SUMMARY).read_bytes())["outputs"]
        described = [name for name in listed if name in present]
    except (OSError, ValueError, KeyError, TypeError):  # there is none, or it is not ours
        described = []
    return described, [name for name in outputs if name in present and name not in described]


def _keep(out: Path, names: Sequence[str]) -> Path | None:
    """Set files aside, unless that has been done before, and return where they are."""
    home, held = out / SET_ASIDE, {name: file_state(out / name) for name in names}
    smallest_first = sorted(names, key=lambda name: (out / name).stat().st_size)
    for place in sorted(home.glob("*")):
        paths = (place / name for name in smallest_first)
        # A link could lead to the very file that is about to be replaced.
        if not place.is_symlink() and all(
            not path.is_symlink() and file_state(path) == held[path.name] for path in paths
        ):
            return place
    return set_aside(out, names, home / Path(names[0]).stem)
