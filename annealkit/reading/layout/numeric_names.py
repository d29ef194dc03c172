"""Whether a row of numbers is a header: years, wavelengths, 0, 1, 2, …, or a matrix's own names."""

from dataclasses import dataclass

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.reading.grid import Grid
from annealkit.reading.layout.profile import Profile, rows_to_judge
from annealkit.reading.names import LEADING_ZERO, name_key
from annealkit.reading.words import EMPTY, NUMBER, WORD

_YEARS = 1800, 2200
_MOST_BY_CHANCE = 5  # numbers in order
_OBJECTS_COMPARED = 50
_ROUNDING = 0.05  # of the greatest distance, where they are printed with two digits


def are_names(grid: Grid, row: int, profile: Profile, ask: bool) -> bool:
    """Judge a row by those below it. If it could be either, `ask` makes that an error."""
    first, below = grid.part([row]), grid.part(slice(row + 1, None))
    if not len(below):
        return False
    verdict: bool | None
    if _names_rows(first, below):
        verdict = None if _could_be_distances(first, below) else True
    else:
        verdict = _Row.of(first, below, profile).are_names(expected=not ask)
    if verdict is None and ask:
        raise ValueError(
            f"row {first.rows[0]} could be names or data. Say which with --header or --no-header"
        )
    return bool(verdict)


@dataclass(frozen=True)
class _Row:
    """The numbers in a row, and some of those under them."""

    values: Floats
    places: Integers
    under: Floats
    whole: bool  # as they are spelled
    corner: bool  # whether its first cell is blank, and none below is
    worded: bool  # or some numeric column has a word here
    square: bool  # whether there are as many rows as numbers

    @classmethod
    def of(cls, first: Grid, below: Grid, profile: Profile) -> "_Row":
        some, contents = below.spread(rows_to_judge(below)), first.contents()[0]
        places = np.flatnonzero(contents == NUMBER)
        numbers = first.part(columns=places)
        corner = bool(contents[0] == EMPTY and some.part(columns=[0]).filled().all())
        return cls(
            numbers.values_by_either_mark()[0],
            places,
            some.part(columns=places).values_by_either_mark(),
            all(map(str.isdecimal, numbers.texts()[0])),
            corner,
            corner or bool((contents[profile.numeric] == WORD).any()),
            len(below) + 1 == len(places),
        )

    def are_names(self, expected: bool) -> bool | None:
        """None if they could be either. Names are `expected` under those of groups of columns."""
        values, under, steps = self.values, self.under, np.diff(self.values)
        if not len(steps) or (values[0] == 0 and self.square and not self.worded):
            return False  # the second is the first row of a matrix of distances
        decimals = np.floor(under) < under
        starts_a_count = values[0] in (0, 1) or (self.corner and len(values) > 2)
        if self.whole and starts_a_count and (steps == np.diff(self.places)).all():
            # Among other whole numbers, a short run could as well be data.
            plain = self.corner or (decimals.all() and len(under) > 2)
            least = 2 if plain else 3 if decimals.any() else 4
            if len(values) < least or (under == values).all(axis=1).any():
                return False
            ratings = not (self.worded or decimals.any()) and np.nanmin(under) >= values[0] == 1
            return None if ratings and len(values) <= np.nanmax(under) <= _MOST_BY_CHANCE else True
        ordered, apart = bool((steps > 0).all() or (steps < 0).all()), self._lie_apart()
        long_run = ordered and len(values) > _MOST_BY_CHANCE
        if self.corner and long_run and not (np.diff(under) * steps > 0).all():
            return True
        likely = ordered or self.worded or expected or len(values) > 2
        years = likely and self.whole and _are_years(values).all()
        if years and (not _are_years(under).any(axis=0).all() or (apart and len(under) > 2)):
            return True
        if not (apart and (self.worded or (len(values) > 2 and len(under) > 2))):
            return False
        if long_run or (ordered and len(set(steps)) == 1):
            return True
        return True if self.corner and self.whole and (ordered or decimals.any()) else None

    def _lie_apart(self) -> bool:
        """Whether all differ, and each is farther from those below it than they are from each other."""
        values, under = self.values, self.under
        known = np.count_nonzero(under == under, axis=0)
        if len(set(values)) < len(values) or (known < min(len(under), 2)).any():
            return False
        low, high = np.fmin.reduce(under), np.fmax.reduce(under)
        with np.errstate(all="ignore"):
            return not ((2 * low - high <= values) & (values <= 2 * high - low)).any()


def _are_years(values: Floats) -> Booleans:
    return (values >= _YEARS[0]) & (values <= _YEARS[1])


def _names_rows(first: Grid, below: Grid) -> bool:
    """Whether the row lists what the first column does, with or without a corner cell."""
    if abs(len(below) - first.filled().sum()) > 1 or len(below) < 2:
        return False
    across = [name_key(text) for text in first.texts()[0] if text]
    down = [name_key(text) for text in below.part(columns=[0]).texts()[:, 0]]
    if len(set(down)) < len(down) or sorted(across[-len(down) :]) != sorted(down):
        return False
    # A matrix of distances with no names has its first column in its first row too.
    if len(across) == len(down):
        return below.width > len(down)
    return bool(first.contents()[0, 0] == WORD)


def _could_be_distances(first: Grid, below: Grid) -> bool:
    """Whether numbers after a blank corner keep the triangle inequality, as names would by chance."""
    some = slice(1, _OBJECTS_COMPARED + 1)
    if first.filled()[0, 0] or first.count_matching(LEADING_ZERO).any():
        return False
    own = first.part(columns=some).values_by_either_mark()[0]
    pairs = below.part(slice(_OBJECTS_COMPARED), some).values_by_either_mark()
    if pairs.shape != (len(own), len(own)) or np.isnan(own).any() or (np.diff(own) == 1).all():
        return False
    slack = _ROUNDING * own.max()
    broken = (pairs > own + own[:, None] + slack) | (pairs < abs(own - own[:, None]) - slack)
    return not broken.any()
