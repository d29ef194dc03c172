"""PHYLIP's layout of distances: a count, then each object's name and values, on one line or more."""

import numpy as np

from annealkit.inputs.arrays import Integers
from annealkit.reading.grid import Grid
from annealkit.reading.words import WORD

_MOST_WORDS_IN_A_NAME = 3


def unwrapped(grid: Grid) -> tuple[Grid, list[str]] | None:
    """Give a row for each object and a header, if the count and the lines bear that out."""
    if len(grid) < 3 or grid.width < 2 or grid.part([0]).filled().sum() > 1:
        return None
    count = grid.text(0, int(grid.part([0]).filled().argmax()))
    if not (count.isdecimal() and 2 <= (n := int(count[:9])) < len(grid)):
        return None
    lines = grid.part(slice(1, None))
    cells = lines.filled()
    in_name = np.cumprod(
        lines.part(columns=slice(_MOST_WORDS_IN_A_NAME)).contents() == WORD, axis=1
    )
    cells[:, 1:_MOST_WORDS_IN_A_NAME] &= in_name[:, 1:] == 0
    line_starts = np.cumsum([0, *cells.sum(axis=1)])
    each, whole = np.arange(n), np.full(n, n)
    # Where each object's values start and end: a square, then each triangle with and without 0s.
    for first, end in (
        (0 * each, whole),
        *((0 * each, each + diagonal) for diagonal in (0, 1)),
        *((each + 1 - diagonal, whole) for diagonal in (0, 1)),
    ):
        starts = np.cumsum([0, *(1 + end - first)])
        if starts[-1] == line_starts[-1] and np.isin(starts, line_starts).all():
            own_lines = np.searchsorted(line_starts, starts[:-1])
            if in_name[:, 0].sum() != in_name[own_lines, 0].sum():
                continue
            body = lines.gathered(_places(np.flatnonzero(cells), first, end))
            if not in_name.any() and _has_no_names(lines, end - first):
                return None
            names = _names(lines.part(own_lines), in_name[own_lines])
            return body.part(columns=slice(1, None)).behind(names), ["", *names]
    named = in_name[:, 0].sum()
    if abs(named - n) <= 1 and len(lines) - named > abs(named - n):
        raise ValueError(
            f"its first line counts {n} objects, but the values that follow their names make no "
            "square or triangle of that size"
        )
    return None


def _places(cells: Integers, first: Integers, end: Integers) -> Integers:
    each = np.arange(len(first))
    places = np.full((len(first), len(first) + 1), -1)
    used = np.column_stack([each >= 0, (first[:, None] <= each) & (each < end[:, None])])
    places[used] = cells
    return places


def _has_no_names(lines: Grid, sizes: Integers) -> bool:
    """A triangle with 0s and no names has as many cells as one with names and no 0s."""
    if len(lines) != len(sizes) or sizes.min() > 0:
        return False
    diagonal = lines.values_by_either_mark()[np.arange(len(lines)), sizes if sizes[0] == 0 else 0]
    return bool(np.isclose(diagonal, diagonal[0], atol=1e-4).all())


def _names(lines: Grid, in_name: Integers) -> list[str]:
    words = lines.part(columns=slice(_MOST_WORDS_IN_A_NAME)).texts()
    return [
        " ".join(row[: max(count, 1)])
        for row, count in zip(words, in_name.sum(axis=1), strict=True)
    ]
