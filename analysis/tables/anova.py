"""The tables of F tests: one that treats all runs as independent, and one by data set."""

from collections.abc import Callable, Iterator

import pandas as pd

from analysis.results.design import Design, Method
from analysis.results.exhibits import TableSpec
from analysis.results.folder import Results
from analysis.statistics.anova import NoAnova, critical_column, factorial_anova
from analysis.statistics.cells import on_usable_scale, rows_by_cell
from analysis.statistics.repeated_measures import repeated_measures_anova
from analysis.tables.table import Table, number, p_value

Analysis = Callable[[pd.DataFrame, str, list[str], str], pd.DataFrame]
Columns = dict[str, tuple[str, Callable[[float], str]]]  # by heading: the source, and its format

_UNSAFE_VARIANCE_RATIO = 10
_MOST_NAMED = 16
_MOST_ROWS = 36  # beyond a page, the higher interactions must be significant to be shown
_GIVEN = (
    "The data are given, not sampled. The error term covers only the methods' seeds, so the tests "
    "speak of these data alone."
)


def varied_factors(design: Design, method: Method) -> list[str]:
    """The factors of a method's analysis: those of which it meets several levels."""
    return [name for name in design.factors_of(method) if len(design.levels_of(method, name)) > 1]


def analyses(results: Results) -> Iterator[tuple[Method, str, str]]:
    """Yield (method, measure, label) for each method of the design's analyses of variance that some
    factor varies.
    """
    asked = [table.methods for table in results.design.tables if table.kind == "anova"]
    names = [name for each in asked for name in each or ()] if asked and None not in asked else None
    return _analyses(results, names)


def _analyses(results: Results, names: list[str] | None) -> Iterator[tuple[Method, str, str]]:
    design = results.design
    methods = [method for method in results.shown_methods(names) if varied_factors(design, method)]
    alone = len(methods) == 1 and (names is not None or len(results.shown_methods()) == 1)
    for method in methods:
        for measure in design.measure_names:
            label = design.measure(measure).label
            yield method, measure, label if alone else f"{method.label}, {label}"


def first_study(results: Results, method: Method, measure: str) -> pd.DataFrame:
    """The observations of one analysis. Studies are never pooled in it."""
    runs = results.select(method.name, {})
    return runs[runs["study"] == 1].dropna(subset=measure)


def anova_table(results: Results, spec: TableSpec) -> Table:
    """The classical analysis, which treats the cells as independent."""
    design = results.design
    unsafe = []

    def analyse(runs: pd.DataFrame, measure: str, factors: list[str], label: str) -> pd.DataFrame:
        table = factorial_anova(runs, measure, factors, design.confidence)
        variances = runs.groupby(factors, sort=False)[measure].var()
        if variances.max() > _UNSAFE_VARIANCE_RATIO * variances.min():
            unsafe.append(label)
        return table.assign(df_error=table["df"].iloc[-1])

    data, notes = _analyse_each(results, spec, analyse)
    if unsafe:
        more = f" and {len(unsafe) - _MOST_NAMED} more" * (len(unsafe) > _MOST_NAMED)
        notes.append(
            f"The F tests of {'; '.join(unsafe[:_MOST_NAMED])}{more} are unsafe: the cells' "
            "variances differ more than tenfold."
        )
    if results.data_are_given and not data.empty:
        notes.append(_GIVEN)
    columns: Columns = {
        f"F at {100 * level:g}%": (critical_column(level), number) for level in design.confidence
    }
    columns["Partial η²"] = ("partial_eta_squared", _two_places)
    return _table(design, spec.name, "analysis of variance", data, columns, notes)


