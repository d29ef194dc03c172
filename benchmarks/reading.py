"""Reading clean CSV files, beside pandas.read_csv, which checks nothing."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from annealkit.reading.data import read_data
from benchmarks.datasets import mixture
from benchmarks.scorecard import Scorecard

_ROWS = 200_000
_REPEATS = 5


def measure(card: Scorecard) -> None:
    long = pd.DataFrame(mixture(_ROWS, 12, 9, seed=41)).add_prefix("x")
    files = {
        "12 columns, every digit": long,
        "12 columns, 3 decimals": long.round(3),
        "the same, with a label": long.round(3).assign(kind=np.resize(["ant", "bee"], _ROWS)),
        "the same, with names": long.round(3).assign(name=[f"row{i}" for i in range(_ROWS)]),
        "2 columns": long.iloc[:, :2].round(3),
        "100 × 5,000": pd.DataFrame(mixture(100, 5_000, 3)).add_prefix("x").round(3),
        "100 × 20,000": pd.DataFrame(mixture(100, 20_000, 3)).add_prefix("x").round(3),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        for name, frame in files.items():
            frame.to_csv(path, index=False)
            # On the clock, since pandas uses every core.
            theirs, ours = (
                min(timeit.repeat(partial(read, path), number=1, repeat=_REPEATS))
                for read in (pd.read_csv, read_data)
            )
            rows.append({"file": name, "pandas, s": theirs, "annealkit, s": ours})
            if len(frame) == _ROWS:
                card.at_most(f"reading {name}: time over pandas'", ours / theirs, 1.5)
    card.table("reading", rows)
    growth = rows[-1]["annealkit, s"] / rows[-2]["annealkit, s"]  # type: ignore[operator]
    card.at_most("reading 4 times as many columns: time", growth, 6)
