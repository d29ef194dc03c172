"""AnnealedKMeans's search for wide rows, beside its peers. No set here was used for tuning."""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import faiss
import numpy as np
import pandas as pd
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from scipy.stats import gmean
from sklearn.cluster import KMeans
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d
from sklearn.metrics import pairwise_distances_argmin_min
from superkmeans import SuperKMeans
from threadpoolctl import threadpool_limits

from annealkit import AnnealedKMeans
from annealkit.clustering.relocation.fitting import fit_kmeans
from annealkit.clustering.settings import Settings
from annealkit.clustering.wide.fitting import fit_wide
from annealkit.inputs.arrays import Reals
from benchmarks.datasets import mixture
from benchmarks.scorecard import Scorecard, timed

_EFFORTS = (0.05, 0.15, 0.25, 0.5, 1)
_NARROW = "the narrow search"  # which is slow here, and so is run on some cases only
_REPEATS = 3  # of a short timing, of which the least counts
Solver = Callable[[Reals, int], Reals]  # from rows and k to centres


class Case(NamedTuple):
    name: str
    rows: Reals
    k: int
    with_narrow: bool = False

    def __str__(self) -> str:
        return f"{self.name}, {len(self.rows):,} × {self.rows.shape[1]:,}, k = {self.k:,}"


class Point(NamedTuple):
    error: float
    seconds: float


def _faiss(rows: Reals, k: int) -> Reals:
    model = faiss.Kmeans(
        rows.shape[1], k, niter=25, min_points_per_centroid=1, max_points_per_centroid=len(rows)
    )
    model.train(rows)
    return np.asarray(model.centroids)


def _ours(rows: Reals, k: int, effort: float = 1, n_jobs: int = 1) -> Reals:
    return fit_wide(rows, k, Settings.of(effort, 0, n_jobs)).centres


_PEERS: dict[str, Solver] = {
    "faiss": _faiss,
    "KMeans": lambda rows, k: KMeans(k, n_init=1, random_state=0).fit(rows).cluster_centers_,
    "SuperKMeans": lambda rows, k: SuperKMeans(k, rows.shape[1], n_threads=1).train(rows),
    _NARROW: lambda rows, k: fit_kmeans(rows.astype(np.float64), k, Settings.of(seed=0)).centres,
}


def _tokens() -> Reals:
    """A language model's table of token embeddings, which needs no inference."""
    with safe_open(hf_hub_download("distilbert/distilgpt2", "model.safetensors"), "np") as file:
        return np.asarray(file.get_tensor("transformer.wte.weight"), np.float32)


def _patches(n: int, shape: tuple[int, int]) -> Reals:
    image = load_sample_image("china.jpg")
    patches = extract_patches_2d(image, shape, max_patches=n, random_state=1)
    return np.asarray(patches.reshape(n, -1), np.float32)


def _directions(n: int, d: int) -> Reals:
    """Unit vectors without clusters, whose variances fall as a power law."""
    rows = np.random.default_rng(32).normal(size=(n, d)) / np.sqrt(np.arange(1, d + 1))
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def cases() -> Iterator[Case]:
    tokens = _tokens()
    yield Case("tokens", tokens[:20_000], 20, with_narrow=True)
    yield Case("tokens", tokens, 128)
    yield Case("tokens", tokens[-20_000:], 1024)
    yield Case("patches", _patches(100_000, (8, 8)), 256, with_narrow=True)
    yield Case("patches", _patches(20_000, (16, 32)), 50, with_narrow=True)
    rows = mixture(200_000, 128, 100, 0.5, seed=31).astype(np.float32)
    yield Case("mixture", rows, 64, with_narrow=True)
    yield Case("directions", _directions(40_000, 256), 200, with_narrow=True)


def point(case: Case, solver: Solver) -> Point:
    centres, seconds = timed(solver, case.rows, case.k)
    _, distances = pairwise_distances_argmin_min(case.rows.astype(float), centres.astype(float))
    return Point(float(distances @ distances), seconds)


