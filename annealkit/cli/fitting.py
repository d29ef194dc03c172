"""What `map` and `cluster` share: the metric, the measures, the figures, and the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from analysis.measures import UndefinedMeasure
from annealkit.cli.figures.colouring import Colouring, Groups, Scale, is_quantity
from annealkit.cli.job import Column, Job, say
from annealkit.cli.measuring import Measuring
from annealkit.cli.model import About, Model, parted_twins
from annealkit.cli.options import FitOptions
from annealkit.cli.outputs import check_folder
from annealkit.inputs.arrays import Floats, Texts
from annealkit.inputs.duplicates import RowIndex
from annealkit.reading.data import read_data

CommandOptions = TypeVar("CommandOptions", bound=FitOptions)
Arguments = ParamSpec("Arguments")
Scores = dict[str, float | None]  # by their names in summary.json; None where one is undefined

_A_QUANTITY = "it needs groups, and the label is a quantity"  # which is wanted only as a colour
_FOR_THE_READER = (
    *("columns", "exclude", "label", "missing", "standardize", "drop_incomplete", "distances"),
    *("similarities", "transpose", "header", "decimal", "sheet"),
)


@dataclass(frozen=True)
class Fitting(Job[CommandOptions]):
    """A job that searches."""

    undefined: dict[str, str] = field(default_factory=dict)  # why a measure has no value

    @classmethod
    def start(cls, options: CommandOptions) -> Self:
        """Check the output folder, read the file, and say how it was read."""
        check_folder(options)
        data = read_data(options.file, **{name: getattr(options, name) for name in _FOR_THE_READER})
        job = cls(options, data)
        with job.naming_file(), job.naming_rows():
            notes = job.notes
        say("\n".join([f"{options.file}: {len(data.values):,} rows.", *notes]))
        return job

    @cached_property
    def measuring(self) -> Measuring:
        return Measuring.of(self.data, self.options.metric, self.options.standardize)

    @property
    def notes(self) -> list[str]:
        return [*self.data.notes, *self.measuring.notes]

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

    def lacking(self, scores: Scores) -> list[str]:
        """Why some of these have no value."""
        reasons = (each for each in self.undefined.items() if each[1] != _A_QUANTITY)
        return [f"No {name}: {reason}." for name, reason in reasons if scores[name] is None]

    def known_groups(self) -> Texts:
        """The labels, for a measure that compares with them."""
        values = self.data.label_values
        if values is not None and is_quantity(values) and (values % 1 > 0).any():
            raise UndefinedMeasure(_A_QUANTITY)
        assert self.data.labels is not None
        return self.data.labels

    def by_label(self, points: Floats) -> Colouring | None:
        data = self.data
        if data.label is None or data.labels is None:
            return None
        if data.label_values is not None and is_quantity(data.label_values):
            return Scale(data.label, data.label_values)
        return Groups.of(data.label, data.labels, points)

    def write_results(self, folder: Path, results: Mapping[str, object], **chosen: str) -> None:
        """Write summary.json. `chosen` has the options that were left to the command."""
        more = {"distance_matrix": self.data.is_distances, **results, "undefined": self.undefined}
        self.write_summary(folder, more | {"seed": self.options.seed}, self.notes, **chosen)

    def write_model(
        self,
        folder: Path,
        results: Mapping[str, Column],
        arrays: Mapping[str, NDArray[Any]],
        **about: Any,
    ) -> None:
        """Keep the rows, their `results`, and what else is needed to place or assign new ones."""
        data, table = self.data, np.column_stack(list(results.values()))
        about |= {
            name: getattr(self.options, name)
            for name in _FOR_THE_READER
            if name in About.model_fields
        }
        about |= {
            "command": self.options.command,
            "metric": self.measuring.metric,
            "columns": list(results),
        }
        about["all_columns"] = data.table.names
        if data.is_distances:
            Model(About(features=[], **about), {}).write(folder)
            return
        by_name = {}
        if about.get("criterion") and (names := data.names):
            twins = parted_twins(RowIndex(np.ascontiguousarray(data.unscaled)), table)
            by_name = {names[row]: row for rows in twins for row in rows}
        kept = {"rows": data.unscaled, "results": table, **arrays}
        Model(About(features=data.features, rows_by_name=by_name, **about), kept).write(folder)
