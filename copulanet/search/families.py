"""What a score-based search sees of a score: families, fitted on demand and remembered."""

from collections.abc import Sequence
from typing import NamedTuple

from copulanet.measures.scores.base import Candidates, Fit
from copulanet.search.rules import Rules


class Family(NamedTuple):
    """A child and its parents, with their score less their tolls.

    `promising` lists the candidates that may pay as new parents, best first, and `doubtful` the
    parents that may not.
    """

    child: int
    mask: int
    score: float
    parents: tuple[int, ...]  # Unlike lists, these cost the garbage collector nothing.
    promising: tuple[int, ...]
    doubtful: tuple[int, ...]


class Families:
    """Every family that has been asked for under some rules. Threads may share it."""

    def __init__(self, candidates: Candidates, fit: Fit, rules: Rules) -> None:
        self.candidates, self.fit, self.rules = candidates, fit, rules
        self.bits = [{j: 1 << i for i, j in enumerate(each)} for each in candidates]
        self._tolls = [rules.tolls(child, each) for child, each in enumerate(candidates)]
        self._known: list[dict[int, Family]] = [{} for _ in candidates]
        related = [set(each) for each in candidates]
        for child, each in enumerate(candidates):
            for j in each:
                related[j].add(child)
        # For each variable, those that could be its parent or its child.
        self.related = [sorted(each) for each in related]

    def get(self, child: int, mask: int) -> Family:
        return self._known[child].get(mask) or self._new(child, mask)

    def toggled(self, family: Family, candidate: int) -> Family:
        """The family with this parent added, or dropped if it has it."""
        child = family.child
        mask = family.mask ^ self.bits[child][candidate]
        return self._known[child].get(mask) or self._new(child, mask)

    def _new(self, child: int, mask: int) -> Family:
        score, prospects = self.fit(child, mask)
        gains, parents, doubtful, hopeful = prospects.tolist(), [], [], []
        for i, (other, toll) in enumerate(
            zip(self.candidates[child], self._tolls[child], strict=True)
        ):
            if mask >> i & 1:
                score -= toll
                parents.append(other)
                if gains[i] + 2 * toll > 0:
                    doubtful.append(other)
            elif gains[i] > toll / 2:
                hopeful.append((-gains[i], other))
        promising = tuple([other for _, other in sorted(hopeful)])
        family = Family(child, mask, score, tuple(parents), promising, tuple(doubtful))
        return self._known[child].setdefault(mask, family)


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
