"""Random numbers for kernels: SplitMix64, inline, several times cheaper than a NumPy Generator."""

import numpy as np
from numpy.typing import NDArray

from annealkit.compiling import kernel, piece

Stream = NDArray[np.uint64]


def new_stream(generator: np.random.Generator) -> Stream:
    """Start a stream of its own from `generator`."""
    return generator.integers(2**64, size=1, dtype=np.uint64)


@piece
def scrambled(z: np.uint64) -> np.uint64:
    """Spread every bit of `z` over all 64."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def uniform(stream: Stream) -> float:
    """Draw from [0, 1)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    return np.int64(scrambled(stream[0]) >> np.uint64(11)) * 2.0**-53


@piece
def below(stream: Stream, count: int) -> int:
    """Draw one of 0 … count − 1."""
    return int(uniform(stream) * count)
