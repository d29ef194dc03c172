"""What a user says about a file. Each None leaves the matter to the file's contents."""

from collections.abc import Sequence
from dataclasses import dataclass

from annealkit.reading.numbers import Mark


@dataclass(frozen=True)
class Request:
    """The commands' options of the same names. Columns go by name, in any case, or by number."""

    columns: Sequence[str] = ()
    exclude: Sequence[str] = ()
    label: str | None = None
    missing: Sequence[str] = ()
    drop_incomplete: bool = False
    distances: bool | None = None
    similarities: bool = False
    transpose: bool = False
    header: bool | None = None
    decimal: Mark | None = None
    sheet: str | None = None
    features: Sequence[str] = ()  # of an earlier result: as `columns`, but by name alone

    def __post_init__(self) -> None:
        if self.similarities and self.distances is not None:
            other = "--distances" if self.distances else "--no-distances"
            raise ValueError(f"--similarities and {other} rule each other out")

    @property
    def relates(self) -> bool | None:
        """Whether the file relates objects to each other, as distances or as similarities."""
        if self.similarities or self.distances is not None:
            return self.similarities or self.distances
        return False if self.columns or self.features else None
