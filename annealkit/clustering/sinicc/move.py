"""SINICC's move: give one object another label, which may be an unused one."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.criteria.built_in import Criterion
from annealkit.clustering.criteria.labelling import Labelling, relabel
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.subset import Subset
from annealkit.compiling import compiled
from annealkit.core.parts import ChainSummary
from annealkit.inputs.arrays import Integers, Records
from annealkit.random import Stream, below, uniform

Proposal = tuple[int, int, float]  # the object, its new label, and the cost after that

_NONE = -1  # no object, or no label
_OBJECT, _OLD_LABEL = range(2)  # the columns of the log
# Where a swap would do, and so would closing the object's cluster, neither is favoured.
_SWAP_SHARE = 0.5
# The cost now, the least so far, and the number of steps in the log.
_TALLY = np.dtype([("cost", "f8"), ("best", "f8"), ("steps", "i8")])


@compiled
class Relabel(NamedTuple):
    """The move, with the best labelling that it has met.

    Where one object cannot move without breaking a size limit, others move with it: a swap, or
    as many as it takes to open or close a cluster. Such steps are carried out and logged.
    """

    criterion: Criterion
    state: Labelling
    limits: Sizes
    tally: Records  # one record
    log: Integers  # a row for each step that awaits `accept` or `reject`
    best_labels: Integers
    # The objects that moved since the best, so that a new best is not a copy of all n labels.
    strayed: Subset

    @classmethod
    def at(cls, criterion: Criterion, state: Labelling, limits: Sizes, cost: float) -> Self:
        n = len(state.labels)
        tally = np.array([(cost, cost, 0)], _TALLY)
        # At most, one cluster of the least size closes and another opens.
        log = np.empty((2 * limits.least, 2), np.int64)
        best, strayed = state.labels.copy(), Subset.where(np.zeros(n, bool))
        return cls(criterion, state, limits, tally, log, best, strayed)

    def new_label(self, own: int, stream: Stream) -> int:
        """Draw any label but `own`. All unused labels together are as likely as one used label."""
        used, k = self.state.used.size[0], len(self.state.sizes)
        while True:
            fresh = used < k and below(stream, used + 1) == 0
            place = used + below(stream, k - used) if fresh else below(stream, used)
            if self.state.used.order[place] != own:
                return int(self.state.used.order[place])

    def propose(self, stream: Stream, threshold: float) -> tuple[float, Proposal]:
        state, limits = self.state, self.limits
        i = below(stream, len(state.labels))
        own = state.labels[i]
        label = self.new_label(own, stream)
        may_join = limits.least <= state.sizes[label] + 1 <= limits.most
        may_leave = state.sizes[own] > limits.least or (state.sizes[own] == 1 and self.may_close())
        if may_join and may_leave:
            change = self.criterion.change_of(state, i, label)
        else:
            change = self.move_together(i, label, stream)
        if math.isnan(change) or change == -math.inf:
            raise ValueError("the criterion's change is NaN or minus infinity")
        return change, (i, label, self.tally[0]["cost"] + change)

    def may_close(self) -> bool:
        return bool(self.state.used.size[0] > self.limits.fewest)

    def move_together(self, i: int, label: int, stream: Stream) -> float:
        """Give `i` the label, and move others until the limits hold. Return the change of cost."""
        state, least = self.state, self.limits.least
        own, size = state.labels[i], state.sizes[label]
        swap = size == self.limits.most or (
            size > 0 and (not self.may_close() or uniform(stream) < _SWAP_SHARE)
        )
        partner = self.member_of(label, stream) if swap else _NONE
        change = 0.0
        while True:
            tally = self.tally[0]
            self.log[tally["steps"], _OBJECT] = i
            self.log[tally["steps"], _OLD_LABEL] = state.labels[i]
            tally["steps"] += 1
            target = self.target_of(i, partner, own, label, stream)
            if target == _NONE:
                return math.inf
            change += self.criterion.change_of(state, i, target)
            relabel(state, i, target)
            if swap and i != partner:
                i = partner
            elif 0 < state.sizes[own] < least:  # too small now, so it closes
                i = self.member_of(own, stream)
            elif state.sizes[label] < least:  # newly opened, and still to be filled
                i = self.spare_object(own, stream)
                if i == _NONE:
                    return math.inf
            else:
                return change

    def target_of(self, i: int, partner: int, own: int, label: int, stream: Stream) -> int:
        """Where `i` goes: a swap's partner to `own`, others to `label` or else where there is room."""
        if i == partner:
            return own
        if partner != _NONE or self.state.sizes[label] < self.limits.most:
            return label
        used = self.state.used.size[0]
        first = below(stream, used)
        for place in range(first, first + used):
            other = self.state.used.order[place % used]
            if other != own and self.state.sizes[other] < self.limits.most:
                return int(other)
        return _NONE

    def member_of(self, label: int, stream: Stream) -> int:
        while True:
            i = below(stream, len(self.state.labels))
            if self.state.labels[i] == label:
                return i

    def spare_object(self, preferred: int, stream: Stream) -> int:
        """Draw an object from a cluster that is above the least size: `preferred`, if it is."""
        used = self.state.used.size[0]
        first = below(stream, used)
        for place in range(first - 1, first + used):
            label = preferred if place < first else self.state.used.order[place % used]
            if self.state.sizes[label] > self.limits.least:
                return self.member_of(label, stream)
        return _NONE

    def accept(self, proposal: Proposal) -> None:
        i, label, cost = proposal
        tally = self.tally[0]
        if tally["steps"] == 0:  # a lone move was only priced
            relabel(self.state, i, label)
        self.strayed.set_member(i, True)
        for step in range(1, tally["steps"]):  # the first step is i's
            self.strayed.set_member(self.log[step, _OBJECT], True)
        tally["cost"], tally["steps"] = cost, 0
        if cost < tally["best"]:
            for moved in self.strayed.order[: self.strayed.size[0]]:
                self.best_labels[moved] = self.state.labels[moved]
            tally["best"], self.strayed.size[0] = cost, 0

    def reject(self, proposal: Proposal) -> None:
        tally = self.tally[0]
        while tally["steps"]:
            tally["steps"] -= 1
            i, label = self.log[tally["steps"], _OBJECT], self.log[tally["steps"], _OLD_LABEL]
            if self.state.labels[i] != label:  # the last step may have found no target
                relabel(self.state, i, label)

    def adapt(self, chain: ChainSummary) -> float:
        return math.nan


class Unpriced(NamedTuple):
    """Stands in for the criterion in a move whose cost `Recomputed` supplies."""

    unit: float = 1.0

    def change_of(self, state: Labelling, i: int, label: int) -> float:
        return 0.0


class Recomputed(NamedTuple):
    """SINICC's move under a plain function, which sees only labellings within the size limits."""

    move: Relabel
    cost: Callable[[Integers], float]

    def propose(self, stream: Stream, threshold: float) -> tuple[float, Proposal]:
        change, (i, label, _) = self.move.propose(stream, threshold)
        if change == math.inf:
            return change, (i, label, change)
        labels = self.move.state.labels
        own, labels[i] = labels[i], label
        cost = self.cost(labels)
        labels[i] = own
        return cost - float(self.move.tally[0]["cost"]), (i, label, cost)

    def accept(self, proposal: Proposal) -> None:
        self.move.accept(proposal)

    def reject(self, proposal: Proposal) -> None:
        self.move.reject(proposal)

    def adapt(self, chain: ChainSummary) -> float:
        return math.nan
