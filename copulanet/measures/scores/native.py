"""A score as a C function, which a compiled search can call without knowing what it is.

The function is `double fit(void **arrays, int64 child, int64 mask, double *prospects)`, where
`arrays` holds the addresses of whatever the score needs.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_double, c_int64, c_void_p
from dataclasses import dataclass
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

import numpy as np
from numba import types

from copulanet.arrays import Floats, Ints
from copulanet.compiled import c_function
from copulanet.measures.scores.base import MAX_CANDIDATES, Fit

_POINTER = CFUNCTYPE(c_double, c_void_p, c_int64, c_int64, c_void_p)
_SIGNATURE = types.float64(
    types.CPointer(types.voidptr), types.int64, types.int64, types.CPointer(types.float64)
)


class Call(NamedTuple):
    """The function, its first argument and its last. A score of NaN means that it failed."""

    function: Any
    arrays: Ints
    prospects: Floats


@dataclass(frozen=True, eq=False)
class NativeFit:
    """A `Fit` of microseconds. Through Python, threads would mostly wait for each other."""

    fit: Fit
    function: Callable[..., float]  # Does the same as `fit`, once compiled.
    arrays: Callable[[], Sequence[np.ndarray]]

    def __call__(self, child: int, mask: int) -> tuple[float, Floats]:
        return self.fit(child, mask)

    @cached_property
    def linked(self) -> tuple[Any, Ints, Sequence[np.ndarray]]:
        """The function, the arrays' addresses, and the arrays, which must outlive those."""
        arrays = [np.ascontiguousarray(each) for each in self.arrays()]
        addresses = np.array([each.ctypes.data for each in arrays], np.intp)
        return _POINTER(c_function(self.function, _SIGNATURE).address), addresses, arrays


@contextmanager
def calling(fit: Fit) -> Iterator[Call]:
    """Any `Fit` as a C function for one thread. What it raises is raised when the block ends."""
    prospects, errors = np.empty(MAX_CANDIDATES), []
    if isinstance(fit, NativeFit):
        # Threads that link at once each make arrays, and `fit` keeps only the last one's alive.
        function, addresses, _arrays = fit.linked
        yield Call(function, addresses, prospects)
        return

    def through_python(_arrays: int, child: int, mask: int, _prospects: int) -> float:
        try:
            score, gains = fit(child, mask)
        except BaseException as error:  # ctypes would print it and go on.
            errors.append(error)
            return nan
        prospects[: len(gains)] = gains
        return score

    try:
        yield Call(_POINTER(through_python), np.empty(0, np.intp), prospects)
    finally:
        if errors:
            raise errors[0] from None
