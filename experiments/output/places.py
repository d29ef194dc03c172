"""Which folder each result goes to."""

import os
from collections.abc import Sequence
from pathlib import Path

from analysis.results.digests import digest_of
from experiments.design.files import Written
from experiments.design.overrides import Override, folder_name
from experiments.output.folders import ours


class Places:
    """Names folders after experiments. Of two files with one stem, the later gets a suffix."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._taken: dict[Path, Path | None] = {}

    def folder(self, written: Written, overrides: Sequence[Override]) -> Path:
        """Raise RequestError if the folder is there and is not annealkit's."""
        folder, file = self._out / folder_name(written.name, overrides), written.own_file
        if file:
            digest = digest_of(os.fsencode(seen_from(self._out, file)))[:6]
            other = self._out / folder_name(f"{written.name}-{digest}", overrides)
            if other.exists() or self._owner(folder) not in (None, file):
                folder = other
        ours(folder)
        self._taken[folder] = file
        return folder

    def _owner(self, folder: Path) -> Path | None:
        if folder in self._taken:
            return self._taken[folder]
        return own_file(folder, (ours(folder) or {}).get("own_file"))


def seen_from(folder: Path, file: Path) -> str:
    """A file's path from a folder, which stays right when both are moved together."""
    same_drive = file.drive == folder.resolve().drive
    return os.path.relpath(file, folder.resolve()) if same_drive else str(file)


def own_file(folder: Path, recorded: str | None) -> Path | None:
    """The YAML file that a folder's manifest names, if it is still there."""
    return (folder / recorded).resolve() if recorded and (folder / recorded).is_file() else None
