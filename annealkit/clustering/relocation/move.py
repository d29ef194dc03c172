"""The steps of a trial under square error."""

import math
from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.relocation.changes import end_changes, transfer
from annealkit.clustering.relocation.clusters import NONE, NOW, UNTRIED, Clusters
from annealkit.clustering.relocation.neighbours import find_neighbours
from annealkit.clustering.relocation.repair import EVICT, OFFER, enqueue, repair_round, scan
from annealkit.clustering.square_error import squared_distance
from annealkit.clustering.trials import log_uniform
from annealkit.compiling import compiled, piece
from annealkit.compiling.lanes import LANES
from annealkit.inputs.arrays import Floats, Integers
from annealkit.random import Stream, below, uniform

# The most members of the host that compete to be the new centre. 4 and 16 did as well.
_MOST_DRAWS = 8
# A split's gain is remembered only if the victim's members raised the host's error by less than
# this factor. 1.075 and 1.3 did as well.
_MOST_SWELLING = 1.15
# The most neighbours that a shifted cluster queues for repair. It must stay below LANES, the length
# of their list. 5 and 15 did as well, and 5 saved 13% of the time on the digits.
_MOST_WOKEN = min(11, LANES - 1)
# A centre's shift is followed up only if it is worth this share of the unit. Half did as
# well, and double gave up to 0.05% more error.
_LEAST_GAIN = 1e-3


@piece
def _outlying_member(state: Clusters, label: int, stream: Stream) -> int:
    """Draw a few members by their shares of the cluster's error, and return the farthest.

    In many dimensions one draw would seldom find a small group that the cluster has swallowed.
    """
    step = state.clusters[label]["error"] / log_uniform(stream, _MOST_DRAWS)
    # The draws lie a step apart along the members' errors, laid end to end.
    i, to_next_draw = state.clusters[label]["first"], uniform(stream) * step
    chosen, farthest = i, 0.0
    while i != NONE:
        square = squared_distance(state.rows, i, state.centres[NOW], label)
        to_next_draw -= state.members[i]["weight"] * square
        if to_next_draw < 0:
            to_next_draw += step
            if square > farthest:
                chosen, farthest = i, square
        i = state.members[i]["next"]
    return int(chosen)


@piece
def _bisect(state: Clusters, host: int, victim: int, seed: int, stream: Stream) -> None:
    """Give the victim all the host's members that are nearer to `seed` than to another of them.

    In many dimensions, a split from one pattern only ever takes that pattern's own group.
    """
    rival = state.clusters[host]["first"]
    for _ in range(below(stream, state.clusters[host]["size"])):
        rival = state.members[rival]["next"]
    i, rows = state.clusters[host]["first"], state.rows
    while i != NONE:
        following = state.members[i]["next"]
        if squared_distance(rows, i, rows, seed) < squared_distance(rows, i, rows, rival):
            transfer(state, i, victim, forced=True)
        i = following


@piece
def _dissolve(state: Clusters, victim: int) -> None:
    """Send each member to its best neighbour, or all to one if that costs less.

    In many dimensions, members that go one by one are all drawn to a large, central cluster.
    """
    tally, partner = state.tally[0], state.clusters[victim]["partner"]
    cost_if_merged = tally["cost"] + state.clusters[victim]["merge_cost"]
    scan(state, victim, EVICT)
    if tally["cost"] > cost_if_merged and not state.clusters[victim]["size"]:
        for i in state.moved[: tally["moved"]]:
            if state.members[i]["label"] != partner:
                transfer(state, i, partner, forced=True)


@compiled
class Relocating(NamedTuple):
    """A partition as trials.py wants it. Its work is counted in patterns scanned."""

    state: Clusters
    unit: float  # of cost: about what one relocation can gain or lose
    host_error: Floats  # one number: before this trial's split, or 0 if that tells nothing
    best_labels: Integers
    bisected_share: float  # of the trials

    @classmethod
    def at(cls, state: Clusters, bisected_share: float = 0.0) -> Self:
        """Start from a settled partition."""
        clusters = state.clusters
        mean_error = state.tally["cost"][0] / len(clusters)
        median_merge_cost = np.sort(clusters["merge_cost"])[len(clusters) // 2]
        labels = state.members["label"].astype(np.int64)
        return cls(
            state, float(min(mean_error, median_merge_cost)), np.zeros(1), labels, bisected_share
        )

    def label_count(self) -> int:
        return len(self.state.clusters)

    def cost(self) -> float:
        return float(self.state.tally[0]["cost"])

    def removal_cost(self, label: int) -> float:
        return float(self.state.clusters[label]["merge_cost"])

    def promise(self, label: int) -> float:
        cluster = self.state.clusters[label]
        return float(cluster["error"] * cluster["split_share"])

    def neighbour(self, label: int, rank: int) -> int:
        return int(self.state.neighbours[label, 1 + rank])

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        state = self.state
        _dissolve(state, victim)
        hosting, cost = state.clusters[host], self.cost()
        if hosting["size"] < 2 or state.clusters[victim]["size"]:
            return math.inf
        # A host that took much of the victim would only give it back, which says nothing of a split.
        swollen = hosting["touched"] and hosting["error"] >= _MOST_SWELLING * hosting["old_error"]
        self.host_error[0] = 0.0 if swollen else hosting["error"]

        seed = _outlying_member(state, host, stream)
        transfer(state, seed, victim, forced=True)
        if self.bisected_share > 0 and uniform(stream) < self.bisected_share:
            _bisect(state, host, victim, seed, stream)
        state.tally[0]["newcomer"] = victim
        find_neighbours(state, victim)
        # A split from one pattern is rough. Let it find its direction before it is judged.
        scan(state, host, OFFER)
        scan(state, victim, OFFER)
        enqueue(state, host)
        return cost

    def repair(self, goal: float) -> bool:
        # In more dimensions, more clusters share a border: 2d in a cubic grid.
        woken = min(2 * self.state.rows.shape[1] + 1, _MOST_WOKEN)
        return repair_round(self.state, _LEAST_GAIN * self.unit, goal, woken) > 0

    def note_split(self, host: int, gain: float) -> None:
        if self.host_error[0] > 0:
            hosting = self.state.clusters[host]
            known = hosting["split_share"] if hosting["split_share"] != UNTRIED else 0.0
            hosting["split_share"] = max(known, gain / self.host_error[0])

    def take_work(self) -> float:
        tally = self.state.tally[0]
        scanned, tally["scanned"] = tally["scanned"], 0
        return float(scanned)

    def end_trial(self, keep: bool) -> None:
        end_changes(self.state, keep)

    def remember(self) -> None:
        for i in range(len(self.best_labels)):
            self.best_labels[i] = self.state.members[i]["label"]
