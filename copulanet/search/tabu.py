"""Hill climbing on DAGs with a tabu list (thesis, section 5.2.1).

A move adds, drops or reverses one arc, so it changes one or two families, and only the moves of
those are scored again.
"""

from collections.abc import Iterator, Sequence
from math import inf

import numpy as np
from numpy.random import Generator

from copulanet.arrays import Ints
from copulanet.search.families import Families, Family, pack, unpack
from copulanet.search.rules import TOLERANCE, Pair, pair

# The edge that a move touched is left alone for at most this many moves. The number is drawn each
# time, since with a fixed one a climb can go round the same few graphs until its patience ends.
MAX_TENURE = 20
PATIENCE = 30  # Moves without a new best graph, after which a climb ends.

Move = tuple[tuple[int, int], ...]  # The arcs (parent, child) that it toggles.


def tabu_restart(families: Families, masks: Ints, shaken: Sequence[int], rng: Generator) -> Ints:
    """Shake some variables, then climb."""
    graph = _Graph(families, masks.tolist())
    for variable in shaken:
        _shake(graph, variable, rng)
    # On a few variables, about a third of the pairs stay free to move.
    longest = min(MAX_TENURE, 1 + len(masks) * (len(masks) - 1) // 3)
    tabu_until: dict[Pair, int] = {}
    best, best_gain, best_step, step = graph.masks(), graph.gain, 0, 0
    while step < best_step + PATIENCE:
        allowed = (move for move in graph.moves() if tabu_until.get(pair(*move[0]), 0) <= step)
        if not (move := next(filter(graph.permits, allowed), ())):
            break
        graph.apply(move)
        step += 1
        tabu_until[pair(*move[0])] = step + 1 + int(longest * rng.random())
        if graph.gain > best_gain + TOLERANCE:
            best, best_gain, best_step = graph.masks(), graph.gain, step
    return np.array(best)


def _shake(graph: "_Graph", variable: int, rng: Generator) -> None:
    """Reverse, or else drop, all the arcs into a variable or all those out of it.

    A single reversed arc is mostly put back by the next move.
    """
    if rng.random() < 0.5:
        arcs = [(parent, variable) for parent in graph.parents[variable]]
    else:
        arcs = [(variable, child) for child, each in enumerate(graph.parents) if variable in each]
    for arc in arcs:
        if move := next(filter(graph.permits, [(arc, arc[::-1]), (arc,)]), ()):
            graph.apply(move)


class _Graph:
    """A DAG, with what toggling each possible arc would gain."""

    def __init__(self, families: Families, masks: Sequence[int]) -> None:
        self._known, self._rules = families, families.rules
        self.families = [families.get(child, mask) for child, mask in enumerate(masks)]
        self.parents = list(map(unpack, masks, families.candidates))
        self.gain = 0.0
        self._arcs = [(j, child) for child, each in enumerate(families.candidates) for j in each]
        self._index = {arc: i for i, arc in enumerate(self._arcs)}
        self._starts = np.cumsum([0, *map(len, families.candidates)]).tolist()
        self._toggling = np.zeros(len(self._arcs))
        self._present: dict[int, None] = {}
        for child in range(len(masks)):
            self._rescore(child)

    def masks(self) -> list[int]:
        return [family.mask for family in self.families]

    def moves(self) -> Iterator[Move]:
        """Every move, best first, be it permitted or not."""
        reversible = [i for i in self._present if self._arcs[i][::-1] in self._index]
        opposite = [self._index[self._arcs[i][::-1]] for i in reversible]
        gains = np.append(self._toggling, self._toggling[reversible] + self._toggling[opposite])
        gains = np.round(gains / TOLERANCE)  # Equivalent moves tie, and then the first wins.
        for _ in gains:
            i = int(gains.argmax())
            gains[i] = -inf
            if i < len(self._arcs):
                yield (self._arcs[i],)
            else:
                arc = self._arcs[reversible[i - len(self._arcs)]]
                yield arc, arc[::-1]

    def permits(self, move: Move) -> bool:
        parent, child = move[-1]
        if move[-1] not in self._index or self._rules.is_required(parent, child):
            return False
        parents = self.parents[child]
        return parent in parents or (
            len(parents) < self._rules.max_parents and not self._leads(child, parent, move[0])
        )

    def apply(self, move: Move) -> None:
        for parent, child in move:
            old = self.families[child]
            self.families[child] = self._toggled(old, parent)
            self.parents[child] = unpack(self.families[child].mask, self._known.candidates[child])
            self.gain += self.families[child].score - old.score
            self._present.pop(self._index[parent, child], None)
            self._rescore(child)

    def _rescore(self, child: int) -> None:
        """Exact gains for dropping a parent or adding a promising one; estimates for the others."""
        family = self.families[child]
        self._toggling[self._starts[child] : self._starts[child + 1]] = self._known.fit(
            child, family.mask
        )[1]
        for other in unpack(family.mask | family.promising, self._known.candidates[child]):
            gain = self._toggled(family, other).score - family.score
            self._toggling[self._index[other, child]] = gain
        self._present.update((self._index[parent, child], None) for parent in self.parents[child])

    def _toggled(self, family: Family, candidate: int) -> Family:
        bit = pack([candidate], self._known.candidates[family.child])
        return self._known.get(family.child, family.mask ^ bit)

    def _leads(self, start: int, end: int, without: tuple[int, int]) -> bool:
        """Whether arcs other than `without` lead from `start` to `end`."""
        seen, frontier = {end}, [end]
        for node in frontier:
            for parent in self.parents[node]:
                if parent not in seen and (parent, node) != without:
                    if parent == start:
                        return True
                    seen.add(parent)
                    frontier.append(parent)
        return False
