"""Criteria that users write: in plain Python, or incremental and compiled."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np

from annealkit.clustering.criteria.built_in import Criterion
from annealkit.clustering.criteria.labelling import Labelling
from annealkit.clustering.sizes import Sizes
from annealkit.compiling import CompilingError, compiled
from annealkit.compiling.afresh import with_current_values
from annealkit.compiling.internals import INTERPRETING, address_of, call_address
from annealkit.inputs.arrays import Floats, Integers

Total = Callable[[Any, Integers], float]  # (data of whatever type the user chose, labels)
Change = Callable[[Labelling, int, int], float]  # (state, object, its new label)

_LABELLINGS_KEPT = 64  # so that the one just chosen among its rivals is not evaluated again
_MOST_LABELS_SHOWN = 24  # in a message, which must stay on one line


class CriterionError(ValueError):
    """A user's criterion failed, or gave something that is not a cost."""


@dataclass(frozen=True)
class Incremental:
    """A criterion that runs compiled, for `CriterionClustering`.

    Parameters
    ----------
    total : callable
        `total(data, labels)` returns the cost of the labels, of shape (n,), for the data, of shape
        (n, d). It is plain Python, and is called a few times for each start.
    change : callable
        `change(state, i, label)` returns how the total would change if object `i` took `label`,
        which is never its own. numba compiles it. Each fit does so anew, with
        the values that its globals then have. It may read `state.data`, `state.labels`,
        `state.sizes` (k,), the number of objects with each label, and `state.sums` (k, d), the sum
        of their rows. The fit stops with a ValueError if the changes do not add up to the total.

    References
    ----------
    D. E. Brown and C. L. Huntley, "A practical application of simulated annealing to clustering",
    Pattern Recognition 25(4), 401–412, 1992: the annealer that minimises the criterion.

    Examples
    --------
    Share eight jobs evenly between two machines, by minimising the sum of their squared loads.

    >>> import numpy as np
    >>> from annealkit import CriterionClustering, Incremental
    >>> def total(jobs, labels):
    ...     return np.sum(np.bincount(labels, jobs[:, 0]) ** 2)
    >>> def change(state, i, label):
    ...     job = state.data[i, 0]
    ...     return 2 * job * (state.sums[label, 0] - state.sums[state.labels[i], 0] + job)
    >>> jobs = np.arange(1.0, 9.0)[:, None]
    >>> model = CriterionClustering(Incremental(total, change), max_clusters=2, random_state=0)
    >>> np.bincount(model.fit_predict(jobs), jobs[:, 0])
    array([18., 18.])
    """

    total: Total
    change: Change


def evaluate(total: Total, data: object, labels: Integers) -> float:
    """Call a criterion on a copy of the labels. Infinity, which forbids them, is a valid cost."""
    try:
        returned = total(data, labels.copy())
        cost = float(returned)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise CriterionError(f"the criterion failed on {_shown(labels)}: {cause}") from error
    if not cost > -math.inf:
        raise CriterionError(f"the criterion returned {cost} for {_shown(labels)}")
    return cost


def _shown(labels: Integers) -> str:
    text = np.array2string(labels, threshold=_MOST_LABELS_SHOWN, max_line_width=sys.maxsize)
    return f"the labels {text}"


@compiled
class Compiled(NamedTuple):
    """A user's change as a part of the core, which calls it by its address."""

    address: int
    unit: float = 1.0

    def change_of(self, state: Labelling, i: int, label: int) -> float:
        return call_address(self.address, (state, np.int64(i), np.int64(label)))  # type: ignore[call-arg]


class Interpreted(NamedTuple):
    """The same, where nothing is compiled."""

    change_of: Change
    unit: float = 1.0


def compiled_change(change: Change, rows: Floats) -> tuple[Criterion, object]:
    """Compile a user's function for these rows. Keep what is returned with it while it is in use.

    Its indices are checked, unlike the core's. numba fixes the values that a function refers to, so
    each fit compiles it anew.
    """
    if INTERPRETING:
        return Interpreted(change), None
    state = numba.typeof(Labelling.of(rows, np.zeros(len(rows), np.int64), 1))
    try:
        function = with_current_values(change)
        function.compile(numba.float64(state, numba.int64, numba.int64))
    except (CompilingError, TypeError) as error:
        raise CriterionError("numba cannot compile the criterion's change") from error
    return Compiled(address_of(function)), function


class Plain:
    """A plain function. It prices a move by two totals, and remembers the best labels that it sees."""

    unit = 1.0

    def __init__(self, total: Total, data: object, limits: Sizes) -> None:
        self._total, self._data, self._limits = total, data, limits
        self._recent = lru_cache(_LABELLINGS_KEPT)(self._evaluate)
        self.least, self.best = math.inf, np.zeros(0, np.int64)

    def cost(self, labels: Integers) -> float:
        return self._recent(labels.tobytes())

    def change_of(self, state: Labelling, i: int, label: int) -> float:
        """The function is never shown labels that break a limit."""
        own, limits, moved = state.labels[i], self._limits, state.labels.copy()
        left, joined = state.sizes[own] - 1, state.sizes[label] + 1
        used = state.used.size[0] - (left == 0) + (joined == 1)
        if (
            0 < left < limits.least
            or not limits.least <= joined <= limits.most
            or used < limits.fewest
        ):
            return math.inf
        moved[i] = label
        return -self.cost(state.labels) + self.cost(moved)

    def _evaluate(self, key: bytes) -> float:
        labels = np.frombuffer(key, np.int64)
        if (cost := evaluate(self._total, self._data, labels)) < self.least:
            self.least, self.best = cost, labels.copy()
        return cost
