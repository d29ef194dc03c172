"""A rectangle of cells, each of which knows its place in the file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Literal, Self

import numpy as np
import pandas as pd

from annealkit.inputs.arrays import Booleans, Floats, Integers, Texts
from annealkit.reading import limits
from annealkit.reading.numbers import Mark
from annealkit.reading.words import EMPTY, NUMBER, Codes, Contents, Words, as_texts

Some = slice | Integers | Booleans | Sequence[int]  # rows or columns
ALL = slice(None)

# The codes of a cell with no text, and of a place beyond the end of a short line.
_NO_TEXT, _ABSENT = 0, 1
_FEW = 50
EXACT = 2**53  # whole numbers from here on lose digits as floats


@dataclass(frozen=True)
class Grid:
    """A cell holds a number that a library has read, or a text, or nothing."""

    numbers: Floats  # NaN where it holds none
    codes: Codes  # of its text in `words`
    words: Words
    rows: Integers  # the file's own numbers, from 1
    columns: Integers

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Self:
        codes = np.broadcast_to(np.int32(_NO_TEXT), numbers.shape)
        return cls._numbered(numbers, codes, [])

    @classmethod
    def of_cells(cls, rows: Sequence[Sequence[object]], below: pd.DataFrame | None = None) -> Self:
        """Take rows of any lengths, and under them the columns of `below`."""
        below = pd.DataFrame() if below is None else below
        lengths = np.array([len(row) for row in rows], dtype=np.int64)
        shape = len(rows) + len(below), max(lengths.max(initial=0), below.shape[1])
        limits.check(shape[0] * shape[1], limits.MOST_CELLS, "cells")
        numbers, codes = np.empty(shape, order="F"), np.zeros(shape, np.int32, order="F")
        texts: list[str] = []
        top, rest = slice(len(rows)), slice(len(rows), None)
        present = np.arange(shape[1]) < lengths[:, None]
        numbers[top], codes[top] = np.nan, _ABSENT
        cells = np.fromiter(chain.from_iterable(rows), object, lengths.sum())
        numbers[top][present], codes[top][present] = _encoded(cells, texts)
        for j, (_, column) in enumerate(below.items()):
            if isinstance(column.dtype, pd.CategoricalDtype):
                known = _encoded(np.array([*column.cat.categories, None], object), texts)
                numbers[rest, j], codes[rest, j] = (each[column.cat.codes] for each in known)
            elif isinstance(column.dtype, np.dtype) and _are_exact(cells := column.to_numpy()):
                numbers[rest, j] = cells
            else:
                numbers[rest, j], codes[rest, j] = _encoded(np.asarray(column, object), texts)
        return cls._numbered(numbers, codes, texts)

    @classmethod
    def _numbered(cls, numbers: Floats, codes: Codes, texts: list[str]) -> Self:
        rows, columns = (np.arange(1, size + 1) for size in numbers.shape)
        return cls(numbers, codes, Words(as_texts(["", "", *texts])), rows, columns)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.columns)

    def part(self, rows: Some = ALL, columns: Some = ALL) -> Self:
        rows, columns = _as_slice(rows), _as_slice(columns)
        numbers, codes = self.numbers[rows][:, columns], self.codes[rows][:, columns]
        return type(self)(numbers, codes, self.words, self.rows[rows], self.columns[columns])

    def spread(self, count: int) -> Self:
        """At most this many rows, evenly spaced."""
        return self.part(slice(None, None, max(-(-len(self) // count), 1)))

    def transposed(self) -> Self:
        return type(self)(self.numbers.T, self.codes.T, self.words, self.columns, self.rows)

    def gathered(self, places: Integers) -> Self:
        """Another grid, of the cells at these places, counted row by row. −1 leaves a cell empty."""
        at = np.unravel_index(np.maximum(places, 0), self.numbers.shape)
        numbers = np.where(places < 0, np.nan, self.numbers[at])
        codes = np.where(places < 0, np.int32(_NO_TEXT), self.codes[at])
        columns = np.arange(1, places.shape[1] + 1)
        return type(self)(numbers, codes, self.words, self.rows[at[0][:, 0]], columns)

    def behind(self, names: Sequence[str]) -> Self:
        """The same rows, each with one of these texts put first."""
        known = len(self.words.texts)
        codes = np.where([bool(name) for name in names], known + np.arange(len(self)), _NO_TEXT)
        return type(self)(
            np.column_stack([np.full(len(self), np.nan), self.numbers]),
            np.column_stack([codes.astype(np.int32), self.codes]),
            Words(np.concatenate([self.words.texts, as_texts(names)]), self.words.gaps),
            self.rows,
            np.append(0, self.columns),
        )

    def above(self, other: Self) -> Self:
        """These rows and then those, which are cut from the same grid."""
        numbers, codes = (
            np.vstack([self.numbers, other.numbers]),
            np.vstack([self.codes, other.codes]),
        )
        rows = np.append(self.rows, other.rows)
        return type(self)(numbers, codes, self.words, rows, self.columns)

    def with_gaps(self, gaps: Collection[str]) -> Self:
        """The same cells, among which these texts too mark a missing value."""
        return replace(self, words=Words(self.words.texts, gaps))

    def end_rows_at(self, rows: Integers, lengths: Integers) -> None:
        """Record that these lines of a text file held only so many cells."""
        beyond = np.arange(self.width) >= lengths[:, None]
        self.codes[rows] = np.where(beyond, _ABSENT, self.codes[rows])

    def filled(self) -> Booleans:
        return (self.codes > _ABSENT) | (self.numbers == self.numbers)

    def filled_along(self, axis: Literal[0, 1]) -> Booleans:
        """Whether any cell is filled: in each column for axis 0, and in each row for 1."""
        grid = self.transposed() if axis == 0 else self
        found = np.zeros(len(grid), bool)
        # Nearly all are settled by their first cells.
        for start, end in ((0, 1), (1, _FEW), (_FEW, None)):
            if not found.all():
                found[~found] = (
                    grid.part(columns=slice(start, end)).part(~found).filled().any(axis=1)
                )
        return found

    def absent(self) -> Booleans:
        """Where a line has ended. An empty cell before its end is not absent."""
        return np.equal(self.codes, _ABSENT)

    def contents(self) -> Contents:
        """EMPTY, NUMBER, GAP, WORD or ERROR for each cell."""
        contents = np.where(np.isnan(self.numbers), np.int8(EMPTY), np.int8(NUMBER))
        written = self.codes > _ABSENT
        contents[written] = self.words.contents(self.codes[written])
        return contents

    def values(self, mark: Mark) -> Floats:
        """The cells as numbers, with NaN for those that are none."""
        values = np.array(self.numbers, order="C")
        written = self._written()
        values[written] = self.words.values(self.codes[written], mark)
        return values

    def values_by_either_mark(self) -> Floats:
        """As `values`, for a look at cells whose decimal mark is not yet known."""
        values = self.values(".")
        others = np.isnan(values) & (self.codes > _ABSENT)
        values[others] = self.words.values(self.codes[others], ",")
        return values

    def texts(self) -> Texts:
        """The cells as text."""
        texts = self.words.texts[self.codes]
        stored = ~np.isnan(self.numbers)
        codes, distinct = pd.factorize(self.numbers[stored])
        texts[stored] = as_texts([_spelled(number) for number in distinct.tolist()])[codes]
        return texts

    def distinct_texts(self) -> Texts:
        """The texts that the file has in these cells, which leaves out the numbers that it stores."""
        return self.words.texts[pd.unique(self.codes[self._written()])]

    def starting(self, signs: str) -> Booleans:
        """For each row, whether its first cell starts with one of these."""
        found = np.zeros(len(self), bool)
        rows = np.flatnonzero(self.codes[:, :1] > _ABSENT)
        found[rows] = np.isin(self.words.texts[self.codes[rows, 0]].astype("U1"), list(signs))
        return found

    def count_matching(self, pattern: re.Pattern[str]) -> Integers:
        """For each column, how many of the file's texts are all of this pattern."""
        written = self._written()
        places, codes = pd.factorize(self.codes[written])
        matches = [bool(pattern.fullmatch(text)) for text in self.words.texts[codes]]
        return np.bincount(written[1][np.array(matches, bool)[places]], minlength=self.width)

    def text(self, row: int, column: int) -> str:
        return str(self.part([row], [column]).texts()[0, 0])

    def _written(self) -> tuple[Integers, Integers]:
        written = self.codes > _ABSENT
        order: Literal["C", "F"] = "F" if written.flags.f_contiguous else "C"
        places = np.flatnonzero(written.ravel(order))
        if order == "C":
            return np.divmod(places, max(self.width, 1))
        columns, rows = np.divmod(places, max(len(self), 1))
        return rows, columns