def shared_data_table(results: Results, spec: TableSpec) -> Table:
    """The same effects, on the scale where they are compared and with the data set as the unit."""
    design = results.design
    between = [name for name in design.data_factors if len(design.factors[name]) > 1]
    first = results.runs[results.runs["study"] == 1]
    datasets = first.groupby(between or "study", sort=False)["dataset"].nunique()
    one_data_set = results.data_are_given or (design.replications > 1 and datasets.max() == 1)
    scaled = {name: on_usable_scale(results, name) for name in design.measure_names}
    within = set[str]()

    def analyse(runs: pd.DataFrame, measure: str, factors: list[str], _: str) -> pd.DataFrame:
        runs = runs.assign(**{measure: scaled[measure].comparable(runs, measure)})
        if one_data_set:
            table = factorial_anova(runs, measure, factors, ())
            return table.assign(df_error=table["df"].iloc[-1], epsilon=1.0).iloc[:-1]
        table = repeated_measures_anova(runs, measure, factors, between, "dataset")
        within.update(set(factors) - set(between))
        return table

    data, notes = _analyse_each(results, spec, analyse)
    data = data.filter(
        ["method", "measure", "label", "effect", "df", "df_error", "F", "epsilon", "p"]
    )
    names, verb = " and ".join(map(design.symbol, between)), "are" if between[1:] else "is"
    if results.data_are_given:
        notes.append(_GIVEN)
    elif one_data_set:
        confounded = f" for each {names}, which {verb} therefore confounded with the data set"
        notes.append(
            f"There is one data set{confounded if between else ''}. The error term covers only the "
            "optimiser's seeds."
        )
    elif within:
        nested = f"Data sets are nested in {names}, which {verb} tested on their means. "
        notes.append(
            f"{nested if between else ''}An effect within data sets is tested against its "
            "interaction with them, and its p has the Greenhouse–Geisser (GG) correction."
        )
    measures = [each.design.measure(name) for name, each in scaled.items()]
    if logs := [measure.label for measure in measures if measure.by_ratio]:
        notes.append(f"On the logarithms of {', '.join(logs)}.")
    title = "analysis of variance with the data set as the unit"
    columns: Columns = {"GG factor": ("epsilon", _two_places)}
    return _table(design, f"shared_{spec.name}", title, data, columns, notes)


def effect_text(design: Design, effect: str) -> str:
    return " × ".join(map(design.symbol, effect.split(":")))


def _analyse_each(
    results: Results, spec: TableSpec, analyse: Analysis
) -> tuple[pd.DataFrame, list[str]]:
    design, tables, notes = results.design, [], []
    for method, measure, label in _analyses(results, spec.methods):
        runs = first_study(results, method, measure)
        try:
            if runs.empty:
                raise NoAnova("no run has a value")
            present = rows_by_cell(runs, design.factors_of(method))
            for cell in design.cells(method):
                if tuple(cell.values()) not in present:
                    raise NoAnova(f"the cell {design.levels_text(cell)} is empty")
            table = analyse(runs, measure, varied_factors(design, method), label)
        except NoAnova as error:
            notes.append(f"No test of {label}: {error}.")
            continue
        table = table.rename_axis("effect").reset_index()
        heading = pd.DataFrame(
            {"method": method.name, "measure": measure, "label": label}, table.index
        )
        tables.append(heading.join(table))
    if not tables and not notes:
        notes.append("No test: no method of this table meets two levels of a factor.")
    if design.studies > 1:
        notes.append(f"The first of {design.studies} studies.")
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(), notes


def _table(
    design: Design, name: str, title: str, data: pd.DataFrame, extra: Columns, notes: list[str]
) -> Table:
    caption = f"{design.name}: {title}"
    if data.empty:
        return Table(name, caption, notes=tuple(notes))
    effects, alpha = data[data["effect"] != "residual"], 1 - design.confidence[0]
    minor = (effects["effect"].str.count(":") >= 2) & ~(effects["p"] < alpha)
    if len(effects) > _MOST_ROWS and minor.any():
        effects = effects[~minor]
        hidden = f"Interactions of three or more factors are shown if p < {alpha:.3g}."
        notes = [*notes, f"{hidden} The CSV file has the other {minor.sum()}."]
    shown = pd.DataFrame(
        {
            "Measure": effects["label"].mask(effects["label"].duplicated(), ""),
            "Effect": effects["effect"].map(lambda effect: effect_text(design, effect)),
            "df": [f"{df}, {error:.0f}" for df, error in effects[["df", "df_error"]].to_numpy(int)],
            "F": effects["F"].map(number),
            "p": effects["p"].map(p_value),
        }
        | {heading: effects[column].map(text) for heading, (column, text) in extra.items()}
    )
    return Table(name, caption, data, shown, tuple(notes))


def _two_places(value: float) -> str:
    return "–" if pd.isna(value) else f"{value:.2f}"
