"""SammonMapping beside its peers, on one thread. Every stress is recomputed here."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import random_array
from scipy.spatial.distance import pdist
from sklearn import datasets
from sklearn.metrics import pairwise_distances

from annealkit import SammonMapping
from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import MetricStress
from annealkit.mapping.stress import stress_of_pairs
from benchmarks.datasets import from_folder, heavy_tails, mixture, standardised
from benchmarks.loops import cells_of, first_run
from benchmarks.mapping_peers import peers
from benchmarks.scorecard import Scorecard, timed

_HIGH_EFFORT = 20


def cases(card: Scorecard) -> Iterator[tuple[str, Floats, bool]]:
    """Yield (name, patterns, whether it has heavy tails). Names with * were used for tuning."""
    outliers = mixture(600, 8, 4)
    outliers[:6] *= 30
    yield "mixture", mixture(75, 6, 5), False
    yield "iris*", datasets.load_iris().data, False
    yield "wine*", standardised(datasets.load_wine().data), False
    yield "mixture", mixture(160, 9, 6), False
    yield "diabetes", standardised(datasets.load_diabetes().data), False
    yield "breast cancer*", standardised(datasets.load_breast_cancer().data), False
    yield "S curve", datasets.make_s_curve(600, noise=0.05, random_state=0)[0], False
    yield (
        "classes",
        datasets.make_classification(600, 16, n_informative=6, random_state=0)[0],
        False,
    )
    yield "heavy tails", heavy_tails(600, 6), True
    yield "far outliers", outliers, True
    yield "digits*", datasets.load_digits().data, False
    yield "mixture", mixture(1800, 15, 9), False
    yield "heavy tails", heavy_tails(1800, 6), True
    if (image := from_folder(card.data, "image")) is not None:
        yield "image*", image, True
    yield "mixture", mixture(5000, 12, 7), False


def ours(patterns: Floats, seed: int, **options: Any) -> tuple[Floats, float]:
    return timed(SammonMapping(random_state=seed, **options).fit_transform, patterns)


def measure(card: Scorecard) -> None:
    ours(mixture(50, 4, 2), 0)
    rows = [
        _compare(card, name, np.unique(patterns, axis=0), heavy, stress)
        for name, patterns, heavy in cases(card)
        for stress in ("sammon", "raw")
        if stress == "sammon" or len(patterns) < 2000
    ]
    card.table("mapping", rows)
    _on_wide_rows(card)
    card.table(
        "mapping_absolute", [_on_thesis_data(card, name) for name in ("M1", "M2", "M3", "M4")]
    )


def _compare(
    card: Scorecard, name: str, patterns: Floats, heavy: bool, stress: MetricStress
) -> dict[str, Any]:
    n, targets = len(patterns), pdist(patterns)

    def results(runs: Iterator[tuple[Floats, float]]) -> Floats:
        return np.array([(stress_of_pairs(targets, pdist(y), stress), time) for y, time in runs]).T

    seeds = 15 if n < 1000 else 3
    theirs = {
        peer: results(run(patterns, seed) for seed in range({"MASS": 1, "MDS": 3}.get(peer, seeds)))
        for peer, run in peers(stress, n).items()
    }
    default = results(ours(patterns, seed, stress=stress) for seed in range(max(seeds, 7)))
    high = results(
        ours(patterns, seed, stress=stress, effort=_HIGH_EFFORT)
        for seed in range(1 + 2 * (n < 1000))
    )
    gap = 100 * (np.median(default[0]) / min(np.median(each[0]) for each in theirs.values()) - 1)
    high_gap = 100 * (np.median(high[0]) / min(each[0].min() for each in theirs.values()) - 1)
    speeds = {peer: np.median(each[1]) / np.median(default[1]) for peer, each in theirs.items()}

    case = f"{name}, n = {n}, {stress}"
    card.at_most(f"{case}: % above the best peer", gap, 1 if heavy else 0.05)
    card.at_most(f"{case}: at high effort, % above their best run", high_gap, 0.05)
    if n > 140:
        wanted = 30 if n > 1750 else (8 if heavy else 10) if n > 550 else 2
        card.at_least(f"{case}: × s_gd2", speeds["s_gd2"], wanted)
    return (
        {"data": name, "n": n, "stress": stress, "ms": 1000 * np.median(default[1])}
        | {"% above best peer": gap, f"at effort {_HIGH_EFFORT}, % above best run": high_gap}
        | {f"× {peer}": speed for peer, speed in speeds.items()}
    )


def _on_wide_rows(card: Scorecard) -> None:
    """Cosine distances from rows, against scikit-learn's matrix of them and then a precomputed fit."""
    sparse = random_array((1358, 5981), density=0.02, format="csr", rng=13)
    dense = sparse.toarray()

    def fit(rows: Floats, metric: str) -> SammonMapping:
        given = pairwise_distances(rows, metric="cosine") if metric == "precomputed" else rows
        return SammonMapping(metric=metric, random_state=0).fit(given)

    rows = []
    for form, patterns in (("dense", dense), ("sparse", sparse)):
        direct, precomputed = (
            float(np.median([timed(fit, patterns, metric)[1] for _ in range(5)]))
            for metric in ("cosine", "precomputed")
        )
        rows.append({"1,358 × 5,981": form, "cosine, s": direct, "precomputed, s": precomputed})
        card.at_most(f"cosine of wide {form} rows ÷ precomputed: time", direct / precomputed, 1.5)
    card.table("mapping_wide", rows)


def _on_thesis_data(card: Scorecard, experiment: str) -> dict[str, Any]:
    """The absolute stress against the slowest annealing and the descent, on ten studies' data."""
    cells = cells_of(experiment)
    slowest = min(cells[0].design.factors["delta"])
    row: dict[str, Any] = {"experiment": experiment}
    for rival in ("annealing", "descent_absolute"):
        stresses, seconds = [], []
        for cell in cells:
            if cell.method == rival and cell.levels.get("delta", slowest) == slowest:
                for study in range(1, 11):
                    patterns, method = first_run(cell, study)
                    theirs, their_time = timed(method, patterns)
                    mapped, time = ours(patterns, study, stress="absolute")
                    stresses.append(
                        (stress_of_pairs(pdist(patterns), pdist(mapped), "absolute"), theirs.stress)
                    )
                    seconds.append(their_time / time)
        gap, speed = 100 * (np.divide(*np.mean(stresses, axis=0)) - 1), float(np.median(seconds))
        row |= {f"% above {rival}": gap, f"× {rival}": speed}
        slack = 0.05 if rival == "descent_absolute" else 0
        card.at_most(f"{experiment}, absolute stress: % above {rival}", gap, slack)
        if experiment in ("M3", "M4"):
            card.at_least(f"{experiment}, absolute stress: × {rival}", speed, 5)
    return row
