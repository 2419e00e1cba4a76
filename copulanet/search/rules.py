"""What a score-based search must respect, beyond its lists of candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from copulanet.measures.scores.base import MAX_CANDIDATES

TOLERANCE = 1e-3  # Nats. Equivalent graphs differ by rounding, which must not decide.


Pair = tuple[int, int]

_PROHIBITIVE = 1e9


def pair(a: int, b: int) -> Pair:
    return min(a, b), max(a, b)


@dataclass(frozen=True)
class Rules:
    """Arcs that must stay, the most parents that a child may take, and what edges cost.

    Each edge pays `toll` nats on top of the score, unless it is `exempt` or `vetoed`. A toll does
    not depend on direction, so it favours no member of an equivalence class.
    """

    required: tuple[tuple[int, int], ...] = ()
    max_parents: int = MAX_CANDIDATES
    toll: float = 0.0
    exempt: frozenset[Pair] = frozenset()
    vetoed: frozenset[Pair] = frozenset()

    def tolls(self, child: int, parents: Sequence[int]) -> list[float]:
        if child not in self.singled_out:
            return [self.toll] * len(parents)
        edges = (pair(parent, child) for parent in parents)
        return [
            0.0 if edge in self.exempt else _PROHIBITIVE if edge in self.vetoed else self.toll
            for edge in edges
        ]

    def __repr__(self) -> str:
        """Unlike the default, this is the same for equal rules, so answers can be kept under it."""
        edges = sorted(self.exempt), sorted(self.vetoed)
        return f"Rules{(self.required, self.max_parents, self.toll, *edges)}"

    @cached_property
    def singled_out(self) -> set[int]:
        return {end for edge in self.exempt | self.vetoed for end in edge}
