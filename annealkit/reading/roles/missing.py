"""Values that are lacking: blank cells, short rows, and numbers such as −999 that stand for none."""

from collections.abc import Callable, Sequence

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, column_ends
from annealkit.reading.numbers import as_number
from annealkit.reading.table import Table
from annealkit.reading.wording import counted, listed
from annealkit.reading.words import NUMBER

NO_CODES = "none"  # as the value of --missing

_NINES = [10**digits - 1 + tail for digits in range(2, 10) for tail in (0, 0.9, 0.99, 0.999)]
_OTHERS = [98, 997, 998, 7777, 8888, 9997, 9998, 99998, 999.25, 32767, 32768, 65535, 1e20, 1e30]
_CODES = np.array(
    [sign * round(code, 3) for code in (*_NINES, *_OTHERS) for sign in (1, -1)] + [-9, -9.99]
)
_BESIDE_THEM = [77, 88, 96, 97, -7, -8]  # in surveys, for a refusal and the like
_LEAST_BESIDE_99 = 8  # values, since a few are close together by chance
_FAR = 3  # times the range of the other values. A column's greatest is seldom so far out by chance


def without_codes(
    values: Floats, declared: Sequence[str], place: Callable[[int, int], str], whole: bool = False
) -> Floats:
    """Blank the declared codes. A value that looks like another is an error, unless none is declared.

    It is judged by the rest of its column, or else of the `whole` table.
    """
    numbers = [as_number(code, ".") or as_number(code, ",") for code in declared]
    if codes := [number for number in numbers if number is not None]:
        values = np.where(np.isin(values, codes), np.nan, values)
    if NO_CODES in map(str.lower, declared) or not values.size:
        return values
    columns = values.reshape(-1, 1) if whole else values
    low, high = column_ends(columns)
    for j in np.flatnonzero(np.isin(low, _CODES) | np.isin(high, _CODES)).tolist():
        for value in (low[j], high[j]):
            if value in _CODES and _stands_out(value, columns[:, j], values):
                first = int((columns[:, j] == value).argmax())
                row, column = divmod(first, len(values)) if whole else (first, j)
                refuse_code(value, place(row, column), declared)
    return values


def refuse_code(value: float, place: str, declared: Sequence[str]) -> None:
    """Stop at a value that lies far from the others, if it is one that often marks a missing one."""
    if value in _CODES and NO_CODES not in map(str.lower, declared):
        raise ValueError(
            f"{place} has {value:.12g}, far from the other values. If it marks a missing one, add "
            f"--missing {value:.12g}. If not, add --missing {NO_CODES}"
        )


def _stands_out(value: float, column: Floats, values: Floats) -> bool:
    rest = column[~np.isin(column, [*_CODES, *_BESIDE_THEM]) & ~np.isnan(column)]
    if len(rest) < (2 if not 0 < value <= 99 else _LEAST_BESIDE_99):
        return False
    gap = max(rest.min() - value, value - rest.max())
    if value <= -9 and rest.min() >= 0 and (value <= -99 or (np.floor(rest) == rest).all()):
        return True
    # Among thousands of counts, some column's one outlier is 99.
    ordinary = np.count_nonzero(column == value) == 1 and (np.abs(values - value) == 1).sum() > 1
    return bool(gap > _FAR * np.ptp(rest) and gap > abs(value) / 2 and not ordinary)


def complete_rows(table: Table, features: list[int], values: Floats, drop: bool) -> Booleans:
    """Which rows have every feature. Unless the others may be dropped, they are an error."""
    kept = ~cut_short(table, drop)
    if np.isfinite(values.sum()):
        return _reported(table, kept)
    faulty = np.isinf(values) if drop else ~np.isfinite(values)
    if faulty.any():
        row, among = map(int, np.unravel_index(faulty.argmax(), faulty.shape))
        place = table.place(row, features[among])
        if np.isinf(values[row, among]):
            raise ValueError(f"{place} is infinite")
        raise ValueError(f"{place} has no value. {_ways_out(np.isnan(values))}")
    return _reported(table, kept & ~np.isnan(values).any(axis=1))


def _ways_out(lacking: Booleans) -> str:
    ways = ["Fill it in"]
    if np.count_nonzero(~lacking.any(axis=0)):
        ways.append("leave the column out with --exclude")
    if np.count_nonzero(complete := ~lacking.any(axis=1)) >= 2:
        ways.append(
            f"leave out {counted(int((~complete).sum()), 'such row')} with --drop-incomplete"
        )
    return ", or ".join(ways)


def cut_short(table: Table, drop: bool) -> Booleans:
    """Rows that end before a column of numbers. Any cell could be the one that they lack."""
    last = np.flatnonzero(table.holds == NUMBER)[-1:]
    short = np.array(table.body.part(columns=last).absent().any(axis=1))
    short[table.short] |= ~table.body.part(table.short, last).filled().any(axis=1)
    if short.any() and not drop:
        raise ValueError(
            f"row {table.body.rows[short.argmax()]} has fewer cells than the others. Complete it, "
            "or leave such rows out with --drop-incomplete"
        )
    return short


def _reported(table: Table, kept: Booleans) -> Booleans:
    if not kept.all():
        rows = table.body.rows[~kept]
        what = "incomplete column" if table.transposed else "incomplete row"
        table.notes.append(f"Left out {counted(len(rows), what)}: {listed(rows)}.")
    return kept
