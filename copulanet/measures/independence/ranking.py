"""Ranks of float32 values. Sorting each value and its position as one integer beats an argsort."""

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel


def rank_rows(values: Floats) -> Ints:
    """The ranks, from 0, within each row. Ties go by position."""
    return _ranks(_sorted_keys(values))


def centred_mid_ranks(values: Floats) -> Floats:
    """The mid-ranks within each row, scaled into (-1, 1).

    >>> centred_mid_ranks(np.array([[2, -1, 2, -3]], np.float32))
    array([[ 0.5 , -0.25,  0.5 , -0.75]], dtype=float32)
    """
    return _mid_ranks(_sorted_keys(values))


def _sorted_keys(values: Floats) -> Ints:
    keys = _keys(values.view(np.int32))
    keys.sort()
    return keys


@kernel
def _keys(bits: Ints) -> Ints:
    """In the upper half, integers in the order of the floats with these bits. Below, positions."""
    keys = np.empty(bits.shape, np.int64)
    for row in range(len(bits)):
        for at in range(bits.shape[1]):
            value = np.int64(bits[row, at])
            keys[row, at] = (value ^ (value >> 31 & 0x7FFFFFFF)) << 32 | at
    return keys


@kernel
def _ranks(keys: Ints) -> Ints:
    ranks = np.empty(keys.shape, np.int32)
    for row in range(len(keys)):
        for rank in range(keys.shape[1]):
            ranks[row, keys[row, rank] & 0xFFFFFFFF] = rank
    return ranks


@kernel
def _mid_ranks(keys: Ints) -> Floats:
    ranks, size = np.empty(keys.shape, np.float32), keys.shape[1]
    for row in range(len(keys)):
        start = 0
        for end in range(1, size + 1):
            if end == size or keys[row, end] >> 32 != keys[row, start] >> 32:
                shared = (start + end) * (1 / size) - 1
                for at in range(start, end):
                    ranks[row, keys[row, np.uintp(at)] & 0xFFFFFFFF] = shared
                start = end
    return ranks
