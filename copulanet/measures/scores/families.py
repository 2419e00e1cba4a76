"""What a score-based search sees of a score: families, fitted on demand and remembered.

Each child has a fixed list of *candidates*, and a set of parents is a bit mask over that list.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from copulanet.arrays import Floats
from copulanet.tables.ranks import RankedTable

MAX_CANDIDATES = 52  # So that a mask is exact as a float, in which answers are stored.

Candidates = Sequence[tuple[int, ...]]
# From a child and a mask, to the family's score and its prospects.
Fit = Callable[[int, int], tuple[float, Floats]]


class Score(Protocol):
    """A decomposable score, in nats. It travels to workers, so it must be picklable."""

    @property
    def identity(self) -> str:
        """Its name, version and settings. Raise the version whenever a change alters a score."""

    @property
    def sketch(self) -> "Score | None":
        """A quicker score, on which a search may come near its answer first."""

    def seconds(self, table: RankedTable) -> float:
        """The rough cost of one family."""

    def notes(self, table: RankedTable) -> list[str]:
        """What the user should know about how it treats this table."""

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        """A function that scores families. No answer may depend on what was asked before."""


class Family:
    """A child and its parents, with their score.

    `prospects` has an estimate for each candidate of what adding it, or dropping it if it is a
    parent, would gain. `promising` and `doubtful` list those that are worth a try, best first.
    """

    __slots__ = "child", "doubtful", "mask", "parents", "promising", "prospects", "score"

    def __init__(self, child: int, mask: int, candidates: tuple[int, ...], fit: Fit) -> None:
        self.child, self.mask = child, mask
        self.score, self.prospects = fit(child, mask)
        self.parents = unpack(mask, candidates)
        gains = self.prospects.tolist()
        hopeful = sorted(
            [(-gain, j) for gain, j in zip(gains, candidates, strict=True) if gain > 0]
        )
        self.promising = [j for _, j in hopeful if j not in self.parents]
        self.doubtful = [j for _, j in hopeful if j in self.parents]


class Families:
    """Every family that a score has been asked for. Threads may share it."""

    def __init__(self, candidates: Candidates, fit: Fit) -> None:
        self.candidates, self._fit = candidates, fit
        self.bits = [{j: 1 << i for i, j in enumerate(each)} for each in candidates]
        self._known: list[dict[int, Family]] = [{} for _ in candidates]
        related = [set(each) for each in candidates]
        for child, each in enumerate(candidates):
            for j in each:
                related[j].add(child)
        self.related = [
            sorted(each) for each in related
        ]  # Those that could be a parent or a child.

    def get(self, child: int, mask: int) -> Family:
        family = self._known[child].get(mask)
        if family is None:
            family = Family(child, mask, self.candidates[child], self._fit)
            self._known[child][mask] = family
        return family

    def toggled(self, family: Family, candidate: int) -> Family:
        """The family with this parent added, or dropped if it has it."""
        return self.get(family.child, family.mask ^ self.bits[family.child][candidate])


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
