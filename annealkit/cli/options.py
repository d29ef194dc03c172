"""The commands' options, once they are read and checked. Their defaults and help are in app.py."""

import csv
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from annealkit.inputs.parameters import (
    BuiltIn,
    ClusterSize,
    Dimensions,
    Effort,
    FixedSeed,
    Jobs,
    Stress,
    Threshold,
)
from annealkit.inputs.validation import check_parameters


def _items(lists: Iterable[str] | None) -> tuple[str, ...] | None:
    """Read each as a CSV line, so that an item with a comma in it can be quoted."""
    return tuple(item.strip() for row in csv.reader(lists or ()) for item in row) or None


@dataclass(frozen=True)
class Options:
    """What both commands take."""

    command: ClassVar[str]
    outputs: ClassVar[tuple[str, ...]]

    file: Path
    out: Path
    metric: str
    label: str | None
    columns: tuple[str, ...] | None
    exclude: tuple[str, ...] | None
    missing: tuple[str, ...] | None
    standardize: bool
    drop_incomplete: bool
    distances: bool | None
    similarities: bool
    transpose: bool
    header: bool | None
    decimal: Literal[".", ","] | None
    sheet: str | None
    effort: Effort
    seed: FixedSeed
    n_jobs: Jobs
    order: tuple[str, ...]  # of the options in summary.json: those that were typed come first

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Check what the parser of the command line has read."""
        file = Path(given["file"])
        completed = {
            **given,
            "file": file,
            "out": Path(given["out"] or f"{file.stem}_{cls.command}"),
            **{name: _items(given[name]) for name in ("columns", "exclude", "missing")},
        }
        with suppress(KeyError, TypeError, ValueError):  # any other word is refused below
            completed["threshold"] = float(given["threshold"])
        order = tuple(name for name in given if name not in ("file", "out"))
        options = cls(**completed, order=order)
        check_parameters(options, cls.__init__, lambda name: f"--{name.replace('_', '-')}")
        return options

    def for_summary(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.order}


@dataclass(frozen=True)
class MapOptions(Options):
    command = "map"
    outputs = ("map.csv", "map.png", "map.pdf", "summary.json")

    stress: Stress
    dimensions: Dimensions


@dataclass(frozen=True)
class ClusterOptions(Options):
    command = "cluster"
    outputs = ("clusters.csv", "centres.csv", "clusters.png", "clusters.pdf", "summary.json")

    k: str  # as it was typed
    criterion: BuiltIn | None  # None leaves it to the file: see `cluster_file`
    threshold: Threshold | None
    min_size: ClusterSize
    max_size: ClusterSize | None
