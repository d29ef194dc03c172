"""AnnealedKMeans on TF-IDF, beside KMeans with 10 starts. The texts are libraries' docstrings."""

import ast
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import matplotlib
import numpy as np
import pandas as pd
import sklearn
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


def measure(card: Scorecard) -> None:
    rows = []
    for library, pairs, counts in (
        (sklearn, 1, (8, 30)),
        (pd, 2, (20, 100)),
        (matplotlib, 1, (50,)),
    ):
        words = TfidfVectorizer(stop_words="english", ngram_range=(1, pairs))
        matrix = words.fit_transform(list(_texts(library)))
        AnnealedKMeans(3).fit(matrix[:50])
        for k in counts:
            found = {}
            for name, models in {
                "ours": (AnnealedKMeans(k, random_state=seed) for seed in range(_SEEDS)),
                "peer": (KMeans(k, n_init=10, random_state=seed) for seed in range(_SEEDS)),
            }.items():
                fits = [timed(model.fit, matrix) for model in models]
                gaps = (
                    pairwise_distances_argmin_min(matrix, fit.cluster_centers_)[1]
                    for fit, _ in fits
                )
                found[name] = np.mean([each @ each for each in gaps]), np.mean([t for _, t in fits])
            gap, speed = (
                100 * (found["ours"][0] / found["peer"][0] - 1),
                found["peer"][1] / found["ours"][1],
            )
            case = f"{library.__name__}, {matrix.shape[0]:,} × {matrix.shape[1]:,}, k = {k}"
            rows.append(
                {"case": case, "ms": 1000 * found["ours"][1], "% above": gap, "× faster": speed}
            )
            card.at_most(f"TF-IDF of {case}: % above KMeans × 10", gap, 0)
            card.at_least(f"TF-IDF of {case}: × its speed", speed, 5)
    card.table("sparse", rows)
