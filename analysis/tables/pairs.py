"""The table of tests between all pairs of methods."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from analysis.results.design import Design
from analysis.results.exhibits import TableSpec
from analysis.results.folder import Results
from analysis.results.vocabulary import Levels, Measure
from analysis.statistics.cells import on_usable_scale
from analysis.statistics.pairs import OVER_ALL, Entrant, data_cells, entrants, pair_tests
from analysis.statistics.t_tests import ALPHA
from analysis.tables.layout import ALL, factor_keys, level_columns, side_by_side, without_repeats
from analysis.tables.notes import (
    NOT_POSITIVE,
    degenerate_notes,
    effect_with_interval,
    measure_notes,
)
from analysis.tables.table import Table, p_value, percent

_MOST_ENTRANTS = 20  # beyond these, each method is averaged over its own factors
_MOST_ROWS = 30  # a page, with the notes
_MOST_FACTORS_SHOWN = 2  # more leave no room for the numbers
_SHORT_LABEL = 12  # characters
_NUMBERS = ("effect", "low", "high", "p", "p_holm", "n", "won", "lost")
_CSV_COLUMNS = ("first", "second", "cell", "measure", "scale", *_NUMBERS, "better")


def pairs_table(results: Results, spec: TableSpec) -> Table:
    """Paired t tests of every two methods, over all data and in each cell of the data's factors."""
    assert spec.measure is not None
    design, methods = results.design, results.shown_methods(spec.methods)
    scaled = on_usable_scale(results, spec.measure)
    measure = scaled.design.measure(spec.measure)
    caption = f"{design.name}: {measure.label}, tests between methods"
    field, notes = entrants(design, methods), []
    if len(field) > max(_MOST_ENTRANTS, len(methods)):
        notes.append(
            f"Each method is averaged over its own factors, which make {len(field)} in all."
        )
        field = [Entrant(method, {}) for method in methods]
    valued = results.runs.loc[results.runs[measure.name].notna(), "method"].unique()
    field = [entrant for entrant in field if entrant.method.name in valued]
    if len(field) < 2 or (tests := pair_tests(scaled, measure.name, field)).empty:
        return Table(spec.name, caption, notes=(*notes, "There is nothing to compare."))

    tests = _judged(tests, measure)
    shown, hidden = _shown(design, measure, field, tests)
    notes = [
        *_test_notes(measure, tests),
        *notes,
        *hidden,
        *[NOT_POSITIVE] * (scaled is not results),
        *measure_notes(results, measure.name, methods),
    ]
    return Table(spec.name, caption, _tidy(design, measure, field, tests), shown, tuple(notes))


