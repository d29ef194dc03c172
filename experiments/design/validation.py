"""From a composed config to a resolved design, refusing whatever could not run."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from analysis.results.design import DATA, Call, Design, linked_factor
from analysis.results.vocabulary import COLUMNS, MAP_DIMENSIONS, RECORDED
from experiments.design.built_ins import current_path
from experiments.design.files import CONF, Config, read_yaml
from experiments.design.messages import refusal
from experiments.design.targets import REQUIRED, Signature, Target
from experiments.errors import RequestError, suggestion

MOST_RUNS, MOST_CELLS, MOST_LEVELS, MOST_FACTORS = 10_000_000, 100_000, 100, 5
_PLAIN = (bool, int, float, str, type(None))


@dataclass(frozen=True)
class Checked:
    """A design in which every parameter is written out, and the targets by their keys in it."""

    design: Design
    targets: dict[str, Target]


def typed(config: Config) -> Design:
    """Check the config's shape, which imports nothing of the user's."""
    for key in ("measures", "also_record"):
        if isinstance(measures := config.get(key), list):
            config = config | {key: [_measure(each) for each in measures]}
    try:
        design = Design.model_validate(config)
    except ValidationError as failure:
        raise refusal(failure, config) from None
    if isinstance(design.data, dict):
        for level in set(design.factors[DATA]) - set(design.data):
            raise RequestError(f"factors.data has {level}, not one of {', '.join(design.data)}")
    for call in calls_of(design).values():
        call.target = current_path(call.target)
    # An alternative reading has every parameter of its method that it does not set itself.
    for key, method in list(design.methods.items()):
        if method.reading_of and (base := design.method(method.reading_of)):
            method.__pydantic_extra__ = base.parameters | method.parameters
        elif method.reading_of:
            del design.methods[key]
    return design


def calls_of(design: Design) -> dict[str, Call]:
    """Every generator, method and called measure, by its key."""
    methods = {f"methods.{key}": method for key, method in design.methods.items()}
    measures = {f"measures.{each.name}": each for each in design.called_measures}
    return {**design.generators, **methods, **measures}


def resolve(design: Design, overridden: Collection[str] = ()) -> Checked:
    """Import each target, once, and check the parameters. Those that are factors become None.

    `overridden` holds the keys that were set on the command line.
    """
    calls = calls_of(design)
    inputs = dict.fromkeys(design.generators, 0)
    inputs |= {f"measures.{each.name}": len(each.of) for each in design.called_measures}
    signatures = {
        key: Signature.read(call, key, inputs.get(key, 1), design.factors)
        for key, call in calls.items()
    }
    varied = {key: each for key, each in signatures.items() if not key.startswith("measures.")}
    for name in design.factors:
        _resolve_factor(design, name, calls, varied, overridden)
    if not 0 < len(design.factors) <= MOST_FACTORS:
        raise RequestError(
            f"factors has {', '.join(design.factors) or 'nothing'}, and an experiment needs 1 to "
            f"{MOST_FACTORS}. A factor may have one level. To vary more, add --multirun"
        )
    for key, call in calls.items():
        _resolve_parameters(call, signatures[key], key, design.factors if key in varied else ())
    check_size([design])
    return Checked(design, {key: signature.target for key, signature in signatures.items()})


def check_size(designs: Sequence[Design]) -> None:
    """Refuse a request too large to be meant, without listing its runs."""
    cells = [
        sum(
            math.prod(len(design.levels_of(method, name)) for name in design.factors_of(method))
            for method in design.methods.values()
        )
        for design in designs
    ]
    runs = sum(n * d.replications * d.studies for n, d in zip(cells, designs, strict=True))
    if max(cells) > MOST_CELLS:
        raise RequestError(f"the design has {max(cells):,} cells, and the limit is {MOST_CELLS:,}")
    if runs > MOST_RUNS:
        raise RequestError(
            f"the design has {runs:,} runs, and the limit is {MOST_RUNS:,}. "
            "Lower replications or studies"
        )
    if runs == 0:
        raise RequestError("the design has no runs: each method's `only` excludes all its levels")


def _measure(listed: object) -> object:
    """Fill in a measure of conf/measure/, which is listed by name, perhaps with parameters."""
    given = listed if isinstance(listed, dict) else {"name": listed}
    name, files = given.get("name"), {path.stem: path for path in CONF.glob("measure/*.yaml")}
    if "_target_" in given:
        name = name or str(given["_target_"]).rpartition(".")[2]
        if name in (*RECORDED, *COLUMNS, MAP_DIMENSIONS):
            raise RequestError(f"measures: {name} is a column of runs.csv. Give it another name")
        return given | {"name": name}
    if isinstance(name, str) and name in files:
        return read_yaml(files[name]) | given
    if not isinstance(listed, str) or listed not in RECORDED:
        known = [*RECORDED, *sorted(files)]
        raise RequestError(
            f"measures has {listed}, which has no _target_ and is not one of {', '.join(known)}."
            + suggestion(str(name), known)
        )
    return listed


def _resolve_factor(
    design: Design,
    name: str,
    calls: dict[str, Call],
    signatures: dict[str, Signature],
    overridden: Collection[str],
) -> None:
    key, levels = f"factors.{name}", design.factors[name]
    # By its name, or else by a link: `parameter: {factor: NAME}`.
    owners = {
        (owner, parameter): linked_factor(calls[owner].parameters.get(parameter))
        for owner, signature in signatures.items()
        for parameter in signature.parameters | calls[owner].parameters
    }
    owners = {place: link for place, link in owners.items() if (link or place[1]) == name}
    of_data = {owner for owner, _ in owners if owner in design.generators}
    if not owners and not (name == DATA and isinstance(design.data, dict)):
        raise RequestError(_no_such_factor(design, name, signatures))
    if name in (*COLUMNS, MAP_DIMENSIONS, *design.all_measures):
        raise RequestError(
            f"{key} has the name of a column of runs.csv. Call the factor something else, and give "
            f"it to the parameter: {name}: {{factor: NAME}}"
        )
    link = f"{{factor: {name}}}"
    for owner in design.generators.keys() - of_data if of_data else ():
        raise RequestError(
            f"{key} is no parameter of {owner}. Give one of its own the value {link}"
        )
    if not 0 < len(levels) <= MOST_LEVELS:
        raise RequestError(f"{key} has {len(levels)} levels, and needs 1 to {MOST_LEVELS}")
    for (owner, parameter), linked in owners.items():
        if of_data and owner not in of_data and not linked:
            raise RequestError(
                f"{key} is a parameter of both data and {owner}. If both are meant, write "
                f"{name}: {link} in {owner}; else rename one"
            )
        if f"{owner}.{parameter}" in overridden and not linked:
            raise RequestError(f"{owner}.{name} is a factor. Write {key}=[…] to set its levels")
        design.factors[name] = [signatures[owner].convert(parameter, each, key) for each in levels]
    level, count = Counter(design.factors[name]).most_common(1)[0]
    if count > 1:
        raise RequestError(f"{key} repeats the level {level}")
    if "" in levels:
        raise RequestError(f"{key} has an empty level")


def _no_such_factor(design: Design, name: str, signatures: dict[str, Signature]) -> str:
    if name in (DATA, "_target_", "generator"):
        return f"factors.{name}: to compare generators, give each a name of its own under data"
    parameters = {each for signature in signatures.values() for each in signature.parameters}
    if name in parameters:
        return f"factors.{name} would set nothing, since that parameter follows another factor"
    known = [factor for factor in design.factors if factor in parameters]
    return (
        f"factors.{name} is not a factor of {design.name} (it has {', '.join(known) or 'none'}), "
        f"nor any parameter.{suggestion(name, known) or suggestion(name, parameters)}"
    )


def _resolve_parameters(
    call: Call, signature: Signature, key: str, factors: Collection[str]
) -> None:
    known, given = signature.parameters, dict(call.parameters)
    if signature.target.seed_parameter != "seed":
        given.pop(signature.target.seed_parameter or "", None)  # it is None
    for name in given:
        if name not in known and not signature.open_ended:
            raise RequestError(
                f"{key}.{name} is not a parameter of {call.target} "
                f"(it has {', '.join(known) or 'none'}).{suggestion(name, known)}"
            )
    resolved: dict[str, Any] = {}
    for name, default in (known | dict.fromkeys(given, REQUIRED)).items():
        if link := linked_factor(given.get(name)):
            if link not in factors:
                raise RequestError(f"{key}.{name} is linked to {link}, which is no factor of it")
            resolved[name] = given[name]
        elif name in factors:
            resolved[name] = None
        elif name in given:
            resolved[name] = signature.convert(name, given[name], f"{key}.{name}")
        elif default is REQUIRED:
            raise RequestError(f"{key}.{name} is missing: give it a value, or make it a factor")
        elif type(default) in _PLAIN:
            resolved[name] = default
    call.__pydantic_extra__ = resolved
