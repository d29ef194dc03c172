"""Notes below a table."""

import re

import numpy as np

from annealkit.reading.grid import Grid
from annealkit.reading.layout.header import is_rule
from annealkit.reading.layout.profile import Profile
from annealkit.reading.words import WORD

_MOST_NOTES = 50
_MOST_WORDS_IN_A_NAME = 5
_NOTE = re.compile(r"(?i)[*©†]|\(\d+ rows\)|(sources?|notes?|quelle|anmerkung(en)?|nb) ?:")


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
