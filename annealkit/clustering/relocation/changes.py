"""Transfers of single patterns, and the log from which all since the last verdict can be undone."""

from annealkit.clustering.relocation.clusters import (
    LOGGED,
    NONE,
    NOW,
    REPAIRED,
    UNTRIED,
    Clusters,
    copy_centre,
    relink,
)
from annealkit.clustering.relocation.neighbours import find_neighbours
from annealkit.clustering.square_error import shift_centre, squared_distance, transfer_factor
from annealkit.compiling import kernel, piece, routine
from annealkit.compiling.lanes import LANES
from annealkit.inputs.arrays import Floats, Reals, Records

# A transfer must gain this share of what leaving saves. That is thousands of times float64's
# rounding, so that a pattern does not go to and fro between two equally good clusters.
_LEAST_MARGIN = 1e-12
# Some five times float64's rounding: about the least share that can be added to a weight.
_LEAST_EXCESS = 1e-15
# A leaver multiplies the rounding in its cluster's centre by its weight over the weight that stays.
# Where less than this share stays, three digits would be lost, so the cluster is recounted.
_LEAST_REST = 1e-3
# A cluster whose error has changed by this share counts as never split. Half and double did as
# well.
_STALE_SPLIT = 0.15


@routine
def transfer(state: Clusters, i: int, label: int, forced: bool) -> None:
    """Move pattern `i` to a cluster if that lowers the square error, or if `forced`.

    Only a forced transfer can empty a cluster.
    """
    member, tally, centres = state.members[i], state.tally[0], state.centres[NOW]
    own, weight = member["label"], member["weight"]
    source = state.clusters[own]
    leaving = -source["error"]  # the change in its own cluster's error, which can fall no further
    if source["size"] > 1:
        if not source["weight"] > weight:  # the others' weight is lost in this one's rounding
            source["weight"] = weight * (1 + _LEAST_EXCESS)
        square = squared_distance(state.rows, i, centres, own)
        leaving = max(transfer_factor(source["weight"], -weight) * square, leaving)
    joining = transfer_factor(state.clusters[label]["weight"], weight)
    joining *= squared_distance(state.rows, i, centres, label)
    if forced or (joining < -leaving * (1 - _LEAST_MARGIN) and source["size"] > 1):
        if member["old_label"] == NONE:
            member["old_label"], state.moved[tally["moved"]] = own, i
            tally["moved"] += 1
        relink(state, i, label)
        _update_cluster(state, own, i, -weight, leaving)
        _update_cluster(state, label, i, weight, joining)
        tally["cost"] += joining + leaving
        if source["size"] and source["weight"] < _LEAST_REST * weight:
            tally["cost"] += _recount(state.rows, state.members, state.clusters, centres, own)


@piece
def _update_cluster(state: Clusters, label: int, i: int, added: float, error: float) -> None:
    """Add pattern `i`'s signed weight and error to a cluster, which is logged at its first change."""
    cluster, tally = state.clusters[label], state.tally[0]
    if not cluster["touched"]:
        cluster["touched"], state.touched[tally["touched"]] = 1, label
        tally["touched"] += 1
        cluster["old_weight"], cluster["old_error"] = cluster["weight"], cluster["error"]
        copy_centre(state.centres, NOW, LOGGED, label)
        copy_centre(state.centres, NOW, REPAIRED, label)
    cluster["stirred"] = 1
    cluster["error"] += error
    cluster["weight"] = cluster["weight"] + added if cluster["size"] else 0.0
    if cluster["size"]:
        shift_centre(state.centres[NOW], label, state.rows, i, added / cluster["weight"])


@kernel
def _recount(
    rows: Reals, members: Records, clusters: Records, centres: Floats, label: int
) -> float:
    """Recompute a cluster from its members, and return the correction to its error."""
    cluster = clusters[label]
    i, weight, error, before = cluster["first"], 0.0, 0.0, cluster["error"]
    for axis in range(rows.shape[1]):
        centres[label, axis] = rows[i, axis]
    while i != NONE:
        added = members[i]["weight"]
        error += transfer_factor(weight, added) * squared_distance(rows, i, centres, label)
        weight += added
        shift_centre(centres, label, rows, i, added / weight)
        i = members[i]["next"]
    cluster["weight"], cluster["error"] = weight, error
    return float(error - before)


@kernel
def end_changes(state: Clusters, keep: bool) -> None:
    """KEEP or UNDO the logged changes, and empty the log and the queue."""
    tally = state.tally[0]
    for i in state.moved[: tally["moved"]]:
        if not keep and state.members[i]["label"] != state.members[i]["old_label"]:
            relink(state, i, state.members[i]["old_label"])
        state.members[i]["old_label"] = NONE
    for label in state.touched[: tally["touched"]]:
        cluster = state.clusters[label]
        cluster["touched"] = cluster["stirred"] = 0
        if keep:
            if abs(cluster["error"] - cluster["old_error"]) > _STALE_SPLIT * cluster["old_error"]:
                cluster["split_share"] = UNTRIED
            for axis in range(state.rows.shape[1]):
                state.blocks[label // LANES, axis, label % LANES] = state.centres[NOW, label, axis]
        else:
            tally["cost"] += cluster["old_error"] - cluster["error"]
            cluster["weight"], cluster["error"] = cluster["old_weight"], cluster["old_error"]
            copy_centre(state.centres, LOGGED, NOW, label)
    for label in state.touched[: tally["touched"]]:
        if keep or label == tally["newcomer"]:  # whose list was made for the place that it tried
            find_neighbours(state, label)
    for label in state.queue[: tally["queued"]]:
        state.clusters[label]["queued"] = 0
    tally["moved"], tally["touched"], tally["queued"], tally["newcomer"] = 0, 0, 0, NONE
