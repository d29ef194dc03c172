"""Medoids among m candidates, with a table of what each swap of a medoid would change.

The table is Resende and Werneck's. It only nominates: an exact test decides on each swap. So a
round of repair makes many swaps for one update of the table, and the table's rounding does no harm.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.medoids.costs import FAR, Costs, Singles
from annealkit.clustering.trials import log_uniform
from annealkit.compiling import compiled, kernel, piece
from annealkit.compiling.lanes import (
    LANES,
    filled,
    first_at_most,
    greater,
    if_positive,
    least,
    lesser,
    load,
    padded,
    store,
    total,
    zeros,
)
from annealkit.inputs.arrays import Booleans, Integers, Records
from annealkit.random import Stream, below

NONE = -1
# The copies of the state: as it is, as it was before the trial, and then either as the table knows
# it (of `served`) or as it was at its best (of `medoids`).
NOW, KEPT, TABLED = range(3)
BEST = TABLED
# The rows of `served`: an object's cluster, and its costs at the nearest medoid and at the next.
LABEL, FIRST, SECOND = range(3)
# The rows of `notes`, which have a number for each cluster.
_PROMISE, _SCRATCH = range(2)

# A swap must gain this share of all that it changes, which is far above float32's rounding.
_LEAST_MARGIN = 1e-5
# The work of a trial that only leads back, where the usual one counts 1 and any other the inverse.
_FRUITLESS = 2.0

_TALLY = np.dtype(
    [
        ("cost", "f8"),
        ("kept_cost", "f8"),
        ("newcomer", "i8"),  # the cluster just relocated, until the first round of repair
    ]
)


@compiled
class Swaps(NamedTuple):
    """The state that `trials` regroups. A medoid is a candidate's number."""

    by_candidate: Singles  # as in `Costs`
    by_object: Singles
    places: Integers
    medoids: Integers  # (3, k)
    served: Singles  # (3, 3, padded n)
    # (2, k + 1, padded m), NOW and KEPT. Row j is what the members of cluster j lose if a candidate
    # replaces their medoid. Row k is what all objects gain from the candidate, as a negative number.
    table: Singles
    touched: Booleans  # (k + 1,): the rows of the table that the trial has changed
    notes: Singles  # (2, padded k)
    listed: Integers  # (m,): room for a list of candidates
    tally: Records  # one record

    @classmethod
    def at(cls, costs: Costs, medoids: Integers) -> Self:
        """Start from these candidates, of which there are at least two."""
        k, width = len(medoids), costs.by_object.shape[1]
        state = cls(
            *costs,
            medoids=np.array([medoids] * 3),
            served=zeros((3, 3, costs.by_candidate.shape[1]), np.float32),
            table=zeros((2, k + 1, width), np.float32),
            touched=np.ones(k + 1, np.bool_),
            notes=np.full((2, padded(k)), np.inf, np.float32),
            listed=np.empty(len(costs.places), np.int64),
            tally=np.array([(0, math.inf, NONE)], _TALLY),
        )
        state.served[NOW, SECOND] = np.inf  # so that every object is served anew
        swap(state, 0, medoids[0])
        return state

    def label_count(self) -> int:
        return self.medoids.shape[1]

    def cost(self) -> float:
        return float(self.tally[0]["cost"])

    def removal_cost(self, label: int) -> float:
        return float(self.table[KEPT, label, len(self.places)])  # a swap for the padding

    def promise(self, label: int) -> float:
        return float(self.notes[_PROMISE, label])

    def neighbour(self, label: int, rank: int) -> int:
        medoids, apart = self.medoids[NOW], self.notes[_SCRATCH]
        for other in range(len(medoids)):
            apart[other] = self.by_object[self.places[medoids[label]], medoids[other]]
        for _ in range(rank + 1):
            apart[label] = math.inf
            label = _least_at(apart)
        return label

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        """Swap the victim's medoid for the best of a few of the host's members."""
        served, count = self.served[NOW], 0
        for candidate in range(len(self.places)):
            place = self.places[candidate]
            self.listed[count] = candidate
            count += (served[LABEL, place] == host) & (served[FIRST, place] > 0)
        if count == 0:
            return math.inf
        losses, gains = self.table[NOW, victim], self.table[NOW, -1]
        chosen = self.listed[below(stream, count)]
        for _ in range(log_uniform(stream, count) - 1):
            other = self.listed[below(stream, count)]
            if losses[other] + gains[other] < losses[chosen] + gains[chosen]:
                chosen = other
        dissolved = self.cost() + self.removal_cost(victim)
        swap(self, victim, chosen)
        self.tally[0]["newcomer"] = victim
        return dissolved

    def repair(self, goal: float) -> bool:
        return repair_round(self)

    def note_split(self, host: int, gain: float) -> None:
        """The table already says what a split saves."""

    def take_work(self) -> float:
        """A trial that only leads back counts for more. Where most do, there is little to find."""
        return _FRUITLESS if _is_back(self) else 1 / _FRUITLESS

    def end_trial(self, keep: bool) -> None:
        end_changes(self, keep)

    def remember(self) -> None:
        for label in range(self.label_count()):
            self.medoids[BEST, label] = self.medoids[NOW, label]


