"""Where a table starts: below any title, with or without a row of names."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from annealkit.reading.numbers import MISSING, as_number, is_number

Row = Sequence[str]

_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°$€£].*|[nµmck]?([mgslLVW]|Hz|Pa|mol)[23²³]?(/\w+)?|min|h|years?"
)


class Top(NamedTuple):
    first_row: int  # of the data, counted from 0
    names: list[str]  # empty if there is no header
    titles: int  # lines above the table
    units: bool = False  # whether a row of them was skipped


def find_top(rows: Sequence[Row], header: bool | None) -> Top:
    """Inspect a file's first rows. `header` overrules the guess whether it has names.

    A row is taken for a title only if it cannot be data, so that no faulty row is skipped.
    """
    filled = [sum(map(bool, row)) for row in rows]
    numbers = [{i for i, cell in enumerate(row) if is_number(cell)} for row in rows]
    with_numbers = [index for index, found in enumerate(numbers) if found]
    if not with_numbers:
        raise ValueError("it has no numbers" if any(filled) else "it is empty")
    body = with_numbers[len(with_numbers) // 3 :]
    usual = sorted(filled[index] for index in body)[len(body) // 2]
    votes = Counter(column for index in body for column in numbers[index])
    numeric = {column for column, count in votes.items() if 2 * count >= len(body)} or set(votes)

    def words(index: int) -> int:
        cells = (cell for i, cell in enumerate(rows[index]) if i in numeric - numbers[index])
        return sum(cell not in MISSING for cell in cells)

    def is_data(index: int) -> bool:
        return len(numbers[index] & numeric) > words(index)

    def all_words(index: int) -> bool:
        return words(index) == len(numeric) > 1

    def titles(index: int) -> int:
        return sum(map(bool, filled[:index]))

    # Short lines, such as "Year, 2020", end at a blank line and a full row of words.
    full = next(index for index, count in enumerate(filled) if count >= usual)
    start = full if full and not filled[full - 1] and all_words(full) else 0
    wide = [index for index, count in enumerate(filled) if 2 * count > usual and index >= start]
    first = next((index for index in wide if is_data(index)), with_numbers[0])
    above = [index for index in wide if index < first and filled[index] >= usual - 1]
    if header is not False and above:
        # The fullest row. Of equals, one after a blank line; else the first, above its units.
        names = max(above, key=lambda i: (filled[i], i > 0 and not filled[i - 1], -i))
        last = rows[above[-1]]
        if names < above[-1] and all_words(above[-1]):
            if all(_UNIT.fullmatch(last[i]) for i in numeric):
                return Top(above[-1] + 1, list(rows[names]), titles(names), units=True)
            if (
                " " in "".join(rows[names])
                and " " not in "".join(last)
                and len(set(last)) == len(last)
            ):
                names = above[-1]  # below a title with a comma in it
        if usual == 1:
            names = above[-1]
        return Top(names + 1, list(rows[names]), titles(names))
    if header or (header is None and _names_in_numbers(rows[first:], numeric)):
        return Top(first + 1, list(rows[first]), titles(first))
    earlier = [index for index in with_numbers if numbers[index] & numeric]
    first = min([first, *earlier, *above])
    return Top(first, [], titles(first))


def _names_in_numbers(rows: Sequence[Row], numeric: set[int]) -> bool:
    """Whether a first row of numbers is a header all the same: years, wavelengths, or 0, 1, 2, …."""
    first, below = rows[0], [row for row in rows[1:] if any(row)]
    if not first[0] and list(first[1:]) == [row[0] for row in below]:  # a matrix with both names
        return True
    columns = [i for i in sorted(numeric) if i < len(first) and is_number(first[i])]
    values = [_value(first[i]) for i in columns]
    steps = {b - a for a, b in pairwise(values)}
    if not below or not steps or min(steps) <= 0 <= max(steps):
        return False
    if first[0] == "0" and len(below) + 1 == len(numeric):  # a distance matrix's first row
        return False
    under = [[row[i] for row in below if i < len(row) and is_number(row[i])] for i in columns]
    whole = all(first[i].isdecimal() for i in columns)
    corner = not first[0] and all(row[0] for row in below)
    decimals = [not cell.isdecimal() for cells in under for cell in cells]
    if whole and steps == {1} and values[0] in (0, 1):
        # A short run of integers among other integers could as well be data.
        least = 2 if corner or (all(decimals) and len(below) > 2) else 3 if any(decimals) else 4
        return len(columns) >= least and first not in below[:5]
    apart = all(_stands_apart(value, cells) for value, cells in zip(values, under, strict=True))
    years_below = any(1800 <= _value(cells[0]) <= 2200 for cells in under if cells)
    if whole and all(1800 <= value <= 2200 for value in values) and (apart or not years_below):
        return True
    if apart and (corner or (len(columns) > 2 and len(below) > 2)):
        if corner or len(steps) == 1 or len(columns) > 5:
            return True
        raise ValueError(
            "its first row could be names or data. Say which with --header or --no-header"
        )
    return False


def _value(cell: str) -> float:
    return as_number(cell, ".") or as_number(cell, ",") or 0.0


def _stands_apart(value: float, cells: list[str]) -> bool:
    """Whether a number is farther from those below it than they are from each other."""
    low, high = (extreme(map(_value, cells), default=value) for extreme in (min, max))
    return not 2 * low - high <= value <= 2 * high - low
