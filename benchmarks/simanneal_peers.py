"""The same moves for the simanneal package, each with an incremental NumPy cost."""

import random
import signal
from typing import Any

import numpy as np
from scipy.spatial.distance import pdist, squareform
from simanneal import Annealer

from annealkit.arrays import Floats
from benchmarks.scorecard import timed


class Peer(Annealer):
    """simanneal undoes a rejected move by copying the state, so that is kept to one array."""

    copy_strategy = "method"
    updates = 0
    steps = 30_000
    state: Any

    def energy(self) -> float:
        return 0.0  # only changes of cost matter

    def proposals_per_second(self, hot: float, cold: float) -> float:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # simanneal takes it over
        self.Tmax, self.Tmin = hot, cold
        return self.steps / timed(self.anneal)[1]


class MappingPeer(Peer):
    def __init__(self, patterns: Floats) -> None:
        super().__init__(np.random.default_rng(0).uniform(0, 10, (2, len(patterns))))
        self.targets = squareform(pdist(patterns))
        self.weights = squareform(1 / pdist(patterns) / np.sqrt(pdist(patterns).sum()))

    def move(self) -> float:
        x, y = self.state
        i = random.randrange(len(x))
        before = np.abs(self.targets[i] - np.hypot(x - x[i], y - y[i]))
        x[i] += random.uniform(-0.5, 0.5)
        y[i] += random.uniform(-0.5, 0.5)
        after = np.abs(self.targets[i] - np.hypot(x - x[i], y - y[i]))
        return float(self.weights[i] @ (after - before))


class ClusteringPeer(Peer):
    """Its state is the labels, then the clusters' sizes, then their sums."""

    def __init__(self, patterns: Floats, k: int) -> None:
        labels = np.arange(len(patterns)) % k
        sums = [patterns[labels == cluster].sum(axis=0) for cluster in range(k)]
        super().__init__(np.concatenate([labels, np.bincount(labels), *sums]))
        self.patterns, self.k = patterns, k

    def move(self) -> float:
        n, k, state = len(self.patterns), self.k, self.state
        i = random.randrange(n)
        own = int(state[i])
        other = (own + random.randrange(1, k)) % k
        leaving, joining = state[n + own], state[n + other]
        if leaving == 1:
            return 0.0
        point, sums = self.patterns[i], state[n + k :].reshape(k, -1)
        loss, gain = point - sums[own] / leaving, point - sums[other] / joining
        state[i], state[n + own], state[n + other] = other, leaving - 1, joining + 1
        sums[own] -= point
        sums[other] += point
        return float(
            joining / (joining + 1) * (gain @ gain) - leaving / (leaving - 1) * (loss @ loss)
        )
