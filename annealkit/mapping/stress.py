"""The three metric stresses. With d* a pair's dissimilarity and d its distance on the map:

sammon    Σ (d* − d)² / d*  over  Σ d*       (Sammon 1969)
absolute  Σ |d* − d| / d*   over  √(Σ d*)    (Klein 1987, eq. 1)
raw       Σ (d* − d)²                        (metric MDS)

Pairs with d* = 0 are left out of a stress that divides by it. A weight on a pair multiplies its
terms in both sums.
"""

import math
from typing import TypeVar, get_args

import numpy as np

from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import Lanewise, Vector, if_positive, inverse_root
from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import MetricStress, Stress

Values = TypeVar("Values", float, Vector, Floats)
STRESSES: tuple[MetricStress, ...] = get_args(MetricStress)
SAMMON, ABSOLUTE, RAW = range(len(STRESSES))
TINY = 1e-30  # added to a squared distance, so that points on one spot exert no pull


def kind_of(stress: Stress) -> int:
    """An ordinal map has the raw stress, against targets that monotone.py fits to it."""
    return RAW if stress == "ordinal" else STRESSES.index(stress)


@piece
def pair_weight(kind: int, target: Lanewise) -> Lanewise:
    """How much a pair of dissimilarity `target` counts. It may be a number or lanes."""
    return if_positive(target + 1, 1) if kind == RAW else if_positive(target, 1 / target)


@piece
def misfit(kind: int, target: Values | float, distance: Values) -> Values:
    """A pair's error, before its weight."""
    residual = target - distance
    return abs(residual) if kind == ABSOLUTE else residual * residual


@piece
def misfit_and_stiffness(
    kind: int, target: Vector, distance: Vector, smoothing: float
) -> tuple[Vector, Vector]:
    """A pair's misfit, and its derivative by the distance over its error.

    The corner of the absolute misfit is rounded off over `smoothing` times the target.
    """
    error = distance - target
    if kind != ABSOLUTE:
        return misfit(kind, target, distance), 0 * error + 2
    corner = smoothing * target
    squares = error * error + corner * corner + TINY
    inverse = inverse_root(squares)
    return squares * inverse, inverse


def unit_weight(kind: int, unit: float) -> float:
    """A typical pair's stiffness, by which a temperature means the same under each stress."""
    return {SAMMON: 1 / unit, ABSOLUTE: 1 / unit**2, RAW: 1.0}[kind]


def normaliser(kind: int, total_dissimilarity: float) -> float:
    """What the weighted sum of misfits is divided by."""
    if kind == RAW or total_dissimilarity == 0:
        return 1.0
    return math.sqrt(total_dissimilarity) if kind == ABSOLUTE else total_dissimilarity


@piece
def weight_at(weights: Floats, pair: int | np.integer) -> float:
    """A pair's own weight. A single one serves for all pairs."""
    return float(weights[pair] if len(weights) > 1 else weights[0])


@kernel
def fill_weights(kind: int, targets: Floats, weights: Floats) -> None:
    """Write each pair's weight. Both arrays are flat."""
    for pair in range(len(targets)):
        weights[pair] = pair_weight(kind, targets[pair])


@kernel
def add_pairs(
    kind: int, targets: Floats, distances: Floats, factors: Floats
) -> tuple[float, float]:
    """Return the sums of weighted misfits and of dissimilarities."""
    misfits = dissimilarities = 0.0
    for pair in range(len(targets)):
        target, factor = targets[pair], weight_at(factors, pair)
        misfits += factor * pair_weight(kind, target) * misfit(kind, target, distances[pair])
        dissimilarities += factor * target
    return misfits, dissimilarities


def stress_of_pairs(targets: Floats, distances: Floats, stress: MetricStress) -> float:
    """The stress of pairs with dissimilarities `targets` and map `distances`, both flat."""
    kind = STRESSES.index(stress)
    misfits, dissimilarities = add_pairs(kind, targets, distances, np.ones(1))
    return misfits / normaliser(kind, dissimilarities)


def rescaled(kind: int, stress: Values, scale: float) -> Values:
    """The stress once dissimilarities and map are both multiplied by `scale`."""
    return stress * {SAMMON: 1.0, ABSOLUTE: scale**-0.5, RAW: scale * scale}[kind]
