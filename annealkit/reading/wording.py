"""Lists and counts, for notes and errors."""

from collections.abc import Iterable
from itertools import islice

_MOST_LISTED = 12
_MOST_CHARACTERS = 40


def listed(names: Iterable[object]) -> str:
    some = [str(name)[:_MOST_CHARACTERS] for name in islice(names, _MOST_LISTED + 1)]
    return ", ".join(some[:_MOST_LISTED]) + ", …" * (len(some) > _MOST_LISTED)


def quoted(cell: str) -> str:
    return repr(cell[:_MOST_CHARACTERS])


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
