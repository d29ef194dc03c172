"""annealkit apply."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from annealkit.cli.figures.colouring import Groups
from annealkit.cli.figures.plates import Scatter, map_figure
from annealkit.cli.job import Job, say
from annealkit.cli.measuring import as_measured, check_values
from annealkit.cli.model import About, Model, parted_twins
from annealkit.cli.options import ApplyOptions
from annealkit.cli.outputs import check_folder
from annealkit.cli.strangeness import strangeness
from annealkit.clustering.by_shape import labels_by_shape
from annealkit.clustering.medoids.fitting import nearest_rows
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, standardized
from annealkit.inputs.dissimilarities import FITTED_ROW, Features
from annealkit.inputs.duplicates import RowIndex
from annealkit.inputs.errors import ObjectError
from annealkit.mapping.monotone import Curve
from annealkit.mapping.new_objects import Placer
from annealkit.reading.data import read_data
from annealkit.reading.objects import Data
from annealkit.reading.wording import counted

_TABLES = {"map": "map.csv", "cluster": "clusters.csv"}
_INHERITED = ("missing", "drop_incomplete", "transpose", "header", "decimal")


def apply_result(given: Mapping[str, Any]) -> None:
    """`given` is what the parser of the command line has read."""
    folder = Path(given["result"])
    model = Model.read(folder)
    about = model.about
    if not about.features:
        raise ValueError(
            f"{folder} was made from distances, so it has no columns by which to measure a new row"
        )
    options = ApplyOptions.of({**given, "result": folder, "table": _TABLES[about.command]})
    unsaid = [name for name in _INHERITED if getattr(options, name) is None]
    options = replace(options, **{name: getattr(about, name) for name in unsaid})
    if options.out.exists() and options.out.samefile(folder):
        raise ValueError(f"--out is {folder} itself, whose result it would replace. Choose another")
    check_folder(options)
    reading = {name: getattr(options, name) for name in (*_INHERITED, "sheet")}
    job = Job(options, read_data(options.file, features=about.features, **reading))
    say("\n".join([f"{options.file}: {counted(len(job.data.values), 'row')}.", *job.data.notes]))

    with job.naming_file():
        oddities = strangeness(model, job.data, job.row_name, options.missing or ())
    earlier = _earlier_rows(model, job.data)
    results, new = model.arrays["results"][earlier], np.flatnonzero(earlier < 0)
    with job.naming_rows(), job.progress("Applying"):
        check_values(job.data, about.metric)
        if len(new):
            results[new] = _NewRows(model, job.data, new, options.n_jobs).results()
    notes = _notes(about, len(earlier) - len(new), len(new)) + oddities
    say("\n".join(notes))
    with job.writing() as work:
        columns = dict(zip(about.columns, results.T, strict=True))
        job.write_rows(work / options.table, columns, with_features=about.command == "cluster")
        if about.command == "map":
            job.draw(partial(_figure, job, model.arrays["results"], results), work / "map")
        job.write_summary(
            work, {"result": str(folder), "new_rows": len(new)}, [*job.data.notes, *notes]
        )


def _figure(job: Job[ApplyOptions], earlier: Floats, placed: Floats) -> Figure:
    """The file's rows, with their names, among the earlier ones."""
    points, file = np.vstack([earlier, placed]), job.options.file.name
    names = [""] * len(earlier) + job.data.names if job.data.names else None
    codes = np.repeat([0, 1], [len(earlier), len(placed)])
    groups = Groups("rows", codes, ["earlier", file], np.arange(2))
    return map_figure(
        Scatter.of_map(points, names), groups, f"{file} on the map of {job.options.result.name}"
    )


def _earlier_rows(model: Model, data: Data) -> Integers:
    """For each row, the one that it was before, or −1."""
    index = RowIndex(np.ascontiguousarray(model.arrays["rows"], np.float64))
    found = index.find(np.ascontiguousarray(data.unscaled))
    for before in parted_twins(index, model.arrays["results"]):  # by name, or else in turn
        now = np.flatnonzero(found == before[0])
        found[now] = np.resize(before, len(now))
        for row in now.tolist():
            named = model.about.rows_by_name.get(data.names[row]) if data.names else None
            found[row] = named if named in before else found[row]
    return found


@dataclass(frozen=True)
class _NewRows:
    """Some rows of a file, measured as those of the earlier result were."""

    model: Model
    data: Data
    chosen: Integers
    n_jobs: int

    def results(self) -> Floats | Integers:
        about = self.model.about
        try:
            if about.stress:
                return self._placed()
            return np.column_stack([self._assigned(column) for column in about.columns])
        except ObjectError as error:
            template = error.template.replace(FITTED_ROW, "an earlier row")
            raise ObjectError(template, int(self.chosen[error.objects[0]])) from None

    def _measured(self, unscaled: Floats) -> Floats:
        about, old = self.model.about, self.model.arrays["rows"]
        return as_measured(
            standardized(unscaled, old) if about.standardize else unscaled, about.metric
        )

    @cached_property
    def _new(self) -> Floats:
        with np.errstate(over="ignore"):
            rows = self._measured(self.data.unscaled[self.chosen])
            reach = np.abs(self._old_rows).max() or 1
            too_large = np.isinf(np.square(rows / reach).sum(axis=1))
        if too_large.any():
            raise ObjectError(
                "{0} is too far from the earlier rows to be measured", int(too_large.argmax())
            )
        return rows

    @cached_property
    def _old_rows(self) -> Floats:
        return self._measured(self.model.arrays["rows"])

    @cached_property
    def _old(self) -> Features:
        return Features.of(self._old_rows, self.model.about.metric)

    def _placed(self) -> Floats:
        arrays, old, curve = self.model.arrays, self._old, None
        if "curve" in arrays:
            curve = Curve(*arrays["curve"] / old.scale, old.rounding)  # type: ignore[call-arg]
        with Threads(self.n_jobs) as threads:
            placer = Placer(
                arrays["results"], old.scale, self.model.about.stress or "sammon", curve, threads
            )
            return placer.rows(old, self._new)

    def _assigned(self, column: str) -> Integers:
        if (centres := self.model.arrays.get(f"centres_{column}")) is not None:
            return labels_by_shape(self._new, centres, self.n_jobs)
        if (medoids := self.model.arrays.get(f"medoids_{column}")) is not None:
            return nearest_rows(
                replace(self._old, rows=self._old.rows[medoids]), medoids, self._new
            )
        raise ObjectError(
            f"{{0}} is new, and clusters by the criterion {self.model.about.criterion} have neither "
            "centres nor medoids to give it to. Cluster by square_error or medoids, or cluster the "
            "old rows and the new together",
            0,
        )


def _notes(about: About, old: int, new: int) -> list[str]:
    nearest = "medoid" if about.criterion == "medoids" else "centre"
    done = "Placed on the earlier map" if about.stress else f"Given to the nearest {nearest}"
    limits = " The size limits are not applied to new rows." * about.limited
    notes = [f"Equal to an earlier row, and given its result: {counted(old, 'row')}."] * bool(old)
    return notes + [f"{done}: {counted(new, 'new row')}.{limits}"] * bool(new)
