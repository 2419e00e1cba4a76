"""The array types that the layers pass to each other, and a hash for arrays of integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def scramble(values: Ints | Hashes) -> Hashes:
    """Hash each integer with the output function of SplitMix64 (Steele, Lea and Flood 2014).

    Cache keys are made of these, so a change here is a change of the cache's format.
    """
    bits = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
