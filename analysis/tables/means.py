"""Tables of cell means, with their standard errors, and of run times."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.results.design import Design, Method
from analysis.results.exhibits import TableSpec
from analysis.results.folder import Results
from analysis.results.vocabulary import Level, Levels
from analysis.statistics.cells import rows_by_cell
from analysis.statistics.replication import RerunCell
from analysis.tables.layout import Layout, factor_keys, side_by_side
from analysis.tables.notes import measure_notes
from analysis.tables.table import OUTSIDE, Table, as_printed, number

_WIDTH = len("0.693 ± 0.0085")
_WORK = ("distances", "proposals", "iterations")


@dataclass(frozen=True)
class _Mean:
    """One cell: a mean over its data sets or, if it has one, over its runs."""

    mean: float
    se: float
    runs: int
    datasets: int

    @classmethod
    def of(cls, values: NDArray[np.float64], datasets: NDArray[np.int64]) -> Self:
        names, codes = np.unique(datasets, return_inverse=True)
        units = np.bincount(codes, values) / np.bincount(codes) if len(names) > 1 else values
        error = units.std(ddof=1) / math.sqrt(len(units)) if len(units) > 1 else math.nan
        return cls(units.mean(), error, len(values), len(names))

    def text(self, scale: float) -> str:
        return number(scale * self.mean) + f" ± {number(scale * self.se, 2)}" * (self.runs > 1)


_CSV_COLUMNS = ("measure", *(field.name for field in fields(_Mean)), "published", "mark")
_Published = dict[tuple[str, tuple[Level, ...]], RerunCell]  # by method and cell


@dataclass(frozen=True)
class _Means:
    """The tidy means, their text, and what each row of that text stands for."""

    data: pd.DataFrame
    shown: pd.DataFrame
    rows: list[tuple[Method, Levels] | None]  # None for published values

    @property
    def published_rows(self) -> frozenset[int]:
        return frozenset(index for index, row in enumerate(self.rows) if row is None)


def means_table(results: Results, spec: TableSpec, cells: Sequence[RerunCell] = ()) -> Table:
    """One measure, by method and by every factor, with the published `cells` below their reruns."""
    assert spec.measure is not None
    design, methods = results.design, results.shown_methods(spec.methods)
    layout = Layout.of(design, methods, _WIDTH)
    means = _cell_means(
        results, spec.measure, layout, _published(design, spec, spec.measure, cells)
    )
    caption = f"{design.name}: mean {design.measure(spec.measure).label} ± standard error"
    if means.data.empty:
        return Table(spec.name, caption, notes=(f"No run has a value of {spec.measure}.",))
    notes = (*_error_notes(results, means.data), *measure_notes(results, spec.measure, methods))
    if (across := layout.across) and (
        alike := [each.label for each in methods if across not in design.factors_of(each)]
    ):
        notes += (
            f"These have no {design.symbol(across)}, so their means repeat: {'; '.join(alike)}.",
        )
    absent = [each.label for each in methods if each.name not in set(means.data["method"])]
    if absent and design.measure(spec.measure).of:  # else it is something that few methods report
        notes += (f"This measure has no value for what these gave: {'; '.join(absent)}.",)
    return Table(spec.name, caption, means.data, means.shown, notes, means.published_rows)


def times_table(results: Results, spec: TableSpec, cells: Sequence[RerunCell] = ()) -> Table:
    """CPU time for one run, beside the work that it did."""
    design = results.design
    layout = Layout.of(design, results.shown_methods(spec.methods), _WIDTH)
    published = _published(design, spec, "cpu_seconds", cells)
    means = _cell_means(results, "cpu_seconds", layout, published, scale=1000)
    caption, shown = (
        f"{design.name}: mean CPU milliseconds for one run ± standard error",
        means.shown,
    )
    if means.data.empty:
        return Table(spec.name, caption, notes=("No run has a value of cpu_seconds.",))
    if results.runs[list(_WORK)].notna().any(axis=None):
        work = [work_text(results.select(row[0].name, row[1])) if row else "" for row in means.rows]
        shown = side_by_side(shown, pd.DataFrame({"Mean work": work})) if any(work) else shown
    counted = "A run includes all of a method's starts. Compilation is not counted."
    notes = (*_error_notes(results, means.data), counted)
    return Table(spec.name, caption, means.data, shown, notes, means.published_rows)


def work_text(runs: pd.DataFrame) -> str:
    """The mean number of distances, proposals or iterations, which does not depend on the machine."""
    for unit in _WORK:
        if runs[unit].notna().any():
            return f"{runs[unit].mean():,.0f} {unit}"
    return ""


def _published(
    design: Design, spec: TableSpec, measure: str, cells: Sequence[RerunCell]
) -> _Published:
    """Those that are of one cell. If two tables print a cell, that of this table's name wins."""
    sole = {name: levels[0] for name, levels in design.factors.items() if len(levels) == 1}
    found: _Published = {}
    for each in sorted(cells, key=lambda each: each.cell.table == spec.name):
        method, levels = design.method(each.cell.method), sole | each.cell.levels
        if method and each.cell.measure == measure:
            factors = design.factors_of(method)
            if set(factors) <= set(levels):
                found[method.name, tuple(levels[name] for name in factors)] = each
    return found


