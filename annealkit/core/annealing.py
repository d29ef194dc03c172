"""The loop over chains, which every annealer here runs."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from annealkit.compiling import specialised
from annealkit.core.parts import (
    FROZEN,
    INTERRUPTED,
    RUNNING,
    STOP_REASONS,
    Chain,
    ChainSummary,
    ListedMove,
    Move,
    Progress,
    Schedule,
)
from annealkit.inputs.arrays import Floats, Records
from annealkit.random import Stream

_TRACED = ("temperature", "move_size", "share_accepted", "least", "mean", "greatest", "proposals")
TRACE = np.dtype([(name, np.float64) for name in _TRACED])
Trace = Records  # of TRACE, one for each chain

# Finite, so that a forbidden move, whose change is infinite, is still refused.
_ACCEPT_ALL = 1e300
_ROWS_BETWEEN_PAUSES = 2048
_SECONDS_BETWEEN_PAUSES = 0.05
# The chains between pauses grow by at most this factor, since a few quick ones say little of the next.
_MOST_GROWTH = 4
_LEAST_SECONDS = 1e-9  # for a clock that has not ticked

_ProgressFields = tuple[float, float, float, int, int, int]
_ChainFields = tuple[float, int, int, float, float, float, float, int, float, bool]


@dataclass(frozen=True)
class Annealing:
    """How a run ended. Its last state is in the move."""

    cost: float
    chains: int
    proposals: int
    stop_reason: str
    trace: Trace  # one record of TRACE for each chain


def in_turn(runs: Sequence[Annealing]) -> Annealing:
    """Runs that followed each other, as one."""
    chains, proposals = sum(run.chains for run in runs), sum(run.proposals for run in runs)
    trace = np.concatenate([run.trace for run in runs])
    return Annealing(runs[-1].cost, chains, proposals, runs[-1].stop_reason, trace)


def anneal(
    move: Move | ListedMove,
    chain: Chain,
    schedule: Schedule,
    cost: float,
    stream: Stream,
    *,
    on_pause: Callable[[Progress], bool | None] | None = None,
    plain_python: bool = False,
) -> Annealing:
    """Anneal `move`, whose state has this `cost`, until the schedule stops.

    The loop returns to Python several times a second, which lets Ctrl-C through and changes no
    result. `on_pause` is called then, and ends the run by returning True. With `plain_python`
    the same code runs uncompiled, for parts that numba cannot compile.

    >>> from annealkit.clustering.square_error import square_error
    >>> from annealkit.clustering.transfer import Transfer
    >>> from annealkit.core.metropolis import Metropolis
    >>> from annealkit.core.schedules import Geometric
    >>> from annealkit.random import new_stream
    >>> patterns, labels = np.array([[0.0], [1.0], [8.0], [9.0]]), np.array([0, 1, 0, 1])
    >>> parts = Transfer.at(patterns, labels, 2), Metropolis(50, 0, 50), Geometric(20, fall=0.001)
    >>> run = anneal(*parts, square_error(patterns, labels), new_stream(np.random.default_rng(0)))
    >>> round(run.cost, 6), run.chains, run.stop_reason
    (1.0, 20, 'budget')

    Kirkpatrick, Gelatt and Vecchi (1983), "Optimization by simulated annealing", Science 220.
    """
    parts = (move, chain, schedule)
    advance = _advance if plain_python else specialised(_advance, *parts)
    rows = np.empty((_ROWS_BETWEEN_PAUSES, len(_TRACED)))

    def preliminary() -> ChainSummary:
        nonlocal cost
        hot = Progress(_ACCEPT_ALL, float(cost), math.nan, 0, 0, RUNNING)
        _, fields = advance(*parts, stream, hot, rows[:1])
        summary = ChainSummary(*fields)
        cost = summary.cost
        return summary

    schedule = schedule.calibrated(preliminary)
    run = Progress(float(schedule.start), float(cost), math.nan, 0, 0, RUNNING)
    traces, allowed = [], 1
    while run.stop == RUNNING:
        began, before = time.perf_counter(), run.chains
        fields, _ = advance(move, chain, schedule, stream, run, rows[:allowed])
        run = Progress(*fields)
        traces.append(rows[: run.chains - before].copy())
        pace = _SECONDS_BETWEEN_PAUSES / max(time.perf_counter() - began, _LEAST_SECONDS)
        allowed = int(min(max(allowed * min(pace, _MOST_GROWTH), 1), len(rows)))
        if on_pause is not None and on_pause(run) and run.stop == RUNNING:
            run = run._replace(stop=INTERRUPTED)
    trace = np.concatenate(traces).view(TRACE).ravel()
    return Annealing(run.cost, run.chains, run.proposals, STOP_REASONS[run.stop], trace)


def rescale(trace: Trace, unit: float) -> Trace:
    """Multiply a trace's costs and temperatures, in place."""
    with np.errstate(over="ignore"):
        for name in ("temperature", "least", "mean", "greatest"):
            trace[name] *= unit
    return trace


def _advance(
    move: Move | ListedMove,
    chain: Chain,
    schedule: Schedule,
    stream: Stream,
    run: Progress,
    rows: Floats,
) -> tuple[_ProgressFields, _ChainFields]:
    """Run a chain for each of `rows`, or fewer if the run ends, and record it there.

    Returns the progress and the last chain as plain tuples: numba crashes if it builds a NamedTuple
    for Python while a Ctrl-C is pending.
    """
    row = 0
    while True:
        temperature = run.temperature
        last = chain.run(move, temperature, run.cost, stream)
        if temperature == _ACCEPT_ALL:
            return run[:], last[:]
        first_mean = last.mean if run.chains == 0 else run.first_mean
        chains, proposals = run.chains + 1, run.proposals + last.proposals
        run = Progress(temperature, last.cost, first_mean, chains, proposals, run.stop)
        stop = FROZEN if last.frozen else schedule.stop(run, last)
        share = last.accepted / last.proposals
        traced = (temperature, move.adapt(last), share, last.least, last.mean, last.greatest)
        for column in range(len(traced)):
            rows[row, column] = traced[column]
        rows[row, len(traced)] = last.proposals
        if stop == RUNNING:
            temperature = schedule.cool(run, last)
        run = Progress(temperature, last.cost, first_mean, chains, proposals, stop)
        row += 1
        if stop != RUNNING or row == len(rows):
            return run[:], last[:]
