"""What all commands share: naming rows, showing progress, and writing the results."""

import json
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import Progress

import annealkit
from analysis.figures.fonts import BOXES
from analysis.figures.plotting import save, shorten
from analysis.results.csv_files import write_columns
from annealkit.cli.options import SUMMARY, Options
from annealkit.cli.outputs import writing
from annealkit.compiling import announce_compiling
from annealkit.inputs.errors import ObjectError
from annealkit.reading.objects import Data

_LONGEST_NAME = 80  # characters of a row's name in an error

CommandOptions = TypeVar("CommandOptions", bound=Options)
Column = NDArray[np.generic]


def say(text: str) -> None:
    Console(markup=False, highlight=False, emoji=False, soft_wrap=True).print(text)


@dataclass(frozen=True)
class Job(Generic[CommandOptions]):
    """One command on one file."""

    options: CommandOptions
    data: Data

    def row_name(self, index: int) -> str:
        """What the file calls an object."""
        return self.data.names[index] if self.data.names else f"row {self.data.row_numbers[index]}"

    @contextmanager
    def naming_file(self) -> Iterator[None]:
        """Begin an error with the file's name, as the reader's own do."""
        try:
            yield
        except ValueError as error:
            raise ValueError(f"{self.options.file}: {error}") from None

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

    @contextmanager
    def progress(self, description: str) -> Iterator[Callable[[float], None]]:
        """Show a bar, and yield the callback that moves it."""
        console = Console(stderr=True)
        bar = Progress(console=console, transient=True, disable=not console.is_terminal)
        with bar, announce_compiling(console.print):
            task = bar.add_task(description, total=1)
            yield lambda share: bar.update(task, completed=share)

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

    def write_summary(
        self, folder: Path, results: Mapping[str, object], notes: list[str], **chosen: str
    ) -> None:
        """Write summary.json. `chosen` has the options that were left to the command."""
        summary = {
            "file": str(self.options.file),
            "rows": len(self.data.values),
            "rows_left_out": int((~self.data.kept).sum()),
            "features": self.data.features,
            **results,
            "notes": notes,
            "outputs": self.options.outputs,
            "options": self.options.for_summary() | chosen,
            "version": annealkit.__version__,
        }
        text = json.dumps(summary, indent=1, ensure_ascii=False)
        (folder / SUMMARY).write_text(text + "\n", "utf-8", "backslashreplace")
