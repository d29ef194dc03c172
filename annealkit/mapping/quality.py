"""How good a finished map is: Kruskal's stress-1, and each point's share of the map's own stress."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from annealkit.compiling import kernel
from annealkit.compiling.threads import pieces
from annealkit.inputs.arrays import Floats, Integers, Standardiser
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.inputs.parameters import Stress
from annealkit.mapping.monotone import Curve, Ranking, Regression
from annealkit.mapping.pair_lists import Pairs
from annealkit.mapping.stress import kind_of, misfit, pair_weight, weight_at

JUDGED_IN_FULL = 2_000  # objects. Sorting their pairs takes about a fifth of a second
_MOST_PAIRS = JUDGED_IN_FULL * (JUDGED_IN_FULL - 1) // 2
# With more rows of features, each is compared with the others of a random group of this size.
_GROUP = 200


class Quality:
    """Nothing is judged until it is asked for. Until then a matrix is kept, or a sample of its pairs."""

    def __init__(
        self, source: Features | Matrix, embedding: Floats, stress: Stress, value: float
    ) -> None:
        """`value` is that of the `stress` by which the map was fitted."""
        self._points, self._stress, self._value = embedding / source.scale, stress, value
        self._rounding = source.rounding
        self._source: Features | Matrix | Pairs = source
        if isinstance(source, Matrix) and len(source) > JUDGED_IN_FULL:
            self._source = Pairs.of(source, _MOST_PAIRS)

    @property
    def kruskal_stress(self) -> float:
        return self._value if self._stress == "ordinal" else self._judged[0]

    @property
    def shares(self) -> Floats:
        """They add up to 1, unless the stress is 0."""
        return self._judged[1]

    @property
    def curve(self) -> Curve:
        """In the units of the source."""
        return self._judged[2]

    @cached_property
    def _judged(self) -> tuple[float, Floats, Curve]:
        judged = self._judge()
        del self._source  # up to 50 MB, which a pickle would carry along
        return judged

    def _judge(self) -> tuple[float, Floats, Curve]:
        n, kind, ordinal = len(self._points), kind_of(self._stress), self._stress == "ordinal"
        sums, kept = np.zeros(n), []
        for pairs, step in self._batches():
            if not ordinal:
                _add_misfits(kind, pairs, pairs.distances(self._points), sums)
            kept.append(pairs if step == 1 else pairs.take(np.arange(0, len(pairs.first), step)))
        ranking = Ranking.of(Pairs.joined(kept), self._rounding)
        fitted: Regression = ranking.regress(self._points)
        if ordinal:
            _add_misfits(
                kind, ranking.pairs._replace(targets=fitted.disparities), fitted.distances, sums
            )
        return fitted.stress, sums / (sums.sum() or 1), ranking.curve(fitted.disparities)

    def _batches(self) -> Iterator[tuple[Pairs, int]]:
        """Pairs, and the step at which to take some of them for the regression."""
        source, n = self._source, len(self._points)
        if isinstance(source, Features) and (n <= JUDGED_IN_FULL or self._stress == "ordinal"):
            source = source.matrix()
        if not isinstance(source, Features):
            yield source if isinstance(source, Pairs) else Pairs.of(source, _MOST_PAIRS), 1
            return
        order: Integers = np.random.default_rng(0).permutation(n)
        size = max(_GROUP, 2 * _MOST_PAIRS // n)
        for start, stop in pieces(n, size):
            group = order[start:stop]
            yield Pairs.among(group, source.among(group)), max(n * size // (2 * _MOST_PAIRS), 1)


def kruskal_stress(patterns: Floats, embedding: Floats) -> float:
    """Kruskal's stress-1 of any map of Euclidean patterns.

    >>> line = np.arange(5.0)[:, None]
    >>> kruskal_stress(line, 100 * line)
    0.0
    """
    features = Features.of(patterns)
    if not np.ptp(embedding, axis=0).any():  # which has no size, and keeps no order
        return 1.0
    points = Standardiser.of(embedding).apply(embedding) * features.scale
    return Quality(features, points, "raw", math.nan).kruskal_stress


def rehearse_quality() -> None:
    """Use the kernels that judge a map, for `compiling_ahead`."""
    _ = Quality(Matrix.of(np.ones(3)), np.eye(3), "sammon", 0).shares


@kernel
def _add_misfits(kind: int, pairs: Pairs, distances: Floats, sums: Floats) -> None:
    for pair in range(len(distances)):
        target = pairs.targets[pair]
        weight = weight_at(pairs.weights, pair) * pair_weight(kind, target)
        term = weight * misfit(kind, target, distances[pair])
        sums[pairs.first[pair]] += term
        sums[pairs.second[pair]] += term
