"""The rest of a long text file. pandas takes its columns of plain numbers straight to floats."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from annealkit.reading.grid import Grid
from annealkit.reading.numbers import CELLS_VOTING, Mark, decimal_mark, is_number

Row = list[str]


@dataclass(frozen=True)
class LongText:
    """A file whose `top` rows have been read, up to the byte `start`."""

    content: bytes
    path: Path | None  # of a file that holds `content`
    start: int
    separator: str
    width: int
    top: list[Row]

    def grid(self, decimal: Mark | None, spelled: Collection[str]) -> Grid:
        """Read it all. Columns with the names in `spelled` stay text: as labels, 1.10 and 1.1 differ."""
        sample = self.top[len(self.top) // 2 :]  # below any header
        cells = [cell for cell in chain.from_iterable(sample) if "." in cell or "," in cell]
        usual: Mark = "," if self.separator == ";" else "."
        mark = decimal or decimal_mark(cells[:: len(cells) // CELLS_VOTING + 1]) or usual
        columns = list(zip_longest(*sample, fillvalue=""))
        as_text = _not_plain(columns, mark) | self._columns_named(spelled)
        types = _text_types(columns, as_text)
        rest = self._parse(types, mark)
        if padded := {j for j, cells in enumerate(columns) if self._lost_zeros(cells, rest, j)}:
            rest = self._parse(types | dict.fromkeys(padded, "object"), mark)
        grid = Grid.of_cells(self.top, rest)
        self._find_short_rows(grid)
        return grid

    def _columns_named(self, names: Collection[str]) -> set[int]:
        if not (keys := {name.strip().casefold() for name in names if name}):
            return set()
        found = {
            j for row in self.top for j, cell in enumerate(row) if cell.strip().casefold() in keys
        }
        return found | {int(key) - 1 for key in keys if key.isdecimal()}

    def _quotes_pair_up(self) -> bool:
        """Whether they do in each line at the top, so that pandas skips just those lines."""
        return not any(line.count(b'"') % 2 for line in self.content[: self.start].split(b"\n"))

    def _stream(self) -> io.BytesIO:
        stream = io.BytesIO(self.content)
        stream.seek(self.start)
        return stream

    def _rows(self) -> Iterator[Row]:
        lines = map(bytes.decode, self._stream())
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True)

    def _parse(self, types: Mapping[int, str], mark: Mark) -> pd.DataFrame:
        line_for_row = self.content.count(b"\n", 0, self.start) == len(self.top)
        path = self.path if line_for_row and self._quotes_pair_up() else None
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                warnings.simplefilter("error", pd.errors.ParserWarning)
                return pd.read_csv(
                    path or self._stream(),
                    skiprows=len(self.top) if path else 0,
                    compression=None,
                    sep=self.separator,
                    names=range(self.width),
                    index_col=False,
                    dtype=types,
                    decimal=mark,
                    keep_default_na=False,
                    na_values=[""],
                    skipinitialspace=b" " in self.content,  # which slows it by a third
                    skip_blank_lines=False,  # so that rows keep their numbers
                )
        except (pd.errors.ParserError, pd.errors.ParserWarning, OverflowError):
            number = len(self.top)
            for number, row in enumerate(self._rows(), len(self.top) + 1):
                if len(row) > self.width:
                    raise ValueError(f"row {number} has more cells than the others") from None
            raise ValueError(f"the quote in line {number} is never closed") from None

    def _lost_zeros(self, sample: tuple[str, ...], rest: pd.DataFrame, column: int) -> bool:
        """Whether a column is a code of fixed length, whose leading zeros start further down."""
        digits = len(sample[0])
        if digits < 2 or not all(len(cell) == digits and cell.isdecimal() for cell in sample):
            return False
        cells = rest[column]
        if cells.dtype.kind not in "if" or not 0 <= (least := cells.min()) < 10 ** (digits - 1):
            return False
        before = "\n" if column == 0 else self.separator
        padded = f"{before}{int(least):0{digits}}".encode()
        return self.content.find(padded, self.start - 1) >= 0

    def _find_short_rows(self, grid: Grid) -> None:
        """pandas fills a short row with blanks, which would hide that its cells have moved."""
        rest = grid.part(slice(len(self.top), None))
        if not rest.part(columns=[self.width - 1]).filled().all():
            lengths = np.fromiter(map(len, self._rows()), np.int64, len(rest))
            short = np.flatnonzero(lengths < self.width)
            grid.end_rows_at(short + len(self.top), lengths[short])


def _text_types(columns: list[tuple[str, ...]], as_text: Collection[int]) -> dict[int, str]:
    """pandas is quickest to read few texts as categories, and many as it sees fit."""
    types = {}
    for j in (j for j in as_text if 0 <= j < len(columns)):
        if any(map(is_number, columns[j])):
            types[j] = "object"
        elif 2 * len(set(columns[j])) <= len(columns[j]) and any(columns[j]):
            types[j] = "category"
    return types


def _not_plain(columns: list[tuple[str, ...]], mark: Mark) -> set[int]:
    """Those with a cell that is text, or would lose a leading zero or a digit as a float."""
    plain = re.compile(rf"([-+]?(0|[1-9]\d{{0,14}})?([{mark}]\d*)?([eE][-+]?\d+)?|NA|nan|NaN|\?) *")
    return {j for j, cells in enumerate(columns) if not all(map(plain.fullmatch, cells))}
