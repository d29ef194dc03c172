"""One experiment, from its file and overrides to a checked design with what is said of it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from pydantic import ValidationError

from analysis.results.design import Design
from analysis.results.sources import Source, Statements
from analysis.results.statement_files import plain_grid, read_statements
from experiments.design.built_ins import is_built_in
from experiments.design.composing import STATED_IN, STUDY_ROLE, compose
from experiments.design.files import CONF, Config, Written
from experiments.design.loading import Environment
from experiments.design.messages import refusal
from experiments.design.options import time_limit_of
from experiments.design.overrides import Override
from experiments.design.references import check_design, check_statements
from experiments.design.validation import Checked, calls_of, resolve, typed
from experiments.errors import RequestError

T = TypeVar("T")
_NOT_OF_THE_DESIGN = (*Statements.model_fields, "study", "time_limit", STATED_IN, STUDY_ROLE)


class Isolated(Protocol):
    """Calls a function in another process, so that a user's code is never imported in this one."""

    def __call__(
        self, environment: Environment, function: Callable[..., T], /, *args: Any
    ) -> T: ...


@dataclass(frozen=True)
class Experiment:
    """A checked design, and all else that its files say."""

    written: Written
    checked: Checked
    sources: list[Source]
    environment: Environment
    time_limit: float | None


@dataclass
class Checker:
    """Checks the experiments of one request."""

    isolated: Isolated
    by_value: dict[str, bytes] = field(default_factory=dict)
    _stated: dict[Written, Design] = field(default_factory=dict)

    def check(
        self, written: Written, overrides: Sequence[Override], study: Written | None = None
    ) -> Experiment:
        """Raise RequestError if the experiment, perhaps run as part of `study`, could not run."""
        config = compose(written, overrides)
        try:
            keys = [override.key for override in overrides]
            checked = self.resolved(config, written.folder, keys)
            check_design(checked.design, keys)
            if not overrides:
                self._stated[written] = checked.design
            sources = self._sources(written, config, checked.design, study)
            limit = time_limit_of(config["time_limit"]) if config.get("time_limit") else None
        except RequestError as error:
            raise RequestError(f"{written.name}: {error}") from None
        return Experiment(written, checked, sources, self.environment(written.folder), limit)

    def environment(self, folder: Path) -> Environment:
        return Environment.of(Path() if folder.is_relative_to(CONF) else folder, self.by_value)

    def resolved(self, config: Config, folder: Path, overridden: Collection[str] = ()) -> Checked:
        config = {key: value for key, value in config.items() if key not in _NOT_OF_THE_DESIGN}
        if "style" in config:
            config["style"] = _style(config["style"])
        design = typed(config)
        if all(is_built_in(call.target) for call in calls_of(design).values()):
            return resolve(design, overridden)
        return self.isolated(self.environment(folder), resolve, design, overridden)

    def _as_written(self, written: Written, otherwise: Design) -> Design:
        """The design with no overrides, unless it needs some."""
        if written not in self._stated:
            try:
                self._stated[written] = self.resolved(compose(written), written.folder).design
            except RequestError:
                return otherwise
        return self._stated[written]

    def _sources(
        self, written: Written, config: Config, design: Design, study: Written | None
    ) -> list[Source]:
        """The studies that it belongs to or inherits from, and then its own statements."""
        studies = {study: written} if study else {}
        if linked := config.get("study"):
            if not Path(str(linked)).is_file():
                raise RequestError(f"study: there is no file {linked}")
            if not study or study.path != Path(linked):
                member = Written.at(Path(config[STUDY_ROLE])) if STUDY_ROLE in config else written
                studies = {Written.at(Path(linked)): member} | studies
        sources = []
        for each, member in studies.items():
            roles = [part.role for part in each.experiments()]
            stated = self._as_written(member, design)
            sources.append(_source(each, each.config, each.folder, member.role, stated, roles))
        if config.keys() & Statements.model_fields.keys():
            author = Written.at(Path(config[STATED_IN])) if STATED_IN in config else None
            stated = self._as_written(author, design) if author else design
            role = (author or written).role
            sources.append(_source(written, config, Path(), role, stated, [role]))
        return sources


def _source(
    origin: Written, config: Config, folder: Path, role: str, stated: Design, roles: list[str]
) -> Source:
    try:
        statements = read_statements(config, folder, role, stated, _grid)
    except ValidationError as failure:
        raise refusal(failure, config | {"name": origin.name}) from None
    except ValueError as error:
        raise RequestError(str(error)) from None
    for name, claim in statements.claims.items():
        if len(roles) > 1 and any("" in _experiments(each) for each in claim.comparisons):
            raise RequestError(f"claims.{name} must say in which `experiments` it is judged")
    name = f"{origin.folder.name}/{origin.role}"
    title = str(config.get("title", "")) if origin.is_study else ""
    source = Source(name=name, title=title, role=role, stated=stated, statements=statements)
    check_statements(source, roles)
    return source


def _experiments(comparison: Any) -> list[str]:
    return comparison.experiments or [term.experiment for term in comparison.terms("")]


def _grid(path: Path) -> list[list[str]]:
    """A table's cells, however it was saved."""
    if path.resolve().is_relative_to(CONF):
        return plain_grid(path)
    from annealkit.reading.formats.opening import read_source
    from annealkit.reading.request import Request

    source = read_source(path, Request())
    return [*map(list, filter(None, [source.names])), *source.grid.texts().tolist()]


def _style(given: object) -> dict[str, str]:
    if not given:
        return {}
    from analysis.figures.style import resolved_style  # Matplotlib is slow to load

    try:
        return resolved_style(given)
    except ValueError as error:
        raise RequestError(f"style: {error}") from None
