"""The search when pairs are too many to store: relax small random groups, again and again.

Each group's pairs are measured into the cache and used once. A pair's pulls cancel, so a group
neither drifts nor turns away from the rest of the map, and groups can run side by side.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from annealkit.compiling import kernel
from annealkit.compiling.lanes import padded, zeros
from annealkit.compiling.threads import Threads, pieces
from annealkit.core.schedules import geometric
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.inputs.dissimilarities import Features
from annealkit.mapping.relaxation.circulant import Circulant, empty_ring, gather, measure, ring_of
from annealkit.mapping.relaxation.monitor import Monitor
from annealkit.mapping.relaxation.rounds import Cooling, relax, spare_for
from annealkit.random import Stream, new_stream

# Measured, as the change in Sammon's stress on 9,000 rows (ten blobs, and a uniform cube; two seeds):
#   _GROUP 192 or 512, _ROUNDS 48 or 126, half or twice _HOT    under 0.01%
#   _COLD              half −0.05%, twice +0.10%
#   _PAIRS_AT_LEAST    half +0.02%, twice −0.01%
_GROUP = 256  # rows. A group's float32 pairs take 96 KiB, which fits a second-level cache
_ROUNDS = 96  # for each group: an even number, and no more than half its size
_LEAST_SWEEPS = 64  # at effort 1. A sweep puts every row in one group
_HOT, _COLD = 0.15, 0.001  # the temperatures of the first sweep and the last
_PAIRS_AT_LEAST = 2.5e8  # at effort 1, since fewer rows leave time for more sweeps
# A batch of groups is one call, with a random stream of its own. Larger ones make fewer calls, and
# smaller ones share out better among threads.
_VALUES_IN_A_BATCH = 200_000  # of features, at most
_BATCHES_WANTED = 8
_GROUPS_WORTH_A_CALL = 10  # batches are not cut below this just to have more of them


def sweeps_for(n: int, effort: float) -> int:
    return math.ceil(effort * max(_LEAST_SWEEPS, _PAIRS_AT_LEAST / (n * _ROUNDS)))


def relax_groups(
    features: Features,
    points: Floats,
    like: Circulant,
    sweeps: int,
    generator: np.random.Generator,
    threads: Threads,
    monitor: Monitor,
) -> None:
    """Anneal `points` in place. `like` holds a sample's pairs, and gives the scale and precision."""
    n, dtype = len(points), like.targets.dtype
    groups = np.array(pieces(n, _GROUP))
    # The kernel measures dense Euclidean groups itself: at this size it beats matrix products.
    # It is given others one at a time.
    measured = features.rows.shape[1] if features.standardiser and not features.sparse else 0
    rows = features.rows.astype(dtype, copy=False) if measured else np.empty((0, 0), dtype)
    # Not by who measures, so that sparse rows draw the random numbers that dense ones do.
    size = _groups_in_a_batch(len(groups), features.rows.shape[1]) if features.standardiser else 1
    batches = [(groups[slice(*part)], new_stream(generator)) for part in pieces(len(groups), size)]

    def relax_batch(order: Integers, cooling: Cooling, bounds: Integers, stream: Stream) -> None:
        monitor.pause()
        targets, factors = (zeros((count, padded(_GROUP)), dtype) for count in (_ROUNDS, 1))
        pairs = like._replace(targets=targets, factors=factors)
        ring = empty_ring(cooling.kept, _GROUP, dtype)
        rings = empty_ring(measured, _GROUP, dtype), ring, spare_for(ring)
        shuffled = np.arange(_ROUNDS)
        for part in [bounds] if measured else bounds[:, None]:
            if not measured:
                _measure_group(features, order[slice(*part[0])], targets)
            _relax_each(pairs, cooling, rows, points, order, part, rings, shuffled, stream)

    order = generator.permutation(n)

    def draw_order() -> None:
        nonlocal order  # the running tasks keep the one that they were given
        order = generator.permutation(n)

    for sweep in range(sweeps):
        hot, cold = (geometric(_HOT, _COLD, (sweep + end) / sweeps) for end in (0, 1))
        cooling = Cooling(hot, cold, _ROUNDS, points.shape[1])
        # The next order is drawn meanwhile, or all threads would wait for it.
        tasks: list[Callable[[], None]] = [draw_order]
        tasks += [partial(relax_batch, order, cooling, *batch) for batch in batches]
        threads.map(lambda task: task(), tasks)
        monitor.record("sweep", hot, math.nan)


def _measure_group(features: Features, chosen: Integers, targets: Reals) -> None:
    if features.sphere and not features.sparse:
        # From the chords between directions, which `measure` finds faster than products do.
        measure(ring_of(features.rows[chosen], targets.dtype), len(chosen), targets, 1)
        features.from_squares(np.square(targets, out=targets))
        targets /= features.scale
        targets[targets <= features.zero] = 0
    else:
        gather(features.among(chosen), np.arange(len(chosen)), 1.0, targets, 1)


def _groups_in_a_batch(groups: int, columns: int) -> float:
    shared_out = max(groups / _BATCHES_WANTED, _GROUPS_WORTH_A_CALL)
    return min(_VALUES_IN_A_BATCH / (_GROUP * columns), shared_out)


@kernel
def _relax_each(
    like: Circulant,
    cooling: Cooling,
    rows: Reals,
    points: Floats,
    order: Integers,
    bounds: Integers,
    rings: tuple[Reals, Reals, Reals],
    shuffled: Integers,
    stream: Stream,
) -> None:
    """Relax each group: the part of `order` between a row of `bounds`. `like` is room for its pairs."""
    features, ring, spare = rings
    for group in range(len(bounds)):
        first, n = bounds[group, 0], bounds[group, 1] - bounds[group, 0]
        for i in range(ring.shape[1]):
            member = order[first + i % n]
            for axis in range(len(features)):
                features[axis, i] = rows[member, axis]
            for axis in range(len(ring)):
                ring[axis, i] = points[member, axis]
        for i in range(like.factors.shape[1]):
            like.factors[0, i] = i < n
        if len(features):
            measure(features, n, like.targets, 1)
        pairs = Circulant(
            like.targets, like.factors, n, like.kind, like.unit, like.typical_weight, None
        )
        relax(pairs, cooling, 0, cooling.rounds, ring, spare, shuffled, stream)
        for i in range(n):
            for axis in range(len(ring)):
                points[order[first + i], axis] = ring[axis, i]
