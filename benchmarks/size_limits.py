"""Square error under limits on sizes, beside k-means-constrained. No set here was used for tuning."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from k_means_constrained import KMeansConstrained
from scipy.stats import gmean
from sklearn import datasets

from annealkit import CriterionClustering
from annealkit.inputs.arrays import Floats, Integers
from benchmarks.datasets import from_folder, heavy_tails, mixture, standardised
from benchmarks.scorecard import Scorecard, timed

_SEEDS = 5  # of ours, whose means are shown. The peer runs once, with its ten starts
_IN_FOLDER = {
    "gr666": (18, 37, 37),
    "pcb3038": (40, 65, 85),
    "s4": (15, 333, 334),
    "pendigit": (10, 1000, 1200),
}


class Case(NamedTuple):
    """Exactly k clusters, of `least` to `most` rows."""

    name: str
    patterns: Floats
    k: int
    least: int
    most: int

    def __str__(self) -> str:
        (n, axes), sizes = self.patterns.shape, f"{self.least} to {self.most}"
        if self.least == self.most:
            sizes = str(self.least)
        elif self.least == 1 or self.most == n:
            sizes = f"≤ {self.most}" if self.least == 1 else f"≥ {self.least}"
        return f"{self.name}, {n:,} × {axes}, k = {self.k}, sizes {sizes}"

    def ours(self, seed: int) -> Integers:
        model = CriterionClustering(
            "square_error",
            self.k,
            min_clusters=self.k,
            min_size=self.least,
            max_size=self.most,
            random_state=seed,
        )
        return model.fit(self.patterns).labels_

    def peers(self) -> Integers:
        model = KMeansConstrained(self.k, self.least, self.most, n_init=10, random_state=0)
        return np.asarray(model.fit(self.patterns).labels_)

    def error(self, labels: Integers) -> float:
        parts = [self.patterns[labels == label] for label in range(self.k)]
        if not all(self.least <= len(part) <= self.most for part in parts):
            raise RuntimeError(f"{self}: a limit is broken")
        return float(sum(len(part) * part.var(axis=0).sum() for part in parts))


def cases(card: Scorecard) -> Iterator[Case]:
    generator, digits = np.random.default_rng(31), datasets.load_digits().data
    yield Case("uniform", generator.random((200, 2)), 20, 10, 10)
    yield Case("mixture", mixture(200, 8, 5, seed=32), 5, 30, 50)
    yield Case("diabetes", standardised(datasets.load_diabetes().data), 13, 34, 34)
    yield Case("mixture", mixture(1000, 32, 15, 1, seed=33), 15, 1, 75)
    yield Case("uniform", generator.random((1500, 4)), 100, 15, 15)
    yield Case("digits", digits, 10, 170, 190)
    yield Case("digits", digits[:1780], 20, 89, 89)
    yield Case("digits", digits, 40, 40, len(digits))
    yield Case("uniform", generator.random((2000, 2)), 20, 80, 120)
    yield Case("uniform", generator.random((2000, 2)), 50, 40, 40)
    yield Case("heavy tails", heavy_tails(2000, 8, seed=34), 12, 100, 2000)
    yield Case("mixture", mixture(3000, 10, 30, 4, seed=35), 30, 100, 100)
    yield Case("mixture", mixture(3000, 16, 25, seed=36), 25, 1, 140)
    yield Case("mixture", mixture(10_000, 6, 8, seed=37), 5, 2000, 2000)
    yield Case("mixture", mixture(10_000, 2, 30, 8, seed=38), 25, 320, 480)
    for name, limits in _IN_FOLDER.items():
        if (patterns := from_folder(card.data, name)) is not None:
            yield Case(name, patterns, *limits)


def measure(card: Scorecard) -> None:
    Case("to compile", mixture(100, 2, 2), 20, 5, 5).ours(0)
    rows = []
    for case in cases(card):
        labels, peers_seconds = timed(case.peers)
        fits = [timed(case.ours, seed) for seed in range(_SEEDS)]
        gaps = [100 * (case.error(ours) / case.error(labels) - 1) for ours, _ in fits]
        seconds = float(np.mean([seconds for _, seconds in fits]))
        gap, speed = float(np.mean(gaps)), peers_seconds / seconds
        times = {"ms": 1000 * seconds, "peer, s": peers_seconds, "× faster": speed}
        rows.append({"case": str(case), "% above": gap, "worst seed": max(gaps)} | times)
        card.at_most(f"{case}: % above the peer", gap, 0.1 if len(case.patterns) > 200 else 0.3)
        card.at_least(f"{case}: × the peer", speed, 5)
    table = pd.DataFrame(rows)
    card.table("size_limits", table)
    card.at_most("size limits: mean % above the peer", table["% above"].mean(), 0)
    card.at_least("size limits: × the peer, geometric mean", gmean(table["× faster"]), 20)

    for case in (
        Case("uniform", np.random.default_rng(39).random((100_000, 2)), 100, 1000, 1000),
        Case("mixture", mixture(100_000, 16, 80, seed=40), 100, 800, 1200),
        Case("mixture", mixture(100_000, 64, 80, 1, seed=41), 100, 1000, 1000),
    ):
        labels, seconds = timed(case.ours, 0)
        case.error(labels)  # checks the limits
        card.at_most(f"{case}: seconds", seconds, 10)
