"""Where a table starts: below any title, with or without a row of names."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from annealkit.reading.numbers import MISSING, is_number

Row = Sequence[str]


class Top(NamedTuple):
    first_row: int  # of the data, counted from 0
    names: list[str]  # empty if there is no header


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

    wide = [index for index, count in enumerate(filled) if 2 * count > usual]
    first = next((index for index in wide if is_data(index)), with_numbers[0])
    above = [index for index in wide if index < first and filled[index] >= usual - 1]
    if header is not False and above:
        # The fullest row. Of equals, one after a blank line; else the first, above its units.
        names = max(above, key=lambda i: (filled[i], i > 0 and not filled[i - 1], -i))
        if usual == 1:
            names = above[-1]
        return Top(names + 1, list(rows[names]))
    if header or (header is None and _names_in_numbers(rows[first:], numeric)):
        return Top(first + 1, list(rows[first]))
    earlier = [index for index in with_numbers if numbers[index] & numeric]
    return Top(min([first, *earlier, *above]), [])


def _names_in_numbers(rows: Sequence[Row], numeric: set[int]) -> bool:
    """Whether a first row of numbers is a header all the same: years, or 0, 1, 2, …."""

    def counts_up(row: Row, least: int) -> bool:
        cells = [cell for i, cell in enumerate(row) if i in numeric and is_number(cell)]
        if len(cells) < least or not all(map(str.isdecimal, cells)):
            return False
        values = list(map(int, cells))
        steps = {b - a for a, b in pairwise(values)}
        years = all(1800 <= value <= 2200 for value in values) and min(steps) > 0
        return years or (steps == {1} and values[0] in (0, 1))

    first, below = rows[0], [row for row in rows[1:] if any(row)]
    has_decimals = any(not cell.isdecimal() and is_number(cell) for row in below for cell in row)
    # A short run of integers among other integers could as well be data.
    least = 2 if has_decimals and first[-1][:2] in ("19", "20") else 3 if has_decimals else 4
    least = 2 if not first[0] and all(row[0] for row in below) else least
    if first[0] == "0" and len(below) + 1 == len(numeric):  # a distance matrix's first row
        return False
    return counts_up(first, least) and not any(counts_up(row, least) for row in below[:5])
