"""The peers of SammonMapping. Each takes patterns and a seed, and returns a map and its CPU time."""

import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import s_gd2
from scipy.spatial.distance import pdist
from sklearn.manifold import MDS

from annealkit.inputs.arrays import Floats
from benchmarks.scorecard import timed

Peer = Callable[[Floats, int], tuple[Floats, float]]

_R_SCRIPT = """
files <- commandArgs(TRUE)
x <- as.matrix(read.table(files[1]))
invisible(loadNamespace("{package}"))
set.seed({seed})
time <- system.time(y <- suppressWarnings({package}::{call})$points)
write.table(y, files[2], row.names = FALSE, col.names = FALSE)
cat(time[[1]] + time[[2]])
"""
_SLOW_PEERS_UP_TO = 700  # rows; beyond that they take minutes


def peers(stress: str, n: int) -> dict[str, Peer]:
    """Those that minimise this stress, at their defaults."""

    def stochastic_descent(patterns: Floats, seed: int) -> Floats:
        targets = pdist(patterns)
        weights = 1 / targets if stress == "sammon" else None
        return np.asarray(s_gd2.mds_direct(n, targets, weights, random_seed=seed + 1))

    found: dict[str, Peer] = {"s_gd2": lambda *given: timed(stochastic_descent, *given)}
    if stress == "raw" and n <= _SLOW_PEERS_UP_TO:
        found["MDS"] = _smacof
    if stress == "sammon" and n <= _SLOW_PEERS_UP_TO and has_r("MASS"):
        found["MASS"] = _mass
    return found


def _smacof(patterns: Floats, seed: int) -> tuple[Floats, float]:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return timed(MDS(random_state=seed).fit_transform, patterns)


def _mass(patterns: Floats, seed: int) -> tuple[Floats, float]:
    return in_r("MASS", "sammon(dist(x), trace = FALSE)", patterns, seed)


@cache
def has_r(package: str) -> bool:
    """Whether R is installed, with this package."""
    words = ["Rscript", "-e", f"library({package})"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(words, capture_output=True).returncode
    )


def in_r(package: str, call: str, x: Floats, seed: int) -> tuple[Floats, float]:
    """Return the `points` of a call on the matrix x, and its CPU time."""
    with tempfile.TemporaryDirectory() as folder:
        script, given, mapped = (Path(folder, name) for name in ("run.R", "x", "y"))
        script.write_text(_R_SCRIPT.format(package=package, call=call, seed=seed))
        np.savetxt(given, x)
        seconds = subprocess.check_output(["Rscript", script, given, mapped])
        return np.loadtxt(mapped), float(seconds)
