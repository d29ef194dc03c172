"""Moves of single objects, and swaps where a size limit blocks them, among neighbouring clusters."""

import math

import numpy as np

from annealkit.clustering.regrouping.groups import NONE, Groups
from annealkit.compiling import piece, routine

_MEMBERS_SURVEYED = 24


@routine
def best_label(
    groups: Groups, i: int, everywhere: bool, free: bool, opens: bool
) -> tuple[int, float]:
    """Where `i` would best go, among its cluster's neighbours or `everywhere`, and the change.

    With `free`, only clusters that have room count, and with `opens`, one that is unused does.
    The label is NONE if all are forbidden.
    """
    own, newcomer = groups.state.labels[i], groups.tally[0]["newcomer"]
    listed, count = groups.neighbours.shape[1], len(groups.clusters)
    everywhere = everywhere or listed == count - 1
    best, least, may_open = NONE, math.inf, opens and groups.limits.least == 1
    for place in range(count if everywhere else listed + 1):
        label = (
            place if everywhere else groups.neighbours[own, place] if place < listed else newcomer
        )
        if label in (own, NONE) or (free and not groups.may_join(label)):
            continue
        if groups.state.sizes[label] == 0:  # they are all alike to nearly any criterion
            if not may_open:
                continue
            may_open = False
        change = groups.change_of(i, label)
        if change < least:
            best, least = label, change
    return best, least


@piece
def _find_partner(groups: Groups, label: int, own: int) -> None:
    """Note which member of a cluster would best move to `own`."""
    cluster = groups.clusters[label]
    j, cluster["partner_change"] = cluster["first"], math.inf
    cluster["partner"] = j
    while j != NONE:
        change = groups.change_of(j, own)
        if change < cluster["partner_change"]:
            cluster["partner"], cluster["partner_change"] = j, change
        j = groups.members[j]["next"]


@piece
def _swap(groups: Groups, i: int, label: int, change: float, least_gain: float) -> bool:
    """Exchange `i` for the cluster's best partner, if that lowers the cost."""
    own, cluster = groups.state.labels[i], groups.clusters[label]
    if cluster["partner"] == NONE:
        _find_partner(groups, label, own)
    if not change + cluster["partner_change"] < -least_gain:
        return False
    j = cluster["partner"]
    groups.move(i, label, change)
    returning = groups.change_of(j, own)
    swapped = change + returning < -least_gain
    groups.move(j if swapped else i, own, returning if swapped else -change)
    if swapped:
        cluster["partner"] = NONE
    return bool(swapped)


@routine
def scan(groups: Groups, own: int, everywhere: bool, swaps: bool, least_gain: float) -> None:
    """Give each member its best label. Queue the clusters that change."""
    for label in range(len(groups.clusters) if swaps else 0):
        groups.clusters[label]["partner"] = NONE
    i = groups.clusters[own]["first"]
    while i != NONE:
        following = groups.members[i]["next"]  # read now, since a move changes it
        # Twice, only if the best move is blocked and no swap helps: then the best that is free.
        for free in (not swaps, True):
            if free and not groups.may_leave(own):
                break
            label, change = best_label(groups, i, everywhere, free, opens=True)
            if not change < -least_gain:
                break
            if groups.may_leave(own) and groups.may_join(label):
                groups.move(i, label, change)
                groups.clusters[label]["partner"] = NONE
            elif groups.state.sizes[label] == 0 or not _swap(groups, i, label, change, least_gain):
                continue
            groups.clusters[own]["queued"] = groups.clusters[label]["queued"] = 1
            break
        i = following


@routine
def survey(groups: Groups, own: int) -> None:
    """Find a cluster's neighbours, and the cost of its removal, from some of its members."""
    clusters, size = groups.clusters, groups.state.sizes[own]
    for label in range(len(clusters)):
        clusters[label]["nearness"] = np.finfo(np.float64).max  # below that of one already listed
    i, place, total, count = clusters[own]["first"], 0, 0.0, 0
    while i != NONE:
        if place % (size // _MEMBERS_SURVEYED + 1) == 0:
            least = math.inf
            for label in range(len(clusters)):
                if label != own and groups.state.sizes[label]:
                    change = groups.change_of(i, label)
                    clusters[label]["nearness"] = min(clusters[label]["nearness"], change)
                    least = min(least, change)
            total, count = total + least, count + 1
        i, place = groups.members[i]["next"], place + 1
    clusters[own]["removal_cost"] = total / count * size if count else 0.0
    clusters[own]["nearness"] = math.inf
    for rank in range(groups.neighbours.shape[1]):
        nearest = 0
        for label in range(len(clusters)):
            nearest = (
                label if clusters[label]["nearness"] < clusters[nearest]["nearness"] else nearest
            )
        groups.neighbours[own, rank], clusters[nearest]["nearness"] = nearest, math.inf
