"""What a criterion is, and the built-in ones, which also give their totals.

Costs are in multiples of `unit`, so that no sum overflows.
"""

from typing import NamedTuple, Protocol

import numpy as np

from annealkit.clustering.criteria.labelling import Labelling
from annealkit.clustering.square_error import square_error, transfer_factor
from annealkit.compiling import compiled, piece
from annealkit.inputs.arrays import Floats, Integers


class Criterion(Protocol):
    """What the move asks of a criterion."""

    @property
    def unit(self) -> float:
        """The true cost that a cost of 1 stands for."""

    def change_of(self, state: Labelling, i: int, label: int) -> float:
        """Return the change of cost if object `i` took `label`, which is not its own."""


@piece
def _error_change(state: Labelling, i: int, label: int, added: int) -> float:
    """The change in one cluster's error when `i` joins it (`added` is 1) or leaves it (−1)."""
    size, square = state.sizes[label], 0.0
    if size == 0 or size + added == 0:
        return 0.0
    for axis in range(state.data.shape[1]):
        gap = size * state.data[i, axis] - state.sums[label, axis]
        square += gap * gap
    return float(transfer_factor(size, added) * square / (size * size))


@compiled
class SquareError(NamedTuple):
    """The squared distances from patterns to the means of their clusters."""

    unit: float

    def total(self, data: Floats, labels: Integers) -> float:
        return square_error(data, labels)

    def change_of(self, state: Labelling, i: int, label: int) -> float:
        return _error_change(state, i, label, 1) + _error_change(state, i, state.labels[i], -1)


@compiled
class WithinClusters(NamedTuple):
    """The sum, over pairs in one cluster, of their dissimilarity less `threshold`.

    The data are the square matrix, so `sums` holds each cluster's dissimilarity to each object.
    """

    unit: float
    threshold: float

    def total(self, data: Floats, labels: Integers) -> float:
        sizes = np.bincount(labels)
        within = sum(
            float(row @ (labels == label)) for row, label in zip(data, labels, strict=True)
        )
        return (within - self.threshold * float(sizes @ (sizes - 1))) / 2

    def change_of(self, state: Labelling, i: int, label: int) -> float:
        own = state.labels[i]
        new_pairs = state.sizes[label] - (state.sizes[own] - 1)
        return float(state.sums[label, i] - state.sums[own, i] - self.threshold * new_pairs)
