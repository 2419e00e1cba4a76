"""The array types that the layers pass to each other, and a hash for arrays of integers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def scramble(values: Any) -> Any:
    """Hash each integer with the output function of SplitMix64 (Steele, Lea and Flood 2014).

    Cache keys are made of these, so a change here is a change of the cache's format.
    """
    bits = np.uint64(values) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)
