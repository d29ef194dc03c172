"""Claims taken apart into their comparisons, each with the runs that it is judged on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from analysis.results.claims import Claim, Comparison, Term
from analysis.results.design import Design
from analysis.results.folder import Results
from analysis.results.sources import Source
from analysis.results.vocabulary import Levels, Measure, level_text
from analysis.statistics.contrasts import Estimate, Study, estimate, levels_in, runs_of
from analysis.statistics.decision import Rule


@dataclass(frozen=True)
class Part:
    """One comparison of a claim, in one experiment or across some."""

    name: str  # of its claim
    claim: Claim
    comparison: Comparison
    terms: tuple[Term, ...]
    study: Study
    sources: Mapping[str, Source]  # by experiment, as `study` is

    @property
    def experiments(self) -> list[str]:
        return list(dict.fromkeys(term.experiment for term in self.terms))

    @property
    def design(self) -> Design:
        """That of its first experiment."""
        return self.study[self.terms[0].experiment].design

    @property
    def measure(self) -> Measure:
        name = self.comparison.measure  # an override may have taken it out of the design
        return self.design.all_measures.get(name) or self.sources[
            self.experiments[0]
        ].stated.measure(name)

    @property
    def stated_margin(self) -> float | str:
        """Its own, or else the usual one for its measure: a number, or a text such as "2%"."""
        usual = self.sources[self.experiments[0]].statements.margins
        own = self.comparison.margin
        return usual.get(self.comparison.measure, 0.0) if own is None else own

    def rule(self, measured: bool = True) -> Rule:
        """What it asserts. A tolerance takes the place of a margin. One in per cent of a mean is
        `measured` on the runs.
        """
        comparison, scale = self.comparison, math.log1p if self.measure.by_ratio else float
        if comparison.tolerance:
            size = scale(comparison.tolerance)
            return Rule(comparison.test, size if comparison.test == "within" else -size)
        if isinstance(margin := self.stated_margin, str):
            margin = float(margin.rstrip("%")) / 100
            if measured and not self.measure.by_ratio:
                means = [
                    runs_of(term, self.study)[comparison.measure].mean() for term in self.terms
                ]
                margin *= abs(float(sum(means))) / len(means)
        return Rule(comparison.test, 0.0, scale(margin))

    def cells(self) -> Iterator[tuple[Results, str, Levels]]:
        """Yield (experiment, method, cell) for all that it needs run, and no more."""
        for term in self.terms:
            yield from ((self.study[term.experiment], *each) for each in self._cells_of(term))

    def draws_for(self, datasets: int) -> int:
        """How many runs in each cell give every side at least so many data sets."""

        def kinds(term: Term) -> int:
            results = self.study[term.experiment]
            factors = [] if results.data_are_given else results.design.data_factors
            return len({tuple(cell[name] for name in factors) for _, cell in self._cells_of(term)})

        return math.ceil(datasets / min(map(kinds, self.terms)))

    def on_fresh(self, draws: int) -> Self:
        return replace(self, study={n: self.study[n].on_fresh(draws) for n in self.experiments})

    def _cells_of(self, term: Term) -> Iterator[tuple[str, Levels]]:
        design = self.study[term.experiment].design
        other = design.method(term.in_cells_of or "")
        wanted = (other.only if other else {}) | {
            n: [v] for n, v in levels_in(design, term).items()
        }
        for method in filter(None, map(design.method, term.methods)):
            for cell in design.cells(method):
                if all(level in wanted.get(name, [level]) for name, level in cell.items()):
                    yield method.name, cell

    def estimate(self) -> Estimate | None:
        return estimate(self.terms, self.comparison.measure, self.study)

    def by_level(self) -> Iterator[tuple[str, str, Self]]:
        """Yield (factor, level, part) for each level that the part leaves open.

        Across experiments, levels of equal rank go together.
        """
        designs = [self.study[term.experiment].design for term in self.terms]
        methods = filter(None, (self.design.method(m) for t in self.terms for m in t.methods))
        own = (factor for method in methods for factor in self.design.factors_of(method))
        for factor in dict.fromkeys([*self.design.data_factors, *own]):
            if factor in self.comparison.averaged_over or any(
                factor in t.levels for t in self.terms
            ):
                continue
            each = [design.factors.get(factor, []) for design in designs]
            ordered = [
                e if any(isinstance(x, str) for x in e) else sorted(e, key=float) for e in each
            ]
            for levels in zip(*ordered, strict=False):
                terms = (t.at({factor: level}) for t, level in zip(self.terms, levels, strict=True))
                text = ", ".join(dict.fromkeys(map(level_text, levels)))
                yield factor, text, replace(self, terms=tuple(terms))

    def under_other_readings(self) -> Iterator[tuple[str, Self]]:
        """Yield the part again for each variant of its methods or its measure, named by settings."""
        variants: dict[str, dict[tuple[str, str], str]] = {}
        for role in self.experiments:
            design = self.study[role].design
            for method in design.methods.values():
                if base := design.method(method.reading_of or ""):
                    name = settings_text(method.parameters, base.parameters) or method.name
                    variants.setdefault(name, {})[role, base.name] = method.name
        for name, swaps in variants.items():
            terms = tuple(
                replace(t, methods=tuple(swaps.get((t.experiment, m), m) for m in t.methods))
                for t in self.terms
            )
            if terms != self.terms:
                yield name, replace(self, terms=terms)
        others = self.sources[self.experiments[0]].statements.other_measures
        if other := others.get(self.comparison.measure):
            yield (
                other,
                replace(self, comparison=self.comparison.model_copy(update={"measure": other})),
            )


def settings_text(settings: Mapping[str, object], usual: Levels) -> str:
    """Those that differ from the usual ones, as "window=1"."""
    changed = {name: value for name, value in settings.items() if value != usual.get(name)}
    return ", ".join(f"{name}={level_text(value)}" for name, value in changed.items())


def parts_of(experiments: Sequence[Results]) -> list[Part]:
    """Every comparison of every claim of the experiments' sources, whether it has runs or not."""
    studies: dict[str, dict[str, Results]] = {}
    sources: dict[str, dict[str, Source]] = {}
    for results in experiments:
        for source in results.sources:
            studies.setdefault(source.name, {})[source.role] = results
            sources.setdefault(source.name, {})[source.role] = source
    parts: list[Part] = []
    for name, study in studies.items():
        source, taken = next(iter(sources[name].values())), {part.name for part in parts}
        for claim, comparison, terms in source.comparisons():
            unique = f"{source.role}.{claim}" if claim in taken else claim
            stated = source.statements.claims[claim]
            parts.append(Part(unique, stated, comparison, terms, study, sources[name]))
    return parts
