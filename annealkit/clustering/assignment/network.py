"""The clusters as a network, whose edge a → b is the cheapest move of a member of a to b.

One more node, the pool, hands out the places between the least and the most size: an edge to it
raises a cluster's quota, and an edge from it lowers that. A cluster's members are spread over
pages, each with a lower bound for every edge, so that finding a member reads only one page.
"""

import math
from typing import NamedTuple, Protocol, Self

import numpy as np

from annealkit.compiling import piece
from annealkit.compiling.lanes import (
    LANES,
    filled,
    first_at_most,
    least,
    lesser,
    load,
    padded,
    store,
    zeros,
)
from annealkit.inputs.arrays import Floats, Integers, Records

NONE = -1  # no row, or no node

# A cluster has so many times the root of its size in pages, unless they would be shorter than this.
_PAGES_FOR_ROOT, _LEAST_IN_A_PAGE = 2, 8
_MOST_BOUNDS = 2**23  # 64 MB. Beyond that, pages grow longer
# Fibonacci hashing of 16 bits spreads rows over the pages evenly, whatever order they come in.
_HASH_BITS, _GOLDEN = 16, 40503

_NODE = np.dtype(
    [
        ("least", "i8"),
        ("most", "i8"),
        ("quota", "i8"),  # the size that it is to have, from `least` to `most`
        ("excess", "i8"),  # its size less its quota. The pool's makes their sum zero
        # Of the last search for a path:
        ("distance", "f8"),
        ("mover", "i8"),  # the row that would come here
        ("runner_up", "f8"),  # the bound of that row's page, once it has left
    ]
)


class Costs(Protocol):
    """What each row costs in each cluster: a NamedTuple marked `@compiled`."""

    def one(self, i: int, label: int) -> float:
        """Return one cost."""

    def write(self, i: int, out: Floats) -> None:
        """Write a row's k costs. Whatever follows them in `out` must stay infinite."""


class Network(NamedTuple):
    """An assignment of n rows to k clusters. Node k is the pool, and w is k + 1, padded."""

    labels: Integers  # (n,)
    paid: Floats  # (n,): each row's cost where it is
    following: Integers  # (n,): the next row of its page
    heads: Integers  # (k, pages): the first row of each page
    bounds: Floats  # (k, pages, w): no row of the page can move there for less
    edges: Floats  # (k + 1, w): the least of the pages' bounds
    prices: Floats  # (w,)
    nodes: Records  # (k + 1,)
    row_costs: Floats  # (w,): room for one row's
    frontier: Floats  # (3, w): room for the search for a path

    @classmethod
    def of(cls, n: int, k: int, least: int, most: int) -> Self:
        """Make room. All prices are zero, and no row has been placed."""
        width = padded(k + 1)
        # Finding a member reads a bound of each page, and the rows of one, which lie far apart.
        size = n // k
        pages = min(_PAGES_FOR_ROOT * math.isqrt(size), size // _LEAST_IN_A_PAGE)
        pages = max(min(pages, _MOST_BOUNDS // (k * width)), 1)
        edges = zeros((k + 1, width), np.float64)
        nodes = np.zeros(k + 1, _NODE)
        nodes["least"][:k], nodes["most"][:k] = least, min(most, n)
        row_costs = zeros((width,), np.float64)
        row_costs[:] = math.inf
        return cls(
            labels=np.zeros(n, np.int64),
            paid=np.zeros(n),
            following=np.empty(n, np.int64),
            heads=np.empty((k, pages), np.int64),
            # The bounds of a single page are the edges themselves.
            bounds=zeros((k, pages, width), np.float64)
            if pages > 1
            else edges[:k].reshape(k, 1, -1),
            edges=edges,
            prices=zeros((width,), np.float64),
            nodes=nodes,
            row_costs=row_costs,
            frontier=zeros((3, width), np.float64),
        )


@piece
def page_of(network: Network, i: int) -> int:
    return ((i * _GOLDEN & (1 << _HASH_BITS) - 1) * network.heads.shape[1]) >> _HASH_BITS


@piece
def clear(network: Network) -> None:
    """Take out all rows, and count the prices from the pool's."""
    pool, prices = len(network.heads), network.prices
    origin = prices[pool]
    for node in range(pool + 1):
        prices[node] -= origin
        network.nodes[node]["excess"] = network.nodes[node]["quota"] = 0
        for block in range(0, len(prices), LANES):
            store(network.edges, (node, block), filled(prices, math.inf))
    for label in range(pool):
        for page in range(network.heads.shape[1]):
            network.heads[label, page] = NONE
            for block in range(0, pool, LANES):
                store(network.bounds, (label, page, block), filled(prices, math.inf))


@piece
def place(network: Network, costs: Costs, start: int, stop: int) -> None:
    """Put these rows where cost plus price is least. In a tie a row keeps its label."""
    row_costs, prices = network.row_costs, network.prices
    for i in range(start, stop):
        costs.write(i, row_costs)
        offers = load(row_costs, 0) + load(prices, 0)
        for block in range(LANES, len(network.heads), LANES):
            offers = lesser(offers, load(row_costs, block) + load(prices, block))
        label, best = network.labels[i], least(offers)
        if row_costs[label] + prices[label] > best:
            for block in range(0, len(network.heads), LANES):
                lane = first_at_most(load(row_costs, block) + load(prices, block), best)
                if lane < LANES:
                    label = block + lane
                    break
        join(network, i, label)


@piece
def join(network: Network, i: int, label: int) -> None:
    """Add row `i`, whose costs are in `row_costs`, to a page of a cluster."""
    page, paid = page_of(network, i), network.row_costs[label]
    network.labels[i], network.paid[i] = label, paid
    network.following[i], network.heads[label, page] = network.heads[label, page], i
    network.nodes[label]["excess"] += 1
    for block in range(0, len(network.heads), LANES):
        at, rises = (label, page, block), load(network.row_costs, block) - paid
        store(network.bounds, at, lesser(load(network.bounds, at), rises))


@piece
def leave(network: Network, i: int) -> None:
    """Take row `i` off its page, whose bounds may then be too low."""
    label, page, following = network.labels[i], page_of(network, i), network.following
    network.nodes[label]["excess"] -= 1
    before = network.heads[label, page]
    if before == i:
        network.heads[label, page] = following[i]
    else:
        while following[before] != i:
            before = following[before]
        following[before] = following[i]


@piece
def lower_edges(network: Network, label: int, page: int) -> None:
    """Bring a cluster's edges down to the bounds of one of its pages."""
    for block in range(0, len(network.heads), LANES):
        bounds = load(network.bounds, (label, page, block))
        store(network.edges, (label, block), lesser(load(network.edges, (label, block)), bounds))


@piece
def change_quota(network: Network, label: int, change: int) -> None:
    pool, node = len(network.heads), network.nodes[label]
    node["quota"] += change
    node["excess"] -= change
    network.nodes[pool]["excess"] += change
    network.edges[label, pool] = 0.0 if node["quota"] < node["most"] else math.inf
    network.edges[pool, label] = 0.0 if node["quota"] > node["least"] else math.inf


@piece
def connect(network: Network) -> None:
    """Once all rows are placed, make the edges and give each cluster the quota that its price asks."""
    pool = len(network.heads)
    network.nodes[pool]["excess"] = -len(network.labels)
    for label in range(pool):
        for page in range(network.heads.shape[1]):
            lower_edges(network, label, page)
        node, price = network.nodes[label], network.prices[label]
        wanted = node["most"] if price > 0 else node["least"] if price < 0 else node["excess"]
        change_quota(network, label, min(max(wanted, node["least"]), node["most"]))