def peer_points(case: Case) -> dict[str, Point]:
    names = [name for name in _PEERS if case.with_narrow or name != _NARROW]
    return {name: point(case, _PEERS[name]) for name in names}


@threadpool_limits.wrap(1)
def measure(card: Scorecard) -> None:
    for solver in (_ours, _PEERS[_NARROW]):
        solver(mixture(500, 128, 5).astype(np.float32), 20)
    rows = []
    for case in cases():
        ours = [point(case, partial(_ours, effort=effort)) for effort in _EFFORTS]
        rows.append({"case": str(case)} | _compare(ours, peer_points(case)))
    table = pd.DataFrame(rows)
    card.table("wide", table)

    for peer, most in (("faiss", 0), ("KMeans", 0), (_NARROW, 1)):
        card.at_most(f"wide: % above {peer}, worst case", table[f"% above {peer}"].max(), most)
    card.at_most("wide: time over faiss's, geometric mean", gmean(table["s"] / table["faiss s"]), 1)
    sooner = gmean(table["× sooner to faiss's error"].fillna(1))
    card.at_least("wide: × sooner to faiss's error, geometric mean", sooner, 4)
    card.at_most("wide: peers below and left of our curve", table["peers ahead"].sum(), 0)
    _measure_threads(card)
    _measure_new_rows(card)


def _compare(ours: list[Point], peers: dict[str, Point]) -> dict[str, float]:
    default, goal = ours[-1], peers["faiss"]
    row = {"s": default.seconds}
    for name, peer in peers.items():
        row |= {
            f"% above {name}": 100 * (default.error / peer.error - 1),
            f"{name} s": peer.seconds,
        }
    seconds = next((point.seconds for point in ours if point.error <= goal.error), np.nan)
    ahead = sum(
        any(peer.error < point.error and peer.seconds < point.seconds for point in ours)
        for peer in peers.values()
    )
    return row | {"× sooner to faiss's error": goal.seconds / seconds, "peers ahead": ahead}


def _least_seconds(function: Callable[[], object], clock: Callable[[], float]) -> float:
    seconds = []
    for _ in range(_REPEATS):
        began = clock()
        function()
        seconds.append(clock() - began)
    return min(seconds)


def _measure_threads(card: Scorecard) -> None:
    for case in (Case("tokens", _tokens(), 128), Case("patches", _patches(100_000, (8, 8)), 256)):
        one, two = (
            _least_seconds(partial(_ours, case.rows, case.k, n_jobs=n_jobs), time.perf_counter)
            for n_jobs in (1, 2)
        )
        card.at_least(f"{case}: two threads over one", one / two, 1.6)


def _peak_bytes(function: Callable[[], object]) -> int:
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _measure_new_rows(card: Scorecard) -> None:
    results = []
    for dtype in (np.float32, np.float64):
        rows: Reals = _tokens().astype(dtype)
        for k in (20, 256):
            model = KMeans(k, init="random", max_iter=2, random_state=0).fit(rows[:5000])
            ours = AnnealedKMeans(k, effort=0.1, random_state=0).fit(rows[:5000])
            for name in ("predict", "transform"):
                both = [partial(getattr(each, name), rows) for each in (ours, model)]
                seconds = [_least_seconds(call, time.process_time) for call in both]
                peaks = [rows.nbytes + _peak_bytes(call) for call in both]
                results.append(
                    {"method": name, "type": rows.dtype.name, "k": k, "ms": 1000 * seconds[0]}
                    | {"time": seconds[0] / seconds[1], "memory": peaks[0] / peaks[1]}
                )
    table = pd.DataFrame(results)
    card.table("wide_new_rows", table)
    for method, part in table.groupby("method"):
        card.at_most(f"wide {method}: time over KMeans's, worst", part["time"].max(), 1)
        card.at_most(f"wide {method}: memory with the rows over KMeans's", part["memory"].max(), 2)
