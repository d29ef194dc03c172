"""Finding equal rows by their hashes, since sorting the rows themselves is fifty times slower."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealkit.compiling import kernel
from annealkit.inputs.arrays import Floats, Integers
from annealkit.random import scrambled

# Added once for each axis, so that the same values in another order hash differently. It is 2⁶⁴ over
# the golden ratio, whose multiples are spread evenly.
_AXIS_STEP = np.uint64(0x9E3779B97F4A7C15)


class Groups(NamedTuple):
    """Items divided into groups, which are numbered in the order of their first items."""

    first: Integers  # each group's first item
    group: Integers  # each item's group

    @property
    def trivial(self) -> bool:
        return len(self.first) == len(self.group)


def groups_from(leaders: Integers) -> Groups:
    """Number the groups, given each item's first fellow."""
    leads = leaders == np.arange(len(leaders))
    return Groups(np.flatnonzero(leads), (np.cumsum(leads) - 1)[leaders])


def count_distinct(rows: Floats, enough: int) -> int:
    """Count the different rows, or stop at `enough` of them, which the first few usually hold."""
    if (count := len(RowIndex(rows[: 2 * enough]).groups.first)) >= enough:
        return count
    return len(RowIndex(rows).groups.first)


def check_distinct(k: int, distinct: int, which: str = "") -> None:
    """Refuse more clusters than points, which would repeat a centre."""
    if distinct < k:
        raise ValueError(
            f"{k} clusters are asked for, but beyond rounding there "
            f"{'is only 1 distinct point' if distinct == 1 else f'are only {distinct} distinct points'}"
            f"{which}"
        )


class RowIndex:
    """The rows of a C-ordered array of floats, ready to be looked up."""

    def __init__(self, rows: Floats) -> None:
        self.rows = rows
        # A power of two, and under half full, which keeps the probes short.
        self._table = np.full(1 << (2 * len(rows)).bit_length(), -1, np.int64)
        self.groups = groups_from(self._look_up(rows, insert=True))

    def find(self, queries: Floats) -> Integers:
        """Return the first row that equals each query, or −1."""
        return self._look_up(queries, insert=False)

    def _look_up(self, queries: Floats, insert: bool) -> Integers:
        found = np.empty(len(queries), np.int64)
        # A fitted estimator may have been loaded read-only.
        table = self._table if self._table.flags.writeable else self._table.copy()
        _probe(self.rows, table, queries, queries.view(f"u{queries.itemsize}"), insert, found)
        return found


@kernel
def _probe(
    rows: Floats,
    table: Integers,
    queries: Floats,
    bits: NDArray[np.uint64],
    insert: bool,
    found: Integers,
) -> None:
    for i in range(len(queries)):
        code = np.uint64(0)
        for axis in range(queries.shape[1]):
            if queries[i, axis] != 0:  # 0 and −0 are equal, but their bits are not
                code += scrambled(bits[i, axis] + np.uint64(axis) * _AXIS_STEP)
        slot = np.int64(code & np.uint64(len(table) - 1))
        while table[slot] >= 0:
            axis = 0
            while axis < rows.shape[1] and rows[table[slot], axis] == queries[i, axis]:
                axis += 1
            if axis == rows.shape[1]:
                break
            slot = (slot + 1) & (len(table) - 1)
        if insert and table[slot] < 0:
            table[slot] = i
        found[i] = table[slot]
