"""The stress and its gradient, over some rows of pairs."""

from collections.abc import Callable
from copy import copy
from typing import Self, TypeVar

import numpy as np

from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import LANES, Vector, filled, inverse_root, load, store, total, zeros
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Reals
from annealkit.mapping.relaxation.circulant import Circulant, around, empty_ring, squared_gaps
from annealkit.mapping.stress import TINY, misfit_and_stiffness, pair_weight

T = TypeVar("T")

# More makes fewer calls, and fewer shares out better among threads. It fixes the order of the sums.
PAIRS_IN_A_PIECE = 1_500_000
# Each piece has a ring of forces for each end of its pairs: point i, and point i + offset.
_EARLIER, _LATER = range(2)
_ENDS = 2


class Objective:
    """The stress of maps of so many axes, before it is normalised, shared among threads."""

    enough = -1.0  # a stress at which to stop searching. This one is never reached

    def __init__(self, pairs: Circulant, axes: int, threads: Threads) -> None:
        self.pairs, self.axes, self._threads = pairs, axes, threads
        ring = empty_ring(axes, pairs.n, pairs.targets.dtype)
        self._pieces = pieces(len(pairs.targets), PAIRS_IN_A_PIECE / pairs.n)
        # The gradient is the sum of these rings, with each repeated point added to its original.
        self.forces = zeros((_ENDS * len(self._pieces), *ring.shape), ring.dtype)
        self._each(lambda rows, out: _add_weights(pairs, *rows, out))
        weights = self.forces[:, 0].sum(axis=0, dtype=float)
        weights = np.bincount(np.arange(len(weights)) % pairs.n, weights)
        self.scaling = 0.5 / np.maximum(weights, TINY)  # about 1 / each point's curvature

    def __call__(self, ring: Reals, smoothing: float) -> float:
        """Return the stress of `ring`, and leave its gradient in `forces`."""
        self.forces.fill(0)
        return sum(
            self._each(lambda rows, out: _add_gradient(self.pairs, *rows, ring, smoothing, out))
        )

    def fitted_to(self, ring: Reals) -> Circulant:
        """The targets by which to anneal this map. Those of a metric stress are fixed."""
        return self.pairs

    def alone(self) -> Self:
        """Return a copy for one thread's own use."""
        copied = copy(self)
        copied.forces, copied._threads = zeros(self.forces.shape, self.forces.dtype), Threads()
        return copied

    def _each(self, add: Callable[[tuple[int, int], Reals], T]) -> list[T]:
        return self._threads.map(
            lambda index: add(
                self._pieces[index], self.forces[_ENDS * index : _ENDS * (index + 1)]
            ),
            range(len(self._pieces)),
        )


@piece
def _misfit_and_push(
    kind: int, target: Vector, factor: Vector, squares: Vector, smoothing: float
) -> tuple[Vector, Vector]:
    """Some pairs' weighted misfits, and the factors that turn their gaps into forces."""
    weight, squares = factor * pair_weight(kind, target), squares + TINY
    inverse = inverse_root(squares)
    error, stiffness = misfit_and_stiffness(kind, target, squares * inverse, smoothing)
    return weight * error, weight * stiffness * (1 - target * inverse)


@piece
def _add_force(earlier: Reals, later: Reals, i: int, j: int, force: Vector) -> None:
    store(earlier, i, load(earlier, i) + force)
    store(later, j, load(later, j) - force)


@piece
def _add_row(pairs: Circulant, row: int, ring: Reals, smoothing: float, out: Reals) -> float:
    targets, factors = pairs.targets[row], pairs.factors[min(row, len(pairs.factors) - 1)]
    offset, stress = row + 1, filled(ring, 0)
    share = 0.5 if 2 * offset == pairs.n else 1.0  # that row holds each pair twice
    if len(ring) == 2:  # the usual case, whose gaps can stay in registers
        xs, ys, earlier, later = ring[0], ring[1], out[_EARLIER], out[_LATER]
        for i in range(0, len(targets), LANES):
            j = around(i + offset, pairs.n)
            x, y = load(xs, i) - load(xs, j), load(ys, i) - load(ys, j)
            error, push = _misfit_and_push(
                pairs.kind, load(targets, i), share * load(factors, i), x * x + y * y, smoothing
            )
            stress += error
            _add_force(earlier[0], later[0], i, j, push * x)
            _add_force(earlier[1], later[1], i, j, push * y)
        return total(stress)
    for i in range(0, len(targets), LANES):
        j = around(i + offset, pairs.n)
        squares = squared_gaps(ring, len(ring), i, j)
        error, push = _misfit_and_push(
            pairs.kind, load(targets, i), share * load(factors, i), squares, smoothing
        )
        stress += error
        for axis in range(len(ring)):
            force = push * (load(ring, (axis, i)) - load(ring, (axis, j)))
            _add_force(out[_EARLIER, axis], out[_LATER, axis], i, j, force)
    return total(stress)


@kernel
def _add_gradient(
    pairs: Circulant, first: int, last: int, ring: Reals, smoothing: float, out: Reals
) -> float:
    """Return these rows' weighted misfit, and add its gradient to `out`, two rings to be summed."""
    stress = 0.0
    for row in range(first, last):
        stress += _add_row(pairs, row, ring, smoothing, out)
    return stress


@kernel
def _add_weights(pairs: Circulant, first: int, last: int, out: Reals) -> None:
    """Add each pair's weight to both of its points, in the first axis of two rings to be summed."""
    for row in range(first, last):
        factor_row = min(row, len(pairs.factors) - 1)
        for i in range(0, pairs.targets.shape[1], LANES):
            target = load(pairs.targets, (row, i))
            weight = load(pairs.factors, (factor_row, i)) * pair_weight(pairs.kind, target)
            store(out, (_EARLIER, 0, i), load(out, (_EARLIER, 0, i)) + weight)
            j = around(i + row + 1, pairs.n)
            store(out, (_LATER, 0, j), load(out, (_LATER, 0, j)) + weight)
