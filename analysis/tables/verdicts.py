"""The verdicts as tables: the claims, their evidence, and that by level and under other readings."""

import math
from typing import Any

import pandas as pd

from analysis.statistics.contrasts import Estimate, runs_of
from analysis.statistics.decision import LEAST_DATASETS, NO_VERDICT, UNCLEAR, WORST_FIRST, Judged
from analysis.statistics.parts import Part
from analysis.statistics.verdicts import Row, Verdicts
from analysis.tables.coverage import shortfalls
from analysis.tables.means import work_text
from analysis.tables.table import Table, interval, number, percent
from analysis.tables.verdict_words import detail, label_of, level_name

_TIE = 1e-12  # a difference that only rounding makes
_LARGEST_LOG = 700.0  # an interval from two data sets can pass what a float holds


def verdict_tables(verdicts: Verdicts) -> list[Table]:
    """The claims first, then their evidence."""
    tables = [_claims(verdicts), _evidence(verdicts)]
    by_level = [
        record(row, judged) | {"factor": at[0], "level": at[1], "at": level_name(row.part, at)}
        for row in verdicts.rows
        for at, judged in row.decision.levels.items()
    ]
    if by_level:
        data = pd.DataFrame(by_level)
        shown = effects(data, {"At": data.pop("at")})
        tables.append(Table("by_level", "The comparisons at each level", data, shown))
    reread = [
        record(row) | {"reading": name, "changed": _differs(row, verdicts.rows[index])}
        for name, rows in verdicts.readings.items()
        for index, row in rows.items()
    ]
    if reread:
        data = pd.DataFrame(reread)
        shown = effects(data, {"Reading": data["reading"]})
        shown["Verdict"] += data["changed"].map({True: " (changed)", False: ""})
        notes = ("On the first runs alone, so a verdict may stay unclear.",)
        tables.append(
            Table("other_readings", "The comparisons under other readings", data, shown, notes)
        )
    return tables


def record(row: Row, level: Judged | None = None) -> dict[str, Any]:
    """A row of a CSV file. Effects are ratios where `by_ratio`, and otherwise differences.

    `low` and `high` are the plain 95% interval. The verdict rests on the adjusted one.
    """
    part, judged, comparison = row.part, level or row.decision.overall, row.part.comparison
    found, rule = judged.found, part.rule(measured=bool(min(judged.found.groups)))
    numbers = {"effect": found.effect, "low": found.interval[0], "high": found.interval[1]}
    numbers |= {"adjusted_low": judged.interval[0], "adjusted_high": judged.interval[1]}
    numbers |= {"bound": rule.bound, "margin": rule.margin}
    shown = math.exp if part.measure.by_ratio else float
    return (
        {
            "claim": part.name,
            "experiment": ", ".join(part.experiments),
            "comparison": label_of(part),
        }
        | {"measure": comparison.measure, "by_ratio": part.measure.by_ratio, "test": rule.test}
        | {
            name: shown(min(value, _LARGEST_LOG) if part.measure.by_ratio else value)
            for name, value in numbers.items()
        }
        | {"datasets": min(found.groups), "groups": " + ".join(map(str, found.groups))}
        | {"given_data": part.study[part.experiments[0]].data_are_given}
        | {"fresh": bool(row.decision.look), "share_won": _share_won(found)}
        | {"beside": comparison.beside, "part": comparison.part}
        | {"verdict": judged.verdict if level else row.verdict}
    )


def effects(rows: pd.DataFrame, further: dict[str, pd.Series]) -> pd.DataFrame:
    """Records as text, with `further` columns before the numbers."""
    digits = [4 if row.by_ratio and 1 <= row.effect < 1.1 else 3 for row in rows.itertuples()]
    return pd.DataFrame(
        {"Claim": rows["claim"], "In": rows["experiment"], "Comparison": rows["comparison"]}
        | further
        | {
            "Effect": list(map(number, rows["effect"], digits)),
            "Interval": list(map(interval, rows["adjusted_low"], rows["adjusted_high"], digits)),
            "Data sets": rows["groups"]
            + rows["given_data"].map({True: " seeds", False: ""})
            + rows["fresh"].map({True: " fresh", False: ""}),
            "Won": rows["share_won"].map(percent),
            "Verdict": rows["verdict"].mask(rows["beside"], "(" + rows["verdict"] + ")"),
        }
    )


def _share_won(found: Estimate) -> float:
    if found.differences is None:
        return math.nan
    ties = found.differences.abs() < _TIE
    return float((found.differences > 0).mask(ties, 0.5).astype(float).mean())


def _differs(variant: Row, usual: Row) -> bool:
    return variant.verdict not in (UNCLEAR, NO_VERDICT, usual.verdict)


