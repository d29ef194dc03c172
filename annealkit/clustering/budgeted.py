"""Clustering by any of the moves, each with the same budget of work (Klein 1987, §6.2)."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, SkipValidation

from annealkit.clustering.annealing import AnnealedPartition
from annealkit.clustering.border import BorderTransfer
from annealkit.clustering.listed import ListedTransfers
from annealkit.clustering.relocation.clusters import clusters_of
from annealkit.clustering.relocation.move import Relocating
from annealkit.clustering.relocation.search import Search
from annealkit.clustering.square_error import patterns_for, square_error
from annealkit.clustering.transfer import Transfer, random_labels
from annealkit.clustering.trials import Trial, cooling
from annealkit.compiling.lanes import LANES
from annealkit.core.annealing import Annealing, anneal, rescale
from annealkit.core.metropolis import Metropolis
from annealkit.core.rejection_free import RejectionFree
from annealkit.core.schedules import Geometric
from annealkit.inputs.arrays import Floats, Integers, Standardiser
from annealkit.inputs.parameters import Count, Positive, Seed, Share, checked
from annealkit.random import new_stream

MoveName = Literal["uniform", "nearest", "k_nearest", "rejection_free", "relocation"]

# The steps of the cooling. With as many passes or more, no rejection-free chain is empty.
_CHAINS = 100
_DISTANCES_IN_A_TRANSFER = 2  # to the centre that the pattern leaves, and to the one that it joins


@dataclass(frozen=True)
class BudgetedPartition(AnnealedPartition):
    """The last partition, and the distances from a pattern to a centre that were computed."""

    distances: int


@checked
def anneal_partition_on_budget(
    patterns: SkipValidation[ArrayLike],
    *,
    n_clusters: Annotated[int, Field(ge=2)],
    move: MoveName,
    passes: Annotated[int, Field(ge=_CHAINS, le=10**9)] = 500,
    neighbours: Count = 5,
    start_factor: Positive = 1.0,
    fall: Share = 0.003,
    seed: Seed = None,
) -> BudgetedPartition:
    """Anneal from random labels, until `passes` · n · k distances to a centre have been computed.

    This compares moves at equal work, which the thesis left as future work.

    Parameters
    ----------
    patterns : array-like of shape (n, d)
    n_clusters : int
        k, from 2 to n.
    move : str
        - "uniform": the thesis's move, which gives a random pattern another cluster.
        - "nearest", "k_nearest": the same, but once most proposals are refused, only for patterns
          with another label among their 1 or `neighbours` nearest.
        - "rejection_free": prices every such move, and draws one by its chance of acceptance.
        - "relocation": moves a whole centre, at the temperatures of `AnnealedKMeans`.
    passes : int, default=500
        The budget. One pass is the work of one iteration of k-means.
    neighbours : int, default=5
        For "k_nearest".
    start_factor, fall : float, default=1.0 and 0.003
        All moves but "relocation" cool geometrically, from `start_factor` times the patterns'
        variance to `fall` times that.
    seed : int or None, default=None

    Returns
    -------
    BudgetedPartition
        The last `labels`, of shape (n,), their `square_error`, the number of `distances` that were
        computed, and the `trace` of the chains.

    References
    ----------
    R. W. Klein (1987). Projection and Clustering by Simulated Annealing, §6.2. MSc thesis, Michigan
    State University.

    J. W. Greene and K. J. Supowit (1984). Simulated annealing without rejected moves. Proceedings
    of the IEEE International Conference on Computer Design, 658–663.

    Examples
    --------
    >>> patterns = [[0.0], [1.0], [10.0], [11.0], [20.0], [21.0]]
    >>> run = anneal_partition_on_budget(patterns, n_clusters=3, move="uniform", seed=0)
    >>> round(run.square_error, 6)  # three pairs, each with the error 0.5
    1.5
    >>> run.distances  # 500 passes × 6 patterns × 3 clusters
    9000
    """
    points, generator = patterns_for(patterns, n_clusters), np.random.default_rng(seed)
    labels = random_labels(len(points), n_clusters, generator)
    budget = passes * len(points) * n_clusters
    if move == "relocation":
        run, distances = _anneal_by_relocations(points, labels, n_clusters, budget, generator)
    else:
        transfer = Transfer.at(points, labels, n_clusters)
        schedule = Geometric(_CHAINS, fall, start_factor * float(points.var(axis=0).sum()))
        run, distances = _anneal_by_transfers(
            transfer, move, neighbours, schedule, budget, generator
        )
    error = square_error(points, labels)
    return BudgetedPartition(labels, error, **vars(run), distances=distances)


def _anneal_by_transfers(
    transfer: Transfer,
    move: MoveName,
    neighbours: int,
    schedule: Geometric,
    budget: int,
    generator: np.random.Generator,
) -> tuple[Annealing, int]:
    """Change the transfer's labels in place. Return the run, and the distances that it computed."""
    n, k = len(transfer.labels), len(transfer.centres)
    cost, stream = square_error(transfer.patterns, transfer.labels), new_stream(generator)
    length = budget // (_DISTANCES_IN_A_TRANSFER * _CHAINS)
    if move == "rejection_free":
        # Each step that it takes renews those distances for all n patterns.
        chain = RejectionFree(length // n, np.empty((2, n * (k - 1))))
        run = anneal(ListedTransfers.around(transfer), chain, schedule, cost, stream)
        steps = round(run.trace["proposals"] @ run.trace["share_accepted"])
        return run, _DISTANCES_IN_A_TRANSFER * n * steps
    part: Transfer | BorderTransfer = transfer
    if move != "uniform":
        part = BorderTransfer.around(transfer, 1 if move == "nearest" else neighbours)
    run = anneal(part, Metropolis(length, 0, length), schedule, cost, stream)
    return run, _DISTANCES_IN_A_TRANSFER * run.proposals


def _anneal_by_relocations(
    points: Floats, labels: Integers, k: int, budget: int, generator: np.random.Generator
) -> tuple[Annealing, int]:
    """Change `labels` in place. Return the run, and its distances with those of the first descent."""
    standardiser = Standardiser.of(points)
    rows = standardiser.apply(points).astype(np.float32)
    state = clusters_of(rows, np.ones(len(rows)), labels, k)
    Search(k, effort=1.0, generator=generator).settle_roughly(state)
    # Trials pay what they scan. One that scans nothing still pays, so that the run must end.
    relocating, descent = Relocating.at(state), state.tally["scanned"][0]
    move = Trial.on(relocating, least_charge=1.0, most_charge=np.inf)
    move.spent[0] = descent
    distances_for_each_pattern = min(k, LANES)
    schedule = cooling(move, relocating.unit, budget / distances_for_each_pattern, long=False)
    one_trial = Metropolis(1, 0, 1)  # the budget is checked between chains
    run = anneal(move, one_trial, schedule, move.best_cost[0], new_stream(generator))
    unit = standardiser.scale**2
    rescale(run.trace, unit)
    labels[:] = state.members["label"]
    return replace(run, cost=run.cost * unit), int(move.spent[0]) * distances_for_each_pattern
