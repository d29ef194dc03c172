"""Descending to the nearest minimum by L-BFGS.

SciPy's costs more for each iteration than a small map's gradient, and takes no preconditioner.
The method is in Nocedal and Wright, Numerical Optimization (2nd ed., 2006), §3.1 and §7.2.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from annealkit.compiling import kernel, piece
from annealkit.inputs.arrays import Floats, Reals
from annealkit.mapping.relaxation.gradient import Objective
from annealkit.mapping.stress import TINY

_MEMORY = 8  # steps remembered. More gives better directions, and each costs more
# Measured (see recipes.py): half raised the absolute stress by 0.01%, and twice gained less than that.
_PATIENCE = 4  # iterations over which the tolerance is measured
# Armijo's rule: a step must gain this share of what its slope promises. This is the usual value.
_SUFFICIENT_DECREASE = 1e-4
# Measured: half or twice changed the stress by under 0.01%.
_BACKTRACK = 0.3  # the factor on a step that fails the rule
_SHORTEST_STEP = 1e-4  # ends the polish after eight such failures in a row
# A descent that still falls steeply, as towards an exact fit, may run over its limit.
_STEEP = 2e-3  # of the stress, in _PATIENCE iterations. Less spends longer on slow descents
_STEEP_EXTENSION = 10  # times the limit, which bounds that time
# Added to a far point's share of stiffness across its radius, which bounds its step there. Measured
# as `_RADIAL_SHARE` in recipes.py: half or twice raised the stress by up to 0.1% and 0.03%.
_LEAST_ACROSS = 0.05

# The rows of `work`. It starts with _MEMORY steps, and as many changes in the gradient over them.
_STEPS, _CHANGES = 0, _MEMORY
_POINT, _GRADIENT, _TRIAL_GRADIENT, _DIRECTION = range(2 * _MEMORY, 2 * _MEMORY + 4)
# The preconditioner takes a point's vector v to scaling × v − radial × (radial · v).
_RADIAL, _SCALING = range(_DIRECTION + 1, _DIRECTION + 3)
# The rows of `coefficients`, with a column for each remembered step: the two-loop recursion's
# ρ = 1 / (step · change) and α.
_RHO, _ALPHA = range(2)


def polish(
    objective: Objective,
    ring: Reals,
    tolerance: float,
    smoothing: float,
    most: int,
    pause: Callable[[], None],
    radial: bool = False,
) -> float:
    """Move `ring` downhill until the stress falls by less than `tolerance` of itself, or has been
    evaluated `most` times. Return it. For `radial`, see `_scale_radially`.
    """
    axes, n = len(ring), objective.pairs.n
    work, coefficients = np.zeros((_SCALING + 1, axes * n)), np.zeros((_ALPHA + 1, _MEMORY))
    work[_POINT] = ring[:, :n].ravel()
    work[_SCALING].reshape(axes, n)[:] = objective.scaling
    history = [objective(ring, smoothing)]
    forces = objective.forces
    bulk = _Bulk.of(ring[:, :n]) if radial else None

    def turn(taken: int, step: float) -> float:
        if bulk:
            _scale_radially(work, ring[:, :n], objective.scaling, bulk)
        return _turn(work, coefficients, forces, taken, step)

    slope, step = turn(0, 0.0), 1.0
    for evaluation in range(_STEEP_EXTENSION * most):
        if not slope < 0 or step < _SHORTEST_STEP or history[-1] <= objective.enough:
            break
        pause()
        _place(work, step, ring)
        stress = objective(ring, smoothing)
        if not stress <= history[-1] + _SUFFICIENT_DECREASE * step * slope:
            step *= _BACKTRACK
            continue
        slope, step = turn(len(history), step), 1.0
        history.append(stress)
        fall = history[-1 - _PATIENCE] - stress if len(history) > _PATIENCE else math.inf
        if fall < tolerance * stress or (evaluation > most and fall < _STEEP * stress):
            break
    _place(work, 0.0, ring)
    return history[-1]


class _Bulk(NamedTuple):
    """Where most of a map's points lie."""

    centre: Floats
    squared_radius: float

    @classmethod
    def of(cls, points: Reals) -> Self:
        centre = np.median(points, axis=1, keepdims=True).astype(float)
        return cls(centre, float(np.median(np.square(points - centre).sum(axis=0))) + TINY)


