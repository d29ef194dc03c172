"""The search where all pairs are too many.

Each round anneals on a sample of the objects, with some of them as candidates. Then all objects
join, and each medoid is shifted to the best member of its cluster.
"""

import math
from dataclasses import dataclass

import numpy as np

from annealkit.clustering.medoids.centres import Contest, members_of
from annealkit.clustering.medoids.costs import MOST, Costs, blank
from annealkit.clustering.medoids.search import anneal_medoids, no_run, spread_start
from annealkit.clustering.medoids.serving import Served
from annealkit.clustering.medoids.sources import Source, strips
from annealkit.core.annealing import Annealing
from annealkit.inputs.arrays import Floats, Integers
from annealkit.inputs.parameters import Callback
from annealkit.random import new_stream

PAIRS = 36_000_000  # of objects and candidates that are held at once: 144 MB for each layout
# More candidates leave room for fewer objects.
_CANDIDATES_FOR_EACH_CLUSTER, _FEWEST_CANDIDATES = 12, 600
# At effort 1, where a round that gains nothing is the last. On four sets of 11,000 to 14,000 rows,
# two rounds cost up to 0.08% more.
_ROUNDS = 3
_LATER_EFFORT = 0.5  # of the first round's, since the later ones start from a good result
# Shifting ends with a sweep that gains less than this share, or after so many, to bound its time.
_LEAST_GAIN, _MOST_SWEEPS = 1e-4, 6


@dataclass(frozen=True)
class Sampling:
    """A search that never holds all pairs."""

    source: Source
    generator: np.random.Generator

    def search(
        self, k: int, start: Integers | None, effort: float, report: Callback
    ) -> tuple[Integers, Annealing]:
        """Return k medoids, which cost no more than `start`, and the last round's run."""
        n, stream = len(self.source), new_stream(self.generator)
        drawn = self.generator.choice(n, k, replace=False) if start is None else start
        best, run = Served.by(self.source, drawn), no_run()
        m = min(max(_CANDIDATES_FOR_EACH_CLUSTER * k, _FEWEST_CANDIDATES, PAIRS // n), n)
        m = min(m, max(math.isqrt(PAIRS), 2 * k))
        rounds = math.ceil(_ROUNDS * math.sqrt(effort))
        runners_up, fruitless = np.empty(0, np.int64), 0
        for done in range(rounds):
            if best.cost == 0 or fruitless >= rounds / _ROUNDS:
                break
            chances = 1 / n + best.first / best.cost  # so that a few far objects are not missed
            candidates = self._candidates(np.append(best.medoids, runners_up), chances, m)
            costs = self._costs(candidates, chances)
            begin = np.arange(k) if done or start is not None else spread_start(costs, k, stream)

            def on_pause(share: float, done: int = done) -> None:
                report((done + share) / rounds)

            its_effort = min(effort, math.sqrt(effort)) * (_LATER_EFFORT if done else 1)
            found, run = anneal_medoids(costs, begin, its_effort, stream, on_pause)
            del costs
            served, runners_up = self._shifted(candidates[found], m // (3 * k))
            fruitless = (
                0 if served.cost < best.cost * (1 - _LEAST_GAIN) or not done else fruitless + 1
            )
            best = served if served.cost < best.cost else best
        return best.medoids, run

    def _candidates(self, favoured: Integers, chances: Floats, m: int) -> Integers:
        """The favoured objects, in their order, and others at random."""
        drawn = self.generator.choice(len(chances), m, replace=False, p=chances / chances.sum())
        listed = np.append(favoured, drawn)
        return listed[np.sort(np.unique(listed, return_index=True)[1])[:m]]

    def _costs(self, candidates: Integers, chances: Floats) -> Costs:
        """For a sample of the objects, each weighted by the number that it stands for."""
        n, m = len(chances), len(candidates)
        size = max(PAIRS // m, m)
        chances = np.ones(n) if size >= n else np.minimum(chances * size / chances.sum(), 1)
        chances[candidates] = 1
        objects = np.flatnonzero(self.generator.random(n) < chances)
        by_object, by_candidate = blank(len(objects), m), blank(m, len(objects))
        for strip in strips(len(objects), m):
            values = self.source.between(objects[strip], candidates)
            values /= chances[objects[strip], None]
            by_object[strip, :m] = np.minimum(values, MOST, out=values)
            by_candidate[:, strip] = by_object[strip, :m].T
        return Costs(by_candidate, by_object, objects.searchsorted(candidates))

    def _shifted(self, medoids: Integers, listed: int) -> tuple[Served, Integers]:
        """Shift all medoids at once while that gains. Also list each cluster's best members."""
        served, k = Served.by(self.source, medoids), len(medoids)
        for _ in range(_MOST_SWEEPS):
            members, near = members_of(served.labels, k), members_of(served.next_labels, k)
            ranked = [self._ranked(served, j, members[j], near[j], listed) for j in range(k)]
            shifted = Served.by(self.source, np.array([best[0] for best in ranked]))
            gain = served.cost - shifted.cost
            served = shifted if gain > 0 else served
            if gain <= _LEAST_GAIN * served.cost:
                break
        return served, np.concatenate(ranked)

    def _ranked(
        self, served: Served, label: int, members: Integers, near: Integers, listed: int
    ) -> Integers:
        """The best members to serve a cluster, and the objects `near` it, for which it comes next."""
        judges = np.union1d(members, near)
        own = served.labels[judges] == label
        elsewhere = np.where(own, served.second[judges], served.first[judges])
        contest = Contest(self.source, judges, elsewhere)
        ranked = contest.ranked(served.medoids[label], members, self.generator)
        # In many dimensions the early heats are a lottery, and nearness to the medoid says more.
        central = members[np.argsort(served.first[members])]
        return np.append(ranked[: max(listed, 1)], central[:listed])