def _claim(name: str, verdict: str, verdicts: Verdicts) -> dict[str, Any]:
    every = {index: row for index, row in enumerate(verdicts.rows) if row.part.name == name}
    own = {index: row for index, row in every.items() if not row.part.comparison.beside}
    beside = [row for index, row in every.items() if index not in own]
    lacks = shortfalls([part for part in verdicts.parts if part.name == name])
    if any(_has_coarse_times(row) for row in own.values()):
        lacks.append("on a CPU clock that is too coarse for such short runs")
    claim, aside = next(iter(every.values())).part.claim, ""
    if detail(beside) != NO_VERDICT:
        aside = f"{beside[0].part.comparison.part or 'beside it'}: {detail(beside)}"
    changes = [
        f"with {reading}: {detail([rows.get(index, row) for index, row in own.items()])}"
        for reading, rows in verdicts.readings.items()
        if any(_differs(rows[index], row) for index, row in own.items() if index in rows)
    ]
    return (
        {"claim": name, "text": claim.text, "where": claim.where, "verdict": verdict}
        | {"detail": detail(list(own.values())), "beside": aside, "changes": ". ".join(changes)}
        | {"complete": not lacks, "departures": "; ".join(lacks)}
    )


def _has_coarse_times(row: Row) -> bool:
    found = row.decision.overall.found
    return math.isnan(found.effect) and min(found.groups) > 0


def _claims(verdicts: Verdicts) -> Table:
    claims = pd.DataFrame(_claim(*each, verdicts) for each in verdicts.of_claims().items())

    def but(claim: pd.Series) -> str:
        caveats = [f"judged {claim['departures']}"] * bool(claim["departures"])
        caveats += [claim["beside"]] * (not claim["beside"].endswith(f": {claim['detail']}"))
        caveats += claim["changes"].split(". ")
        return ". ".join(text[0].upper() + text[1:] for text in caveats if text)

    shown = pd.DataFrame(
        {
            "Claim": claims["claim"],
            "It says": claims["text"] + claims["where"].map(lambda where: where and f" ({where})"),
            "Verdict": claims["detail"] + claims["complete"].map({True: "", False: " (in part)"}),
            "But": claims.apply(but, axis=1),
        }
    )
    if not shown["But"].any():
        del shown["But"]
    sources = [source for row in verdicts.rows for source in row.part.sources.values()]
    notes = list(dict.fromkeys(text for source in sources for text in source.statements.caveats))
    if any(row.verdict == NO_VERDICT for row in verdicts.rows):
        notes.append(f"A comparison on fewer than {LEAST_DATASETS} data sets gets no verdict.")
    counts = claims["verdict"].value_counts()
    words = {"holds": "upheld", NO_VERDICT: "without a verdict"}
    order = (WORST_FIRST[-1], *WORST_FIRST[:-1])
    tally = ", ".join(f"{counts[name]} {words.get(name, name)}" for name in order if name in counts)
    return Table("verdicts", f"The claims: {tally}", claims, shown, tuple(notes))


def _evidence(verdicts: Verdicts) -> Table:
    data = pd.DataFrame(map(record, verdicts.rows))
    notes = [
        "Unless a row names another bound, a ratio (÷) above 1 or a difference (−) above 0 favours "
        "the claim. Won is the share of data sets above 1 or 0, with ties as half.",
        "The intervals are widened so that, with a chance of 95%, none of those behind a verdict "
        "misses the truth. A verdict in brackets stands beside its claim, and is no part of it.",
    ]
    if margins := _margins(verdicts):
        notes.append(f"The margins, or least effects that matter: {margins}.")
    if verdicts.settling:
        looks = ", ".join(f"{size:,}" for size in verdicts.settling.looks)
        notes.append(
            "A row that the first runs left open is judged on fresh data sets alone, at the first "
            f"of these numbers that settles it: {looks}."
        )
    timed = [row.part for row in verdicts.rows if row.part.comparison.measure == "cpu_seconds"]
    if work := [_work(part) for part in timed if len(part.terms) == 2]:
        notes.append(
            "CPU ratios measure this implementation on one machine. "
            f"Mean work, in the rows' order: {'; '.join(work)}."
        )
    return Table(
        "comparisons", "The evidence for each claim", data, effects(data, {}), tuple(notes)
    )


def _margins(verdicts: Verdicts) -> str:
    labels: dict[str, list[str]] = {}
    for part in (row.part for row in verdicts.rows if not row.part.comparison.tolerance):
        if margin := part.stated_margin:
            if not isinstance(margin, str):
                margin = f"{100 * margin:g}%" if part.measure.by_ratio else f"{margin:g}"
            labels.setdefault(margin, []).append(part.measure.label)
    return "; ".join(f"{text} for {', '.join(dict.fromkeys(of))}" for text, of in labels.items())


def _work(part: Part) -> str:
    each = [runs_of(term, part.study) for term in part.terms]
    texts = [work_text(runs) or "none counted" if len(runs) else "no runs" for runs in each]
    return f"{part.experiments[0]}, {' against '.join(texts)}"
