"""Ordinal maps beside vegan's metaMDS and scikit-learn's MDS, on one thread.

Stress-1 is recomputed here, by SciPy. None of these problems was used for tuning.
"""

import subprocess
import warnings
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist, squareform
from sklearn import datasets
from sklearn.manifold import MDS

from annealkit import SammonMapping
from annealkit.inputs.arrays import Floats
from benchmarks.datasets import community, heavy_tails, mixture, standardised, survey
from benchmarks.mapping_peers import has_r, in_r
from benchmarks.scorecard import Scorecard, timed

_SEEDS = 5
_SMACOF_UP_TO = 1_000  # objects; beyond that it takes many minutes
_IN_VEGAN = {
    "dune": "braycurtis",
    "varespec": "braycurtis",
    "sipoo": "jaccard",
    "BCI": "braycurtis",
    "mite": "braycurtis",
    "pyrifos": "euclidean",
}


def cases() -> Iterator[tuple[str, Floats]]:
    """Yield a name and condensed dissimilarities."""
    for name, metric in _IN_VEGAN.items() if has_r("vegan") else ():
        write = f"data({name}, package='vegan'); write.table({name}, row.names=F, col.names=F)"
        counts = np.loadtxt(BytesIO(subprocess.check_output(["Rscript", "-e", write])))
        yield f"vegan's {name}", pdist(counts > 0 if metric == "jaccard" else counts, metric)
    for seed, n in enumerate((40, 80, 200, 600, 2000), 40):
        yield "long gradient", pdist(community(n, (18, 2), seed), "braycurtis")
        yield "three gradients", pdist(community(n, (4, 3, 2), seed + 10), "braycurtis")
    yield "presence", pdist(community(250, (8, 4), 60) > 0, "jaccard")
    yield "survey", pdist(survey(300, 12, seed=61) > 0, "hamming")
    yield "heavy tails", pdist(heavy_tails(200, 6, seed=62))
    yield "diabetes", pdist(standardised(datasets.load_diabetes().data))
    yield "mixture", pdist(mixture(1000, 10, 8, 1, seed=63))


def stress_1(dissimilarities: Floats, points: Floats) -> float:
    distances = pdist(points)
    distances = distances[np.lexsort((distances, dissimilarities))]
    residuals = distances - isotonic_regression(distances).x
    return float(np.linalg.norm(residuals) / np.linalg.norm(distances))


def _smacof(square: Floats) -> tuple[Floats, float]:
    model = MDS(metric_mds=False, metric="precomputed", n_init=4, init="random", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return timed(model.fit_transform, square)


def measure(card: Scorecard) -> None:
    rows = []
    for name, given in cases():
        square = squareform(given)
        n, model = len(square), SammonMapping(stress="ordinal", metric="precomputed")
        model.fit(given[:190])  # so that no compiling is timed
        fits = [
            timed(model.set_params(random_state=seed).fit_transform, given)
            for seed in range(_SEEDS)
        ]
        stresses = [stress_1(given, points) for points, _ in fits]
        stress, seconds = float(np.median(stresses)), float(np.median([time for _, time in fits]))
        row = {"data": name, "objects": n, "% saturated": 100 * np.mean(given == given.max())}
        row |= {
            "stress-1": f"{stress:.4f}",
            "worst seed": f"{max(stresses):.4f}",
            "ms": 1000 * seconds,
        }
        case = f"ordinal, {name}, {n:,}"
        if has_r("vegan"):
            points, theirs = in_r("vegan", "metaMDS(as.dist(x), trace = 0)", square, 1)
            row |= {"metaMDS": f"{stress_1(given, points):.4f}", "× metaMDS": theirs / seconds}
            card.at_most(f"{case}: above metaMDS", stress - stress_1(given, points), 0.0002)
            if n >= 70:
                card.at_least(f"{case}: × metaMDS", theirs / seconds, 20 if n >= 200 else 5)
        if n <= _SMACOF_UP_TO:
            points, theirs = _smacof(square)
            row |= {"MDS": f"{stress_1(given, points):.4f}", "× MDS": theirs / seconds}
            card.at_least(f"{case}: × scikit-learn's MDS", theirs / seconds, 30)
        rows.append(row)
    card.table("ordinal", rows)
