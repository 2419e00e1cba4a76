"""A search over orders of the variables (Andrews et al. 2023; Wienöbst et al. 2025).

Given an order, each variable picks its parents among those before it, so no cycle can arise. A
move takes one variable to its best place. It passes its candidates one at a time, and each swap
changes two families only, which are grown and shrunk from what they were.
"""

from collections.abc import Iterable, Sequence
from random import Random

from copulanet.search.families import Families, Family, unpack
from copulanet.search.rules import TOLERANCE

_TRIES = 2  # Promising parents that may disappoint before a family stops growing.
_HOPELESS = 30  # Nats. A move that has lost this much, and a few tolls, goes no further.
_KICKED = 12, 56  # The least and the most that the degrees of the variables in a kick add up to.


class Order:
    """An order, as a real number for each variable's place, and the family that each then has."""

    def __init__(self, families: Families, masks: Sequence[int], rng: Random) -> None:
        self._families, self._rules, self._rng = families, families.rules, rng
        self.masks = list(masks)
        self.gain = 0.0
        self._places = _random_places(families, masks, rng)
        self._undo: dict[int, tuple[float, int]] = {}

    def family(self, variable: int) -> Family:
        return self._families.get(variable, self.masks[variable])

    def neighbours(self, variable: int) -> list[int]:
        return [
            other
            for other in self._families.related[variable]
            if self._is_arc(other, variable) or self._is_arc(variable, other)
        ]

    def refresh(self, variables: Iterable[int]) -> list[int]:
        """Let variables pick their parents again. Returns those near a change."""
        return [near for v in variables for near in self._adopt(self._best(self.family(v)))]

    def climb(self, variables: Iterable[int]) -> None:
        """Move each variable to its best place, and then those near a change, until none gains."""
        waiting = dict.fromkeys(variables)
        while waiting:
            variable = next(iter(waiting))
            del waiting[variable]
            waiting.update(dict.fromkeys(self._move(variable)))

    def kick(self, variable: int) -> None:
        """Reorder a ball of the graph around a variable, and climb. Undo it if that loses."""
        size = _KICKED[0] * (_KICKED[1] / _KICKED[0]) ** self._rng.random()
        group = self._ball(variable, size)
        places = sorted(self._places[member] for member in group)
        if self._rng.random() < 0.4:
            group.sort(key=self._places.__getitem__, reverse=True)
        elif self._rng.random() < 0.5:
            self._rng.shuffle(group)
        before, self._undo = self.gain, {}
        for member, place in zip(group, places, strict=True):
            self._note(member)
            self._places[member] = place
        if self._rules.permit_order(group, self._places):
            children = [w for v in group for w in self._families.related[v] if self._is_arc(v, w)]
            self.climb(self.refresh(dict.fromkeys(group + children)))
            if self.gain > before - TOLERANCE:
                return
        for member, (place, mask) in self._undo.items():
            self._places[member], self.masks[member] = place, mask
        self.gain = before

    def _ball(self, centre: int, size: float) -> list[int]:
        """The variables nearest to `centre`, nearest first, until their degrees sum to `size`."""
        ball = [centre]
        for count, member in enumerate(ball, start=1):
            around = self.neighbours(member)
            if (size := size - len(around)) <= 0 and count > 2:
                return ball[:count]
            new = [other for other in around if other not in ball]
            ball += self._rng.sample(new, len(new))
        return ball

    def _move(self, variable: int) -> list[int]:
        places, home = self._places, self._places[variable]
        others = sorted(self._families.related[variable], key=places.__getitem__)
        earlier = sum(places[other] < home for other in others)
        best: tuple[float, float, list[Family]] = TOLERANCE, home, []
        for side, beyond in (others[earlier:], 1), (others[:earlier][::-1], -1):
            own = start = self.family(variable)
            passed: list[Family] = []
            gain = 0.0
            for step, other in enumerate(side):
                after = places[side[step + 1]] if step + 1 < len(side) else places[other] + beyond
                places[variable] = (places[other] + after) / 2
                if self._rules.required and not self._rules.permit_order([variable], places):
                    break
                if other in own.parents or (beyond > 0 and other in own.promising):
                    own = self._best(own)
                theirs = self.family(other)
                if variable in theirs.parents or (beyond < 0 and variable in theirs.promising):
                    passed.append(self._best(theirs))
                    gain += passed[-1].score - theirs.score
                total = gain + own.score - start.score
                if total > best[0] + TOLERANCE:
                    best = total, places[variable], [own, *passed]
                elif total < best[0] - _HOPELESS - 5 * self._rules.toll:
                    break
        places[variable] = home
        if best[2]:
            self._note(variable)
            places[variable] = best[1]
        return [near for family in best[2] for near in self._adopt(family)]

    def _best(self, family: Family) -> Family:
        """Drop the parents that come too late, then grow and shrink while that gains."""
        places, toggled, child = self._places, self._families.toggled, family.child
        place = places[child]
        for parent in family.parents:
            if places[parent] >= place:
                family = toggled(family, parent)
        while True:
            better, tries = family, _TRIES * (len(family.parents) < self._rules.max_parents)
            for other in family.promising:
                if tries and places[other] < place:
                    if (grown := toggled(family, other)).score > family.score + TOLERANCE:
                        better = grown
                        break
                    tries -= 1
            else:
                for parent in family.doubtful:
                    if not self._rules.is_required(parent, child):
                        shrunk = toggled(family, parent)
                        better = shrunk if shrunk.score > better.score + TOLERANCE else better
            if better is family:
                return family
            family = better

    def _adopt(self, family: Family) -> list[int]:
        old = self.family(family.child)
        if family.mask == old.mask:
            return []
        self._note(family.child)
        self.masks[family.child] = family.mask
        self.gain += family.score - old.score
        return [family.child, *family.parents, *old.parents]

    def _note(self, variable: int) -> None:
        self._undo.setdefault(variable, (self._places[variable], self.masks[variable]))

    def _is_arc(self, parent: int, child: int) -> bool:
        return self._families.bits[child].get(parent, 0) & self.masks[child] > 0


def _random_places(families: Families, masks: Sequence[int], rng: Random) -> list[float]:
    """A random order in which parents come before their children."""
    places: dict[int, float] = {}
    stack = rng.sample(range(len(masks)), len(masks))
    while stack:
        parents = unpack(masks[stack[-1]], families.candidates[stack[-1]])
        if waiting := [parent for parent in parents if parent not in places]:
            stack += waiting
        else:
            places.setdefault(stack.pop(), len(places))
    return [places[variable] for variable in range(len(masks))]
