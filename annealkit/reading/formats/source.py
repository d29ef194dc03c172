"""What the first step hands on."""

import re
from dataclasses import dataclass

from annealkit.reading.grid import Grid
from annealkit.reading.numbers import Mark

COMMENT = re.compile(r"[#%!]|//")  # what may open a line that is no data


@dataclass(frozen=True)
class Source:
    """A file's cells, and what its format says of them."""

    grid: Grid
    notes: tuple[str, ...] = ()
    names: tuple[str, ...] | None = None  # given by a format that holds nothing but the table
    categories: frozenset[int] = frozenset()  # columns that the format declares to be no numbers
    usual_mark: Mark | None = "."  # None where decimal commas are as common as points
