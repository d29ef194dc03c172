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
    Effort,
    FixedSeed,
    Jobs,
    Stress,
    Threshold,
)
from annealkit.inputs.validation import check_parameters

SUMMARY, MODEL = "summary.json", "model.npz"


def _items(lists: Iterable[str] | None) -> tuple[str, ...] | None:
    """Read each as a CSV line, so that an item with a comma in it can be quoted."""
    return tuple(item.strip() for row in csv.reader(lists or ()) for item in row) or None


@dataclass(frozen=True)
class Options:
    """What all commands take."""

    command: ClassVar[str]

    file: Path
    out: Path
    missing: tuple[str, ...] | None
    drop_incomplete: bool | None
    transpose: bool | None
    header: bool | None
    decimal: Literal[".", ","] | None
    sheet: str | None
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
            **{
                name: _items(given[name])
                for name in ("columns", "exclude", "missing")
                if name in given
            },
        }
        for name, number in (("threshold", float), ("dimensions", int)):
            with suppress(KeyError, TypeError, ValueError):  # any other word is judged elsewhere
                completed[name] = number(given[name])
        order = tuple(name for name in given if name not in ("file", "out", "result", "table"))
        options = cls(**completed, order=order)
        check_parameters(options, cls.__init__, lambda name: f"--{name.replace('_', '-')}")
        return options

    @property
    def outputs(self) -> tuple[str, ...]:
        raise NotImplementedError

    def for_summary(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.order}


@dataclass(frozen=True)
class FitOptions(Options):
    """What `map` and `cluster` take."""

    metric: str
    label: str | None
    columns: tuple[str, ...] | None
    exclude: tuple[str, ...] | None
    standardize: bool
    distances: bool | None
    similarities: bool
    effort: Effort
    seed: FixedSeed


@dataclass(frozen=True)
class MapOptions(FitOptions):
    command = "map"
    outputs = ("map.csv", "map.png", "map.pdf", "map.html", MODEL, SUMMARY)

    stress: Stress
    dimensions: int | str  # a number, or a range as it was typed


@dataclass(frozen=True)
class ClusterOptions(FitOptions):
    command = "cluster"
    outputs = (
        "clusters.csv",
        "centres.csv",
        "clusters.png",
        "clusters.pdf",
        "clusters.html",
        MODEL,
        SUMMARY,
    )

    k: str  # as it was typed
    criterion: BuiltIn | None  # None leaves it to the file: see `cluster_file`
    threshold: Threshold | None
    min_size: ClusterSize
    max_size: ClusterSize | None


@dataclass(frozen=True)
class ApplyOptions(Options):
    """An option that is None is taken from the earlier result."""

    command = "apply"

    result: Path
    table: str  # the name of the CSV file to write

    @property
    def outputs(self) -> tuple[str, ...]:
        figures = ("map.png", "map.pdf") if self.table == "map.csv" else ()
        return self.table, *figures, SUMMARY
