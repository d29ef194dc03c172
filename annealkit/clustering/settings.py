"""How long and on how many threads a search for square error runs, whatever the rows' shape."""

import math
import time
from typing import NamedTuple, Self

import numpy as np

from annealkit.inputs.parameters import Callback

_SEARCH_SHARE = 0.9  # of the progress that is reported. The rest stands for the finish


class Settings(NamedTuple):
    """`AnnealedKMeans` documents them."""

    effort: float
    generator: np.random.Generator
    n_jobs: int | None
    deadline: float  # on the clock of `time.monotonic`
    report: Callback

    @classmethod
    def of(
        cls,
        effort: float = 1.0,
        seed: int | np.random.Generator | None = None,
        n_jobs: int | None = None,
        time_limit: float | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """The time limit counts from now."""
        deadline = time.monotonic() + (time_limit or math.inf)
        report = callback or (lambda _: None)
        return cls(effort, np.random.default_rng(seed), n_jobs, deadline, report)

    def out_of_time(self) -> bool:
        return time.monotonic() > self.deadline

    def report_search(self, share: float) -> None:
        self.report(_SEARCH_SHARE * share)
