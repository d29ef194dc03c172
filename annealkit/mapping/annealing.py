"""Mapping by simulated annealing, as in Klein (1987, §2.2)."""

from dataclasses import dataclass

import numpy as np

from annealkit.core.annealing import Annealing, anneal
from annealkit.core.metropolis import Metropolis
from annealkit.core.schedules import AartsVanLaarhoven
from annealkit.mapping.pairs import FewPatterns, Map, Pairs
from annealkit.mapping.point_shift import PointShift
from annealkit.parameters import Count, Positive, Seed, Share, checked
from annealkit.random import new_stream


@dataclass(frozen=True)
class AnnealedMap(Annealing, Map):
    """The last map of an annealing, with its trace."""


@checked
def anneal_map(
    patterns: FewPatterns,
    *,
    delta: Positive,
    epsilon: Positive,
    chain_length: Count,
    window: Positive = 10.0,
    first_move: Positive = 0.05,
    shrink: Share = 0.9,
    max_proposals: Count = 20_000,
    seed: Seed = None,
) -> AnnealedMap:
    """Map the rows of an (n, d) array to the plane, minimising the thesis's stress (eq. 1).

    A smaller `delta` cools more slowly, and a smaller `epsilon` stops later. A chain ends with
    `chain_length` accepted moves; one that takes `max_proposals` ends the run as frozen. Points
    start in a square of side `window`. Moves start at `first_move` times that side, and are
    multiplied by `shrink` after each chain that rejects most of them.
    """
    pairs = Pairs.of(patterns)
    generator = np.random.default_rng(seed)
    points = pairs.random_points(generator, window)
    run = anneal(
        PointShift.at(pairs, points, first_move * window, shrink),
        Metropolis(0, chain_length, max_proposals),
        AartsVanLaarhoven(delta, epsilon),
        pairs.stress(pairs.embedding(points)),
        new_stream(generator),
    )
    embedding = pairs.embedding(points)
    return AnnealedMap(embedding, pairs.stress(embedding), **vars(run))
