"""What the text of a cell stands for. Each text is looked at once, and only if it is asked about."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from annealkit.inputs.arrays import Floats, Texts
from annealkit.reading.numbers import Mark, as_number, is_number

Codes = NDArray[np.int32]  # places in `Words.texts`
Contents = NDArray[np.int8]

# What a cell holds. GAP marks a missing value, and ERROR is a spreadsheet's failed formula.
EMPTY, NUMBER, GAP, WORD, ERROR = range(5)
_UNSEEN = -1

NO_VALUE = "#NO_VALUE!"  # stands for a formula whose value the file does not hold
_GAP = re.compile(r"(?i)[-–—.…:*?_]+|#?n/?a|n\.a\.?|<na>|nan|null|\\N")
_ERROR = re.compile(r"#[A-Z_/0]+[!?]|Err:\d+")


class Words:
    """The texts of a grid's cells."""

    def __init__(self, texts: Texts, gaps: Collection[str] = ()) -> None:
        self.texts = texts
        self.gaps = {gap.casefold() for gap in gaps}
        self._contents = np.full(len(texts), _UNSEEN, np.int8)
        self._values: dict[Mark, Floats] = {}
        self._read = {mark: np.zeros(len(texts), bool) for mark in ".,"}

    def values(self, codes: Codes, mark: Mark) -> Floats:
        """Read the texts as numbers, with NaN for those that are none."""
        if mark not in self._values:
            self._values[mark] = np.empty(len(self.texts))
        new = pd.unique(codes[~self._read[mark][codes]])
        self._values[mark][new] = _numbers(self.texts[new], mark)
        self._read[mark][new] = True
        return self._values[mark][codes]

    def contents(self, codes: Codes) -> Contents:
        new = pd.unique(codes[self._contents[codes] == _UNSEEN])
        self._contents[new] = NUMBER
        rest = new[np.isnan(self.values(new, "."))]
        self._contents[rest] = [self._content(text) for text in self.texts[rest]]
        return self._contents[codes]

    def _content(self, text: str) -> int:
        if not text:
            return EMPTY
        if _GAP.fullmatch(text) or text.casefold() in self.gaps:
            return GAP
        return NUMBER if is_number(text) else ERROR if _ERROR.fullmatch(text) else WORD


def _numbers(texts: Texts, mark: Mark) -> Floats:
    plain = pd.notna(pd.to_numeric(texts, errors="coerce"))
    if mark == ",":
        plain &= np.array(["." not in text for text in texts], bool)
    values = np.empty(len(texts))
    values[plain] = texts[plain].astype(float)
    values[~plain] = np.array([as_number(text, mark) for text in texts[~plain]], float)
    return values


def as_texts(cells: Sequence[str]) -> Texts:
    """An array of Python's strings. NumPy's own would all be as long as the longest."""
    return np.array(cells, dtype=object)
