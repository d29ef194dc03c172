"""What stands below a table and is no data: notes, and rows of totals or means."""

import re

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.reading.grid import Grid
from annealkit.reading.layout.header import is_rule
from annealkit.reading.layout.profile import Profile
from annealkit.reading.words import WORD

_MOST_NOTES = 50
_MOST_SUMMARIES = 6
_MOST_WORDS_IN_A_NAME = 5
_MOST_BY_CHANCE = 5  # rows, of which the last is the sum of the others
_ROWS_GLANCED = 200
_ROUNDING = 1e-3  # of a total that was printed
_NOTE = re.compile(r"(?i)[*©†]|\(\d+ rows\)|(sources?|notes?|quelle|anmerkung(en)?|nb) ?:")
_TOTAL = re.compile(r"(?i)(grand )?totals?:?$")
_SUMMARY = re.compile(
    r"(?i)((grand )?totals?|sum|summe|(ins)?gesamt|all|mean|average|avg|mittelwert|"
    r"median|s\.?d|std(ev)?|min(imum)?|max(imum)?)\b"
)


def count_notes(body: Grid, profile: Profile) -> int:
    """Count the last lines that hold no row, from the first that shows itself as a note.

    A bare name does not: it could be a row whose values are missing.
    """
    tail = body.part(slice(max(len(body) - _MOST_NOTES, 0), None))
    lines, gaps = profile.lines(tail), np.diff(tail.rows) > 1
    if lines.numbers[-3:].tolist() == [2, 1, 0] and not gaps[-2:].any():
        return 0  # the end of an upper triangle
    count = 0
    for row in range(len(tail) - 1, 0, -1):
        cells = tail.part([row])
        words = cells.texts()[cells.contents() == WORD]
        marked = len(words) and _NOTE.match(words[0]) and lines.numbers[row] < profile.numeric.sum()
        if lines.numbers[row] > lines.words[row] and lines.wide[row] and not marked:
            break
        if not len(words):
            if not is_rule(tail, row):
                break
            count = len(tail) - row
            continue
        set_off = gaps[row - 1] and gaps[:row].sum() == 1 and profile.usual > 1
        blanks = words[0].count(" ")
        ragged = cells.absent().sum() != tail.part([0]).absent().sum()
        prose = not lines.numbers[row] and (
            blanks >= _MOST_WORDS_IN_A_NAME or (ragged and blanks + len(words) > 1)
        )
        if marked or prose or (set_off and (blanks or len(words) > 1 or ragged)):
            count = len(tail) - row
    return count


def summary_rows(body: Grid, profile: Profile) -> Integers:
    """The last rows, or the first, that are named as a summary of the others and are one.

    A last row that holds the sum of every column needs no such name.
    """
    none = np.zeros(0, np.int64)
    if len(body) < 3:
        return none
    last = np.arange(max(len(body) - _MOST_SUMMARIES, 2), len(body))
    named = [_is_named(body.part([row])) for row in last.tolist()]
    rows = last[len(named) - [*reversed(named), False].index(False) :]
    for candidates in (rows, np.array([0] * _is_named(body.part([0])), np.int64)):
        if len(candidates) and _agreeing(body, candidates, profile).any():
            return candidates
    total = body.part([-1], profile.numeric).values_by_either_mark()[0]
    if _is_named(body.part([-1]), _TOTAL):  # of more rows than these, perhaps
        with np.errstate(all="ignore"):
            if not (body.part(slice(-1), profile.numeric).values_by_either_mark() >= total).any():
                return last[-1:]
    labels = body.part([-2, -1], ~profile.numeric & profile.used).filled()
    if len(body) > _MOST_BY_CHANCE or (labels[0] & ~labels[1]).any():
        ends = body.spread(_ROWS_GLANCED).part(slice(-1)).above(body.part([-1]))
        some = ends.part(columns=profile.numeric).values_by_either_mark()
        if len(body) > _ROWS_GLANCED and not _is_far(some[-1], some[:-1]):
            return none  # which spares a long table the sums
        agree = _agreeing(body, last[-1:], profile)[0, 0]
        if agree.sum() > 1 and (agree | ~body.part([-1], profile.numeric).filled()[0]).all():
            return last[-1:]
    return none


def _is_far(row: Floats, others: Floats) -> bool:
    """Whether it has a value as large as a sum of many would be."""
    return bool((np.abs(row) > 2 * np.fmax.reduce(np.abs(others))).any())


def _is_named(row: Grid, name: re.Pattern[str] = _SUMMARY) -> bool:
    return any(name.match(text) for text in row.texts()[row.contents() == WORD][:3])


def _agreeing(body: Grid, rows: Integers, profile: Profile) -> Booleans:
    """For the others' sum and their mean, whether each cell of `rows` holds it."""
    values = body.part(columns=profile.numeric).values_by_either_mark()
    others = np.delete(values, rows, axis=0)
    with np.errstate(all="ignore"):
        sums = np.nansum(others, axis=0)
        summaries = np.array([sums, sums / (others == others).sum(axis=0)])[:, None]
        varying = np.fmin.reduce(others) < np.fmax.reduce(others)
        return np.asarray(np.isclose(summaries, values[rows], _ROUNDING, 0) & varying)
