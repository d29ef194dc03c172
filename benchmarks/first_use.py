"""The first wait: a new process with an empty cache, from its start to its end."""

import tempfile
from pathlib import Path

import numpy as np
from sklearn.datasets import load_iris

from benchmarks.scorecard import Scorecard, command_cost

_COMMAND_SECONDS, _ESTIMATOR_SECONDS = 10, 8
_SCRIPT = """
import sys, numpy as np
from annealkit import *

def total(jobs, labels):
    return np.sum(np.bincount(labels, jobs[:, 0]) ** 2)

def change(state, i, label):
    job = state.data[i, 0]
    return 2 * job * (state.sums[label, 0] - state.sums[state.labels[i], 0] + job)

{}.set_params(random_state=0).fit(np.loadtxt(sys.argv[1], delimiter=","))
"""
_ESTIMATORS = (
    "SammonMapping()",
    "AnnealedKMeans(3)",
    "CriterionClustering('square_error', 3)",
    "CriterionClustering('square_error', 3, min_size=50)",
    "CriterionClustering('medoids', 3)",
    "CriterionClustering('dissimilarity', 3)",
    "CriterionClustering('thresholded', 8)",
    "CriterionClustering(Incremental(total, change), 3)",
)


def measure(card: Scorecard) -> None:
    rows = []

    def judge(feature: str, limit: float, name: str, *arguments: object) -> None:
        with tempfile.TemporaryDirectory() as cache:
            first, later = (command_cost(name, *arguments, NUMBA_CACHE_DIR=cache) for _ in range(2))
        card.at_most(f"{feature} on iris: first use, seconds", first.seconds, limit)
        rows.append({"feature": feature, "first use": first.seconds, "later": later.seconds})

    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(iris := Path(folder, "iris.csv"), load_iris().data, fmt="%g", delimiter=",")
        for command, *options in (["cluster", "-k", "3"], ["map"]):
            words = command, iris, *options, "--out", Path(folder, command)
            judge(f"annealkit {command}", _COMMAND_SECONDS, "annealkit", *words)
        for estimator in _ESTIMATORS:
            judge(estimator, _ESTIMATOR_SECONDS, "python", "-c", _SCRIPT.format(estimator), iris)
    card.table("first_use", rows)
