"""Centre relocation: dissolve a cluster that is little missed, and restart it inside a costly one."""

import math
from typing import NamedTuple, Self

import numpy as np

from annealkit.arrays import Floats, Integers
from annealkit.clustering.relocation.clusters import (
    NONE,
    UNTRIED,
    Clusters,
    end_changes,
    find_neighbours,
    transfer,
)
from annealkit.clustering.relocation.repair import enqueue, repair_round, scan
from annealkit.clustering.square_error import squared_distance
from annealkit.compiling import compiled, piece
from annealkit.core.parts import ChainSummary
from annealkit.random import Stream, below, uniform

_MOST_ROUNDS = 60


@piece
def _promise(state: Clusters, label: int) -> float:
    return float(state.clusters[label]["error"] * state.clusters[label]["split_share"])


@piece
def _victim_and_host(state: Clusters, stream: Stream, near: float) -> tuple[int, int]:
    """Each is the most promising of a few drawn at random. Uniform choices waste most trials."""
    clusters, k = state.clusters, len(state.clusters)
    drawn = 1 + int(6 * uniform(stream) ** 2)
    victim, host = below(stream, k), NONE
    for _ in range(drawn - 1):
        other = below(stream, k)
        victim = other if clusters[other]["merge_cost"] < clusters[victim]["merge_cost"] else victim
    if uniform(stream) < near:
        return victim, state.neighbours[victim, 1 + below(stream, min(5, k - 1))]
    for _ in range(drawn):
        other = (victim + 1 + below(stream, k - 1)) % k
        host = other if host == NONE or _promise(state, other) > _promise(state, host) else host
    return victim, host


@piece
def _outlying_member(state: Clusters, label: int, stream: Stream) -> int:
    """Draw a member in proportion to its share of the cluster's error."""
    i, left = state.clusters[label]["first"], uniform(stream) * state.clusters[label]["error"]
    while True:
        member = state.members[i]
        left -= member["weight"] * squared_distance(state.rows, i, state.centres[0], label)
        if left < 0 or member["next"] == NONE:
            return int(i)
        i = member["next"]


@compiled
class Relocation(NamedTuple):
    """The move. Proposing carries it out, with its repair, and rejecting undoes it."""

    state: Clusters
    best_labels: Integers
    best_cost: Floats  # one number
    tolerance: float = 2e-5
    hope: float = 5.0
    near: float = 0.35
    unit: float = 0.0
    share: float = 0.02
    woken: int = 5
    ratio: float = 8.0
    hope0: float = 4.0

    @classmethod
    def at(cls, state: Clusters) -> Self:
        labels = state.members["label"].astype(np.int64)
        return cls(state, labels, state.tally["cost"].copy())

    def propose(self, stream: Stream, threshold: float) -> tuple[float, int]:
        state, tally = self.state, self.state.tally[0]
        before = tally["cost"]
        victim, host = _victim_and_host(state, stream, self.near)
        if state.clusters[victim]["merge_cost"] - self.ratio * _promise(state, host) > threshold:
            return math.inf, victim
        scan(state, victim, np.bool_(True))
        evicted, split, error = tally["cost"], state.clusters[host], state.clusters[host]["error"]
        apart = not split["touched"] or error < 1.15 * split["old_error"]
        if state.clusters[host]["size"] < 2 or state.clusters[victim]["size"]:
            return math.inf, victim
        transfer(state, _outlying_member(state, host, stream), victim, True)
        tally["newcomer"] = victim
        find_neighbours(state, victim)
        enqueue(state, host)
        for done in range(_MOST_ROUNDS):
            cost = tally["cost"]
            woken = repair_round(state, self.tolerance * self.unit, before + threshold, self.share, self.woken)
            if done == 0 and apart and error > 0:
                seen = (evicted - tally["cost"]) / error
                known = split["split_share"] if split["split_share"] != UNTRIED else 0.0
                split["split_share"] = max(known, seen)
            hope = self.hope * (cost - tally["cost"]) if done else self.hope0 * (evicted - tally["cost"])
            # Gains dwindle, so give up when a few more like the last would not be enough.
            if not woken or tally["cost"] - hope - before > threshold:
                break
        return tally["cost"] - before, victim

    def accept(self, proposal: int) -> None:
        state = self.state
        end_changes(state, np.bool_(True))
        if state.tally[0]["cost"] < self.best_cost[0]:
            self.best_cost[0] = state.tally[0]["cost"]
            for i in range(len(self.best_labels)):
                self.best_labels[i] = state.members[i]["label"]

    def reject(self, proposal: int) -> None:
        end_changes(self.state, np.bool_(False))

    def adapt(self, chain: ChainSummary) -> float:
        return math.nan
