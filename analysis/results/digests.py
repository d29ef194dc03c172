"""Telling whether contents are the same, by their digests."""

import hashlib
from pathlib import Path

ABSENT = "absent"


def file_state(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return ABSENT


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
