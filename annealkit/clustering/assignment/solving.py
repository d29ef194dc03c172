"""A whole assignment, in steps between which Python can see a Ctrl-C."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from annealkit.clustering.assignment.network import Costs, Network, clear, connect, place
from annealkit.clustering.assignment.paths import balance
from annealkit.compiling import compiled, piece, specialised
from annealkit.inputs.arrays import Floats, Integers, Reals, read_only

WORK_IN_A_CALL = 20_000_000  # in costs read: some hundredths of a second


@compiled
class Table(NamedTuple):
    """Costs that are all written down."""

    costs: Reals  # (n, k)

    def one(self, i: int, label: int) -> float:
        return float(self.costs[i, label])

    def write(self, i: int, out: Floats) -> None:
        for label in range(self.costs.shape[1]):
            out[label] = self.costs[i, label]


def assign(costs: Reals, least: int, most: int, prices: Floats | None = None) -> Integers:
    """Label the rows at the least total cost, with `least` to `most` rows in each cluster.

    `costs` is (n, k), and finite. `prices` is (k,): zeros at first, and overwritten by each call, so
    that the next is quicker if its costs are similar. Each row ends where cost plus price is least.

    >>> assign(np.array([[0.0, 9.0], [0.0, 1.0], [0.0, 5.0], [3.0, 0.0]]), 2, 2)
    array([0, 1, 0, 1])
    """
    n, k = costs.shape
    if not k * least <= n <= k * most:
        raise ValueError(f"{n} objects do not divide into {k} clusters of {least} to {most} each")
    if not np.isfinite([costs.min(initial=0), costs.max(initial=0)]).all():
        raise ValueError("the costs of an assignment must be finite")
    network = Network.of(n, k, least, most)
    if prices is not None:
        network.prices[:k] = prices
    table = Table(read_only(np.ascontiguousarray(costs)))
    in_steps(partial(specialised(advance, table), network, table), len(network.prices))
    if prices is not None:
        prices[:] = network.prices[:k] - network.prices[k]
    return network.labels


def in_steps(step: Callable[[int, int], int], work_of_a_step: int) -> int:
    """Call a kernel like `advance`, with `done` and `steps`, until it ends. Return all steps taken."""
    steps, done = max(WORK_IN_A_CALL // work_of_a_step, 1), 0
    while (taken := step(done, steps)) >= steps:
        done += taken
    return done + taken


@piece
def advance(network: Network, costs: Costs, done: int, steps: int) -> int:
    """Take about so many steps after those `done`: first placing rows, then visiting nodes.

    Returns the steps taken, which are fewer only if the assignment is complete.
    """
    n = len(network.labels)
    placing = min(max(n - done, 0), steps)
    if done == 0:
        clear(network)
    place(network, costs, done, done + placing)
    if done < n == done + placing:
        connect(network)
    return placing + balance(network, costs, steps - placing)
