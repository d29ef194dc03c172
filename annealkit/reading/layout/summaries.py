"""Rows that sum up the others: totals, subtotals and means. The values must bear the name out."""

import re

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.reading.grid import Grid
from annealkit.reading.layout.profile import Profile
from annealkit.reading.words import WORD

_MOST_SUMMARIES = 6  # under a table
_MOST_BY_CHANCE = 5  # rows, of which the last is the sum of the others
_ROWS_GLANCED = 200
_NAMES_READ = 3  # the first words of a row
_ROUNDING, _COARSE_ROUNDING = 1e-3, 1e-2  # of a printed total, and of a printed mean

_TOTAL = re.compile(r"(?i)(grand )?totals?:?")
_SUM = re.compile(r"(?i)(.* )?((sub-?)?totals?|sum|summe|(ins)?gesamt|all)\b.*")
_MEAN = re.compile(r"(?i)(.* )?(mean|average|avg|mittelwert|all)\b.*")
_BESIDE = re.compile(r"(?i)(median|s\.?d\.?|std(ev)?|min(imum)?|max(imum)?|n|count):?")


def summary_rows(body: Grid, profile: Profile) -> Integers:
    """Those at the end or at the start, and the subtotals between."""
    if len(body) < 3:
        return np.zeros(0, np.int64)
    ends = [0, *range(max(len(body) - _MOST_SUMMARIES, 2), len(body))]
    named = {row: _is_named(body, row, _SUM, _MEAN, _BESIDE) for row in ends}
    if not (named[0] or named[ends[-1]] or _could_be_sums(body, profile)):
        return np.zeros(0, np.int64)  # which spares a long table the rest
    values = body.part(columns=profile.numeric).values_by_either_mark()
    found = _subtotals(body, values) if named[ends[-1]] else []
    last = [row for row in ends[1:] if all(named[later] for later in ends[1:] if later >= row)]
    for rows in (*(last[skipped:] for skipped in range(len(last))), [0] * named[0]):
        others = np.delete(values, [*rows, *found], axis=0)
        if len(others) > 1 and any(_sums_up(body, row, values[row], others) for row in rows):
            return np.unique([*rows, *found])
    # A last row that holds the sum of every column needs no name.
    agree = _agree(values[-1], np.nansum(values[:-1], axis=0), _ROUNDING)
    if _could_be_sums(body, profile) and agree.sum() > 1 and (agree | np.isnan(values[-1])).all():
        found.append(len(body) - 1)
    return np.unique(np.array(found, np.int64))


def _could_be_sums(body: Grid, profile: Profile) -> bool:
    """Whether the last row is as large as sums would be, and unlikely to be them by chance."""
    names = body.part([-2, -1], ~profile.numeric & profile.used).filled()
    if len(body) <= _MOST_BY_CHANCE and not (names[0] & ~names[1]).any():
        return False
    others = body.part(slice(-1), profile.numeric).spread(_ROWS_GLANCED).values_by_either_mark()
    last = body.part([-1], profile.numeric).values_by_either_mark()[0]
    return bool(np.count_nonzero(np.abs(last) > np.fmax.reduce(np.abs(others))) > 0)


def _sums_up(body: Grid, row: int, values: Floats, others: Floats) -> bool:
    sums, varying = np.nansum(others, axis=0), np.fmin.reduce(others) < np.fmax.reduce(others)
    means = sums / (others == others).sum(axis=0)
    agree = _agree(values, sums, _ROUNDING) & _is_named(body, row, _SUM)
    agree |= _agree(values, means, _COARSE_ROUNDING) & _is_named(body, row, _MEAN)
    if 2 * (agree & varying).sum() >= max((varying & ~np.isnan(values)).sum(), 1):
        return True
    # The total of more rows than the table shows.
    return _is_named(body, row, _TOTAL) and not (others >= values).any()


def _subtotals(body: Grid, values: Floats) -> list[int]:
    """Named rows that each hold the sums of those since the one before."""
    found: list[int] = []
    names = body.part(columns=slice(_NAMES_READ)).transposed().count_matching(_SUM)
    for row in np.flatnonzero(names).tolist():
        group = values[found[-1] + 1 if found else 0 : row]
        agree = _agree(values[row], np.nansum(group, axis=0), _ROUNDING)
        if len(group) and 2 * agree.sum() > np.count_nonzero(~np.isnan(values[row])):
            found.append(row)
    return found


def _is_named(body: Grid, row: int, *names: re.Pattern[str]) -> bool:
    cells = body.part([row])
    words = cells.part(columns=cells.contents()[0] == WORD).texts()[0, :_NAMES_READ]
    return any(name.fullmatch(word) for word in words for name in names)


def _agree(values: Floats, expected: Floats, rounding: float) -> Booleans:
    return np.asarray(np.isclose(values, expected, rounding, 0))
