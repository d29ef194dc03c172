"""What reading a file gives: its objects, with their features or their distances."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats, Integers, Texts
from annealkit.reading.grid import EXACT
from annealkit.reading.table import Table, without
from annealkit.reading.words import NUMBER, WORD


@dataclass(frozen=True)
class Data:
    """A file's contents, ready for use."""

    values: Floats  # a row of features, or of distances, for each object that is kept
    unscaled: Floats  # the same, before any standardizing
    features: list[str]  # of distances, the objects' names
    is_distances: bool
    labels: Texts | None  # for each object that is kept, and "" for one that has none
    kept: Booleans  # for each row of `table`, whether it is in `values`
    notes: list[str]  # what the user should be told
    table: Table  # a row for each object, and none of the distances
    label: str | None = None  # the name of the column of `labels`

    def among(self, rows: Integers) -> Floats:
        """The features of these rows, or the distances among them."""
        return self.values[np.ix_(rows, rows)] if self.is_distances else self.values[rows]

    def cells(self, with_features: bool) -> dict[str, Floats | Integers | Texts]:
        """The table's columns, in order and by name: features as numbers, the rest as text."""
        texts = self.table.body.part(columns=self._others).texts()
        found = dict(zip(self._others, texts.T, strict=True))
        if with_features and self._features:
            numbers = self.unscaled if self.kept.all() else self.table.numbers(self._features)
            whole = ((np.abs(numbers) < EXACT) & (np.floor(numbers) == numbers)).all(axis=0)
            for j, column, is_whole in zip(self._features, numbers.T, whole, strict=True):
                found[j] = column.astype(np.int64) if is_whole else column
        return {self.table.names[j]: found[j] for j in sorted(found)}

    @cached_property
    def label_values(self) -> Floats | None:
        """The labels as numbers, with NaN for a blank, if they all are."""
        if self.labels is None or self.label is None:
            return None
        if self.table.holds[column := self.table.column(self.label)] != NUMBER:
            return None
        try:
            values = self.table.attempt([column])[0][self.kept, 0]
        except ValueError:  # the decimal mark is in doubt
            return None
        values[blank := self.labels == ""] = np.nan
        return values if np.isfinite(values[~blank]).all() else None

    @property
    def names(self) -> list[str] | None:
        """The kept objects' names, if a column tells them apart."""
        return self._naming[1]

    @property
    def name_column(self) -> str | None:
        return self._naming[0]

    @cached_property
    def row_numbers(self) -> Integers:
        """The file's number for the row of each kept object."""
        return np.asarray(self.table.body.rows[self.kept])

    @cached_property
    def _naming(self) -> tuple[str | None, list[str] | None]:
        """Words name better than numbers, and measurements that are no features do not name."""
        for j in sorted(self._others, key=lambda j: self.table.holds[j] != WORD):
            numeric = self.table.holds[j] == NUMBER
            if not (numeric and self.table.names[j] == self.label):
                names: list[str] = self.table.body.part(self.kept, [j]).texts()[:, 0].tolist()
                if len(set(names)) == len(names) and (
                    not numeric or all(map(str.isdecimal, names))
                ):
                    return self.table.names[j], names
        return None, self.features if self.is_distances else None

    @cached_property
    def _features(self) -> list[int]:
        places = {name: j for j, name in enumerate(self.table.names)}
        return [] if self.is_distances else [places[name] for name in self.features]

    @cached_property
    def _others(self) -> list[int]:
        return without(range(self.table.body.width), self._features)
