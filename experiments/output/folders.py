"""Replacing a result folder's files without losing anyone's.

The manifest has a digest of each file as annealkit wrote it. A file that differs from that, for
whatever reason, is set aside before it is replaced, and a file that is not in the way is left alone.
So an interruption at any point leaves a folder that the next command mends.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from analysis.results import replacing
from analysis.results.digests import ABSENT, digest_of, file_state
from analysis.results.manifest import MANIFEST, RUNS, Manifest, read_manifest
from analysis.results.replacing import SET_ASIDE, copy, in_the_way, move_in, set_aside, states
from experiments.errors import RequestError


def ours(folder: Path) -> Manifest | None:
    """Return the folder's manifest, or None if it is absent or empty. Refuse anyone else's."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return None
    try:
        return read_manifest(folder)
    except ValueError as error:
        raise RequestError(f"{error}. It is left alone: move it, or choose another out=") from None


def staging(folder: Path) -> AbstractContextManager[Path]:
    """Lock `folder` against other commands, and yield an empty place to build its next version."""
    return replacing.staging(folder.parent / ".annealkit" / folder.name)


def is_current(folder: Path, fingerprint: str) -> bool:
    """Whether the folder was completed from the same inputs, and is still as it was written."""
    manifest = ours(folder)
    if manifest is None or manifest.get("fingerprint") != fingerprint or _is_edited(manifest):
        return False
    return all(file_state(folder / name) == state for name, state in manifest["digests"].items())


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(manifest | {"digest": _digest_of(manifest)}, indent=1)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def copy_results(source: Path, destination: Path) -> None:
    """Copy a result folder's own files."""
    copy_files(source, [MANIFEST, *read_manifest(source)["files"]], destination)


def copy_files(source: Path, names: Iterable[str], destination: Path) -> None:
    copy(source, _inside(source, names), destination)


def publish(
    work: Path, folder: Path, manifest: Manifest, carried: Collection[str] = ()
) -> Path | None:
    """Move the staged files into `folder`. If anything there was set aside, return where.

    The `carried` files were copied from the folder, so any edit to them is still a user's.
    """
    staged, old = _states(work), ours(folder)
    recorded = old.get("digests", {}) if old else {}
    digests = staged | {name: recorded[name] for name in carried if name in recorded}
    write_manifest(work, manifest | {"files": list(staged), "digests": digests})
    if old is None:
        if folder.exists():
            folder.rmdir()
        work.rename(folder)
        return None

    present = {
        name: file_state(folder / name) for name in (*staged, *_inside(folder, old["files"]))
    }
    lost = [name for name, state in present.items() if state not in (ABSENT, staged.get(name))]
    kept = [name for name in lost if present[name] != recorded.get(name)]
    if any(Path(name).name == RUNS for name in lost):  # other runs: all that was said of them too
        kept = [*present, MANIFEST]
    elif _is_edited(old):
        kept.append(MANIFEST)
    aside = set_aside(folder, kept, folder.parent / SET_ASIDE / folder.name)
    for name in (name for name in lost if name not in staged):
        (folder / name).unlink()
    move_in(work, [*staged, MANIFEST], folder)
    return aside


def merge(work: Path, folder: Path, aside: Path) -> Path | None:
    """Move staged files into a folder that has no manifest. Those that they differ from go aside."""
    staged = _states(work)
    kept = set_aside(folder, in_the_way(folder, staged), aside)
    move_in(work, staged, folder)
    return kept


def _states(work: Path) -> dict[str, str]:
    return {name: state for name, state in states(work).items() if name != MANIFEST}


def _inside(folder: Path, names: Iterable[str]) -> list[str]:
    # A folder may come from someone else, so a name that leads out of it is ignored.
    return [name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())]


def _digest_of(manifest: Manifest) -> str:
    rest = {key: value for key, value in manifest.items() if key != "digest"}
    return digest_of(json.dumps(rest, sort_keys=True).encode())


def _is_edited(manifest: Manifest) -> bool:
    return manifest.get("digest") != _digest_of(manifest)
