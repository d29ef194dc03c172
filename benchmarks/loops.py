"""The thesis's annealers, in proposals a second: against simanneal, and without the vectoriser."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.scorecard import Scorecard, command_cost, timed
from benchmarks.simanneal_peers import ClusteringPeer, MappingPeer
from experiments.design.checking import Checker
from experiments.design.files import Written
from experiments.running.execution import dataset_of
from experiments.running.planning import Cell, plan
from experiments.running.worker import Inspector

THESIS = [part.name for part in Written.find("klein1987").experiments()]


def cells_of(experiment: str) -> list[Cell]:
    with Inspector() as inspector:
        return plan(Checker(inspector).check(Written.find(experiment), []), inspector).cells


def first_run(cell: Cell, study: int = 1) -> tuple[Any, Any]:
    """The patterns and the seeded method of a study's first run."""
    task, procedure = cell.run(study, 1).task(), cell.procedure
    patterns = dataset_of(procedure.data, task.data_seed).patterns
    return patterns, partial(procedure.method, seed=task.seed)


def first_runs(experiment: str, method: str) -> Iterator[tuple[Any, Any, dict[str, Any]]]:
    """Yield the patterns, the method and the levels of the first run in each of its cells."""
    for cell in cells_of(experiment):
        if cell.method == method:
            yield *first_run(cell), cell.levels


def rate(experiment: str) -> float:
    """Over whole runs in every cell, with their set-up and their traces."""
    runs = list(first_runs(experiment, "annealing"))

    def proposals() -> int:
        return sum(method(patterns).proposals for patterns, method, _ in runs)

    proposals()
    return float(np.median([np.divide(*timed(proposals)) for _ in range(5)]))


def measure(card: Scorecard) -> None:
    with tempfile.TemporaryDirectory() as cache:
        off = {"NUMBA_LOOP_VECTORIZE": "0", "NUMBA_SLP_VECTORIZE": "0", "NUMBA_CACHE_DIR": cache}
        scalar = json.loads(command_cost("python", "-m", __name__, **off).log.splitlines()[-1])
    rows = []
    for experiment in THESIS:
        runs = list(first_runs(experiment, "annealing"))
        patterns, method, _ = runs[len(runs) // 2]
        result = method(patterns)
        temperatures = result.trace["temperature"][[0, -1]]
        peer = (
            MappingPeer(patterns)
            if hasattr(result, "embedding")
            else ClusteringPeer(patterns, result.labels.max() + 1)
        )
        theirs = float(np.median([peer.proposals_per_second(*temperatures) for _ in range(3)]))
        ours = rate(experiment)
        rows.append(
            {"experiment": experiment, "million a second": ours / 1e6}
            | {"× simanneal": ours / theirs, "× unvectorised": ours / scalar[experiment]}
        )
        card.at_least(f"{experiment}: proposals a second ÷ simanneal's", ours / theirs, 120)
        if experiment in ("M3", "M4"):
            card.at_least(f"{experiment}: vectorised ÷ not", ours / scalar[experiment], 3)
    card.table("loops", rows)


if __name__ == "__main__":
    print(json.dumps({experiment: rate(experiment) for experiment in THESIS}))
