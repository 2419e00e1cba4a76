"""What a score-based search must respect, beyond its lists of candidates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from copulanet.measures.scores.families import MAX_CANDIDATES

TOLERANCE = 1e-3  # Nats. Equivalent graphs differ by rounding, which must not decide.


@dataclass(frozen=True)
class Rules:
    """Arcs that must stay, pairs that may have no edge, and the most parents that a child may take."""

    required: tuple[tuple[int, int], ...] = ()
    vetoed: tuple[tuple[int, int], ...] = ()
    max_parents: int = MAX_CANDIDATES

    def is_required(self, a: int, b: int) -> bool:
        """Whether the two are joined by a required arc, in either direction."""
        return a in self._required_with.get(b, ())

    def barred(self, child: int) -> Sequence[int]:
        return self._vetoed_with.get(child, ())

    def permit_order(self, moved: Iterable[int], places: Sequence[float]) -> bool:
        """Whether the required arcs of the `moved` variables still point forward."""
        return all(
            (places[a] < places[b]) == ((a, b) in self.required)
            for a in moved
            for b in self._required_with.get(a, ())
        )

    @cached_property
    def _required_with(self) -> dict[int, list[int]]:
        return _partners(self.required)

    @cached_property
    def _vetoed_with(self) -> dict[int, list[int]]:
        return _partners(self.vetoed)


def _partners(pairs: Iterable[tuple[int, int]]) -> dict[int, list[int]]:
    partners: dict[int, list[int]] = {}
    for a, b in pairs:
        partners.setdefault(a, []).append(b)
        partners.setdefault(b, []).append(a)
    return partners