@piece
def _least_at(values: Singles) -> int:
    lowest, start = filled(values, math.inf), 0
    for i in range(0, len(values), LANES):
        lowest = lesser(lowest, load(values, i))
    bound = least(lowest)
    while first_at_most(load(values, start), bound) == LANES:
        start += LANES
    return start + first_at_most(load(values, start), bound)


@piece
def _copy(array: Singles, source: int, target: int, row: int) -> None:
    for i in range(0, array.shape[2], LANES):
        store(array, (target, row, i), load(array, (source, row, i)))


@kernel
def swap(state: Swaps, label: int, candidate: int) -> None:
    """Give a cluster another medoid, and serve anew the objects that are near either."""
    costs, medoids, served = state.by_candidate, state.medoids[NOW], state.served
    old, medoids[label] = medoids[label], candidate
    for i in range(0, costs.shape[1], LANES):
        nearer = lesser(load(costs, (old, i)), load(costs, (candidate, i)))
        if first_at_most(nearer - load(served, (NOW, SECOND, i)), 0) < LANES:
            labels, first, second = filled(costs, 0), filled(costs, FAR), filled(costs, FAR)
            for other in range(len(medoids)):
                cost = load(costs, (medoids[other], i))
                labels = greater(labels, if_positive(first - cost, other))
                second = lesser(second, greater(first, cost))
                first = lesser(first, cost)
            store(served, (NOW, LABEL, i), labels)
            store(served, (NOW, FIRST, i), first)
            store(served, (NOW, SECOND, i), second)
    cost_of_all = 0.0
    for i in range(len(state.by_object)):
        cost_of_all += np.float64(served[NOW, FIRST, i])
    state.tally[0]["cost"] = cost_of_all


@piece
def _gains(state: Swaps, label: int, candidate: int) -> bool:
    """Whether the swap would lower the cost."""
    served = state.served
    change = size = filled(served, 0)
    for i in range(0, served.shape[2], LANES):
        first, second = load(served, (NOW, FIRST, i)), load(served, (NOW, SECOND, i))
        if_elsewhere = if_positive(abs(load(served, (NOW, LABEL, i)) - label), second)
        without = greater(first, second - if_elsewhere)
        step = lesser(load(state.by_candidate, (candidate, i)), without) - first
        change += step
        size += abs(step)
    return total(change) < -_LEAST_MARGIN * total(size)


@kernel
def _update_table(state: Swaps) -> None:
    """For each object that is served otherwise than the table knows, replace its terms."""
    served, table, k = state.served, state.table[NOW], state.medoids.shape[1]
    gains = table[k]
    for i in range(len(state.by_object)):
        first, old_first = served[NOW, FIRST, i], served[TABLED, FIRST, i]
        second, old_second = served[NOW, SECOND, i], served[TABLED, SECOND, i]
        moved = served[NOW, LABEL, i] != served[TABLED, LABEL, i]
        if not moved | (first != old_first) | (second != old_second):
            continue
        label, old_label = int(served[NOW, LABEL, i]), int(served[TABLED, LABEL, i])
        state.touched[label] = state.touched[old_label] = state.touched[k] = True
        costs, losses, old_losses = state.by_object[i], table[label], table[old_label]
        if not moved and first == old_first:
            for c in range(0, len(costs), LANES):
                cost = load(costs, c)
                store(losses, c, load(losses, c) + lesser(cost, second) - lesser(cost, old_second))
            continue
        for c in range(0, len(costs), LANES):
            cost = load(costs, c)
            paid, old_paid = lesser(cost, first), lesser(cost, old_first)
            store(old_losses, c, load(old_losses, c) - (lesser(cost, old_second) - old_paid))
            store(losses, c, load(losses, c) + (lesser(cost, second) - paid))
            store(gains, c, load(gains, c) + (paid - old_paid) + (old_first - first))
    for row in range(3):
        _copy(served, NOW, TABLED, row)


