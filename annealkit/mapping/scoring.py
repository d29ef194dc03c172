"""The stress of a finished map, in float64 and without an n × n matrix."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist, pdist

from annealkit.compiling import kernel
from annealkit.compiling.lanes import LANES, filled, if_positive, load, padded, root, total, zeros
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats, Integers, Reals, finite
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.inputs.parameters import MetricStress
from annealkit.mapping.relaxation.circulant import (
    around,
    measure,
    ring_of,
    squared_gaps,
    suits_measure,
)
from annealkit.mapping.stress import STRESSES, add_pairs, misfit, normaliser, pair_weight, rescaled

EXACT_UP_TO = 10_000  # rows
_SAMPLED_GROUP = 512  # above that, the sample is all pairs within random groups of this size
_PAIRS_AT_ONCE = 60_000
_ROWS_TOGETHER = 4  # `measure` works on so many rows of pairs at a time
# A thread's piece of work is so many batches of pairs at 16 features or fewer, and less with more.
_BATCHES_IN_A_PIECE, _FEW_FEATURES = 25, 16


class StressSums(NamedTuple):
    """Sums over all pairs, in the units of the dissimilarities."""

    misfits: float
    dissimilarities: float
    pairs: int  # how many the sums were computed or estimated from


def stress_of_map(patterns: Floats, embedding: Floats, stress: MetricStress) -> float:
    """The stress of a map of Euclidean patterns; above 10,000 rows, on a fixed sample of pairs."""
    features, kind = Features.of(patterns), STRESSES.index(stress)
    sums = stress_sums(features, embedding / features.scale, kind, Threads())
    return stress_from(sums, kind, features.scale)


def stress_from(sums: StressSums, kind: int, scale: float) -> float:
    """The stress, once dissimilarities and map are both multiplied by `scale`."""
    stress = float(sums.misfits / normaliser(kind, sums.dissimilarities))
    return finite(rescaled(kind, stress, scale), "stress")


def stress_sums(
    source: Features | Matrix, points: Floats, kind: int, threads: Threads
) -> StressSums:
    """Add up all pairs, or estimate their sums from a sample if there are very many."""
    n = len(points)
    if isinstance(source, Matrix):
        weights = np.ones(1) if source.weights is None else source.weights
        counted = len(source.values) if source.weights is None else np.count_nonzero(weights)
        return StressSums(*add_pairs(kind, source.values, pdist(points), weights), int(counted))
    if n <= EXACT_UP_TO:
        return _among(source, points, np.arange(n), kind, threads)
    order = np.random.default_rng(0).permutation(n)
    misfits, dissimilarities, sampled = np.sum(
        threads.map(
            lambda part: _among(source, points, order[slice(*part)], kind, Threads()),
            pieces(n, _SAMPLED_GROUP),
        ),
        axis=0,
    )
    factor = n * (n - 1) / 2 / sampled
    return StressSums(factor * misfits, factor * dissimilarities, int(sampled))


def _among(
    features: Features, points: Floats, chosen: Integers, kind: int, threads: Threads
) -> StressSums:
    n = len(chosen)
    pairs = n * (n - 1) // 2
    if features.sparse or not suits_measure(features):
        return StressSums(*_in_strips(features, points, chosen, kind, threads), pairs)
    feature_ring = ring_of(features.rows[chosen], np.float64)
    map_ring = ring_of(points[chosen], np.float64)
    counted = zeros((padded(n),), np.float64)
    counted[:n] = 1
    step = _ROWS_TOGETHER * max(_PAIRS_AT_ONCE // (_ROWS_TOGETHER * n), 2)

    def add(part: tuple[int, int]) -> Floats:
        start, stop = part
        targets, sums = zeros((min(step, n // 2), len(counted)), np.float64), np.zeros(2)
        for first in range(start, stop, step):
            rows = targets[: stop - first]
            measure(feature_ring, n, rows, first + 1)
            sums += _add_rows(kind, rows, first + 1, map_ring, counted, n, features.zero)
        return sums

    piece = step * _BATCHES_IN_A_PIECE * _FEW_FEATURES // max(len(feature_ring), _FEW_FEATURES)
    misfits, dissimilarities = np.sum(threads.map(add, pieces(n // 2, max(piece, step))), axis=0)
    return StressSums(misfits, dissimilarities, pairs)


def _in_strips(
    features: Features, points: Floats, chosen: Integers, kind: int, threads: Threads
) -> tuple[float, float]:
    """Add up the pairs within each strip of rows, and those with the rows before it."""

    def add(part: tuple[int, int]) -> Floats:
        strip, before, alike = chosen[slice(*part)], chosen[: part[0]], np.ones(1)
        sums = np.array(add_pairs(kind, features.among(strip), pdist(points[strip]), alike))
        if len(before):  # only if all rows are chosen, so these are numbered from 0
            targets = features.between(features.rows[before], strip, 0)
            distances = cdist(points[before], points[strip])
            sums += add_pairs(kind, targets.ravel(), distances.ravel(), alike)
        return sums

    misfits, dissimilarities = np.sum(threads.map(add, pieces(len(chosen), _SAMPLED_GROUP)), axis=0)
    return misfits, dissimilarities


@kernel
def _add_rows(
    kind: int,
    targets: Floats,
    first_offset: int,
    ring: Reals,
    counted: Floats,
    n: int,
    zero: float,
) -> tuple[float, float]:
    misfits = dissimilarities = filled(ring, 0)
    for row in range(len(targets)):
        offset = first_offset + row
        share = 0.5 if 2 * offset == n else 1.0  # that row holds each pair twice
        for i in range(0, len(counted), LANES):
            target, factor = load(targets, (row, i)), share * load(counted, i)
            target = if_positive(target - zero, target)
            distance = root(squared_gaps(ring, len(ring), i, around(i + offset, n)))
            misfits += factor * pair_weight(kind, target) * misfit(kind, target, distance)
            dissimilarities += factor * target
    return total(misfits), total(dissimilarities)
