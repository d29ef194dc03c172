"""Relocations of whole centres, many at once: clusters that merge cheaply pay for others' splits.

A trial of trials.py is judged after its repair, which here would take a pass over all rows. These
are judged before it, by the exact cost of the merger and the exact gain of the split.
"""

from itertools import pairwise

import numpy as np

from annealkit.clustering.wide.nominating import Nominator
from annealkit.clustering.wide.products import Frame, product_pieces
from annealkit.clustering.wide.transfers import NONE, Clusters, offer
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers

_SPLIT_SWEEPS = 2  # 3 gave the same error within 0.15%
_COORDINATES_IN_A_PIECE = 200_000  # so that the second sweep finds the rows in the cache
# A round fills at most this share of the clusters in use, so that only the better splits are made.
_GROWTH = 0.5


def relocate(
    state: Clusters,
    frame: Frame,
    members: Integers,
    hope: float,
    generator: np.random.Generator,
    threads: Threads,
) -> float:
    """Split clusters with the labels of empty ones, or else of merged ones. Return the net gain.

    `members` are the rows that have labels. A merger may cost `hope` times its split's gain.
    """
    k = len(state.sizes)
    halves = _halves(state, members, generator, threads)
    left, right = np.arange(k), np.arange(k, 2 * k)
    gains = _merge_costs(halves, left, right)
    # The halves were summed afresh, so this also clears the rounding that transfers have left.
    _merge(state, left, halves, left, right)

    hosts = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)]
    victims, paid = np.flatnonzero(state.sizes == 0), 0.0
    if len(victims):
        count = min(len(victims), len(hosts), max(int(_GROWTH * (k - len(victims))), 1))
        hosts, victims, partners = hosts[:count], victims[:count], victims[:count]
    else:
        hosts, victims, partners = _paid_for(hosts, hope * gains, *_mergers(state, frame, threads))
        paid = _merge_costs(state, partners, victims).sum()
        _merge(state, partners, state, partners, victims)

    labels = np.tile(left, 2)  # of each half
    labels[victims] = labels[victims + k] = partners
    labels[hosts + k] = victims
    state.labels[members] = labels[halves.labels[members]]
    state.squares[members] = halves.squares[members]
    for label, half in ((hosts, hosts), (victims, hosts + k)):
        state.means[label], state.centres[label] = halves.means[half], halves.centres[half]
        state.totals[label], state.sizes[label] = halves.totals[half], halves.sizes[half]
    return float(gains[hosts].sum() - paid)


def _halves(
    state: Clusters, members: Integers, generator: np.random.Generator, threads: Threads
) -> Clusters:
    """Split each cluster j into j and j + k. Threads share whole clusters, and so never meet."""
    k, axes = state.means.shape
    halves = Clusters.empty(state.rows, state.scale, state.weights, 2 * k, state.centres.dtype)
    visits, starts = _by_cluster(state, members, generator)
    nominees = state.labels[visits, None] + np.array([0, k])
    no_allowance = np.zeros(len(visits))

    def split(bounds: tuple[int, int]) -> None:
        part = slice(*bounds)
        for _ in range(_SPLIT_SWEEPS):
            offer(halves, visits[part], nominees[part], no_allowance[part])

    firsts = np.unique(starts * axes // _COORDINATES_IN_A_PIECE, return_index=True)[1]
    threads.map(split, pairwise([*starts[firsts], len(visits)]))
    return halves


def _by_cluster(
    state: Clusters, members: Integers, generator: np.random.Generator
) -> tuple[Integers, Integers]:
    """Return the members, cluster by cluster, and where each cluster starts.

    An outlying member leads each, to found a half. It is drawn by its error above the cluster's
    mean, since in many dimensions the error itself hardly marks out a small, swallowed group.
    """
    visits = generator.permutation(members)
    # NumPy sorts 16 bits by radix, in linear time, and MOST_CLUSTERS fits in them.
    visits = visits[np.argsort(state.labels[visits].astype(np.uint16), kind="stable")]
    sizes = state.sizes[state.sizes > 0]
    starts = np.cumsum(sizes) - sizes
    weights, squares = state.weights[visits], state.squares[visits]
    usual = np.add.reduceat(weights * squares, starts) / np.add.reduceat(weights, starts)
    keys = weights * (squares - usual.repeat(sizes)) / generator.exponential(size=len(visits))
    winners = np.flatnonzero(keys == np.maximum.reduceat(keys, starts).repeat(sizes))
    leaders = winners[winners.searchsorted(starts)]
    visits[starts], visits[leaders] = visits[leaders], visits[starts]
    return visits, starts


def _share(state: Clusters, a: Integers, b: Integers) -> Floats:
    """Each b's share of the weight that it has together with a."""
    both = state.totals[a] + state.totals[b]
    return np.asarray(state.totals[b] / np.where(both > 0, both, 1))


def _merge_costs(state: Clusters, a: Integers, b: Integers) -> Floats:
    """The rise of the error if each a merged with its b (Ward)."""
    gaps = state.means[a] - state.means[b]
    return np.asarray(state.totals[a] * _share(state, a, b) * np.vecdot(gaps, gaps))


def _merge(state: Clusters, labels: Integers, source: Clusters, a: Integers, b: Integers) -> None:
    """Make each of `labels` the union of an a and a b of `source`."""
    means = source.means[a]
    means += _share(source, a, b)[:, None] * (source.means[b] - means)
    state.means[labels] = state.centres[labels] = means
    state.totals[labels] = source.totals[a] + source.totals[b]
    state.sizes[labels] = source.sizes[a] + source.sizes[b]


def _mergers(state: Clusters, frame: Frame, threads: Threads) -> tuple[Integers, Floats]:
    """Each cluster's cheapest partner, and the cost. To merge is to join as one heavy row."""
    nominator, labels = Nominator.of(state, frame), np.arange(len(state.sizes))

    def partners_of(part: slice) -> Integers:
        as_rows = state.centres[part] / state.scale
        return nominator.nominate(as_rows, state.totals[part], labels[part]).nominees[:, 0]

    partners = np.concatenate(threads.map(partners_of, product_pieces(len(labels), state.centres)))
    return partners, _merge_costs(state, labels, partners)


def _paid_for(hosts: Integers, gains: Floats, partners: Integers, costs: Floats) -> Integers:
    """Match the best splits with the cheapest mergers, while they pay, using no cluster twice.

    Returns three rows: hosts, victims and the victims' partners.
    """
    waiting, used, matches = hosts.tolist()[::-1], set[int](), []
    for victim in np.argsort(costs, kind="stable").tolist():
        pair = {victim, int(partners[victim])}
        while waiting and waiting[-1] in used:
            waiting.pop()
        if not waiting or gains[waiting[-1]] <= costs[victim]:
            break
        host = next((h for h in reversed(waiting) if h not in pair and h not in used), NONE)
        if host != NONE and gains[host] > costs[victim] and not pair & used:
            used |= pair | {host}
            matches.append((host, victim, partners[victim]))
    return np.array(matches, np.int64).reshape(-1, 3).T
