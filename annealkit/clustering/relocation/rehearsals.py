"""Two tiny jobs that share the compiling of a first fit about evenly, for `compiling_ahead`."""

import numpy as np

from annealkit.clustering.relocation.clusters import clusters_of
from annealkit.clustering.relocation.move import Relocating
from annealkit.clustering.relocation.nearest import nearest_centres
from annealkit.clustering.relocation.search import Search
from annealkit.clustering.square_error import cluster_centres
from annealkit.clustering.trials import Budget, anneal_trials
from annealkit.compiling.threads import Threads
from annealkit.inputs.duplicates import RowIndex
from annealkit.random import new_stream

_ROWS, _LABELS = np.arange(8.0).reshape(4, 2), np.array([0, 0, 1, 1])


def rehearse_trials() -> None:
    """Use their loop alone. No cluster has a neighbour yet, so the one trial is refused."""
    trials = Relocating.at(clusters_of(_ROWS.astype(np.float32), np.ones(4), _LABELS, 2))
    anneal_trials(trials, 1.0, Budget(1, 1, 1), new_stream(np.random.default_rng(0)))


def rehearse_the_rest() -> None:
    """Use the kernels that come before and after the trials."""
    RowIndex(_ROWS)
    for rows in (_ROWS.astype(np.float32), _ROWS):
        nearest_centres(rows, cluster_centres(rows, _LABELS, 2), Threads())
    Search(2, 1.0, np.random.default_rng(0)).descend(_ROWS.astype(np.float32), np.ones(4), _LABELS)