def _as_slice(some: Some) -> slice | Integers:
    """Give consecutive places as a slice, which copies nothing."""
    if isinstance(some, slice):
        return some
    places = np.asarray(some)
    if places.dtype == bool and places.all():
        return ALL
    places = np.flatnonzero(places) if places.dtype == bool else places.astype(np.int64)
    if len(places) and places[0] >= 0 and (np.diff(places) == 1).all():
        return slice(places[0], places[-1] + 1)
    return places


def _are_exact(cells: Integers | Floats) -> bool:
    """Whether they are numbers that lose nothing as floats."""
    if cells.dtype.kind not in "iu":
        return cells.dtype.kind == "f"
    return bool(cells.min(initial=0) > -EXACT and cells.max(initial=0) < EXACT)


def _encoded(cells: Texts, texts: list[str]) -> tuple[Floats, Codes]:
    """Give each cell's number and code, and add its text to `texts`."""
    numbers = np.full(len(cells), np.nan)
    if pd.api.types.infer_dtype(cells, skipna=True) != "string":
        stored = np.array([_is_stored(cell) for cell in cells], bool)
        numbers[stored] = cells[stored]
        written = ~(stored | pd.isna(cells))
        cells, given = np.full(len(cells), None, object), cells[written]
        cells[written] = as_texts([*map(str, given)])
    if len(set(cells[:_FEW])) == _FEW:  # names, among which no two equal ones are to be found
        given = pd.notna(cells)
        places, distinct = np.where(given, np.cumsum(given) - 1, -1), cells[given]
    else:
        places, distinct = pd.factorize(cells)
    stripped = as_texts([*map(str.strip, distinct), ""])  # the last is for the place −1
    codes = np.where(stripped.astype(bool), np.arange(len(stripped)) + len(texts) + 2, _NO_TEXT)
    texts += stripped.tolist()
    return numbers, codes[places].astype(np.int32)


def _is_stored(cell: object) -> bool:
    return isinstance(cell, float) or (type(cell) is int and abs(cell) < EXACT)


def _spelled(number: float) -> str:
    return str(int(number)) if number.is_integer() and abs(number) < EXACT else repr(number)