@kernel
def repair_round(state: Swaps) -> bool:
    """Try each touched cluster's best swap, the most promising first. Say whether more may follow.

    In a trial's first round the newcomer stays, and the medoid that it replaced cannot return.
    """
    _update_table(state)
    tally, table, k = state.tally[0], state.table[NOW], state.medoids.shape[1]
    changes, nominees, newcomer = state.notes[_SCRATCH], state.listed, tally["newcomer"]
    barred = state.medoids[KEPT, newcomer] if newcomer != NONE else len(state.places)
    its_gain, table[k, barred] = table[k, barred], math.inf
    for label in range(k):
        changes[label] = 0
        if state.touched[label] and label != newcomer:
            lowest, start = filled(table, math.inf), filled(table, 0)
            for c in range(0, table.shape[1], LANES):
                change = load(table, (label, c)) + load(table, (k, c))
                start = greater(start, if_positive(lowest - change, c))
                lowest = lesser(lowest, change)
            changes[label] = least(lowest)
            block = int(least(start + if_positive(lowest - changes[label], FAR)))
            change = load(table, (label, block)) + load(table, (k, block))
            nominees[label] = block + first_at_most(change, changes[label])
    table[k, barred], tally["newcomer"] = its_gain, NONE

    before, label = tally["cost"], _least_at(changes)
    while changes[label] < 0:
        if nominees[label] < len(state.places) and _gains(state, label, nominees[label]):
            swap(state, label, nominees[label])
        changes[label] = 0
        label = _least_at(changes)
    return bool((tally["cost"] < before or newcomer != NONE) and not _is_back(state))


@piece
def _is_back(state: Swaps) -> bool:
    """Whether the medoids are those that were kept, in any order."""
    if state.tally[0]["cost"] != state.tally[0]["kept_cost"]:
        return False
    now, kept = state.medoids[NOW], state.medoids[KEPT]
    for label in range(len(now)):
        found = now[label] == kept[label]
        for other in range(0 if found else len(kept)):
            found |= now[label] == kept[other]
        if not found:
            return False
    return True


@kernel
def end_changes(state: Swaps, keep: bool) -> None:
    """KEEP or UNDO the trial. Undoing copies, so a wild trial leaves no rounding in the table."""
    tally, k = state.tally[0], state.medoids.shape[1]
    source, target = KEPT, NOW
    if keep and not _is_back(state):
        source, target = NOW, KEPT
        _update_table(state)
        tally["kept_cost"], promises = tally["cost"], state.notes[_PROMISE]
        # The cheapest removal is the least promise, so that some trials are always worth making:
        # without the triangle inequality, two swaps can gain where each alone loses much.
        floor = math.inf
        for label in range(k):
            floor = min(floor, max(state.table[NOW, label, len(state.places)], 0.0))
        for label in range(k):
            promises[label] = floor
        for candidate in range(len(state.places)):
            label = int(state.served[NOW, LABEL, state.places[candidate]])
            promises[label] = max(promises[label], floor - state.table[NOW, k, candidate])
    tally["cost"], tally["newcomer"] = tally["kept_cost"], NONE
    for label in range(k):
        state.medoids[target, label] = state.medoids[source, label]
    for row in range(k + 1):
        if state.touched[row]:
            state.touched[row] = False
            _copy(state.table, source, target, row)
    for row in range(3):
        _copy(state.served, source, target, row)
        _copy(state.served, source, TABLED, row)
