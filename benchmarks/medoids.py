"""Medoids beside FasterPAM and beside proved optima, on one thread. Every cost is recomputed here."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from kmedoids import fasterpam
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform
from scipy.stats import gmean
from sklearn import datasets

from annealkit.clustering.medoids.fitting import fit_medoids
from annealkit.clustering.sizes import Sizes
from annealkit.inputs.arrays import Floats, Integers
from benchmarks.datasets import from_folder, heavy_tails, mixture, standardised
from benchmarks.scorecard import Scorecard, command_cost, timed

_STARTS, _SEEDS = 10, 5
_IN_FOLDER = {
    "gr202": ("euclidean", 10),
    "u1060": ("euclidean", 50),
    "pcb3038": ("cityblock", 100),
    "s4": ("euclidean", 15),
    "page": ("canberra", 8),
}
_MANY_ROWS = """
import sys, numpy
from annealkit.clustering.medoids.fitting import fit_medoids
from annealkit.clustering.sizes import Sizes
rows = numpy.load(sys.argv[1])
fit_medoids(rows, "cityblock", int(sys.argv[2]), Sizes(1, len(rows), 1), seed=0)
"""


def cases(card: Scorecard) -> Iterator[tuple[str, Floats, str, int]]:
    """Yield (name, rows, metric, k). None was used for tuning."""
    generator, digits = np.random.default_rng(31), datasets.load_digits().data
    yield "uniform", generator.random((200, 2)), "euclidean", 5
    yield "mixture", mixture(200, 4, 10, seed=32), "cityblock", 20
    yield "diabetes", standardised(datasets.load_diabetes().data), "chebyshev", 40
    yield "breast cancer", standardised(datasets.load_breast_cancer().data), "correlation", 5
    yield "binary", (generator.random((1500, 40)) < 0.2).astype(float), "jaccard", 25
    yield "digits", digits, "euclidean", 10
    yield "digits", digits, "braycurtis", 100
    yield "heavy tails", heavy_tails(2500, 8, seed=33), "sqeuclidean", 30
    yield "swiss roll", datasets.make_swiss_roll(3000, noise=0.3, random_state=2)[0], "euclidean", 6
    yield "mixture", mixture(5000, 32, 40, 0.7, seed=34), "cosine", 60
    yield "mixture", mixture(10_000, 5, 30, seed=35), "euclidean", 20
    for name, (metric, k) in _IN_FOLDER.items():
        if (rows := from_folder(card.data, name)) is not None:
            yield name, rows, metric, k


def medoids_of(
    data: Floats, k: int, seed: int, metric: str = "precomputed", effort: float = 1
) -> Integers:
    return fit_medoids(data, metric, k, Sizes(1, len(data), 1), effort=effort, seed=seed).medoids


def cost_of(medoids: Integers, matrix: Floats) -> float:
    return float(matrix[medoids].min(axis=0).sum())


def measure(card: Scorecard) -> None:
    for metric in ("precomputed", "cityblock"):
        medoids_of(squareform(pdist(mixture(100, 2, 2))), 5, 0, metric)
    _beside_fasterpam(card)
    if card.data and (card.data / "pmed").is_dir():
        _optima(card, card.data / "pmed")
    _samples(card)
    _many_rows(card)


def _beside_fasterpam(card: Scorecard) -> None:
    """Both get the same matrix. FasterPAM reads it by columns, so its transpose is timed too."""
    rows = []
    for name, patterns, metric, k in cases(card):
        matrix = squareform(pdist(patterns, metric))
        peer = partial(timed, fasterpam, medoids=k, n_cpu=1)
        starts = [peer(matrix, random_state=seed) for seed in range(_STARTS)]
        transposed = sum(peer(matrix.T, random_state=seed)[1] for seed in range(_STARTS))
        least = min(cost_of(result.medoids, matrix) for result, _ in starts)
        fits = [timed(medoids_of, matrix, k, seed) for seed in range(_SEEDS)]
        gaps = [100 * (cost_of(medoids, matrix) / least - 1) for medoids, _ in fits]
        seconds = np.mean([time for _, time in fits])
        rows.append(
            {"data": name, "n": len(patterns), "d": patterns.shape[1], "metric": metric, "k": k}
            | {"% above": round(np.mean(gaps), 4), "worst seed": round(max(gaps), 4)}
            | {"ms": 1000 * seconds, "× as fast": sum(time for _, time in starts) / seconds}
            | {"× on the transpose": transposed / seconds}
        )
    card.table("medoids", table := pd.DataFrame(rows))
    card.at_most("medoids: greatest % above FasterPAM × 10", table["% above"].max(), 0.05)
    card.at_most("medoids: mean % above FasterPAM × 10", table["% above"].mean(), 0)
    card.at_least("medoids: least × as fast as FasterPAM × 10", table["× as fast"].min(), 5)
    card.at_least("medoids: geometric mean × as fast", gmean(table["× as fast"]), 5)


def read_p_median(path: Path) -> tuple[Floats, int]:
    """The shortest paths of one of Beasley's graphs, and its k. The last of repeated edges counts."""
    (n, _, k), *edges = np.loadtxt(path, dtype=np.int64)
    lengths = np.zeros((n, n))
    for i, j, length in edges:
        lengths[i - 1, j - 1] = lengths[j - 1, i - 1] = length
    return shortest_path(lengths), int(k)


def _optima(card: Scorecard, folder: Path) -> None:
    rows = []
    for name, optimum in pd.read_csv(folder / "optima.csv").itertuples(index=False):
        matrix, k = read_p_median(folder / f"{name}.txt")
        fits = [timed(medoids_of, matrix, k, seed, effort=30) for seed in range(10)]
        hits = sum(cost_of(medoids, matrix) == optimum for medoids, _ in fits)
        milliseconds = 1000 * np.mean([time for _, time in fits])
        rows.append(
            {"problem": name, "n": len(matrix), "k": k, "seeds of ten": hits, "ms": milliseconds}
        )
    card.table("medoids_optima", table := pd.DataFrame(rows))
    card.at_least(
        "medoids, effort 30: fewest seeds of ten at the optimum", table["seeds of ten"].min(), 9
    )


def _samples(card: Scorecard) -> None:
    """Many rows of features are searched in samples. What does that lose?"""
    rows = []
    for n, dimensions, k in ((15_000, 2, 100), (15_000, 24, 10), (12_000, 8, 50)):
        patterns = mixture(n, dimensions, 30, seed=36)
        sampled, seconds = timed(medoids_of, patterns, k, 0, "cityblock")
        matrix = squareform(pdist(patterns, "cityblock"))
        gap = 100 * (cost_of(sampled, matrix) / cost_of(medoids_of(matrix, k, 0), matrix) - 1)
        rows.append({"n": n, "d": dimensions, "k": k, "% above all pairs": gap, "seconds": seconds})
    card.table("medoids_samples", rows)


def _many_rows(card: Scorecard) -> None:
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "rows.npy"), mixture(100_000, 10, 100, seed=37))
        for k in (10, 100):
            cost = command_cost("python", "-c", _MANY_ROWS, path, k)
            card.at_most(f"medoids of 100,000 rows, k = {k}: seconds", cost.seconds, 10)
            card.at_most(f"medoids of 100,000 rows, k = {k}: MB", cost.megabytes, 1000)