def _scale_radially(work: Floats, points: Reals, scaling: Floats, bulk: _Bulk) -> None:
    """Let far points take long steps around the map.

    A pair resists only along its own line, and a far point's pairs all lie near its radius. With
    one step size for all directions, the outliers of heavy tails would creep.
    """
    axes, radii = len(points), points - bulk.centre
    squares = np.square(radii).sum(axis=0) + TINY
    across = bulk.squared_radius / axes / (squares + bulk.squared_radius)  # share of its stiffness
    outwards = scaling / (1 - (axes - 1) * across)
    around = np.maximum(scaling / (across + _LEAST_ACROSS), outwards)
    work[_SCALING].reshape(axes, -1)[:] = around
    work[_RADIAL] = (radii * np.sqrt((around - outwards) / squares)).ravel()


@kernel
def _place(work: Floats, step: float, ring: Reals) -> None:
    """Write to `ring` the point that lies `step` along the direction."""
    n = work.shape[1] // len(ring)
    for axis in range(len(ring)):
        point, direction = work[_POINT, axis * n :], work[_DIRECTION, axis * n :]
        for i in range(n):
            ring[axis, i] = point[i] + step * direction[i]
        for i in range(n, ring.shape[1]):
            ring[axis, i] = ring[axis, i - n]


@piece
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@piece
def _add(out: Floats, factor: float, vector: Floats) -> None:
    for i in range(len(out)):
        out[i] += factor * vector[i]


@piece
def _outwards(radial: Floats, vector: Floats, point: int, n: int) -> float:
    """One point's radial · v."""
    total = 0.0
    for i in range(point, len(vector), n):
        total += radial[i] * vector[i]
    return total


@kernel
def _turn(work: Floats, coefficients: Floats, forces: Reals, taken: int, step: float) -> float:
    """Take the step, remember it, and find the next direction. Return the slope along that."""
    gradient, trial, direction = work[_GRADIENT], work[_TRIAL_GRADIENT], work[_DIRECTION]
    scaling, radial, axes = work[_SCALING], work[_RADIAL], forces.shape[1]
    n = len(gradient) // axes
    for i in range(len(trial)):
        trial[i] = 0.0
    for part in range(len(forces)):
        for axis in range(axes):
            summed, source = trial[axis * n :], forces[part, axis]
            for i in range(n):
                summed[i] += source[i]
            for i in range(n, len(source)):
                summed[i % n] += source[i]

    newest = (taken + _MEMORY - 1) % _MEMORY
    moved, change, spread = work[_STEPS + newest], work[_CHANGES + newest], 0.0
    for i in range(len(gradient)):
        moved[i], change[i] = step * direction[i], trial[i] - gradient[i]
        spread += change[i] * change[i] * scaling[i]
        work[_POINT, i] += moved[i]
        gradient[i], direction[i] = trial[i], -trial[i]
    curvature = _dot(moved, change)
    # A step along which the stress does not curve upwards counts for nothing.
    coefficients[_RHO, newest] = 1 / curvature if curvature > 0 else 0.0

    for age in range(_MEMORY):
        slot = (newest + _MEMORY - age) % _MEMORY
        coefficients[_ALPHA, slot] = coefficients[_RHO, slot] * _dot(work[_STEPS + slot], direction)
        _add(direction, -coefficients[_ALPHA, slot], work[_CHANGES + slot])
    for point in range(n):
        outwards = _outwards(radial, change, point, n)
        spread -= outwards * outwards
    size = curvature / spread if curvature > 0 else 1.0
    for point in range(n):
        outwards = _outwards(radial, direction, point, n)
        for i in range(point, len(direction), n):
            direction[i] = size * (scaling[i] * direction[i] - outwards * radial[i])
    for age in range(_MEMORY):
        slot = (newest + 1 + age) % _MEMORY
        beta = coefficients[_RHO, slot] * _dot(work[_CHANGES + slot], direction)
        _add(direction, coefficients[_ALPHA, slot] - beta, work[_STEPS + slot])
    slope = _dot(gradient, direction)
    return slope if math.isfinite(slope) else 0.0
