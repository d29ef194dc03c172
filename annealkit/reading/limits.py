"""How large a file may be. Each limit is checked before the memory is needed."""

MOST_BYTES = 400_000_000
MOST_ROWS = 5_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 60_000_000
MOST_ARRAY_VALUES = 400_000_000


def check(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise ValueError(f"it has {amount:,} {what}, and the limit is {limit:,}")
