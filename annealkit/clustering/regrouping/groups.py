"""A labelling whose clusters can be walked through, changed, and changed back."""

from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.criteria.built_in import Criterion
from annealkit.clustering.criteria.labelling import Labelling, relabel
from annealkit.clustering.sizes import Sizes
from annealkit.compiling import compiled
from annealkit.inputs.arrays import Floats, Integers, Records

NONE = -1  # no object, or no label
NEIGHBOURS = 8  # the other clusters that a cluster's members are offered to

_MEMBER = np.dtype([("next", "i8"), ("previous", "i8"), ("old_label", "i8")])
_CLUSTER = np.dtype(
    [
        ("first", "i8"),  # the head of its list of members
        ("removal_cost", "f8"),
        ("promise", "f8"),  # what a split was seen to save; infinite until one is tried
        ("turnover", "i8"),  # the members that came or went since those two were judged
        ("queued", "i8"),  # whether it awaits repair
        ("partner", "i8"),  # in a scan, its member that would best move to the scanned cluster
        ("partner_change", "f8"),
        ("nearness", "f8"),  # in a survey, the least change of any move to it
    ]
)
_TALLY = np.dtype(
    [
        ("cost", "f8"),
        ("old_cost", "f8"),  # before the logged moves
        ("moved", "i8"),  # the length in use of `Groups.moved`
        ("newcomer", "i8"),  # the cluster just relocated, unknown as yet to its new neighbours
        ("work", "i8"),  # changes priced
    ]
)


@compiled
class Groups(NamedTuple):
    """Its sizes are within the limits after each move, except between the two halves of a swap."""

    criterion: Criterion
    state: Labelling
    limits: Sizes
    members: Records  # (n,): a linked list for each cluster
    clusters: Records  # (k,)
    neighbours: Integers  # (k, at most NEIGHBOURS)
    moved: Integers  # the log's objects
    tally: Records  # one record

    @classmethod
    def of(
        cls,
        criterion: Criterion,
        rows: Floats,
        labels: Integers,
        k: int,
        limits: Sizes,
        cost: float,
    ) -> Self:
        members, clusters = np.full(len(labels), NONE, _MEMBER), np.zeros(k, _CLUSTER)
        order = np.argsort(labels, kind="stable")
        together = labels[order[:-1]] == labels[order[1:]]
        before, after = order[:-1][together], order[1:][together]
        members["next"][before], members["previous"][after] = after, before
        heads = np.flatnonzero(members["previous"] == NONE)
        clusters["first"], clusters["promise"] = NONE, np.inf
        clusters["first"][labels[heads]] = heads
        neighbours = (np.arange(k)[:, None] + 1 + np.arange(min(NEIGHBOURS, k - 1))) % k
        tally = np.array([(cost, cost, 0, NONE, 0)], _TALLY)
        state, moved = Labelling.of(rows, labels, k), np.empty(len(labels), np.int64)
        return cls(criterion, state, limits, members, clusters, neighbours, moved, tally)

    def change_of(self, i: int, label: int) -> float:
        self.tally[0]["work"] += 1
        change = self.criterion.change_of(self.state, i, label)
        if not change > -np.inf:
            raise ValueError("the criterion's change is NaN or minus infinity")
        return change

    def may_join(self, label: int) -> bool:
        return bool(self.limits.least <= self.state.sizes[label] + 1 <= self.limits.most)

    def may_leave(self, label: int) -> bool:
        size, may_close = self.state.sizes[label], self.state.used.size[0] > self.limits.fewest
        return bool(size > self.limits.least or (size == 1 and may_close))

    def move(self, i: int, label: int, change: float) -> None:
        """Carry out a move whose change of cost is known, and log it."""
        own, tally = self.state.labels[i], self.tally[0]
        if self.members[i]["old_label"] == NONE:
            self.members[i]["old_label"], self.moved[tally["moved"]] = own, i
            tally["moved"] += 1
        tally["cost"] += change
        self.relink(i, label)

    def relink(self, i: int, label: int) -> None:
        member, members = self.members[i], self.members
        if member["previous"] == NONE:
            self.clusters[self.state.labels[i]]["first"] = member["next"]
        else:
            members[member["previous"]]["next"] = member["next"]
        if member["next"] != NONE:
            members[member["next"]]["previous"] = member["previous"]
        member["previous"], member["next"] = NONE, self.clusters[label]["first"]
        if member["next"] != NONE:
            members[member["next"]]["previous"] = i
        self.clusters[label]["first"] = i
        relabel(self.state, i, label)
