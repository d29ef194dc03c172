"""A claim as it is written in YAML: comparisons in which one side should be the greater."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from analysis.results.vocabulary import Levels, Strict

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# A number in the measure's own unit, or a percentage of its mean. For ratios the two are alike.
Margin = Amount | Annotated[str, Field(pattern=r"^\d+(\.\d+)? ?%$")]


@dataclass(frozen=True)
class Term:
    """A method's runs at some levels, and their sign in a comparison."""

    sign: int
    experiment: str
    methods: tuple[str, ...]
    levels: Levels = field(default_factory=dict)  # each a value, or least, middle or greatest
    best_by: str | None = None  # of several methods, each data set takes the best by this measure
    in_cells_of: str | None = None  # keep only the cells in which that method runs

    def at(self, levels: Levels) -> Self:
        return replace(self, levels=self.levels | levels)


class Side(Strict):
    """A method's runs or, with `greater` and `less`, the difference of two other sides."""

    method: Names = []
    best_by: str | None = None
    in_cells_of: str | None = None
    greater: "Side | None" = None
    less: "Side | None" = None
    levels: Levels = {}  # for all that is inside it, as is `experiment`
    experiment: str | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not bool(self.greater) == bool(self.less) == (not self.method):
            raise ValueError("give both `greater` and `less`, each with a `method`")
        if len(self.method) > 1 and not self.best_by:
            raise ValueError("several methods need `best_by`, the measure that picks among them")
        return self

    def terms(self, experiment: str, sign: int = 1) -> Iterator[Term]:
        experiment = self.experiment or experiment
        if not (self.greater and self.less):
            methods = tuple(self.method)
            yield Term(sign, experiment, methods, self.levels, self.best_by, self.in_cells_of)
            return
        for term in (*self.greater.terms(experiment, sign), *self.less.terms(experiment, -sign)):
            yield replace(term, levels=self.levels | term.levels)


class Comparison(Side):
    """One part of a claim. It is judged once in each of its `experiments`."""

    measure: str
    greater: Side
    less: Side
    experiments: Names = []  # by default the one in whose file it stands
    label: str = ""
    test: Literal["above", "nonzero", "within"] = "above"
    tolerance: Amount = 0.0  # by how much `greater` may fall short or, for "within", differ
    margin: Margin | None = None  # the least effect that matters
    averaged_over: Names = []  # factors whose single levels are not judged
    beside: bool = False  # shown, but no part of the verdict
    part: str = ""  # its short name, where a claim's parts fare differently

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.test == "within" and not self.tolerance:
            raise ValueError("the test `within` needs a `tolerance`")
        if self.test == "nonzero" and self.tolerance:
            raise ValueError("the test `nonzero` takes a `margin`, not a `tolerance`")
        return self


class Claim(Strict):
    """It holds only if all its comparisons do."""

    text: str = ""
    where: str = ""  # in the publication
    comparisons: list[Comparison] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _share_keys(cls, given: Any) -> Any:
        """A comparison's keys may stand in the claim, for all its comparisons or its only one."""
        if not isinstance(given, dict):
            return given
        shared = {key: value for key, value in given.items() if key not in cls.model_fields}
        listed = given.get("comparisons", [{}])
        if isinstance(listed, list):
            listed = [shared | each if isinstance(each, dict) else each for each in listed]
        return {key: given[key] for key in given.keys() - shared.keys()} | {"comparisons": listed}
