"""What a score-based search must respect, beyond its lists of candidates."""

from collections.abc import Iterable, Sequence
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

    def tolls(self, child: int, parents: Iterable[int]) -> list[float]:
        edges = (pair(parent, child) for parent in parents)
        return [
            0.0 if edge in self.exempt else _PROHIBITIVE if edge in self.vetoed else self.toll
            for edge in edges
        ]

    def __repr__(self) -> str:
        """Unlike the default, this is the same for equal rules, so answers can be kept under it."""
        edges = sorted(self.exempt), sorted(self.vetoed)
        return f"Rules{(self.required, self.max_parents, self.toll, *edges)}"

    def is_required(self, a: int, b: int) -> bool:
        """Whether the two are joined by a required arc, in either direction."""
        return a in self._required_with.get(b, ())

    def permit_order(self, moved: Iterable[int], places: Sequence[float]) -> bool:
        """Whether the required arcs of the `moved` variables point forward. A tie does not."""
        return all(
            places[a] < places[b] if (a, b) in self.required else places[b] < places[a]
            for a in moved
            for b in self._required_with.get(a, ())
        )

    @cached_property
    def _required_with(self) -> dict[int, list[int]]:
        partners: dict[int, list[int]] = {}
        for a, b in self.required:
            partners.setdefault(a, []).append(b)
            partners.setdefault(b, []).append(a)
        return partners