def _judged(tests: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """Say who leads, and undo the logarithms. If neither way is better, the higher one leads."""
    lower = measure.better == "lower"
    lead = -tests["effect"] if lower else tests["effect"]
    tests = tests.assign(
        lead=lead,
        winner=np.sign(lead).where(tests["clear"], 0),
        won=tests["below" if lower else "above"],
        lost=tests["above" if lower else "below"],
    )
    if measure.by_ratio:
        with np.errstate(over="ignore"):
            tests[["effect", "low", "high"]] = np.exp(tests[["effect", "low", "high"]])
    return tests


def _winners(tests: pd.DataFrame, names: Sequence[str], neither: str) -> list[str]:
    rows = tests[["first", "second", "winner"]].to_numpy(int)
    return [names[a] if sign > 0 else names[b] if sign < 0 else neither for a, b, sign in rows]


def _verdicts(tests: pd.DataFrame, labels: Sequence[str]) -> list[str]:
    """The winner by name or, if names are long, by its column."""
    if max(map(len, labels)) > _SHORT_LABEL:
        tests, labels = tests.assign(first=0, second=1), ["first", "second"]
    tied = (tests["won"] + tests["lost"] == 0).tolist()
    named = _winners(tests, labels, "unclear")
    return ["tie" if tie else name for tie, name in zip(tied, named, strict=True)]


def _tidy(
    design: Design, measure: Measure, field: Sequence[Entrant], tests: pd.DataFrame
) -> pd.DataFrame:
    names = [_joined(each.method.name, design.levels_text(each.levels)) for each in field]
    cells = [*data_cells(design), Levels()]  # OVER_ALL takes the last
    levels = pd.DataFrame([factor_keys(cell, _CSV_COLUMNS) for cell in cells], dtype=object)
    keys = {side: np.take(names, tests[side]) for side in ("first", "second")}
    keys["cell"] = np.take([design.levels_text(cell) or "All" for cell in cells], tests["cell"])
    parts = [pd.DataFrame(keys), levels.iloc[tests["cell"]].reset_index(drop=True).infer_objects()]
    data = pd.concat(parts, axis=1).assign(
        measure=measure.name, scale="ratio" if measure.by_ratio else "difference"
    )
    better = _winners(tests, names, "") if measure.better else ""
    return data.join(tests[list(_NUMBERS)]).assign(better=better)


def _shown(
    design: Design, measure: Measure, field: Sequence[Entrant], tests: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """As much as a page holds, and notes on what was left out."""
    several = len({entrant.method.name for entrant in field}) > 1
    labels = [_joined(e.method.label * several, design.levels_text(e.levels)) for e in field]
    factors = [name for name in design.data_factors if len(design.factors[name]) > 1]
    in_cells, rows, notes = tests[tests["cell"] != OVER_ALL], tests, []
    page = _MOST_ROWS if max(map(len, labels)) <= _SHORT_LABEL else _MOST_ROWS // 2  # they wrap
    summarised = len(tests) > page or len(factors) > _MOST_FACTORS_SHOWN
    if summarised:
        rows = tests[tests["cell"] == OVER_ALL]
    if len(rows) > page:
        leads = pd.concat([rows.set_index("first")["lead"], -rows.set_index("second")["lead"]])
        leader = int(leads.groupby(level=0).mean().idxmax())
        notes.append(
            f"Of {len(rows)} pairs, those with {labels[leader]}, which leads on average, are shown. "
            "The CSV file has all."
        )
        rows = rows[(rows["first"] == leader) | (rows["second"] == leader)]

    pairs = list(zip(rows["first"], rows["second"], strict=True))
    starts = without_repeats([f"{first} {second}" for first, second in pairs])
    who = [[labels[i] * bool(new) for i in pair] for pair, new in zip(pairs, starts, strict=True)]
    parts = [pd.DataFrame(who, columns=["First", "Second"])]
    if not summarised and not in_cells.empty:
        cells = [*data_cells(design), Levels.fromkeys(factors, ALL)]
        parts.append(level_columns(design, factors, [cells[cell] for cell in rows["cell"]]))
    bounds, digits = rows[["effect", "low", "high"]].to_numpy(), 3 if measure.by_ratio else 2
    numbers = {
        "Ratio" if measure.by_ratio else "Difference": [
            effect_with_interval(effect, low, high, digits) for effect, low, high in bounds
        ],
        "Holm p": list(map(p_value, rows["p_holm"])),
        "Won / lost": [
            f"{percent(won).rstrip('%')} / {percent(lost)}"
            for won, lost in rows[["won", "lost"]].to_numpy()
        ],
        "Better" if measure.better else "Higher": _verdicts(rows, labels),
    }
    if summarised and not in_cells.empty:
        signs = dict(list(in_cells.groupby(["first", "second"])["winner"]))
        numbers["Cells"] = [
            f"{(signs[pair] > 0).sum()}–{(signs[pair] < 0).sum()} of {len(signs[pair])}"
            for pair in pairs
        ]
        notes.append(
            "Each row is over all data. Cells counts the combinations of the data's levels in which "
            "the first, and the second, is significantly ahead. The CSV file has each cell's test."
        )
    return side_by_side(*parts, pd.DataFrame(numbers)), notes


def _test_notes(measure: Measure, tests: pd.DataFrame) -> Iterator[str]:
    seeds_only = tests["seeds_only"] & (tests["n"] > 1)
    unit = "replication" if seeds_only.all() else "data set"
    effect = "geometric mean of first ÷ second" if measure.by_ratio else "mean of first − second"
    ahead = "better" if measure.better else "higher"
    yield (
        f"The {effect}, paired by {unit}, with its uncorrected 95% interval. Won / lost gives the "
        f"shares of {unit}s in which the first, and the second, is {ahead}; the rest are ties."
    )
    if count := tests["p"].count():
        yield (
            f"The p values are of paired t tests, with Holm's correction for {count:,} "
            f"test{'s' * int(count > 1)}. A method is named {ahead} if p < {ALPHA}."
        )
    if seeds_only.all():
        yield "The data do not change between replications, so the tests cover only the seeds."
    elif seeds_only.any():
        yield "Where a cell has one data set, its test is over replications, and covers only seeds."
    yield from degenerate_notes(tests)


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
