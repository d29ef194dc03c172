"""From intervals to verdicts, in a way that holds the error rate over all rows, levels and looks.

Every interval is widened by Bonferroni's rule, so that with a chance of 95% none of them misses the
truth. When open rows are settled on fresh data, half of the 5% goes to the first runs and half to the
fresh ones. Which rows are open depends on the first runs alone, so the fresh intervals stay valid.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from analysis.statistics.contrasts import Estimate
from analysis.statistics.t_tests import ALPHA

LEAST_DATASETS = 30  # for the t interval to be trusted on skewed measures
HOLDS, REVERSED, MIXED, NEGLIGIBLE = "holds", "reversed", "mixed", "negligible"
UNCLEAR, NO_VERDICT = "unclear", "no verdict"
WORST_FIRST = (REVERSED, MIXED, NEGLIGIBLE, NO_VERDICT, UNCLEAR, HOLDS)
_LOOKS = 5  # each twice the one before. More would stop sooner, but widen every interval

Interval = tuple[float, float]
Place = tuple[str, str]  # a factor, and a level of it


@dataclass(frozen=True)
class Rule:
    """What a comparison asserts, on the scale where its effect is estimated."""

    test: Literal["above", "nonzero", "within"] = "above"
    bound: float = 0.0
    margin: float = 0.0

    def verdict(self, interval: Interval) -> str:
        low, high = interval
        if self.test == "within":
            outside = low > self.bound or high < -self.bound
            return HOLDS if max(-low, high) < self.bound else REVERSED if outside else UNCLEAR
        if self.bound == 0 and max(-low, high) <= self.margin:
            return NEGLIGIBLE
        if low > self.bound:
            return HOLDS
        return UNCLEAR if high >= self.bound else HOLDS if self.test == "nonzero" else REVERSED

    def is_beyond_margin(self, interval: Interval) -> bool:
        return not self.margin or interval[0] > self.margin or interval[1] < -self.margin


@dataclass(frozen=True)
class Evidence:
    """A comparison's effect over all its data sets, and at each level of a factor."""

    overall: Estimate
    levels: Mapping[Place, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """A comparison to decide. `fresh(n)` is its evidence on n fresh data sets, if they were run."""

    rule: Rule
    first: Evidence
    fresh: Callable[[int], Evidence | None] | None = None  # None if it is not to be settled


@dataclass(frozen=True)
class Judged:
    """An estimate, with its widened interval and what that says."""

    found: Estimate
    interval: Interval
    verdict: str


@dataclass(frozen=True)
class Decision:
    overall: Judged
    levels: Mapping[Place, Judged]
    verdict: str
    look: int = 0  # the fresh data sets behind it; 0 if it rests on the first runs
    wanted: int = 0  # the look that it needs next, and whose runs are missing


@dataclass(frozen=True)
class Settling:
    """The most fresh data sets for a row, and the chance of a miss that each interval is allowed."""

    cap: int
    first: float = math.nan  # NaN until they are worked out from the cases
    fresh: float = math.nan

    @property
    def looks(self) -> list[int]:
        sizes = (math.ceil(self.cap / 2**halvings) for halvings in reversed(range(_LOOKS)))
        return [size for size in sizes if size >= LEAST_DATASETS]


def decide(cases: Sequence[Case]) -> list[Decision]:
    """Judge every case on its first runs."""
    alpha = ALPHA / _intervals(cases)
    return [_judged(case.rule, case.first, alpha) for case in cases]


def settle(cases: Sequence[Case], settling: Settling) -> tuple[list[Decision], Settling]:
    """Let the first runs decide what is plain, and judge the rest on fresh data sets alone."""
    if math.isnan(settling.first):
        settling = replace(settling, first=ALPHA / 2 / _intervals(cases))
    firsts = [_judged(case.rule, case.first, settling.first) for case in cases]
    is_open = [
        case.fresh is not None and not _is_plain(case.rule, first)
        for case, first in zip(cases, firsts, strict=True)
    ]
    if math.isnan(settling.fresh):
        count = sum(1 + len(c.first.levels) for c, o in zip(cases, is_open, strict=True) if o)
        settling = replace(settling, fresh=ALPHA / 2 / max(count * len(settling.looks), 1))
    decisions = [
        _on_fresh_data(case, first, settling) if unsettled else first
        for case, first, unsettled in zip(cases, firsts, is_open, strict=True)
    ]
    return decisions, settling


def combined(verdicts: Iterable[str]) -> str:
    """A claim takes the worst verdict of its rows, so it holds only if every one does."""
    return min(verdicts, key=WORST_FIRST.index, default=NO_VERDICT)


def _is_enough(found: Estimate) -> bool:
    return min(found.groups) >= LEAST_DATASETS and not math.isnan(found.error)


def _intervals(cases: Sequence[Case]) -> int:
    every = (found for case in cases for found in (case.first.overall, *case.first.levels.values()))
    return max(sum(map(_is_enough, every)), 1)


def _judged(rule: Rule, evidence: Evidence, alpha: float) -> Decision:
    def judged(found: Estimate) -> Judged:
        if not _is_enough(found):
            return Judged(found, found.interval, NO_VERDICT)
        return Judged(found, interval := found.safe_interval(alpha), rule.verdict(interval))

    overall, levels = judged(evidence.overall), {p: judged(e) for p, e in evidence.levels.items()}
    holding, against = (
        {factor for (factor, _), each in levels.items() if each.verdict == verdict}
        for verdict in (HOLDS, REVERSED)
    )
    return Decision(overall, levels, MIXED if holding & against else overall.verdict)


def _levels_conflict(rule: Rule, decision: Decision) -> bool:
    """Whether the row may yet prove mixed. This only asks for more data, and decides nothing.

    That is so if an undecided level leans against the row's verdict, or if plain 95% intervals of
    two levels point both ways.
    """
    levels = [each for each in decision.levels.values() if _is_enough(each.found)]
    undecided = (each.found.effect for each in levels if each.verdict == UNCLEAR)
    leaning = {replace(rule, margin=0.0).verdict((effect, effect)) for effect in undecided}
    plain = {rule.verdict(each.found.interval) for each in levels}
    against = {HOLDS: REVERSED, REVERSED: HOLDS}.get(decision.verdict)
    return against in leaning or plain >= {HOLDS, REVERSED}


def _is_plain(rule: Rule, first: Decision) -> bool:
    # Only beyond the margin, since a margin may have been set with the first runs in view.
    decided = first.verdict in (HOLDS, REVERSED) and rule.is_beyond_margin(first.overall.interval)
    return decided and not _levels_conflict(rule, first)


def _on_fresh_data(case: Case, first: Decision, settling: Settling) -> Decision:
    assert case.fresh is not None
    decision = replace(first, verdict=NO_VERDICT if first.verdict == NO_VERDICT else UNCLEAR)
    for size in settling.looks:
        if (evidence := case.fresh(size)) is None:
            return replace(decision, wanted=size)
        decision = replace(_judged(case.rule, evidence, settling.fresh), look=size)
        undecided = decision.verdict in (UNCLEAR, NO_VERDICT) or _levels_conflict(
            case.rule, decision
        )
        if decision.verdict == MIXED or not undecided:
            break
    return decision
