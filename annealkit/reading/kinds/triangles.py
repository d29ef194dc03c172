"""Rows that grow or shrink by one value: half of a matrix."""

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.reading.kinds.relation import LOWER, UPPER, WHOLE, has_zero_diagonal

_SHORTEST = 2  # values in a triangle's shortest row, even if the row that has one is damaged


def as_triangle(values: Floats, least_steps: int) -> tuple[Floats, str]:
    """Say which half these rows are, if most bear that out, and put each value in its column."""
    known = ~np.isnan(values)
    if known.all() or np.sort(known.sum(axis=1))[0] > _SHORTEST:
        return values, WHOLE
    width, some = known.shape[1], known.any(axis=1)
    starts = np.where(some, known.argmax(axis=1), width)
    ends = np.where(some, width - known[:, ::-1].argmax(axis=1), 0)

    def steps_by_one(edge: Integers) -> bool:
        steps = np.count_nonzero(np.diff(edge) == 1)
        return bool(steps >= least_steps and 2 * steps >= len(edge) - 1)

    if steps_by_one(ends):
        return values, LOWER
    if steps_by_one(starts):
        return values, UPPER
    if not steps_by_one(-ends):
        return values, WHOLE
    # Each row starts at the margin, and so must move right.
    shifts = width - int(np.median(ends + np.arange(len(ends)))) + np.arange(len(ends))
    if (shifts < 0).any() or (ends + shifts > width).any():
        raise ValueError("its rows shrink as a triangle's do, but not all by one value")
    moved = np.full_like(values, np.nan)
    for row, (shift, end) in enumerate(zip(shifts, ends, strict=True)):
        moved[row, shift : shift + end] = values[row, :end]
    return moved, UPPER


def squared(values: Floats, form: str) -> Floats | None:
    """Put a triangle into its square, by its shape alone. None if it has a value too many or few."""
    lower = values if form == LOWER else values[::-1, ::-1]
    known = ~np.isnan(lower)
    rows, columns = (np.flatnonzero(known.any(axis=axis)).tolist() or [0] for axis in (1, 0))
    core = lower[rows[0] :, columns[0] : columns[-1] + 1]
    size = len(core)
    if core.shape[1] != size or len(values) > size + 1 or not _above_diagonal(np.isnan(core)).all():
        return None
    if len(values) > size or not _holds_diagonal(core):
        core = np.pad(core, ((1, 0), (0, 1)), constant_values=np.nan)
    return core if form == LOWER else core[::-1, ::-1]


def without_padding(values: Floats) -> Floats:
    """Blank the half of a square that is all zeros, where the other is not."""
    for half in (values, values.T):
        if np.nan_to_num(half[0, 1:]).any() or np.nan_to_num(_above_diagonal(half)).any():
            continue
        if np.nan_to_num(_above_diagonal(half.T)).any():
            blanked = np.where(np.tri(len(half), dtype=bool), half, np.nan)
            return blanked if half is values else blanked.T
    return values


def _above_diagonal(square: Floats | Booleans) -> Floats:
    return np.asarray(square[~np.tri(len(square), dtype=bool)])


def _holds_diagonal(lower: Floats) -> bool:
    """Whether the rows end in zeros, or all in the greatest value, as similarities do."""
    edge = lower.diagonal()[~np.isnan(lower.diagonal())]
    mostly_zero = 2 * np.count_nonzero(edge == 0) > len(edge)
    return bool(mostly_zero or has_zero_diagonal(lower) or (edge == np.nanmax(lower)).all())
