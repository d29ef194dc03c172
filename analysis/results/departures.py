"""How an experiment as it was run differs from the one that a source speaks of."""

from collections.abc import Iterator

from analysis.results.design import Call, Design
from analysis.results.vocabulary import level_text


def _same_call(ours: Call, theirs: Call) -> bool:
    """Between releases a built-in may move, and gain options whose defaults change nothing."""
    if not all(call.target.startswith(("annealkit.", "experiments.")) for call in (ours, theirs)):
        return (ours.target, ours.parameters) == (theirs.target, theirs.parameters)
    shared = ours.parameters.keys() & theirs.parameters.keys()
    same_name = ours.target.rpartition(".")[2] == theirs.target.rpartition(".")[2]
    return same_name and all(ours.parameters[name] == theirs.parameters[name] for name in shared)


def same_data(design: Design, stated: Design) -> bool:
    """Whether the data are made alike, whatever the levels."""
    ours, theirs = (d.data if isinstance(d.data, dict) else {"": d.data} for d in (design, stated))
    made_alike = ours.keys() == theirs.keys() and all(_same_call(ours[n], theirs[n]) for n in ours)
    return made_alike and (design.fixed_data, {*design.data_factors}) == (
        stated.fixed_data,
        {*stated.data_factors},
    )


def same_method(design: Design, stated: Design, name: str) -> bool:
    """Whether both have this method, with the same settings."""
    ours, theirs = design.method(name), stated.method(name)
    return bool(ours and theirs and _same_call(ours, theirs))


def same_measure(design: Design, stated: Design, name: str) -> bool:
    return design.all_measures.get(name) == stated.all_measures.get(name)


def departures(design: Design, stated: Design) -> Iterator[str]:
    """Name each setting that differs, by its key. More replications or methods are no departure."""
    if not same_data(design, stated):
        yield "data"
    for name, levels in stated.factors.items():
        if set(ours := design.factors.get(name, levels)) != set(levels):
            yield f"factors.{name}=[{','.join(map(level_text, ours))}]"
    for key, method in stated.methods.items():
        if not (found := design.method(method.name)):
            yield f"no methods.{key}"
        elif not same_method(design, stated, method.name) or found.only != method.only:
            yield f"methods.{key}"
    for measure in stated.called_measures:
        if not same_measure(design, stated, measure.name):
            yield f"the measure {measure.name}"
