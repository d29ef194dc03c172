"""AnnealedKMeans beside its peers, on one thread. Every square error is recomputed here."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bkmeans import BKMeans
from matplotlib.figure import Figure
from scipy.stats import gmean
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from analysis.figures.plotting import grid, log_scale, look, save
from annealkit import AnnealedKMeans
from annealkit.inputs.arrays import Floats
from benchmarks.datasets import from_folder, heavy_tails, mixture, standardised, survey
from benchmarks.scorecard import OUT, Scorecard, timed

_EFFORTS = (0.01, 0.02, 0.04, 0.07, 0.12, 0.2, 0.35, 0.6, 1, 2, 4, 10)
_SURE_MILLISECONDS = 20  # which a small problem may take, to be sure of its best
_RIVALS = ("bkmeans", "KMeans × 10")
# For each peer: its estimator for k clusters and a seed, and how many seeds it gets.
_PEERS: dict[str, tuple[Callable[[int, int], Any], int]] = {
    "KMeans × 1": (lambda k, seed: KMeans(k, n_init=1, random_state=seed), 10),
    "KMeans × 10": (lambda k, seed: KMeans(k, n_init=10, random_state=seed), 5),
    "KMeans × 100": (lambda k, seed: KMeans(k, n_init=100, random_state=seed), 1),
    "bkmeans": (lambda k, seed: BKMeans(n_clusters=k, random_state=seed), 5),
}
_IN_FOLDER = {
    "gr666": (5,),
    "u1060": (50,),
    "pcb3038": (25, 100),
    "a3": (50,),
    "s4": (15,),
    "image": (10, 50),
    "page": (25,),
    "pendigit": (6, 25, 100),
    "letter": (26,),
}


class Point(NamedTuple):
    """Means over seeds."""

    error: float
    seconds: float


def cases(card: Scorecard) -> Iterator[tuple[str, Floats, int]]:
    """Yield (name, patterns, k). Names with * were used for tuning."""
    generator, digits = np.random.default_rng(21), datasets.load_digits().data
    for name, counts in _IN_FOLDER.items():
        if (patterns := from_folder(card.data, name)) is not None:
            yield from ((f"{name}*", patterns, k) for k in counts)
    yield from (("digits", digits, k) for k in (4, 10, 60))
    yield "breast cancer", standardised(datasets.load_breast_cancer().data), 2
    yield "diabetes", standardised(datasets.load_diabetes().data), 8
    yield "swiss roll", datasets.make_swiss_roll(6000, noise=0.3, random_state=1)[0], 40
    yield "mixture", mixture(20_000, 5, 12, seed=22), 7
    yield "mixture", mixture(6000, 16, 40, 1.5, seed=23), 40
    yield "mixture", mixture(15_000, 3, 80, 6, seed=24), 80
    yield "mixture", mixture(4000, 256, 30, 0.35, seed=25), 30
    yield "heavy tails", heavy_tails(5000, 8, seed=26), 30
    yield "binary", (generator.random((4000, 14)) < 0.25).astype(float), 25
    yield from (("survey", survey(3000, 16, seed=27), k) for k in (5, 12))
    yield "uniform", generator.random((4000, 6)), 20


def error_of(model: Any, patterns: Floats) -> float:
    centres = model.cluster_centers_
    return float(np.sum((patterns - centres[pairwise_distances_argmin(patterns, centres)]) ** 2))


def _point(make: Callable[[int], Any], patterns: Floats, seeds: int) -> Point:
    fits = [timed(make(seed).fit, patterns) for seed in range(seeds)]
    return Point(*np.mean([(error_of(model, patterns), time) for model, time in fits], axis=0))


def measure(card: Scorecard) -> None:
    AnnealedKMeans(20).fit(mixture(100, 2, 2))
    rows, curves = [], {}
    for name, patterns, k in cases(card):
        peers = {
            peer: _point(partial(make, k), patterns, seeds)
            for peer, (make, seeds) in _PEERS.items()
        }
        ours = {
            effort: _point(partial(AnnealedKMeans, k, effort), patterns, 10 if effort <= 1 else 4)
            for effort in _EFFORTS
        }
        case = f"{name}, {len(patterns):,} × {patterns.shape[1]}, k = {k}"
        rows.append({"case": case, "k": k} | _compare(ours, peers))
        curves[case] = ours, peers
    table = pd.DataFrame(rows)
    card.table("clustering", table.drop(columns="k"))
    save(partial(_draw, curves), [OUT / "clustering.png"])

    judged = table[["case", "k", "% above", "× faster", "ms"]]
    for case, k, gap, speed, milliseconds in judged.itertuples(index=False):
        card.at_most(f"{case}: % above the better peer", gap, 0.1)
        if k > 10 or (k == 10 and milliseconds > _SURE_MILLISECONDS):
            card.at_least(f"{case}: × the faster peer", speed, 2)
    many, few = table[table["k"] >= 10], table[table["k"] < 10]
    card.at_most("k ≥ 10: mean % above the better peer", many["% above"].mean(), 0)
    card.at_least("k ≥ 10: × the faster peer, geometric mean", gmean(many["× faster"]), 7)
    slow = few[few["ms"] > _SURE_MILLISECONDS]
    card.at_least(
        "k < 10, above 20 ms: × the faster peer, geometric mean", gmean(slow["× faster"]), 1
    )
    for peer in _RIVALS:
        sooner = many[f"× sooner than {peer}"]
        what = f"× sooner to the quality of {peer} ({sooner.isna().sum()} never), geometric mean"
        card.at_least(what, gmean(sooner.fillna(1)), 20)


def _compare(ours: dict[float, Point], peers: dict[str, Point]) -> dict[str, float]:
    default = ours[1]
    row = {
        "ms": 1000 * default.seconds,
        "% above": 100 * (default.error / min(peers[peer].error for peer in _RIVALS) - 1),
        "× faster": min(peers[peer].seconds for peer in _RIVALS) / default.seconds,
        "% above KMeans × 100": 100 * (default.error / peers["KMeans × 100"].error - 1),
    }
    for peer in _RIVALS:
        goal = peers[peer].error * (1 + 1e-6)
        seconds = next((point.seconds for point in ours.values() if point.error <= goal), np.nan)
        row[f"× sooner than {peer}"] = peers[peer].seconds / seconds
    return row


def _draw(curves: dict[str, tuple[dict[float, Point], dict[str, Point]]]) -> Figure:
    figure, panels = grid([1.3] * -(-len(curves) // 4), 4, width=11, top=0.6, gaps=(0.55, 0.6))
    for axes, (case, (ours, peers)) in zip(panels, curves.items(), strict=False):
        series = {"AnnealedKMeans, effort 0.01 to 10": list(ours.values())}
        series |= {peer: [point] for peer, point in peers.items()}
        best = min(point.error for points in series.values() for point in points)
        for index, (name, points) in enumerate(series.items()):
            errors, seconds = np.transpose(points)
            gaps = np.maximum(100 * (errors / best - 1), 0.001)
            axes.plot(1000 * seconds, gaps, label=name, ms=5 if index else 2.5, **look(index))
        axes.set_title(case, fontsize=8)
        log_scale(axes, "x", 4)
        log_scale(axes, "y", 4, least_ratio=10)
    for axes in panels[len(curves) :]:
        axes.remove()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="upper center", ncols=5)
    figure.supxlabel("CPU milliseconds", y=0.005, fontsize=9)
    figure.supylabel("% above the least mean square error (0.001 if less)", x=0.003, fontsize=9)
    return figure
