"""What is known about the graph before looking at the data."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from copulanet.arrays import Bools
from copulanet.errors import InputError, unknown_name
from copulanet.graphs.pdag import Arc, Node, refuse_cycle


class Knowledge:
    """Arcs that must be there, and arcs that must not. Contradictions are refused.

    Parameters
    ----------
    required, forbidden : pairs (cause, effect)
        To forbid an edge altogether, forbid both of its directions.
    tiers : lists of variables, earliest first
        No arc leads from a later tier to an earlier one. A variable in no tier is free.

    Examples
    --------
    >>> knowledge = Knowledge(tiers=[["age"], ["dose", "response"]])
    >>> knowledge.allows("age", "dose"), knowledge.allows("dose", "age")
    (True, False)
    """

    def __init__(
        self,
        required: Iterable[Sequence[Hashable]] = (),
        forbidden: Iterable[Sequence[Hashable]] = (),
        tiers: Iterable[Iterable[Hashable]] = (),
    ) -> None:
        # Dictionaries, unlike sets, keep an order that does not depend on the hash seed.
        self.required = dict.fromkeys(map(_as_arc, required)).keys()
        self.forbidden = dict.fromkeys(map(_as_arc, forbidden)).keys()
        self.tiers = [[tier] if isinstance(tier, str) else list(tier) for tier in tiers]
        self._tier_of: dict[Node, int] = {}
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if self._tier_of.setdefault(name, number) != number:
                    raise InputError(f'"{name}" is in two tiers. Keep it in one.')
        self._refuse_contradictions()

    def allows(self, cause: Node, effect: Node) -> bool:
        return not (
            (cause, effect) in self.forbidden
            or (effect, cause) in self.required
            or self._against_tiers(cause, effect)
        )

    def indexed(self, names: Sequence[Hashable], set_aside: Mapping[Hashable, str]) -> Knowledge:
        """The same knowledge about the positions of `names`, less the columns set aside."""
        known = {*names, *set_aside}
        ends = [name for arc in self.required for name in arc]
        for name in (*ends, *(name for arc in self.forbidden for name in arc), *self._tier_of):
            if name not in known:
                error = unknown_name("column", name, names)
                raise InputError(f"The prior knowledge does not fit the table. {error}")
        for name in ends:
            if name in set_aside:
                raise InputError(f'A required arc needs column "{name}", but {set_aside[name]}.')
        return self.among(names)

    def among(self, names: Sequence[Hashable]) -> Knowledge:
        """What concerns `names` alone, in terms of their positions."""
        index = {name: j for j, name in enumerate(names)}
        required, forbidden = (
            sorted((index[a], index[b]) for a, b in arcs if a in index and b in index)
            for arcs in (self.required, self.forbidden)
        )
        tiers = [sorted(index[name] for name in tier if name in index) for tier in self.tiers]
        return Knowledge(required, forbidden, tiers)

    def directions_only(self) -> Knowledge:
        """Less what forbids an edge altogether. A score must still see its dependence."""
        forbidden = [(a, b) for a, b in self.forbidden if self.allows(b, a)]
        return Knowledge(self.required, forbidden, self.tiers)

    def required_matrix(self, width: int) -> Bools:
        """Of knowledge that is `indexed`."""
        matrix = np.zeros((width, width), dtype=bool)
        matrix[*np.array(list(self.required), dtype=int).reshape(-1, 2).T] = True
        return matrix

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Knowledge, (list(self.required), list(self.forbidden), self.tiers)

    def __repr__(self) -> str:
        return "Knowledge(required={}, forbidden={}, tiers={})".format(*self.__reduce__()[1])

    def _against_tiers(self, cause: Node, effect: Node) -> bool:
        return self._tier_of.get(cause, -1) > self._tier_of.get(effect, len(self.tiers))

    def _refuse_contradictions(self) -> None:
        for cause, effect in self.required:
            arc = f'The arc "{cause}" -> "{effect}" is required'
            if (cause, effect) in self.forbidden:
                raise InputError(f"{arc}, and also forbidden. Remove one of the two.")
            if self._against_tiers(cause, effect):
                raise InputError(f"{arc}, but leads to an earlier tier. Remove it or move one end.")
        refuse_cycle(self.required, "The required arcs")


def _as_arc(pair: Sequence[Hashable]) -> Arc:
    if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
        raise InputError(f'An arc is a pair of names, as in ["cause", "effect"], not {pair!r}.')
    return pair[0], pair[1]
