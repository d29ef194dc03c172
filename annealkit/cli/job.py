"""What the two commands share: reading the file, showing progress, and writing the results."""

import csv
import json
import math
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from rich.console import Console
from rich.progress import Progress

import annealkit
from analysis.csv_files import write_columns
from analysis.measures import UndefinedMeasure
from annealkit.compiling import announce_compiling
from annealkit.parameters import MOST_EFFORT
from annealkit.reading.data import Data, read_data, tidied

_READER_OPTIONS = (
    "label",
    "standardize",
    "drop_incomplete",
    "distances",
    "header",
    "decimal",
    "sheet",
)
_OUTPUTS = {
    "map": ("map.csv", "map.png", "map.pdf"),
    "cluster": ("clusters.csv", "centres.csv", "clusters.png", "clusters.pdf"),
}


def say(text: str, stderr: bool = False) -> None:
    Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True).print(text)


@dataclass
class Job:
    """One command on one file."""

    file: Path
    out: Path
    options: dict[str, Any]
    data: Data
    undefined: dict[str, str] = field(default_factory=dict)

    @classmethod
    def start(cls, command: str, given: Mapping[str, Any]) -> Self:
        """Check the options and the output folder, read the file, and say how it was read."""
        options = dict(given)
        file = Path(options.pop("file"))
        out = Path(options.pop("out") or f"{file.stem}_{command}")
        if not 0 < options["effort"] <= MOST_EFFORT:
            raise ValueError(
                f"--effort is {options['effort']}, not above 0 and at most {MOST_EFFORT}"
            )
        for name in (*_OUTPUTS[command], "summary.json"):
            if (out / name).exists() and file.exists() and (out / name).samefile(file):
                raise ValueError(f"{out / name} would overwrite the input. Choose another --out")
        if out.exists() and not out.is_dir():
            raise ValueError(f"--out {out} is a file, and must be a folder")
        # As a CSV line, so that a name with a comma in it can be quoted.
        columns = [name for row in csv.reader(options["columns"] or ()) for name in row]
        data = read_data(file, columns=columns, **{name: options[name] for name in _READER_OPTIONS})
        say("\n".join([f"{file}: {len(data.values):,} rows.", *data.notes]))
        return cls(file, out, options | {"columns": columns or None}, data)

    @property
    def search(self) -> dict[str, Any]:
        """The options that every search takes."""
        return {name: self.options[name] for name in ("effort", "seed", "n_jobs")}

    @contextmanager
    def progress(self, description: str) -> Iterator[Callable[[float], None]]:
        """Show a bar, and yield the callback that moves it."""
        console = Console(stderr=True)
        bar = Progress(console=console, transient=True, disable=not console.is_terminal)
        with bar, announce_compiling(console.print):
            task = bar.add_task(description, total=1)
            yield lambda share: bar.update(task, completed=share)

    def measure(self, name: str, function: Callable[..., float], *arguments: Any) -> float | None:
        """Compute a measure, or note why it has no value."""
        try:
            return function(*arguments)
        except UndefinedMeasure as reason:
            self.undefined[name] = str(reason)
            return None

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a place for the results, which replace earlier ones only once all are written."""
        self.out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing", dir=self.out) as scratch:
            yield Path(scratch)
            names = sorted(path.name for path in Path(scratch).iterdir())
            for name in names:
                shutil.move(Path(scratch, name), self.out / name)
        say(f"Wrote {', '.join(names)} to {self.out}")

    def write_rows(self, path: Path, added: Mapping[str, Any], with_features: bool) -> None:
        """Write the input's rows with `added` columns, which are blank in rows that were left out."""
        data = self.data
        skipped = set() if with_features and not data.is_distances else set(data.features)
        columns = {}
        for name in (name for name in data.cells if name not in skipped):
            key = name
            while key in added or (key != name and key in data.cells):
                key = f"input_{key}"
            columns[key] = tidied(data.cells[name]).to_numpy()
        for name, values in added.items():
            columns[name] = values
            if not data.kept.all():
                columns[name] = np.full(len(data.kept), "", object)
                columns[name][data.kept] = values.tolist()
        write_columns(columns, path)

    def write_summary(self, folder: Path, results: dict[str, Any]) -> None:
        summary = {
            "file": str(self.file),
            "rows": len(self.data.values),
            "rows_left_out": int((~self.data.kept).sum()),
            "features": self.data.features,
            "distance_matrix": self.data.is_distances,
            **results,
            "undefined": self.undefined,
            "notes": self.data.notes,
            "seed": self.options["seed"],
            "options": self.options,
            "version": annealkit.__version__,
        }
        text = json.dumps(summary, indent=1, ensure_ascii=False)
        (folder / "summary.json").write_text(text + "\n", "utf-8", "backslashreplace")

    def report(self, results: Mapping[str, Any]) -> None:
        """Print the results that are numbers, and why others have none."""
        for name, value in results.items():
            if isinstance(value, float) and not math.isfinite(value):
                raise ValueError(f"the {name} is too large for a float: rescale the data")
        values = (
            f"{name} {value:.6g}" for name, value in results.items() if isinstance(value, float)
        )
        say(
            "\n".join(
                [", ".join(values), *(f"No {k}: {why}." for k, why in self.undefined.items())]
            )
        )
