"""Monotone regression of a sequence, by the lower convex hull of its cumulative sums.

Each edge of the hull is a *pool* of values, which are all fitted by their mean. A rough hull first
rules out most corners, which makes this about three times as quick as pooling adjacent violators,
as SciPy's `isotonic_regression` does. That is most of the work of an ordinal map.
"""

import numpy as np

from annealkit.compiling import kernel, piece, routine
from annealkit.inputs.arrays import Floats, Integers
from annealkit.mapping.stress import weight_at

_ROUGH_STEP = 16  # values between the points of the rough hull
_WEIGHT, _SUM = range(2)  # the rows of the cumulative sums


def pooled(values: Floats, weights: Floats, order: Integers) -> tuple[Floats, float, float]:
    """Fit values[order] by numbers that never fall. Return them in the places of the values, with
    the weighted sums of the squared residuals and of their own squares.

    >>> pooled(np.array([1.0, 4.0, 2.0]), np.ones(1), np.arange(3))
    (array([1., 3., 3.]), 2.0, 19.0)
    """
    fitted, sums = np.empty(len(order)), np.empty((2, len(order) + 1))
    rough = np.arange(0, len(order) + _ROUGH_STEP, _ROUGH_STEP)
    rough[-1] = len(order)
    return fitted, *_pool(
        values, weights, order, sums, rough, np.empty(len(order) + 1, np.int64), fitted
    )


@piece
def _is_below(sums: Floats, point: int, left: int, right: int) -> bool:
    """Whether a point lies under the line between two others."""
    rise, run = sums[_SUM, right] - sums[_SUM, left], sums[_WEIGHT, right] - sums[_WEIGHT, left]
    return bool(
        (sums[_SUM, point] - sums[_SUM, left]) * run
        < rise * (sums[_WEIGHT, point] - sums[_WEIGHT, left])
    )


@routine
def _hull(sums: Floats, points: Integers) -> int:
    """Move the corners of the lower hull to the front of `points`, and return how many they are."""
    count = 1
    for point in points[1:]:
        while count > 1 and not _is_below(sums, points[count - 1], points[count - 2], point):
            count -= 1
        points[count] = point
        count += 1
    return count


@kernel
def _pool(
    values: Floats,
    weights: Floats,
    order: Integers,
    sums: Floats,
    rough: Integers,
    corners: Integers,
    fitted: Floats,
) -> tuple[float, float]:
    weight = total = sums[_WEIGHT, 0] = sums[_SUM, 0] = 0.0
    for place in range(len(order)):
        item = np.uint64(order[place])  # so that numba need not test for a negative index
        weight += weight_at(weights, item)
        total += weight_at(weights, item) * values[item]
        sums[_WEIGHT, place + 1], sums[_SUM, place + 1] = weight, total

    corners[0], count = 0, 1
    for edge in range(_hull(sums, rough) - 1):
        left, right = rough[edge], rough[edge + 1]
        for point in range(np.uint64(left + 1), np.uint64(right + 1)):
            if _is_below(sums, point, left, right) or point == right:
                corners[count] = point
                count += 1

    misfit = size = 0.0
    for edge in range(_hull(sums, corners[:count]) - 1):
        pool = order[corners[edge] : corners[edge + 1]]
        weight = total = 0.0  # afresh, since differences of long sums have lost digits
        for place in range(len(pool)):
            item = np.uint64(pool[place])
            weight += weight_at(weights, item)
            total += weight_at(weights, item) * values[item]
        mean = total / weight
        for place in range(len(pool)):
            item = np.uint64(pool[place])
            fitted[item], gap = mean, values[item] - mean
            misfit += weight_at(weights, item) * gap * gap
        size += mean * total
    return misfit, size
