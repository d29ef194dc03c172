"""AnnealedKMeans on TF-IDF, beside KMeans with 10 starts. The texts are libraries' docstrings."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any

import matplotlib
import pandas as pd
import sklearn
from scipy.sparse import spmatrix
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise_distances_argmin_min

from annealkit import AnnealedKMeans
from benchmarks.scorecard import Scorecard, timed

_SEEDS = 3
_LEAST_CHARACTERS = 200


def _texts(library: ModuleType) -> Iterator[str]:
    for path in sorted(Path(library.__path__[0]).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())) if "tests" not in path.parts else ():
            documented = isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(
                node
            )
            if documented and len(documented) > _LEAST_CHARACTERS:
                yield documented


def _point(models: Iterable[Any], matrix: spmatrix) -> tuple[float, float]:
    """The mean square error, recomputed, and the mean seconds."""
    fits = [timed(model.fit, matrix) for model in models]
    gaps = [pairwise_distances_argmin_min(matrix, fit.cluster_centers_)[1] for fit, _ in fits]
    return fmean(each @ each for each in gaps), fmean(seconds for _, seconds in fits)


def measure(card: Scorecard) -> None:
    rows, seeds = [], range(_SEEDS)
    for library, longest, counts in (
        (sklearn, 1, (8, 30)),
        (pd, 2, (20, 100)),
        (matplotlib, 1, [50]),
    ):
        words = TfidfVectorizer(stop_words="english", ngram_range=(1, longest))
        matrix = words.fit_transform(list(_texts(library)))
        AnnealedKMeans(3).fit(matrix[:50])
        for k in counts:
            ours = _point((AnnealedKMeans(k, random_state=seed) for seed in seeds), matrix)
            peer = _point((KMeans(k, n_init=10, random_state=seed) for seed in seeds), matrix)
            gap, speed = 100 * (ours[0] / peer[0] - 1), peer[1] / ours[1]
            case = f"{library.__name__}, {matrix.shape[0]:,} × {matrix.shape[1]:,}, k = {k}"
            rows.append({"case": case, "ms": 1000 * ours[1], "% above": gap, "× faster": speed})
            card.at_most(f"TF-IDF of {case}: % above KMeans × 10", gap, 0)
            card.at_least(f"TF-IDF of {case}: × its speed", speed, 5)
    card.table("sparse", rows)