def _cell_means(
    results: Results, measure: str, layout: Layout, published: _Published, scale: float = 1
) -> _Means:
    design, columns = results.design, layout.columns or {"Mean": {}}
    records, rows, texts, quotes = {}, [], [], []
    for method in layout.methods:
        runs, factors = results.select(method.name, {}), design.factors_of(method)
        runs = runs.dropna(subset=measure)
        values, datasets = runs[measure].to_numpy(), runs["dataset"].to_numpy()
        cells = rows_by_cell(runs, factors)
        means = {cell: _Mean.of(values[at], datasets[at]) for cell, at in cells.items()}
        for levels in layout.rows(method):
            row, quoted = {}, {}
            for heading, level in columns.items():
                cell = tuple((levels | level)[name] for name in factors)
                if found := means.get(cell):
                    row[heading] = found.text(scale)
                    keys = dict.fromkeys(design.factors) | dict(zip(factors, cell, strict=True))
                    records[method.name, cell] = (
                        {"method": method.name}
                        | factor_keys(keys, _CSV_COLUMNS)
                        | {"measure": measure}
                        | asdict(found)
                    )
                    if said := published.get((method.name, cell)):
                        value = float(said.cell.value)
                        text = as_printed(said.cell.value) if scale == 1 else number(scale * value)
                        quoted[heading] = text + OUTSIDE * (said.mark == "outside")
                        records[method.name, cell] |= {"published": value, "mark": said.mark}
            if row:
                rows.append((method, levels))
                texts.append([row.get(heading, "–") for heading in columns])
                quotes.append([quoted.get(heading, "–") for heading in columns] if quoted else [])
    shown = side_by_side(layout.headings(rows), pd.DataFrame(texts, columns=list(columns)))
    lines, meanings = [], list[tuple[Method, Levels] | None]()
    for line, meaning, quote in zip(shown.to_numpy().tolist(), rows, quotes, strict=True):
        lines.append(line)
        meanings.append(meaning)
        if quote:
            blanks = [""] * (len(line) - len(quote) - 1)
            # With one method and no factor, there is no column of labels.
            lines.append(
                ["published", *blanks, *quote] if line[len(quote) :] else [f"published: {quote[0]}"]
            )
            meanings.append(None)
    return _Means(
        pd.DataFrame(records.values()), pd.DataFrame(lines, columns=shown.columns), meanings
    )


def _error_notes(results: Results, data: pd.DataFrame) -> Iterator[str]:
    sampled = data.loc[data["datasets"] > 1, "datasets"]
    if data["runs"].max() == 1:
        yield "One run in each cell gives no standard error."
    elif sampled.empty:
        yield "One data set in each cell: the standard errors cover only the optimiser's seeds."
    else:
        least, most = sampled.min(), sampled.max()
        count = most if least == most else f"{least} to {most}"
        yield f"Standard errors are over {count} data sets in each cell."
        if ((data["datasets"] == 1) & (data["runs"] > 1)).any():
            yield "Where a cell has one data set, they cover only the optimiser's seeds."
    if "published" in data:
        marked = f" A{OUTSIDE} marks those outside the range of 95% of reruns."
        yield "Published values stand below their reruns." + marked * (
            "outside" in set(data["mark"])
        )
    if failed := len(results.failed):
        yield f"{failed} failed runs are left out."
    runs = results.runs
    if frozen := ((runs["stop_reason"] == "frozen") & runs["stress"].notna()).sum():
        yield f"{frozen} mapping runs froze before their stopping rule was met."
