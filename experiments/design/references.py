"""Refusing a name or a level that matches nothing: in a table, a figure, a claim or a reading."""

from collections.abc import Collection, Iterable

from analysis.results.claims import Term
from analysis.results.design import RANKS, Design
from analysis.results.sources import Source
from analysis.results.vocabulary import Levels, level_text
from experiments.errors import RequestError, suggestion


def check_design(design: Design, overridden: Collection[str]) -> None:
    """A name passes if an override took its match away, so that tables survive overrides."""
    removed = {key.removeprefix("methods.") for key in overridden}

    def check(place: str, methods: Iterable[str], selections: Iterable[Levels]) -> None:
        for name in methods:
            if name.replace(".", "_") not in removed:
                _check_method(design, name, place)
        for levels in selections:
            for name, level in levels.items():
                if name not in design.factors and f"factors.{name}" not in overridden:
                    raise RequestError(f"{place} selects by {name}, which is not a factor")
                known = design.factors.get(name, [level])
                if isinstance(level, str) and level not in (*RANKS, *known):
                    numeric = not any(isinstance(each, str) for each in known)
                    if numeric or suggestion(level, RANKS):
                        raise RequestError(_no_such_level(design, name, level, place))

    for key, method in design.methods.items():
        for name, levels in method.only.items():
            place = f"methods.{key}.only.{name}"
            if name not in design.factors_of(method):
                raise RequestError(f"{place} is not a factor of that method")
            if f"factors.{name}" not in overridden:
                for level in set(levels) - set(design.factors[name]):
                    raise RequestError(f"{place} has {level}, which is not a level")
    for index, table in enumerate(design.tables):
        against = [table.against] if table.against else []
        methods = [*(table.methods or ()), *(each.method for each in against)]
        check(f"tables.{index}", methods, [each.levels for each in against])
        _check_measure(design, table.measure, f"tables.{index}")
    for index, figure in enumerate(design.figures):
        selections = [figure.levels, *(panel.levels for panel in figure.panels)]
        check(f"figures.{index}", [panel.method for panel in figure.panels], selections)
        _check_measure(design, figure.measure, f"figures.{index}")


def check_statements(source: Source, experiments: Collection[str]) -> None:
    """Check all that a source says of its experiment. It may speak of these `experiments`."""
    stated = source.stated
    for name, comparison, terms in source.comparisons():
        place = f"claims.{name}"
        for term in terms:
            if term.experiment not in experiments:
                raise RequestError(
                    f"{place} names the experiment {term.experiment}, which is not one of "
                    f"{', '.join(experiments)}.{suggestion(term.experiment, experiments)}"
                )
            if term.experiment == source.role:
                _check_measure(stated, comparison.measure, place)
                _check_term(stated, term, place)
                for factor in set(comparison.averaged_over) - set(stated.factors):
                    hint = suggestion(factor, stated.factors)
                    raise RequestError(
                        f"{place} is averaged over {factor}, which is not a factor.{hint}"
                    )
        if comparison.greater == comparison.less:
            raise RequestError(f"{place} compares a side with itself")
    said = source.statements
    if said.main_claim and said.main_claim not in said.claims:
        raise RequestError(f"main_claim is {said.main_claim}, which is not one of the claims")
    for name in said.margins if len(experiments) == 1 else ():
        _check_measure(stated, name, "margins")
    for each in said.published_ranges:
        _check_measure(stated, each.measure, "published_ranges")
        for name in each.methods:
            _check_method(stated, name, "published_ranges")
    for index, alternative in enumerate(said.alternatives):
        for name in set(alternative.experiments) - set(experiments):
            raise RequestError(f"alternatives.{index} names {name}, which is not an experiment")
    for yardstick in said.yardsticks:
        for term in (t for t in yardstick.terms(source.role) if t.experiment == source.role):
            _check_measure(stated, yardstick.measure, "yardsticks")
            _check_term(stated, term, "yardsticks")
    for usual, other in source.statements.other_measures.items():
        _check_measure(stated, usual, "other_measures")
        _check_measure(stated, other, "other_measures")


def _check_term(design: Design, term: Term, place: str) -> None:
    for name in (*term.methods, *filter(None, [term.in_cells_of])):
        _check_method(design, name, place)
    _check_measure(design, term.best_by, place)
    if term.best_by and not design.measure(term.best_by).better:
        raise RequestError(f"{place} picks by {term.best_by}, which does not say what is `better`")
    for name, level in term.levels.items():
        if name not in design.factors:
            raise RequestError(
                f"{place} selects by {name}, which is not one of the factors "
                f"{', '.join(design.factors)}.{suggestion(name, design.factors)}"
            )
        if level not in (*RANKS, *design.factors[name]):
            raise RequestError(_no_such_level(design, name, level, place))
        for method in filter(None, map(design.method, term.methods)):
            if level not in (*RANKS, *design.levels_of(method, name)):
                raise RequestError(f"{place}: {method.name} does not run at {name} = {level}")


def _check_method(design: Design, name: str, place: str) -> None:
    known = [method.name for method in design.methods.values()]
    if name not in known:
        raise RequestError(f"{place} names {name}, which is not a method.{suggestion(name, known)}")


def _check_measure(design: Design, name: str | None, place: str) -> None:
    if name is not None and name not in design.all_measures:
        hint = suggestion(name, design.all_measures) or " List it under measures."
        raise RequestError(f"{place} names {name}, which is not a measure of {design.name}.{hint}")


def _no_such_level(design: Design, factor: str, level: object, place: str) -> str:
    known = [*map(level_text, design.factors[factor]), *RANKS]
    hint = suggestion(level, known) if isinstance(level, str) else ""
    return f"{place} has {factor} = {level}, which is not one of {', '.join(known)}.{hint}"
