"""Matching the names of objects."""

import re

LEADING_ZERO = re.compile(r"0\d+")  # which a quantity does not have


def name_key(name: str) -> str:
    """What two spellings of one name share. R writes the column of `01 a` as `X01.a`."""
    name = re.sub(r"^X(?=\d)", "", name).casefold()
    if number := re.fullmatch(r"0*(\d+)(\.\d*?)?0*" if "." in name else r"0*(\d+)()", name):
        return number[1] + (number[2] or "").rstrip(".")  # as a number, it loses these zeros
    return re.sub(r"[\W_]", ".", name)
