"""What `annealkit apply` needs of a result: a NumPy archive of plain arrays, with no pickle."""

import json
import shlex
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from annealkit.cli.options import MODEL, SUMMARY
from annealkit.inputs.duplicates import RowIndex
from annealkit.inputs.parameters import BuiltIn, Stress
from annealkit.reading.numbers import Mark

FORMAT = 1
# Options that are left out of a command line, since they say nothing or change no result.
_UNSAID = {
    "metric": "euclidean",
    "effort": 1,
    "seed": 0,
    "stress": "sammon",
    "dimensions": 2,
    "min_size": 1,
}
_WITH_A_NO = ("header", "distances")  # flags that have a form --no-…


class About(BaseModel, defer_build=True):
    """The archive's member `about`, as JSON."""

    format: int = FORMAT
    command: Literal["map", "cluster"]
    features: list[str]  # empty if the input was distances
    all_columns: list[str]  # of the input, features or not
    metric: str
    standardize: bool
    missing: list[str] | None
    drop_incomplete: bool
    transpose: bool
    header: bool | None
    decimal: Mark | None
    stress: Stress | None = None
    criterion: BuiltIn | None = None
    columns: list[str] = []  # of the results, as the CSV file names them
    limited: bool = False  # whether the clusters' sizes were
    rows_by_name: dict[str, int] = {}  # where equal rows have different results


@dataclass(frozen=True)
class Model:
    """The `arrays` are the unscaled `rows` and their `results`; an ordinal map's `curve`; and for each
    column of clusters any `centres_COLUMN`, as scaled, or `medoids_COLUMN`, as numbers of rows.
    """

    about: About
    arrays: Mapping[str, NDArray[Any]]

    def write(self, folder: Path) -> None:
        about = np.frombuffer(json.dumps(self.about.model_dump()).encode(), np.uint8)
        np.savez(folder / MODEL, about=about, **self.arrays)  # type: ignore[arg-type]

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MODEL
        if not path.exists():
            raise ValueError(_why_none(folder))
        try:
            with np.load(path, allow_pickle=False) as archive:
                arrays = dict(archive)
            about = json.loads(arrays.pop("about").tobytes())
            if about["format"] <= FORMAT:
                return cls(About.model_validate(about), arrays)._checked()
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise ValueError(f"{path} is damaged. {_how_to_remake(folder)}".strip()) from None
        raise ValueError(f"{path} has format {about['format']}, and needs a later annealkit")

    def _checked(self) -> Self:
        if self.about.features:
            rows, results = self.arrays["rows"], self.arrays["results"]
            shapes = (len(rows), len(self.about.features)), (len(rows), len(self.about.columns))
            if (rows.shape, results.shape) != shapes:
                raise ValueError("its arrays do not fit each other")
        return self


def parted_twins(index: RowIndex, results: NDArray[Any]) -> list[list[int]]:
    """Each set of equal rows whose results differ, as size limits can make them."""
    first, group = index.groups
    parted = np.unique(group[(results != results[first[group]]).any(axis=1)])
    return [np.flatnonzero(group == each).tolist() for each in parted]


def _why_none(folder: Path) -> str:
    if not folder.is_dir():
        return f"{folder} is not a folder. Give that of an earlier result first, and then the file"
    with suppress(OSError, ValueError, KeyError, TypeError):
        source = json.loads((folder / SUMMARY).read_bytes())["result"]
        return f"{folder} was written by annealkit apply. Give the result that it used, {source}"
    if remake := _how_to_remake(folder):
        return f"{folder} has no {MODEL}, which annealkit 0.1 did not write. {remake}"
    return f"{folder} holds no result of annealkit map or annealkit cluster"


def _how_to_remake(folder: Path) -> str:
    """Empty, unless the folder has a summary that tells."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
        options = summary["options"]
        words = ["annealkit", "map" if "stress" in options else "cluster", summary["file"]]
        for name, value in options.items():
            if name not in ("file", "out", "n_jobs") and value not in (None, _UNSAID.get(name)):
                words += _as_typed(name, value)
        return f"Make it again with: {shlex.join([*words, '--out', str(folder)])}"
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return ""


def _as_typed(name: str, value: object) -> list[str]:
    option = "-k" if name == "k" else f"--{name.replace('_', '-')}"
    if isinstance(value, bool):
        return [option] if value else [f"--no-{name}"] * (name in _WITH_A_NO)
    if isinstance(value, list):  # a line of CSV, in which an item with a comma is quoted
        value = ",".join(f'"{item}"' if "," in item else item for item in value)
    return [option, str(value)]
