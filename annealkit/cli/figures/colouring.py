"""What the colours of the points stand for: groups, or a quantity."""

import math
import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from annealkit.cli.figures.palette import colours_for
from annealkit.inputs.arrays import Floats, Integers, Texts

MOST_IN_LEGEND = 120  # groups, which already take as much room as the map
# Whole numbers are taken for a quantity if more than so many differ. Fractions are from the first
# number on, as are whole numbers that most rows have to themselves.
_FEW_VALUES, _MOST_NUMBERED_GROUPS = 8, 40


@dataclass(frozen=True)
class Groups:
    """Each point's group, and each group's name and place in the palette."""

    title: str
    codes: Integers
    names: list[str]
    colours: Integers

    @classmethod
    def of(cls, title: str, labels: Integers | Texts, points: Floats) -> Self:
        listed = labels.tolist()
        distinct = sorted(set(listed), key=_natural)
        numbers = {label: code for code, label in enumerate(distinct)}
        codes = np.array([numbers[label] for label in listed])
        names = [str(label) or "(blank)" for label in distinct]
        return cls(title, codes, names, colours_for(codes, points))

    def listed(self) -> Integers:
        """The groups of the legend, in order: all, or the commonest of very many."""
        return np.sort(np.argsort(-np.bincount(self.codes), kind="stable")[:MOST_IN_LEGEND])


@dataclass(frozen=True)
class Scale:
    """Each point's value, or NaN."""

    title: str
    values: Floats


Colouring = Groups | Scale


def is_quantity(values: Floats) -> bool:
    """Whether a label's numbers measure something, and do not name groups."""
    known = values[~np.isnan(values)]
    count = len(np.unique(known))
    measured = bool((known % 1).any()) or 2 * count > len(known)
    return count > (_FEW_VALUES if measured else _MOST_NUMBERED_GROUPS)


def _natural(label: object) -> tuple[bool, float, list[str]]:
    """Sort numbers by value, then other text with "plot 2" before "plot 10", and a blank last."""
    text = str(label)
    number = float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else math.inf
    parts = [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]
    return not text, number, [*parts, text]
