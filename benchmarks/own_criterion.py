"""Square error written as a user's own criterion, beside AnnealedKMeans."""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs

from annealkit import AnnealedKMeans, CriterionClustering, Incremental
from annealkit.clustering.criteria.labelling import Labelling
from annealkit.clustering.square_error import square_error
from benchmarks.datasets import from_folder
from benchmarks.scorecard import Scorecard, timed

_SEEDS = 3


def _change(state: Labelling, i: int, label: int) -> float:
    own, joining, leaving = state.labels[i], 0.0, 0.0
    old, new = state.sizes[own], state.sizes[label]
    for axis in range(state.data.shape[1]):
        joining += (new * state.data[i, axis] - state.sums[label, axis]) ** 2
        leaving += (old * state.data[i, axis] - state.sums[own, axis]) ** 2
    gained = leaving / (old * (old - 1)) if old > 1 else 0.0
    return (joining / (new * (new + 1)) if new else 0.0) - gained


def measure(card: Scorecard) -> None:
    sizes = np.geomspace(10, 800, 25).astype(int)
    cases = {
        "25 far clusters, 10-D": (
            make_blobs(sizes, 10, center_box=(-50, 50), random_state=51)[0],
            25,
        ),
        "25 far clusters, 2-D": (
            make_blobs(sizes, 2, center_box=(-200, 200), random_state=52)[0],
            25,
        ),
        "digits": (load_digits().data[1000:], 40),
        "breast cancer": (load_breast_cancer().data, 12),
    }
    for name, k in (("pendigit", 30), ("gr666", 10), ("a3", 50)):
        if (patterns := from_folder(card.data, name)) is not None:
            cases[name] = patterns, k
    rows, own = [], Incremental(square_error, _change)
    for name, (patterns, k) in cases.items():
        best = AnnealedKMeans(k, random_state=0).fit(patterns).inertia_
        fits = [timed(CriterionClustering(own, k, seed).fit, patterns) for seed in range(_SEEDS)]
        gap = max(100 * (square_error(patterns, fit.labels_) / best - 1) for fit, _ in fits)
        seconds = min(seconds for _, seconds in fits)
        rows.append({"data": name, "k": k, "% above, worst seed": gap, "seconds": seconds})
        card.at_most(f"own square error, {name}: % above AnnealedKMeans", gap, 2)
    card.table("own_criterion", rows)
