"""One pass over the rows: threads nominate for one batch while the batch before it is decided."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from annealkit.clustering.wide.nominating import Nominated, Nominator
from annealkit.clustering.wide.products import Frame, product_pieces
from annealkit.clustering.wide.transfers import NONE, Clusters, offer
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats, Integers

# Threads share a batch's pieces. More would keep more threads busy, but with older centres.
_PIECES_IN_A_BATCH = 8
# Centres move during a pass, so a row is also looked at if it is within this share of the median
# margin of moving. 0 gave 0.4% more error on the plane.
_REACH = 0.3


class Passed(NamedTuple):
    """What a pass did and saw."""

    moved: int
    margin: float  # the median share by which joining the best nominee costs more than staying


def make_pass(
    state: Clusters,
    frame: Frame,
    visits: Integers,
    heat: float,
    generator: np.random.Generator,
    threads: Threads,
    go_on: Callable[[int], bool],
) -> Passed:
    """Offer each of `visits`, which are in order, to its nominees. Rows without a cluster join one.

    `heat` is the mean allowance of `offer`. `go_on` is told the number of rows in each batch.
    """
    parts, margins, moved = product_pieces(len(visits), state.centres), [], 0

    def nominate(nominator: Nominator, some: Integers) -> Nominated:
        adjacent = some[-1] - some[0] == len(some) - 1
        rows = state.rows[some[0] : some[-1] + 1] if adjacent else state.rows.take(some, axis=0)
        return nominator.nominate(rows, state.weights[some], state.labels[some])

    def decide(some: Integers, found: Nominated) -> None:
        nonlocal moved
        margin = _margins(state, some, found)
        state.squares[some] = found.squares
        margins.append(np.partition(margin, len(margin) // 2)[len(margin) // 2])
        allowances = heat * generator.exponential(size=len(some))
        near = np.flatnonzero(margin <= allowances + _REACH * max(margins[-1], 0))
        moved += offer(state, some[near], found.nominees[near], allowances[near])

    deciding: list[Callable[[], Nominated | None]] = []
    for first, stop in pieces(len(parts), _PIECES_IN_A_BATCH):
        nominator, batch = Nominator.of(state, frame), [visits[part] for part in parts[first:stop]]
        jobs = deciding + [partial(nominate, nominator, some) for some in batch]
        results = [result for result in threads.map(lambda job: job(), jobs) if result]
        some = np.concatenate(batch)
        found = Nominated(*map(np.concatenate, zip(*results, strict=True)))
        deciding = [partial(decide, some, found)]
        if not go_on(len(some)):
            break
    deciding[0]()
    return Passed(moved, max(float(np.median(margins)), 0))


def _margins(state: Clusters, some: Integers, found: Nominated) -> Floats:
    """The share by which each row's best nominee costs more than leaving saves; −1 if it must join."""
    labels = state.labels[some]
    stays = 1 - state.weights[some] / np.maximum(state.totals[labels], state.weights[some])
    with np.errstate(over="ignore"):
        ratios = found.joining * stays / np.maximum(found.squares, np.finfo(np.float64).tiny)
    return np.where(labels == NONE, 0, ratios) - 1
