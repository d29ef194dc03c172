"""What the two commands share: reading the file, showing progress, and writing the results."""

import json
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Generic, ParamSpec, Self, TypeVar

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress

import annealkit
from analysis.figures.fonts import BOXES
from analysis.figures.plotting import save, shorten
from analysis.measures import UndefinedMeasure
from analysis.results.csv_files import write_columns
from annealkit.cli.measuring import Measuring
from annealkit.cli.options import Options
from annealkit.cli.outputs import SUMMARY, check_folder, writing
from annealkit.compiling import announce_compiling
from annealkit.inputs.arrays import finite
from annealkit.inputs.errors import ObjectError
from annealkit.reading.data import read_data
from annealkit.reading.objects import Data

_MOST_NAMED = 30  # points in a figure, beyond which their names would hide them
_LONGEST_NAME = 80  # characters of a row's name in an error

CommandOptions = TypeVar("CommandOptions", bound=Options)
Arguments = ParamSpec("Arguments")
Column = NDArray[np.generic]
Scores = dict[str, float | None]  # by their names in summary.json; None where one is undefined


def say(text: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(text)


@dataclass(frozen=True)
class Job(Generic[CommandOptions]):
    """One command on one file."""

    options: CommandOptions
    data: Data
    undefined: dict[str, str] = field(default_factory=dict)  # why a measure has no value

    @classmethod
    def start(cls, options: CommandOptions) -> Self:
        """Check the output folder, read the file, and say how it was read."""
        check_folder(options)
        data = read_data(
            options.file,
            columns=options.columns,
            exclude=options.exclude,
            label=options.label,
            missing=options.missing,
            standardize=options.standardize,
            drop_incomplete=options.drop_incomplete,
            distances=options.distances,
            similarities=options.similarities,
            transpose=options.transpose,
            header=options.header,
            decimal=options.decimal,
            sheet=options.sheet,
        )
        job = cls(options, data)
        try:
            with job.naming_rows():
                notes = job.notes
        except ValueError as error:
            raise ValueError(f"{options.file}: {error}") from None
        say("\n".join([f"{options.file}: {len(data.values):,} rows.", *notes]))
        return job

    @cached_property
    def measuring(self) -> Measuring:
        return Measuring.of(self.data, self.options.metric, self.options.standardize)

    @property
    def notes(self) -> list[str]:
        return [*self.data.notes, *self.measuring.notes]

    def row_name(self, index: int) -> str:
        """What the file calls an object."""
        return self.data.names[index] if self.data.names else f"row {self.data.row_number(index)}"

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Word an error about objects as the file does: by their names, or else their rows."""

        def name(index: int) -> str:
            name = self.row_name(index)
            return repr(shorten(name, _LONGEST_NAME)) if self.data.names else name

        try:
            yield
        except ObjectError as error:
            raise ValueError(error.worded(name)) from None

    @property
    def row_names(self) -> list[str] | None:
        """What to write beside the points, if they are few."""
        return self.data.names if len(self.data.values) <= _MOST_NAMED else None

    @contextmanager
    def progress(self, description: str) -> Iterator[Callable[[float], None]]:
        """Show a bar, and yield the callback that moves it."""
        console = Console(stderr=True)
        bar = Progress(console=console, transient=True, disable=not console.is_terminal)
        with bar, announce_compiling(console.print):
            task = bar.add_task(description, total=1)
            yield lambda share: bar.update(task, completed=share)

    def measure(
        self,
        name: str,
        function: Callable[Arguments, float],
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> float | None:
        """Compute a measure, or note why it has no value."""
        try:
            return function(*arguments, **keywords)
        except UndefinedMeasure as reason:
            self.undefined[name] = str(reason)
            return None

    def writing(self) -> AbstractContextManager[Path]:
        return writing(self.options, say)

    def draw(self, figure: Callable[[], Figure], stem: Path) -> None:
        if not save(figure, [stem.with_suffix(".png"), stem.with_suffix(".pdf")]):
            say(BOXES)

    def column_name(self, name: str, taken: Container[str]) -> str:
        """The name under which an input column is written beside the `taken` ones."""
        key = name
        while key in taken or (key != name and key in self.data.table.names):
            key = f"input_{key}"
        return key

    def write_rows(self, path: Path, added: Mapping[str, Column], with_features: bool) -> None:
        """Write the input's rows with `added` columns, which are blank in rows that were left out."""
        data = self.data
        cells = data.cells(with_features).items()
        columns: dict[str, Column] = {self.column_name(name, added): each for name, each in cells}
        for name, values in added.items():
            columns[name] = values
            if not data.kept.all():
                columns[name] = np.full(len(data.kept), "", object)
                columns[name][data.kept] = values.tolist()
        write_columns(columns, path)

    def write_summary(self, folder: Path, results: Mapping[str, object], **chosen: str) -> None:
        """Write summary.json. `chosen` has the options that were left to the command."""
        summary = {
            "file": str(self.options.file),
            "rows": len(self.data.values),
            "rows_left_out": int((~self.data.kept).sum()),
            "features": self.data.features,
            "distance_matrix": self.data.is_distances,
            **results,
            "undefined": self.undefined,
            "notes": self.notes,
            "outputs": self.options.outputs,
            "seed": self.options.seed,
            "options": self.options.for_summary() | chosen,
            "version": annealkit.__version__,
        }
        text = json.dumps(summary, indent=1, ensure_ascii=False)
        (folder / SUMMARY).write_text(text + "\n", "utf-8", "backslashreplace")

    def report(self, results: Scores, heading: str = "") -> None:
        """Print the results that are measures, and why others have no value."""
        values = {name: value for name, value in results.items() if isinstance(value, float)}
        say(
            heading
            + ", ".join(f"{name} {finite(value, name):.6g}" for name, value in values.items())
        )
        for name, reason in self.undefined.items():
            if results[name] is None:
                say(f"No {name}: {reason}.")
