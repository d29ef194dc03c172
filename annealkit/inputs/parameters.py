"""The range of each parameter, stated once for the estimators, the commands and the configs.

`annealkit --help` shows these ranges, so this module loads neither NumPy nor, until asked, pydantic.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler

F = TypeVar("F", bound=Callable[..., object])


@dataclass(frozen=True)
class Range:
    """Bounds on a finite number, under pydantic's names: ≥, >, ≤ and <."""

    ge: float | None = None
    gt: float | None = None
    le: float | None = None
    lt: float | None = None

    def __get_pydantic_core_schema__(
        self, number: type, handler: "GetCoreSchemaHandler"
    ) -> dict[str, object]:
        bounds = {name: bound for name, bound in asdict(self).items() if bound is not None}
        finite = {"allow_inf_nan": False} if number is float else {}
        return {**handler(number), **bounds, **finite}


@dataclass(frozen=True)
class AtMost:
    """Notes, on a method's first parameter, how many patterns it can take."""

    rows: int


@dataclass(frozen=True)
class NotAbove:
    """Notes, on a method's parameter, another that an experiment must not let it exceed."""

    parameter: str


# The upper bounds are round numbers, far above ordinary use. They turn a slip of the keyboard into
# a message, where it would otherwise take all the time or memory that there is.
MOST_EFFORT, MOST_CLUSTERS, MOST_DIMENSIONS = 10_000, 20_000, 100

Positive = Annotated[float, Range(gt=0)]
NonNegative = Annotated[float, Range(ge=0)]
Share = Annotated[float, Range(gt=0, lt=1)]
Count = Annotated[int, Range(ge=1, le=10**12)]
ClusterCount = Annotated[int, Range(ge=1, le=MOST_CLUSTERS)]
ClusterSize = Annotated[int, Range(ge=1)]  # unbounded, so that sys.maxsize can mean no limit
Dimensions = Annotated[int, Range(ge=1, le=MOST_DIMENSIONS)]
Effort = Annotated[float, Range(gt=0, le=MOST_EFFORT)]
Jobs = Annotated[int, Range(ge=-1, le=1024)]  # for the commands; −1 is every core
FixedSeed = Annotated[int, Range(ge=0)]
Seed = FixedSeed | None
EstimatorSeed = Annotated[int, Range(ge=0, le=2**32 - 1)]  # as scikit-learn's estimators take

MetricStress = Literal["sammon", "absolute", "raw"]
Stress = Literal[MetricStress, "ordinal"]
BuiltIn = Literal["square_error", "medoids", "dissimilarity", "thresholded"]
Search = Literal["trials", "sinicc"]
Threshold = NonNegative | Literal["mean"]
Metric = str | Callable[..., float]  # a name that SciPy knows, or a function of two rows
Callback = Callable[[float], object]  # is given the share of the work that is done


def checked(function: F) -> F:
    """Raise a ValueError that names the parameter when an argument is outside its annotation."""
    from pydantic import ConfigDict, validate_call

    config = ConfigDict(arbitrary_types_allowed=True, defer_build=True)
    return validate_call(config=config)(function)
