"""What a reader of any table must know about its measure, and how its effects are written."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.results.design import Method
from analysis.results.folder import Results
from analysis.results.vocabulary import MAP_DIMENSIONS, RECORDED, Measure
from analysis.tables.table import interval, number

NOT_POSITIVE = "Some values are not positive, so these are differences and not ratios."
_AT_OWN_SCALE = ("stress", "sammon_stress")
_ALSO_EUCLIDEAN = ("kruskal_stress", "scale_free_stress", "trustworthiness")
_OUR_PACKAGES = ("annealkit.", "experiments.")
_MOST_DIGITS = 6


def measure_notes(results: Results, name: str, methods: Sequence[Method]) -> Iterator[str]:
    """Which way is better, and at what scale and in how many dimensions maps were scored."""
    measure = results.design.measure(name)
    yield from direction_note(measure)
    if name in _AT_OWN_SCALE:
        foreign = any(not method.target.startswith(_OUR_PACKAGES) for method in methods)
        advice = " The measure scale_free_stress suits maps of arbitrary size, such as t-SNE's."
        yield f"The stress is at the map's own scale.{advice * foreign}"
    if "patterns" in measure.of and measure.name in (*RECORDED, *_ALSO_EUCLIDEAN):
        measured_otherwise = (
            m.label for m in methods if m.parameters.get("metric", "euclidean") != "euclidean"
        )
        if names := "; ".join(measured_otherwise):
            yield f"This measure takes Euclidean distances, whatever the metric of: {names}."
    if "embedding" in measure.of:
        yield from dimension_notes(results, methods)


def direction_note(measure: Measure) -> Iterator[str]:
    if measure.better:
        yield f"For {measure.label}, {measure.better} is better."


def dimension_notes(results: Results, methods: Sequence[Method]) -> Iterator[str]:
    for method in methods if MAP_DIMENSIONS in results.runs else ():
        found = sorted(results.select(method.name, {})[MAP_DIMENSIONS].dropna().unique())
        if found and found != [2]:
            counts = " or ".join(f"{count:.0f}" for count in found)
            yield f"{method.label} gives maps in {counts} dimension{'s' * (found != [1])}."


def degenerate_notes(tests: pd.DataFrame) -> Iterator[str]:
    """Explain those rows of `t_tests` that have no t."""
    if tests["low"].isna().any():
        yield "A single run on a side gives no interval and no test."
    constant = tests[tests["constant"]]
    if constant["p"].isna().any():
        yield "A difference that is the same with every seed needs no test, and has no p."
    if (constant["p"] < 1).any():
        yield "Where all data sets give the same difference, p is that of a permutation test."


def effect_with_interval(effect: float, low: float, high: float, digits: int) -> str:
    """For example "1.02 (1.01 to 1.04)", with more digits if the two ends would read the same."""
    if math.isnan(low):
        return number(effect, digits)
    while digits < _MOST_DIGITS and not math.isclose(low, high):
        if number(low, digits) != number(high, digits):
            break
        digits += 1
    return f"{number(effect, digits)} ({interval(low, high, digits)})"
