"""The best place for one point, given its dissimilarities to anchors that stay where they are."""

import math

import numpy as np

from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import (
    LANES,
    filled,
    inverse_root,
    load,
    store,
    total,
    zeros,
)
from annealkit.inputs.arrays import Floats, Reals
from annealkit.mapping.relaxation.circulant import nearest_fit
from annealkit.mapping.stress import TINY, misfit_and_stiffness, pair_weight

# The rows of `pairs`, which has a column for each anchor. Any distance from TARGET to TARGET plus
# SLACK fits, as at a tie of an ordinal map. PULL is the force over the distance.
TARGET, SLACK, WEIGHT, _PULL = range(4)
# The rows of `points`: the best place so far, and the one being tried.
BEST, TRIAL = range(2)

# Of the absolute stress's corner. Less is truer to that stress, and makes the steps shorter.
_SMOOTHING = 1e-3
_OVER_RELAXATION = 1.8  # up to 2, a majorising step cannot raise the stress
_STEPS_FROM_EACH_START = 8  # more ranks the starts better, and each start pays for them
_MOST_SIDES = 6  # all sides of a map of up to three axes; it bounds the time on more
_TOLERANCE = 1e-7  # a smaller share of the stress is about float32's rounding, 2⁻²³
# A descent keeps any symmetry that its start has, so starts lie off the nearest anchor by this share
# of its target, and by a different amount along each axis.
_ASKEW = 0.3


def scratch_for(anchors: Reals, width: int) -> tuple[Reals, Reals]:
    """Return `pairs` and `points` for placing by the first `width` columns of a ring."""
    pairs = zeros((_PULL + 1, width), anchors.dtype)
    return pairs, np.empty((TRIAL + 1, len(anchors)), anchors.dtype)


@piece
def descend(kind: int, anchors: Reals, pairs: Reals, point: Reals, steps: int) -> float:
    """Move `point` by up to `steps` majorising steps, and return its stress before the last."""
    axes, width = len(anchors), pairs.shape[1]
    previous = stress = math.inf
    for step in range(max(steps, 1)):
        errors = stiffnesses = filled(anchors, 0)
        for j in range(0, width, LANES):
            squares = filled(anchors, TINY)
            for axis in range(axes):
                gap = load(anchors, (axis, j)) - point[axis]
                squares += gap * gap
            target, weight = load(pairs, (TARGET, j)), load(pairs, (WEIGHT, j))
            inverse = inverse_root(squares)
            distance = squares * inverse
            target = nearest_fit(target, distance, pairs, (SLACK, j))
            error, stiffness = misfit_and_stiffness(kind, target, distance, _SMOOTHING)
            errors += weight * error
            stiffnesses += weight * stiffness
            store(pairs, (_PULL, j), weight * stiffness * (1 - target * inverse))
        previous, stress = stress, total(errors)
        if steps == 0 or not previous - stress > _TOLERANCE * stress:  # NaN stops it too
            break
        # A plain first step puts a far point right, where longer ones would swing about it.
        rate = (_OVER_RELAXATION if step else 1.0) / total(stiffnesses)
        for axis in range(axes):
            pull = filled(anchors, 0)
            for j in range(0, width, LANES):
                pull += load(pairs, (_PULL, j)) * (load(anchors, (axis, j)) - point[axis])
            point[axis] += rate * total(pull)
    return stress


@piece
def place(kind: int, anchors: Reals, pairs: Reals, points: Reals, sides: int, steps: int) -> float:
    """Find a place in points[BEST], and return its stress.

    A point's stress has a minimum on each side of the map from which it can come, so descents start
    by the nearest anchor and from outside the map along each axis, both ways.
    """
    axes, best, trial = len(anchors), points[BEST], points[TRIAL]
    nearest, reach = -1, 0.0
    for j in range(pairs.shape[1]):
        if pairs[WEIGHT, j] > 0:
            reach = max(reach, pairs[TARGET, j])
            if nearest < 0 or pairs[TARGET, j] < pairs[TARGET, nearest]:
                nearest = j
    least = math.inf
    for start in range(1 + min(sides, 2 * axes, _MOST_SIDES)):
        for axis in range(axes):
            trial[axis] = anchors[axis, nearest] + pairs[TARGET, nearest] * _ASKEW / (1 + axis)
        if start:  # 1 and 2 are the two sides of the first axis, and so on
            trial[(start - 1) // 2] += reach if start % 2 else -reach
        stress = descend(kind, anchors, pairs, trial, _STEPS_FROM_EACH_START)
        if stress < least or start == 0:
            least = stress
            for axis in range(axes):
                best[axis] = trial[axis]
    return descend(kind, anchors, pairs, best, steps)


@kernel
def place_rows(
    kind: int,
    anchors: Reals,
    targets: Floats,
    slacks: Floats,
    pairs: Reals,
    points: Reals,
    sides: int,
    steps: int,
    out: Floats,
) -> None:
    """Place a point for each row of `targets`, in which NaN is missing. `slacks` may be empty."""
    for row in range(len(targets)):
        for j in range(targets.shape[1]):
            target = targets[row, j]
            known = target == target  # not NaN
            pairs[TARGET, j] = target if known else 0.0
            pairs[SLACK, j] = slacks[row, j] if known and len(slacks) else 0.0
            pairs[WEIGHT, j] = pair_weight(kind, target) if known else 0.0
        place(kind, anchors, pairs, points, sides, steps)
        for axis in range(len(anchors)):
            out[row, axis] = points[BEST, axis]
