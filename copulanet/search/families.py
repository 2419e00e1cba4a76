"""What a score-based search sees of a score: families, fitted on demand and remembered.

A set of a child's candidates, such as its parents, is a bit mask over their list.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from math import isnan
from threading import local
from typing import NamedTuple

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import lean_subroutine
from copulanet.measures.scores.base import Candidates, Fit
from copulanet.measures.scores.native import Call, calling
from copulanet.search.rules import Rules

_RANKED, _BITS = 10, 6  # So many positions of so many bits fit in one integer.
_MEMO_SIZES = 1000, 2**18  # Families that a thread keeps for each variable, and at most in all.
_MEMO = np.dtype([("child", "i8"), ("mask", "i8"), ("score", "f8"), ("sets", "i8", 3)])


class Family(NamedTuple):
    """A child and its parents, with their score less their tolls."""

    child: int
    mask: int
    score: float
    promising: int  # The other candidates that may pay.
    ranking: int  # The best of those, for `next_best`.
    doubts: int  # Likewise, the parents that may not pay.


class Links(NamedTuple):
    """For each variable, from `starts[j]` on, the `others` that could be its parent or its child.

    `ours` is the other's bit among the variable's candidates, or 0, and `theirs` the converse.
    `mirrors` is the same link, seen from the other.
    """

    starts: Ints
    others: Ints
    ours: Ints
    theirs: Ints
    mirrors: Ints


class Compiled(NamedTuple):
    """`Families` for compiled code. The candidates of child j, and their tolls, are in row j."""

    call: Call
    memo: np.ndarray
    candidates: Ints
    tolls: Floats
    counts: Ints
    required: Ints
    links: Links
    max_parents: int
    toll: float


class Families:
    """The families of a score under some rules. Threads may share it."""

    def __init__(self, candidates: Candidates, fit: Fit, rules: Rules) -> None:
        self.candidates, self.fit, self.rules = candidates, fit, rules
        self._counts = np.array([len(each) for each in candidates])
        listed = np.arange(self._counts.max()) < self._counts[:, None]
        self._lists, self._tolls = np.full(listed.shape, -1), np.zeros(listed.shape)
        self._lists[listed] = list(chain(*candidates))
        self._tolls[listed] = rules.toll
        for child in rules.singled_out:
            self._tolls[child, listed[child]] = rules.tolls(child, candidates[child])
        self._required = np.zeros(len(listed), np.int64)
        for parent, child in rules.required:
            self._required[child] |= pack([parent], candidates[child])
        self._thread = local()

    @contextmanager
    def compiled(self) -> Iterator[Compiled]:
        if not hasattr(self._thread, "memo"):
            size = min(_MEMO_SIZES[0] * len(self.candidates), _MEMO_SIZES[1])
            self._thread.memo = np.zeros(size, _MEMO)
        lists = self._lists, self._tolls, self._counts, self._required, self._links
        limits = int(self.rules.max_parents), float(self.rules.toll)
        with calling(self.fit) as call:
            yield Compiled(call, self._thread.memo, *lists, *limits)

    @cached_property
    def _links(self) -> Links:
        width, (children, positions) = len(self._lists), np.nonzero(self._lists >= 0)
        parents = self._lists[children, positions]
        arcs = np.array([children * width + parents, parents * width + children])
        pairs, places = np.unique(arcs, return_inverse=True)
        ours, mirrors = np.zeros((2, len(pairs)), np.int64)
        ours[places[0]], mirrors[places] = 1 << positions, places[::-1]
        starts = np.searchsorted(pairs, width * np.arange(width + 1))
        return Links(starts, pairs % width, ours, ours[mirrors], mirrors)


@lean_subroutine
def family_of(families: Compiled, child: int, mask: int) -> Family:
    """A family, from the memo if it is there. Each has one slot, where it replaces any other."""
    key = (mask ^ mask >> 26) * 0x2545F4914F6CDD1D + child * 0x1E3779B97F4A7C15
    slot = families.memo[(key >> 32 & 0xFFFFFFFF) * len(families.memo) >> 32]
    if slot["child"] != child + 1 or slot["mask"] != mask:  # An empty slot has child 0.
        score = fit_family(families, child, mask)
        toll, slot["sets"][0], slot["sets"][1], slot["sets"][2] = _appraise(
            mask, families.call.prospects, families.tolls[child], families.counts[child]
        )
        slot["child"], slot["mask"], slot["score"] = child + 1, mask, score - toll
    return Family(child, mask, slot["score"], slot["sets"][0], slot["sets"][1], slot["sets"][2])


@lean_subroutine
def fit_family(families: Compiled, child: int, mask: int) -> float:
    """A family's score without tolls. Its prospects are left in `families.call.prospects`."""
    call = families.call
    score = call.function(call.arrays.ctypes, child, mask, call.prospects.ctypes)
    if isnan(score):
        raise FloatingPointError("A family has no score.")
    return score


@lean_subroutine
def next_best(ranking: int) -> tuple[int, int]:
    """The position of the best candidate in a ranking that is not 0, and the rest of it."""
    return (ranking & 2**_BITS - 1) - 1, ranking >> _BITS


@lean_subroutine
def _appraise(mask: int, gains: Floats, tolls: Floats, count: int) -> tuple[float, int, int, int]:
    """The tolls of a family, and its `promising`, `ranking` and `doubts`."""
    toll, doubtful, promising = 0.0, 0, 0
    for i in range(count):
        if mask >> i & 1:
            toll += tolls[i]
            doubtful |= (gains[i] + 2 * tolls[i] > 0) << i
        else:
            promising |= (gains[i] > tolls[i] / 2) << i
    return toll, promising, _ranking(promising, gains), _ranking(doubtful, gains)


@lean_subroutine
def _ranking(unranked: int, gains: Floats) -> int:
    ranking = 0
    for rank in range(_RANKED):
        best, i = -1, 0
        while unranked >> i:
            if unranked >> i & 1 and (best < 0 or gains[i] > gains[best]):
                best = i
            i += 1
        if best >= 0:
            unranked, ranking = unranked ^ 1 << best, ranking | best + 1 << _BITS * rank
    return ranking


def pack(parents: Sequence[int], candidates: tuple[int, ...]) -> int:
    return sum(1 << candidates.index(parent) for parent in parents)


def unpack(mask: int, candidates: tuple[int, ...]) -> list[int]:
    """
    >>> unpack(pack([9, 4], (4, 7, 9)), (4, 7, 9))
    [4, 9]
    """
    parents = []
    while mask:
        parents.append(candidates[(mask & -mask).bit_length() - 1])
        mask &= mask - 1
    return parents
