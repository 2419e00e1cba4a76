"""Numbers as the text that `repr` gives them, some twenty times as fast."""

import numpy as np
from numpy.typing import NDArray

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel, lean_subroutine

Text = NDArray[np.uint8]

_LEAST, _MOST = 2.0**-11, 1e15  # Between these, 64 bits hold every step.
_LONGEST = 26  # Characters of a number, and what follows it.
_ZERO, _POINT, _MINUS, _NEWLINE, _PERCENT, _R = b"0.-\n%r"


def as_lines(numbers: Floats, separator: str) -> list[str]:
    """A line for each row of double-precision numbers, in which NaN is an empty cell.

    >>> as_lines(np.array([[0.1, -2.0], [np.nan, 1e-9]]), ",")
    ['0.1,-2.0', ',1e-09']
    """
    numbers = np.ascontiguousarray(numbers)
    text, left = _write(numbers, numbers.view(np.int64), ord(separator))
    return (str(text.data, "ascii") % tuple(numbers[left].tolist())).split("\n")[:-1]


@kernel
def _write(numbers: Floats, bits: Ints, separator: int) -> tuple[Text, Bools]:
    """The text, and which numbers have only "%r" in their place."""
    text, left = np.empty(_LONGEST * numbers.size, np.uint8), np.zeros(numbers.shape, np.bool_)
    end = 0
    for row in range(len(numbers)):
        for j in range(numbers.shape[1]):
            size = abs(numbers[row, j])
            if _LEAST <= size < _MOST or size == 0:
                text[end] = _MINUS
                end = _write_number(bits[row, j], text, end + (bits[row, j] < 0))
            elif not np.isnan(size):
                text[end], text[end + 1], left[row, j] = _PERCENT, _R, True
                end += 2
            text[end] = separator
            end += 1
        text[end - 1] = _NEWLINE
    return text[:end], left


@lean_subroutine
def _write_number(bits: int, text: Text, end: int) -> int:
    """The fewest decimals that read back as the same number (Steele and White 1990)."""
    exponent = bits >> 52 & 0x7FF
    rest, shift = (bits & (1 << 52) - 1 | 1 << 52, 1075 - exponent) if exponent else (0, 52)
    whole, start = rest >> shift, end
    rest -= whole << shift
    power = 1
    while power <= whole or end == start:
        power, end = 10 * power, end + 1
    for at in range(end - 1, start - 1, -1):
        text[at], whole = _ZERO + whole % 10, whole // 10
    text[end], gap, is_near, is_nearly_next = _POINT, 1, False, False
    while not (is_near or is_nearly_next):  # What is left is rest / 2^shift, give or take gap / 2.
        rest, gap, shift, end = 5 * rest, 5 * gap, shift - 1, end + 1
        text[end], rest = _ZERO + (rest >> shift), rest & (1 << shift) - 1
        is_near, is_nearly_next = 2 * rest < gap, 2 * ((1 << shift) - rest) < gap
    text[end] += 2 * rest + (text[end] & 1) > 1 << shift  # A half rounds to the even digit.
    return end + 1
