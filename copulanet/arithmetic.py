"""Single-precision arithmetic that the compiler can spread over vector registers.

A call to the C library's `exp` or `log` keeps a loop scalar, and ten times slower.
"""

import numpy as np
from numpy import float32 as f32

from copulanet.arrays import Floats
from copulanet.compiled import kernel, lean_subroutine, ordered_subroutine

_LN2 = f32(np.log(2))
_LOG2E = f32(1 / np.log(2))
_ROOT_HALF_BITS = 0x3F3504F3
_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127
_TILE = 1024  # Rows summed in single precision before they are added in double.


@ordered_subroutine
def exp(x: f32) -> f32:
    """e to the x, within 3e-6 of its value, for x clipped to -60 and 60."""
    x = min(max(x, f32(-60)), f32(60))
    twos = np.floor(x * _LOG2E + f32(0.5))
    r = x - twos * _LN2
    series = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    power = np.int32((np.int32(twos) + _EXPONENT_BIAS) << _MANTISSA_BITS).view(np.float32)
    return (f32(1) + r * (f32(1) + r * (f32(0.5) + r * series))) * power


@ordered_subroutine
def log(x: f32) -> f32:
    """The natural logarithm of a positive number, from the series of artanh."""
    bits = f32(x).view(np.int32)
    twos = np.int32(np.int32(bits - _ROOT_HALF_BITS) >> _MANTISSA_BITS)
    mantissa = np.int32(bits - (twos << _MANTISSA_BITS)).view(np.float32)
    s = (mantissa - f32(1)) / (mantissa + f32(1))
    series = f32(2) + s * s * (f32(2 / 3) + s * s * (f32(2 / 5) + s * s * f32(2 / 7)))
    return f32(twos) * _LN2 + s * series


@lean_subroutine
def dot(x: Floats, y: Floats) -> float:
    total = f32(0)
    for i in range(len(x)):
        total += x[i] * y[i]
    return np.float64(total)


@lean_subroutine
def mean(x: Floats) -> float:
    total = f32(0)
    for i in range(len(x)):
        total += x[i]
    return np.float64(total) / len(x)


@kernel
def add_cross_products(left: Floats, right: Floats, length: int, lower: bool, sums: Floats) -> None:
    """Add the products of each row of `left` with each of `right`, over their first `length`.

    With `lower`, what is above the diagonal is left unfinished. Unlike BLAS, this rounds an entry
    the same way whatever other rows are there.
    """
    last, final = len(left) - 1, len(right) - 1
    for start in range(0, length, _TILE):
        span = range(np.uintp(start), np.uintp(min(start + _TILE, length)))
        for b in range(0, len(right), 4):
            y0, y1 = right[b], right[min(b + 1, final)]
            y2, y3 = right[min(b + 2, final)], right[min(b + 3, final)]
            for a in range(b if lower else 0, len(left), 3):
                x0, x1, x2 = left[a], left[min(a + 1, last)], left[min(a + 2, last)]
                p0 = p1 = p2 = p3 = q0 = q1 = q2 = q3 = r0 = r1 = r2 = r3 = f32(0)
                for i in span:
                    u, v, w = x0[i], x1[i], x2[i]
                    p0, q0, r0 = p0 + u * y0[i], q0 + v * y0[i], r0 + w * y0[i]
                    p1, q1, r1 = p1 + u * y1[i], q1 + v * y1[i], r1 + w * y1[i]
                    p2, q2, r2 = p2 + u * y2[i], q2 + v * y2[i], r2 + w * y2[i]
                    p3, q3, r3 = p3 + u * y3[i], q3 + v * y3[i], r3 + w * y3[i]
                block = p0, p1, p2, p3, q0, q1, q2, q3, r0, r1, r2, r3
                for down in range(min(3, len(left) - a)):
                    for across in range(min(4, len(right) - b)):
                        sums[a + down, b + across] += block[4 * down + across]


@lean_subroutine
def mirror_lower(square: Floats) -> None:
    for a in range(len(square)):
        for b in range(a):
            square[b, a] = square[a, b]
