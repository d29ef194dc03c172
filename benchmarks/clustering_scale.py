"""Clustering at the extremes: known optima, a million rows, and SINICC's rate."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import KMeans

from annealkit import AnnealedKMeans, CriterionClustering
from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import BuiltIn
from benchmarks.clustering import error_of
from benchmarks.datasets import from_folder, mixture
from benchmarks.scorecard import Scorecard, timed
from benchmarks.simanneal_peers import SiniccPeer


def measure(card: Scorecard) -> None:
    AnnealedKMeans(20).fit(mixture(100, 2, 2))
    if card.data and (known := card.data / "best_square_errors.csv").exists():
        _optima(card, pd.read_csv(known))
    _many_rows(card)
    _criteria(card)


def _optima(card: Scorecard, known: pd.DataFrame) -> None:
    rows = []
    for name, k, least, status in known.itertuples(index=False):
        if (patterns := from_folder(card.data, name)) is not None:
            fits = [timed(AnnealedKMeans(k, 30, seed).fit, patterns) for seed in range(10)]
            gaps = np.array([error_of(model, patterns) / least - 1 for model, _ in fits])
            published = "not published" not in status
            rows.append(
                {"data": name, "k": k, "published": published, "% above": 100 * gaps.mean()}
                | {"seeds of ten": np.sum(gaps <= (1e-5 if published else 1e-3))}
                | {"ms": 1000 * np.mean([time for _, time in fits])}
            )
    card.table("clustering_optima", table := pd.DataFrame(rows))
    hits, others = table.loc[table["published"], "seeds of ten"], table[~table["published"]]
    card.at_least("effort 30: fewest seeds of ten that reach a published value", hits.min(), 9)
    card.at_most(
        "effort 30: greatest mean % above another best value", others["% above"].max(), 0.1
    )


def _many_rows(card: Scorecard) -> None:
    large = mixture(1_000_000, 10, 100, seed=27)
    ours, seconds = timed(AnnealedKMeans(100, random_state=0).fit, large)
    theirs, their_seconds = timed(KMeans(100, n_init=3, random_state=0).fit, large)
    tenth = timed(AnnealedKMeans(100, random_state=0).fit, large[:100_000])[1]
    gap = 100 * (error_of(ours, large) / error_of(theirs, large) - 1)
    card.at_least("cluster a million rows: × KMeans with 3 starts", their_seconds / seconds, 1)
    card.at_most("cluster a million rows: % above it", gap, 0)
    card.at_most("cluster a million rows ÷ 100,000: time", seconds / tenth, 15)


def _criteria(card: Scorecard) -> None:
    patterns, k = mixture(500, 4, 6), 8
    pairs = pdist(patterns)
    cases: list[tuple[BuiltIn, Floats, float | None]] = [
        ("square_error", patterns, None),
        ("dissimilarity", squareform(pairs), 0.0),
        ("thresholded", squareform(pairs), pairs.mean()),
    ]
    for criterion, rows, threshold in cases:
        model = CriterionClustering(
            criterion, k, 0, threshold=threshold or None, search="sinicc"
        ).fit(patterns)
        ours = model.n_iter_ / np.median([timed(model.fit, patterns)[1] for _ in range(3)])
        peer, ends = SiniccPeer(rows, k, threshold), model.trace_["temperature"][[0, 200]]
        theirs = np.median([peer.proposals_per_second(*ends) for _ in range(3)])
        card.at_least(f"{criterion}, n = 500: proposals a second ÷ simanneal's", ours / theirs, 100)
