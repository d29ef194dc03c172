"""What a table's rows look like, by which the lines around it are told from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annealkit.inputs.arrays import Booleans, Integers
from annealkit.reading.grid import Grid
from annealkit.reading.words import EMPTY, ERROR, NUMBER, WORD

_ROWS_JUDGED, _CELLS_JUDGED = 200, 200_000
_LEAST_ROWS = 12  # however wide they are


@dataclass(frozen=True)
class Lines:
    """Counts of some rows' cells."""

    filled: Integers
    numbers: Integers  # in the table's numeric columns, as is the next
    words: Integers
    wide: Booleans  # whether it fills over half as many cells as a row of the table


@dataclass(frozen=True)
class Profile:
    """The lower two thirds of the rows with numbers, which no title reaches."""

    numeric: Booleans  # for each column
    used: Booleans
    usual: int  # filled cells in a row

    @classmethod
    def of(cls, grid: Grid) -> Self:
        contents = grid.spread(rows_to_judge(grid)).contents()
        numbers = (contents == NUMBER) | (contents == ERROR)
        rows = np.flatnonzero(numbers.any(axis=1))
        if not len(rows):
            raise ValueError("it has no numbers")
        rows = rows[len(rows) // 3 :]
        counts, filled = numbers[rows].sum(axis=0), contents[rows] != EMPTY
        numeric = counts >= np.maximum((contents[rows] == WORD).sum(axis=0), 1)
        usual = np.sort(filled.sum(axis=1))[len(rows) // 2]
        return cls(numeric if numeric.any() else counts > 0, filled.any(axis=0), int(usual))

    def lines(self, rows: Grid) -> Lines:
        contents = rows.contents()
        filled, numeric = (contents != EMPTY).sum(axis=1), contents[:, self.numeric]
        numbers = ((numeric == NUMBER) | (numeric == ERROR)).sum(axis=1)
        return Lines(filled, numbers, (numeric == WORD).sum(axis=1), 2 * filled > self.usual)


def rows_to_judge(grid: Grid) -> int:
    return min(_ROWS_JUDGED, max(_CELLS_JUDGED // max(grid.width, 1), _LEAST_ROWS))
