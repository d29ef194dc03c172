"""A partition that is cheap to change, to repair near a change, and to change back."""

from typing import NamedTuple

import numpy as np

from annealkit.clustering.relocation.nearest import in_blocks
from annealkit.clustering.square_error import cluster_centres, squared_distance
from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import LANES, zeros
from annealkit.inputs.arrays import Floats, Integers, Reals, Records, read_only

NONE = -1  # no pattern, or no cluster
UNTRIED = 1.0  # a `split_share`: no split saves more than a cluster's whole error
# The copies of each centre: as it is, as it was before the logged changes, and as it was when the
# cluster last queued its neighbours for repair.
NOW, LOGGED, REPAIRED = _COPIES = range(3)
_SPARE_ROWS = 3  # of the scratch block, after its d rows of coordinates. Each user names them

_MEMBER = np.dtype(
    [
        ("weight", "f8"),
        ("label", "i4"),
        # A cluster's members form a linked list, which takes memory for n and not for k × n.
        ("next", "i4"),
        ("previous", "i4"),
        ("old_label", "i4"),  # logged; NONE if it has not moved
    ]
)
_CLUSTER = np.dtype(
    [
        ("weight", "f8"),
        ("error", "f8"),
        ("merge_cost", "f8"),  # the rise of the cost if it merged with `partner`
        ("split_share", "f8"),  # the greatest share of its error that a split was seen to save
        ("old_weight", "f8"),  # logged
        ("old_error", "f8"),  # logged
        ("first", "i4"),  # the head of its list of members
        ("size", "i4"),
        ("touched", "i4"),  # whether it is in `Clusters.touched`
        ("stirred", "i4"),  # whether it has changed since the last round of repair
        ("queued", "i4"),  # whether it is in `Clusters.queue`
        ("partner", "i4"),  # the neighbour with which it merges most cheaply
    ]
)
_TALLY = np.dtype(
    [
        ("cost", "f8"),
        ("moved", "i8"),  # the length in use of `Clusters.moved`
        ("touched", "i8"),  # and of `Clusters.touched`
        ("queued", "i8"),  # and of `Clusters.queue`
        ("newcomer", "i8"),  # the cluster just relocated, unknown as yet to its new neighbours
        ("scanned", "i8"),  # patterns, as the measure of work
    ]
)


class Clusters(NamedTuple):
    """A partition of n weighted patterns into k clusters, with the log that `changes` keeps."""

    rows: Reals  # (n, d)
    members: Records  # (n,)
    clusters: Records  # (k,)
    centres: Floats  # (3, k, d): NOW, LOGGED and REPAIRED
    blocks: Reals  # the centres as last kept, laid out by `in_blocks`, for finding neighbours
    neighbours: Integers  # (k, LANES): the cluster itself, then the nearest others
    moved: Integers  # the log's patterns
    touched: Integers  # the log's clusters
    queue: Integers  # the clusters that await repair
    tally: Records  # one record
    scratch: Reals  # (1, d + 3, LANES): one block, with spare rows


def clusters_of(rows: Reals, weights: Floats, labels: Integers, k: int) -> Clusters:
    """Start from a labelling with no empty cluster. The neighbours are still to be found."""
    n, axes = rows.shape
    members, clusters, tally = np.zeros(n, _MEMBER), np.zeros(k, _CLUSTER), np.zeros(1, _TALLY)
    members["weight"], members["label"], members["old_label"] = weights, labels, NONE
    clusters["first"], clusters["split_share"], clusters["merge_cost"] = NONE, UNTRIED, np.inf
    tally["newcomer"] = NONE
    centres = cluster_centres(rows, labels, k, weights)
    state = Clusters(
        read_only(rows),
        members,
        clusters,
        centres=np.stack([centres] * len(_COPIES)),
        blocks=in_blocks(centres, rows.dtype),
        neighbours=np.zeros((k, LANES), np.int64),
        moved=np.empty(n, np.int64),
        touched=np.empty(k, np.int64),
        queue=np.empty(k, np.int64),
        tally=tally,
        scratch=zeros((1, axes + _SPARE_ROWS, LANES), rows.dtype),
    )
    _enrol(state)
    return state


@kernel
def _enrol(state: Clusters) -> None:
    for i in range(len(state.members) - 1, -1, -1):  # so that each list runs forwards in memory
        label, weight = state.members[i]["label"], state.members[i]["weight"]
        _link(state, i, label)
        error = weight * squared_distance(state.rows, i, state.centres[NOW], label)
        state.clusters[label]["weight"] += weight
        state.clusters[label]["error"] += error
        state.tally[0]["cost"] += error


@piece
def _link(state: Clusters, i: int, label: int) -> None:
    member, cluster = state.members[i], state.clusters[label]
    member["label"], member["previous"], member["next"] = label, NONE, cluster["first"]
    if cluster["first"] != NONE:
        state.members[cluster["first"]]["previous"] = i
    cluster["first"] = i
    cluster["size"] += 1


@piece
def relink(state: Clusters, i: int, label: int) -> None:
    """Move pattern `i` to another cluster's list. Weights, errors and centres do not follow."""
    member = state.members[i]
    cluster = state.clusters[member["label"]]
    cluster["size"] -= 1
    if member["previous"] == NONE:
        cluster["first"] = member["next"]
    else:
        state.members[member["previous"]]["next"] = member["next"]
    if member["next"] != NONE:
        state.members[member["next"]]["previous"] = member["previous"]
    _link(state, i, label)


@piece
def copy_centre(centres: Floats, source: int, target: int, label: int) -> None:
    for axis in range(centres.shape[2]):
        centres[target, label, axis] = centres[source, label, axis]
