"""Every feature through every interface, with start-up, reading and drawing counted."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.datasets import mixture
from benchmarks.scorecard import Scorecard, command_cost

_SHAPES = {"small": (300, 7), "medium": (3_000, 12), "large": (200_000, 12)}
_SCRIPT = (
    "import sys, pandas, annealkit;"
    "annealkit.{}.fit(pandas.read_csv(sys.argv[1]).drop(columns='name'))"
)
# For each feature: its command line before the file's name, and the sizes that it takes.
_FEATURES: dict[str, tuple[list[str], int]] = {
    "annealkit map": (["annealkit", "map"], 3),
    "annealkit map --stress ordinal": (["annealkit", "map", "--stress", "ordinal"], 2),
    "annealkit cluster -k 12": (["annealkit", "cluster", "-k", "12"], 3),
    "annealkit cluster -k 2..8": (["annealkit", "cluster", "-k", "2..8"], 3),
    "annealkit cluster -k 12 --criterion dissimilarity": (
        ["annealkit", "cluster", "-k", "12", "--criterion", "dissimilarity"],
        2,
    ),
    **{
        f"Python, {call}": (["python", "-c", _SCRIPT.format(call)], 3)
        for call in ("SammonMapping()", "AnnealedKMeans(12)", "CriterionClustering('square_error')")
    },
}


def measure(card: Scorecard) -> None:
    _measure_features(card)
    _measure_experiments(card)


def _measure_features(card: Scorecard) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for size, (n, width) in _SHAPES.items():
            frame = pd.DataFrame(mixture(n, width, 9, seed=31)).add_prefix("x").round(5)
            frame.insert(0, "name", np.char.add("row ", np.arange(n).astype(str)))
            frame.to_csv(scratch / f"{size}.csv", index=False)

        for index, (feature, (words, sizes)) in enumerate(_FEATURES.items()):
            out = ["--out", name] if words[0] == "annealkit" else []
            cache = {"NUMBA_CACHE_DIR": str(scratch / f"cache{index}")}
            row: dict[str, Any] = {"feature": feature}
            for size in list(_SHAPES)[:sizes]:
                line = [*words, str(scratch / f"{size}.csv"), *out]
                first, later = (command_cost(*line, **cache) for _ in range(2))
                row.setdefault("first use, small", first.seconds)
                row[f"{size}, {_SHAPES[size][0]:,} rows"] = later.seconds
            rows.append(row | {"MB at the largest": later.megabytes})
        card.table("interfaces", rows)


def _measure_experiments(card: Scorecard) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as name:
        for experiment in ("M3", "all", "X1", "X2", "X3", "X4", "X5"):
            home = Path(name, experiment)
            words = ["annealkit-replicate", f"experiment={experiment}"]
            costs = {
                state: command_cost(*words, f"out={home / out}", NUMBA_CACHE_DIR=str(home))
                for state, out in {"first use": "a", "later": "b", "all runs stored": "b"}.items()
            }
            seconds = {state: cost.seconds for state, cost in costs.items()}
            rows.append({"experiment": experiment} | seconds | {"MB": costs["later"].megabytes})
        card.table("experiments", rows)
