"""The steps of a trial, for a criterion that can only price one object's move."""

import math
from typing import NamedTuple

from annealkit.clustering.regrouping.groups import NONE, Groups
from annealkit.clustering.regrouping.repair import best_label, scan, survey
from annealkit.clustering.trials import log_uniform
from annealkit.compiling import compiled, piece, routine
from annealkit.inputs.arrays import Integers
from annealkit.random import Stream, below

_MOST_DRAWS = 8  # members of the host that compete to start an unused cluster
_WOKEN = 3  # of the host's neighbours, whose members may now prefer one of its halves
_STALE = 0.15  # a cluster with this turnover, as a share of its size, is judged afresh


@routine
def _evict(groups: Groups, i: int, kept: int) -> bool:
    """Send `i`, and those after it in its list, each to its best cluster, until `kept` are left."""
    while i != NONE and groups.state.sizes[groups.state.labels[i]] > kept:
        following = groups.members[i]["next"]
        label, change = best_label(groups, i, everywhere=True, free=True, opens=False)
        if label == NONE:
            return False
        groups.move(i, label, change)
        groups.clusters[label]["queued"] = 1
        i = following
    return True


@piece
def _seed(groups: Groups, victim: int, host: int, stream: Stream) -> bool:
    """Move one of the host's members to the victim: the best of a few, if that is empty."""
    size = groups.state.sizes[host]
    draws = log_uniform(stream, _MOST_DRAWS) if groups.state.sizes[victim] == 0 else 1
    step = max(size // draws, 1)
    i, skipped, chosen, least = groups.clusters[host]["first"], below(stream, step), NONE, math.inf
    while i != NONE:
        if skipped == 0:
            skipped, change = step, groups.change_of(i, victim)
            if change < least:
                chosen, least = i, change
        i, skipped = groups.members[i]["next"], skipped - 1
    if chosen != NONE:
        groups.move(chosen, victim, least)
    return chosen != NONE


@compiled
class Regrouping(NamedTuple):
    """A labelling as trials.py wants it. Its work is counted in changes priced."""

    groups: Groups
    swaps: bool  # whether a size limit could call for them
    least_gain: float  # of a move: less may be rounding
    best_labels: Integers

    def label_count(self) -> int:
        return len(self.groups.clusters)

    def cost(self) -> float:
        return float(self.groups.tally[0]["cost"])

    def removal_cost(self, label: int) -> float:
        return float(self.groups.clusters[label]["removal_cost"])

    def promise(self, label: int) -> float:
        large = self.groups.state.sizes[label] >= 2 * self.groups.limits.least
        return float(self.groups.clusters[label]["promise"]) if large else 0.0

    def neighbour(self, label: int, rank: int) -> int:
        return int(self.groups.neighbours[label, rank])

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        """The victim's last members go only once its new ones have come, so the limits hold."""
        groups, least = self.groups, self.groups.limits.least
        sizes, before = groups.state.sizes, self.cost()
        if not _evict(groups, groups.clusters[victim]["first"], least):
            return math.inf
        last, old = groups.clusters[victim]["first"], sizes[victim]
        if old == 1 and groups.may_leave(victim):
            label, change = best_label(groups, last, everywhere=True, free=True, opens=False)
            if self.cost() + change < before - self.least_gain:  # it is better gone
                groups.move(last, label, change)
                return self.cost()
        if sizes[host] < 2 * least or old + least > groups.limits.most:
            return math.inf
        dissolved = self.cost()
        for _ in range(least):
            if not _seed(groups, victim, host, stream):
                return math.inf
        if not _evict(groups, last, least):
            return math.inf
        groups.tally[0]["newcomer"] = victim
        # A split from one object is rough. Let it find its direction before it is judged.
        for label in (host, victim, host):
            scan(groups, label, label == victim, self.swaps, self.least_gain)
        for rank in range(groups.neighbours.shape[1]):
            groups.clusters[groups.neighbours[host, rank]]["queued"] |= rank < _WOKEN
        return dissolved

    def repair(self, goal: float) -> bool:
        return self.scan_queued(False)

    def scan_queued(self, everywhere: bool) -> bool:
        groups, before = self.groups, self.cost()
        for label in range(len(groups.clusters)):
            if groups.clusters[label]["queued"]:
                groups.clusters[label]["queued"] = 0
                unlisted = everywhere or label == groups.tally[0]["newcomer"]
                scan(groups, label, unlisted, self.swaps, self.least_gain)
        return self.cost() < before

    def note_split(self, host: int, gain: float) -> None:
        cluster = self.groups.clusters[host]
        known = cluster["promise"] if cluster["promise"] < math.inf else 0.0
        cluster["promise"] = max(known, gain)

    def take_work(self) -> float:
        tally = self.groups.tally[0]
        work, tally["work"] = tally["work"], 0
        return float(work)

    def end_trial(self, keep: bool) -> None:
        _end_trial(self.groups, keep)

    def remember(self) -> None:
        for i in range(len(self.best_labels)):
            self.best_labels[i] = self.groups.state.labels[i]


@routine
def _end_trial(groups: Groups, keep: bool) -> None:
    tally = groups.tally[0]
    for i in groups.moved[: tally["moved"]]:
        old, groups.members[i]["old_label"] = groups.members[i]["old_label"], NONE
        if old != groups.state.labels[i]:
            if keep:
                groups.clusters[old]["turnover"] += 1
                groups.clusters[groups.state.labels[i]]["turnover"] += 1
            else:
                groups.relink(i, old)
    tally["cost"] = tally["old_cost"] = tally["cost"] if keep else tally["old_cost"]
    tally["moved"], tally["newcomer"] = 0, NONE
    for label in range(len(groups.clusters)):
        cluster = groups.clusters[label]
        cluster["queued"] = 0
        if cluster["turnover"] > _STALE * groups.state.sizes[label]:
            cluster["turnover"], cluster["promise"] = 0, math.inf
            survey(groups, label)
