"""Hartigan's single-pattern moves, tried only near clusters that have shifted."""

import math

from annealkit.clustering.relocation.changes import transfer
from annealkit.clustering.relocation.clusters import NONE, NOW, REPAIRED, Clusters, copy_centre
from annealkit.clustering.relocation.nearest import squared_distances
from annealkit.clustering.relocation.neighbours import LAST, find_neighbours
from annealkit.clustering.square_error import squared_distance
from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import LANES, first, first_at_most, greater, least, load
from annealkit.inputs.arrays import Integers

EVICT, OFFER = True, False

# About float32's rounding. A member that is all but this share of its cluster's weight would leave
# a rest that may round to zero or below.
_LEAST_REST = 1e-7
# Some eight times float32's rounding. A smaller gain may be a tie, and is not worth an exact check.
_LEAST_MARGIN = 1e-6
# A centre's shift is followed up only if it is worth this share of the gain that is still needed.
# Half did as well, and double gave up to 0.07% more error.
_FAIR_PART = 0.05


@kernel
def scan(state: Clusters, label: int, evict: bool) -> None:
    """OFFER each member to the cluster's neighbours, or EVICT all, each to its best one.

    The sixteen distances, to centres as they stood at the start, only nominate a move: `transfer`
    decides on it exactly. So no member waits for the one before.
    """
    axes, scratch, newcomer = state.rows.shape[1], state.scratch, state.tally[0]["newcomer"]
    # A relocated cluster that is not on the list takes the place of the farthest neighbour.
    listed = newcomer == NONE
    for lane in range(LANES):
        listed |= state.neighbours[label, lane] == newcomer
    last = state.neighbours[label, LAST] if listed else newcomer

    weight_row, sign_row, barred_row = axes, axes + 1, axes + 2  # the spare rows
    for lane in range(LANES):
        other = state.neighbours[label, lane] if lane < LAST else last
        for axis in range(axes):
            scratch[0, axis, lane] = state.centres[NOW, other, axis]
        scratch[0, weight_row, lane] = state.clusters[other]["weight"]
        scratch[0, sign_row, lane] = -1.0 if other == label else 1.0  # a member leaves, or joins
        scratch[0, barred_row, lane] = math.inf if evict and other == label else 0.0
    weights = load(scratch, (0, weight_row, 0))
    signs = load(scratch, (0, sign_row, 0))
    barred = load(scratch, (0, barred_row, 0))

    state.tally[0]["scanned"] += state.clusters[label]["size"]
    i, weight, factors = state.clusters[label]["first"], 0.0, weights
    while i != NONE:
        member = state.members[i]
        following = member["next"]  # read now, since a transfer changes it
        if member["weight"] != weight:  # Hartigan's factors, for each unit of the member's weight
            weight = member["weight"]
            factors = weights / greater(weights + signs * weight, _LEAST_REST * weights)
        costs = squared_distances(scratch, 0, state.rows, i) * factors + barred
        staying = first(costs)
        if first_at_most(costs, staying * (1 - _LEAST_MARGIN)) < LANES:
            lane = first_at_most(costs, least(costs))
            other = state.neighbours[label, lane] if lane < LAST else last
            if other != label:
                transfer(state, i, other, forced=bool(evict))
        i = following


@piece
def enqueue(state: Clusters, label: int) -> None:
    if not state.clusters[label]["queued"]:
        state.clusters[label]["queued"], state.queue[state.tally[0]["queued"]] = 1, label
        state.tally[0]["queued"] += 1


@kernel
def repair_round(state: Clusters, least_gain: float, goal: float, woken: int) -> int:
    """Scan the queued clusters. Then queue those that shifted, each with its `woken` nearest, and
    return how many that is.

    A shift counts if it is worth `least_gain`, and a fair part of what still separates the cost
    from `goal`.
    """
    tally, centres = state.tally[0], state.centres
    for label in state.queue[: tally["queued"]]:
        state.clusters[label]["queued"] = 0
        scan(state, label, OFFER)
    tally["queued"] = 0
    threshold = max(least_gain, _FAIR_PART * (tally["cost"] - goal))
    for label in state.touched[: tally["touched"]]:
        cluster = state.clusters[label]
        if cluster["stirred"]:
            cluster["stirred"] = 0
            shift = squared_distance(centres[NOW], label, centres[REPAIRED], label)
            if cluster["weight"] * shift > threshold:
                copy_centre(centres, NOW, REPAIRED, label)
                for lane in range(min(1 + woken, len(state.clusters))):
                    enqueue(state, state.neighbours[label, lane])
    return int(tally["queued"])


@kernel
def wake_all(state: Clusters, nearest: Integers) -> None:
    """Offer each pattern to its `nearest` centre, neighbour or not, and queue every cluster."""
    for i in range(len(nearest)):
        if nearest[i] != state.members[i]["label"]:
            transfer(state, i, nearest[i], forced=False)
    for label in range(len(state.clusters)):
        find_neighbours(state, label)
        enqueue(state, label)
