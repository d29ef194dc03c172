"""Moving rows along shortest paths, from clusters above their quotas to clusters below."""

import math

from annealkit.clustering.assignment.network import (
    NONE,
    Costs,
    Network,
    change_quota,
    join,
    leave,
    lower_edges,
    page_of,
)
from annealkit.compiling import piece
from annealkit.compiling.lanes import (
    LANES,
    filled,
    first_at_most,
    if_positive,
    least,
    lesser,
    load,
    store,
)

# The rows of `Network.frontier`. A node that has been reached is infinite in the first two.
_DISTANCE, _PRICE, _PARENT = range(3)
# Of a cost: how far `Costs.one` and `Costs.write` may differ, by summing in different orders.
_ROUNDING = 1e-14


@piece
def balance(network: Network, costs: Costs, most_steps: int) -> int:
    """Move rows until each cluster has its quota, or for about so many steps.

    Returns the steps: nodes visited and rows read. With `most_steps` or more, call again to go on.
    """
    nodes, steps = network.nodes, 0
    page_length = 1 + len(network.labels) // network.heads.size
    for source in range(len(nodes)):
        while nodes[source]["excess"] > 0 and steps < most_steps:
            target, visited = _nearest_shortage(network, source)
            if target == NONE:
                raise ValueError("the size limits cannot be met at a finite cost")
            steps += visited
            tied = True  # equal rows can follow each other along one path
            while tied and nodes[source]["excess"] > 0 > nodes[target]["excess"]:
                tied = _find_movers(network, costs, source, target)
                tied = tied and _shift(network, costs, source, target)
                steps += page_length
    return steps


@piece
def _nearest_shortage(network: Network, source: int) -> tuple[int, int]:
    """Dijkstra's search for a node below its quota. Prices rise so that the path to it is free.

    Returns that node, and the number visited.
    """
    frontier, prices, nodes = network.frontier, network.prices, network.nodes
    for block in range(0, len(prices), LANES):
        store(frontier, (_DISTANCE, block), filled(prices, math.inf))
        store(frontier, (_PRICE, block), load(prices, block))
    node, distance, visited = source, 0.0, 0
    while nodes[node]["excess"] >= 0:
        nodes[node]["distance"] = distance
        frontier[_DISTANCE, node] = frontier[_PRICE, node] = math.inf
        nearest, so_far = filled(prices, math.inf), distance - prices[node]
        for block in range(0, len(prices), LANES):
            known, parents = load(frontier, (_DISTANCE, block)), load(frontier, (_PARENT, block))
            through = load(network.edges, (node, block)) + load(frontier, (_PRICE, block)) + so_far
            store(
                frontier, (_PARENT, block), parents + if_positive(known - through, node - parents)
            )
            known = lesser(through, known)
            store(frontier, (_DISTANCE, block), known)
            nearest = lesser(nearest, known)
        distance, visited = least(nearest), visited + 1
        if distance == math.inf:
            return NONE, visited
        for block in range(0, len(prices), LANES):
            node = block + first_at_most(load(frontier, (_DISTANCE, block)), distance)
            if node < block + LANES:
                break
    for other in range(len(nodes)):
        if frontier[_PRICE, other] == math.inf:
            prices[other] += distance - nodes[other]["distance"]
    return node, visited


@piece
def _find_movers(network: Network, costs: Costs, source: int, target: int) -> bool:
    """Find a row for each edge of the path. Return False if an edge was too low, and is now raised."""
    pool, found = len(network.heads), True
    while target != source:
        parent = int(network.frontier[_PARENT, target])
        if parent != pool and target != pool:
            found &= _find_mover(network, costs, parent, target)
        target = parent
    return found


@piece
def _find_mover(network: Network, costs: Costs, label: int, target: int) -> bool:
    edge = network.edges[label, target]
    for page in range(network.heads.shape[1]):
        if network.bounds[label, page, target] <= edge:
            i, mover, best, second = network.heads[label, page], NONE, math.inf, math.inf
            while i != NONE:
                rise = costs.one(i, target) - network.paid[i]
                mover = i if rise < best else mover
                best, second = min(best, rise), min(second, max(best, rise))
                i = network.following[i]
            if mover != NONE and best <= edge + _ROUNDING * (abs(network.paid[mover]) + abs(edge)):
                network.nodes[target]["mover"], network.nodes[target]["runner_up"] = mover, second
                return True
            network.bounds[label, page, target] = best
    _raise_edge(network, label, target)
    return False


@piece
def _raise_edge(network: Network, label: int, target: int) -> None:
    edge = math.inf
    for page in range(network.heads.shape[1]):
        edge = min(edge, network.bounds[label, page, target])
    network.edges[label, target] = edge


@piece
def _shift(network: Network, costs: Costs, source: int, target: int) -> bool:
    """Send one unit along the path, from its end. Return whether the path is still as cheap."""
    pool, tied = len(network.heads), True
    while target != source:
        parent = int(network.frontier[_PARENT, target])
        edge = network.edges[parent, target]
        if parent == pool or target == pool:
            change_quota(network, min(parent, target), 1 if target == pool else -1)
        else:
            i = network.nodes[target]["mover"]
            page = page_of(network, i)
            leave(network, i)
            network.bounds[parent, page, target] = network.nodes[target]["runner_up"]
            _raise_edge(network, parent, target)
            costs.write(i, network.row_costs)
            join(network, i, target)
            lower_edges(network, target, page)
        tied &= network.edges[parent, target] <= edge
        target = parent
    return tied
