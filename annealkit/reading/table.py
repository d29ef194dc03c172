"""A table: named columns of cells, and how to read them as numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import zip_longest

import numpy as np
import pandas as pd

from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.reading.grid import Grid
from annealkit.reading.numbers import CELLS_VOTING, Mark, as_number, decimal_mark, is_number
from annealkit.reading.wording import counted, listed, quoted
from annealkit.reading.words import EMPTY, ERROR, GAP, NO_VALUE, NUMBER, WORD, Contents

_ROWS_JUDGED = 300  # to tell numbers from text: the rest of a text column need never be looked at
_EITHER_MARK = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_FLAGGED = re.compile(
    r"[<>] ?[\d.,]*[.,]\d+|(:|-?[\d.,]+) [a-z]{1,3}|-?[\d.,]+\*+"
)  # <0.01, 125 b, 3.2*


@dataclass(frozen=True)
class Table:
    """What the layout leaves: no title, header, comment, blank line or footer is in the `body`."""

    body: Grid
    header: list[str]  # a cell for each column, as the file has it; empty if there is no header
    notes: list[str] = field(default_factory=list)
    decimal: Mark | None = None  # as the user gave it
    usual_mark: Mark | None = "."
    categories: frozenset[int] = frozenset()
    headings: Grid | None = None  # further rows of the header
    count: int | None = None  # a whole number that stands alone above the table
    transposed: bool = False
    # The rows of `body` whose lines have fewer cells than the others lead one to expect.
    short: Integers = field(default_factory=lambda: np.zeros(0, np.int64))

    @cached_property
    def names(self) -> list[str]:
        """A name for each column, no two alike."""
        return unique_names(self.header, self.body.width, "row" if self.transposed else "column")

    def place(self, row: int, column: int) -> str:
        """Where a cell of the body is in the file."""
        if self.transposed:
            return f"row {self.body.columns[column]}, column {quoted(self.body.text(row, 0))}"
        return f"row {self.body.rows[row]}, column {quoted(self.names[column])}"

    def find(self, wanted: str) -> int | None:
        """The column with this name, in any letter case, or with this number from 1."""
        key = " ".join(wanted.split())
        found = self._by_name.get(key.casefold(), [])
        exact = [j for j in found if self.names[j] == key] or found
        if len(exact) == 1:
            return exact[0]
        return int(key) - 1 if key.isdecimal() and 1 <= int(key) <= self.body.width else None

    def column(self, wanted: str) -> int:
        if (found := self.find(wanted)) is not None:
            return found
        alike = [self.names[j] for j in self._by_name.get(wanted.casefold(), [])]
        close = alike or get_close_matches(wanted, self.names, n=1)
        hint = f". Did you mean {' or '.join(map(repr, close))}?" if close else ""
        what = "row or column" if self.transposed else "column"
        raise ValueError(f"it has no {what} {wanted!r} (it has {listed(self.names)}){hint}")

    def named(self, wanted: Sequence[str]) -> list[int]:
        """The columns of an earlier result. No number stands for a column here."""
        found = [self.find(name) if name.casefold() in self._by_name else None for name in wanted]
        # Names that differ only in their letter case must each find their own column.
        uses = Counter(found)
        lacking = [
            name
            for name, j in zip(wanted, found, strict=True)
            if j is None or (uses[j] > 1 and self.names[j] != name)
        ]
        if lacking:
            what = "row" if self.transposed else "column"
            hint = "" if self.header else ". Give it a header"
            if set(lacking) <= set(self.body.part(columns=[0]).texts()[:, 0]):
                hint = f". Try --{'no-' * self.transposed}transpose"
            raise ValueError(
                f"it lacks {counted(len(lacking), what)} of the earlier result: {listed(lacking)}. "
                f"It has {listed(self.names)}{hint}"
            )
        return [j for j in found if j is not None]

    def columns(self, wanted: Iterable[str]) -> list[int]:
        """As `column`, for several. A range, such as 2..5 or Q1..Q9, has all between its ends."""
        found: list[int] = []
        for name in wanted:
            first, dots, last = name.partition("..")
            if dots and first and last and self.find(name) is None:
                if (start := self.column(first)) > (end := self.column(last)):
                    raise ValueError(
                        f"in the range {name}, the last column stands before the first"
                    )
                found += range(start, end + 1)
            else:
                found.append(self.column(name))
        return list(dict.fromkeys(found))

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for j, name in enumerate(self.names):
            places.setdefault(name.casefold(), []).append(j)
        return places

    @cached_property
    def holds(self) -> Contents:
        """For each column NUMBER, WORD or EMPTY. One of numbers may have words among them."""
        dated = np.array([name[:4].isdecimal() for name in self.names], bool)
        holds = _judged(self.body.spread(_ROWS_JUDGED), dated)
        if len(self.body) > _ROWS_JUDGED and (unseen := holds == EMPTY).any():
            holds[unseen] = _judged(self.body.part(columns=unseen), dated[unseen])
        holds[list(self.categories)] = WORD
        return holds

    def report(self, columns: Sequence[int], reason: str) -> None:
        """Note that these columns are left out."""
        if columns:
            self.notes.append(f"Not used, {reason}: {listed(self.names[j] for j in columns)}.")

    def report_unused(self, columns: Sequence[int]) -> None:
        for content, what in ((WORD, "text"), (EMPTY, "nothing"), (NUMBER, "other numbers")):
            self.report([j for j in columns if self.holds[j] == content], f"as they hold {what}")

    def numbers(self, columns: Sequence[int]) -> Floats:
        """The values, with NaN for a missing one. Any other text is an error."""
        values, faulty = self.attempt(columns)
        self.refuse(faulty, columns)
        return values

    def refuse(self, faulty: Booleans, columns: Sequence[int]) -> None:
        """Name the first faulty cell of these columns in an error."""
        if faulty.any():
            row, among = map(int, np.unravel_index(faulty.argmax(), faulty.shape))
            raise ValueError(self._fault(row, columns[among]))

    def attempt(self, columns: Sequence[int]) -> tuple[Floats, Booleans]:
        """The values, and where a cell is neither a number nor missing."""
        cells = self.body.part(columns=columns)
        mark = self.decimal or self._mark or self._mark_of_all(columns)
        values = cells.values(mark)
        faulty = np.isnan(values)
        if faulty.any():
            rows = np.flatnonzero(faulty.any(axis=1))
            contents = cells.part(rows).contents()
            faulty[rows] &= (contents != EMPTY) & (contents != GAP)
            for j in np.flatnonzero(faulty.any(axis=0)).tolist() if self.decimal is None else ():
                # A column that was pasted in can have the other mark throughout.
                column = cells.part(columns=[j])
                other = column.values("," if mark == "." else ".")
                if np.array_equal(np.isnan(other), np.isin(column.contents(), (EMPTY, GAP))):
                    values[:, j], faulty[:, j] = other[:, 0], False
        return values, faulty

    @cached_property
    def _mark(self) -> Mark | None:
        texts = self.body.spread(_ROWS_JUDGED).part(columns=self.holds == NUMBER).distinct_texts()
        return decimal_mark(texts[:: len(texts) // CELLS_VOTING + 1])

    def _mark_of_all(self, columns: Sequence[int]) -> Mark:
        cells = self.body.part(columns=columns)
        texts = cells.distinct_texts()
        if mark := decimal_mark(texts):
            return mark
        marks = ",." if self.usual_mark is None else ","
        for text in texts:
            if any(mark in text for mark in marks) and _EITHER_MARK.fullmatch(text):
                row, among = np.argwhere(cells.texts() == text)[0]
                raise ValueError(
                    f"{self.place(row, columns[among])}: {text} could have a decimal mark or a "
                    "thousands mark. Say which mark is the decimal one with --decimal"
                )
        return "."

    def _fault(self, row: int, column: int) -> str:
        text, place = self.body.text(row, column), self.place(row, column)
        if text == NO_VALUE:
            return f"{place} is a formula with no stored value. Open the file and save it again"
        if is_number(text):
            mark = "," if as_number(text, ".") is None else "."
            return f"{place}: {quoted(text)} has the decimal mark {mark!r}, unlike the others"
        if row == 0 and not self.header:
            return f"{place}: {quoted(text)} is not a number. If the row holds names, add --header"
        return (
            f"{place}: {quoted(text)} is not a number. Correct it, declare it with --missing, "
            "or leave its column out with --exclude"
        )


def _judged(cells: Grid, dated: Booleans) -> Contents:
    contents = cells.contents()
    numbers = ((contents == NUMBER) | (contents == ERROR)).sum(axis=0)
    words = (contents == WORD).sum(axis=0)
    holds = np.select([words > numbers, numbers > 0], [WORD, NUMBER], EMPTY).astype(np.int8)
    # Measurements stay measurements where most cells are flagged, or all say the same.
    for j in np.flatnonzero((words > numbers) & ((numbers > 0) | dated)).tolist():
        column = cells.part(columns=[j])
        texts = column.texts()[:, 0]
        different = [len(pd.unique(texts[contents[:, j] == each])) for each in (NUMBER, WORD)]
        if different[0] > different[1] or 2 * column.count_matching(_FLAGGED).sum() > words[j]:
            holds[j] = NUMBER
    return holds


def below_the_rest(counts: Integers) -> Booleans:
    """Which fall short of what most do: stay the same, or rise or fall by one."""
    levels = (counts - slope * np.arange(len(counts)) for slope in (0, 1, -1))
    level = min(levels, key=lambda level: np.count_nonzero(level != np.median(level)))
    return np.asarray(level < np.median(level))


def without(columns: Iterable[int], others: Iterable[int]) -> list[int]:
    unwanted = set(others)
    return [j for j in columns if j not in unwanted]


def unique_names(given: Sequence[str], count: int, stem: str) -> list[str]:
    names: dict[str, None] = {}
    for number, name in zip_longest(range(1, count + 1), given, fillvalue=""):
        name = " ".join(str(name).split()) or f"{stem}_{number}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)
