"""Guarding a flexible score against its own misfit, with an independence test.

No model fits a family exactly. What it misses grows with the rows, and a penalty only with their
logarithm, so any score ends up adding arcs that merely patch misfit. A calibrated test does not.
So each edge pays a toll in proportion to the dependence in the table, and the test then corrects
the graph both ways: an edge that it refutes is vetoed, and a weak one that it confirms goes free.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from math import comb
from operator import itemgetter
from random import Random

import networkx as nx

from copulanet.measures.requests import Ask, ask_ragged
from copulanet.search.patches import Changes, Parents, ancestries, closes_cycle, gains, merge, split
from copulanet.search.pc import conditioning_sets, p_values
from copulanet.search.regions import improve, regions
from copulanet.search.restarts import order_climb, order_growth, order_restart
from copulanet.search.rivals import MAX_GIVEN, Question, edges, grown, independences, rivals
from copulanet.search.rules import Pair, pair
from copulanet.search.searcher import Searcher

TOLL = 0.02  # Of the mean score of a family.
SIGNIFICANCE = 0.01
SUSPICIOUS = 0.05  # An edge with a p-value above this is tried without.

_ROUNDS = 4
_SETS_OF_EACH_SIZE = 6
_KICK_JOBS = 64
_MOST_KICKS = 4  # At each end of a suspect edge.
_REFUTED = 1e-5


def with_toll(searcher: Searcher, parents: Parents) -> Searcher:
    """Set the toll from a graph that is roughly right."""
    families = [(child, *each) for child, each in enumerate(parents)]
    scores = searcher.with_rules(toll=0.0, vetoed=frozenset()).score(families)  # A root's is 0.
    typical = max(float(scores.sum()), 0.0) / max(sum(map(bool, parents)), 1)
    return searcher.with_rules(toll=round(TOLL * typical, 1))


class Audit:
    """Corrects graphs. `quick` is `test` on no more rows than it takes to raise a suspicion."""

    def __init__(self, test: Ask, quick: Ask, has_gaps: bool = False) -> None:
        # Where a parent is empty, its own parent truly helps the score. The test skips those rows,
        # so with gaps it is asked about every edge that could be such a shortcut, and is believed.
        self._test, self._quick, self._has_gaps = test, quick, has_gaps
        self._examined: set[Pair] = set()
        self._kicks_left = 0

    def reorder(self, searcher: Searcher, sketch: Parents, parents: Parents) -> Parents:
        """Kick around each edge that the sketch lacked, as its order is then likely wrong too."""
        self._kicks_left = 2 * _kicks_to_cover(parents)
        new = edges(enumerate(parents)) - edges(enumerate(sketch))
        return self._kick_around(searcher, parents, _ends(new))

    def correct(
        self, searcher: Searcher, parents: Parents, effort: int = 1
    ) -> tuple[Searcher, Parents]:
        """The corrected graph, and a searcher whose rules hold the verdicts.

        The number of kicks is in proportion to `effort`.
        """
        self._kicks_left = 2 * effort * _kicks_to_cover(parents)
        for _ in range(_ROUNDS):
            before = parents
            searcher, parents = self._veto(searcher, parents, min(effort, _MOST_KICKS))
            if arcs := self._confirmed(searcher, parents):
                rules, confirmed = searcher.rules, {pair(*arc) for arc in arcs}
                searcher = searcher.with_rules(
                    exempt=rules.exempt | confirmed, vetoed=rules.vetoed - confirmed
                )
                # A climb alone would miss an arc whose ends its order keeps far apart.
                merged = merge(parents, [grown(parents, *arc) for arc in arcs], searcher.score)
                parents = improve(searcher, merged.parents, order_climb, _ends(confirmed))
            if parents == before:
                break
        return searcher, parents

    def _veto(self, searcher: Searcher, parents: Parents, kicks: int) -> tuple[Searcher, Parents]:
        """Search harder around each suspect edge. If it stays, try the best graph without it."""
        separators = self._suspects(searcher, parents)
        parents = self._kick_around(searcher, parents, kicks * _ends(separators))
        if suspects := separators.keys() & edges(enumerate(parents)):
            vetoed = searcher.rules.vetoed
            trial = searcher.with_rules(vetoed=vetoed | suspects)
            proposals = trial.run(order_climb, parents, sorted(suspects))
            patches = [patch for changes in proposals for patch in split(parents, changes)]
            for edge in sorted(suspects):
                offered = rivals(parents, edge, separators[edge])
                patches += [each for each in offered if _is_possible(searcher, parents, each)]
            parents = merge(parents, self._simpler(parents, patches), trial.score).parents
            searcher = searcher.with_rules(vetoed=vetoed | (suspects - edges(enumerate(parents))))
        return searcher, parents

    def _kick_around(self, searcher: Searcher, parents: Parents, centres: list[int]) -> Parents:
        """Kick side by side, and again near any gain, while the budget lasts."""
        at_once, turn = _kicks_to_cover(parents), 0
        while count := min(len(centres), at_once, self._kicks_left):
            centres = Random(turn).sample(centres, len(centres))
            jobs = [centres[i:count:_KICK_JOBS] for i in range(min(count, _KICK_JOBS))]
            proposals = searcher.run(order_restart, parents, jobs, turn)
            merged = merge(parents, proposals, searcher.score)
            parents, centres = merged.parents, centres[count:] + sorted(merged.stirred)
            self._kicks_left, turn = self._kicks_left - count, turn + 1
        return parents

    def _suspects(self, searcher: Searcher, parents: Parents) -> dict[Pair, list[int]]:
        """The edges of triangles whose ends some neighbours separate. A patch mostly makes one.

        Each comes with the set that separates them best.
        """
        skeleton, rules = nx.Graph(dict(enumerate(parents))), searcher.rules
        questions = [
            (*pair(parent, child), *given)
            for child, each in enumerate(parents)
            for parent in each
            if pair(parent, child) not in self._examined
            and pair(parent, child) not in rules.exempt
            and (parent, child) not in rules.required
            for given in self._likely_separators(skeleton, parents, parent, child)
        ]
        self._examined.update(
            (x, y) for x, y, *_ in questions if nx.common_neighbors(skeleton, x, y)
        )
        chances = sorted(_ask(self._quick, questions).items(), key=itemgetter(1))
        return {(x, y): given for (x, y, *given), p in chances if p > SUSPICIOUS}

    def _likely_separators(
        self, skeleton: nx.Graph, parents: Parents, parent: int, child: int
    ) -> Iterator[tuple[int, ...]]:
        """The child's other parents, then small sets of neighbours, the shared ones first."""
        shared = nx.common_neighbors(skeleton, parent, child)
        others = tuple(other for other in parents[child] if other != parent)
        if shared or (self._has_gaps and others):
            yield others[:MAX_GIVEN]
        near_parent, near_child = (
            sorted(set(skeleton[end]) - {parent, child}, key=lambda z: (z not in shared, z))
            for end in (parent, child)
        )
        for size in range(3) if shared else ():
            yield from islice(conditioning_sets(near_parent, near_child, size), _SETS_OF_EACH_SIZE)

    def _simpler(self, parents: Parents, patches: Sequence[Changes]) -> list[Changes]:
        """The patches that leave fewer edges, and whose independences the test accepts.

        Effects that cancel can make a true edge look suspect. A graph without it then fails here.
        """
        claims = [list(independences(parents, patch)) for patch in patches]
        chances = _ask(self._quick, chain(*claims))
        # What few rows refute beyond doubt is not asked again of all the rows.
        undecided = (each for each in claims if all(chances[q] > _REFUTED for q in each))
        chances |= _ask(self._test, chain(*undecided))
        return [
            patch
            for patch, each in zip(patches, claims, strict=True)
            if each and min(map(chances.__getitem__, each)) > SIGNIFICANCE / len(each)
        ]

    def _confirmed(self, searcher: Searcher, parents: Parents) -> list[Pair]:
        """The arcs that only a toll or a veto keeps out, and that are no patches.

        A new parent that shares no ancestor with the others says nothing about them, so it cannot
        patch their misfit. Any other must gain a tenth of the toll, and pass the test.
        """
        free = searcher.with_rules(toll=0.0, vetoed=frozenset())
        proposals = free.run(order_growth, parents, regions(free, parents, range(len(parents))))
        above, rules = ancestries(parents), searcher.rules
        arcs = [
            (new, child)
            for changes in proposals
            for child, proposed in changes.items()
            for new in proposed
            if new not in parents[child]
            and len(parents[child]) < rules.max_parents
            and pair(new, child) not in rules.exempt
            and not above[new] >> child & 1
        ]
        changes = gains(parents, [grown(parents, *arc) for arc in arcs], free.score)
        confirmed, questions = [], {}
        for (new, child), gain in zip(arcs, changes, strict=True):
            if gain > 0 and not above[new] & above[child]:
                confirmed.append((new, child))
            elif gain > rules.toll / 10:
                questions[new, child] = *pair(new, child), *parents[child][:MAX_GIVEN]
        level, chances = SIGNIFICANCE / comb(len(parents), 2), _ask(self._test, questions.values())
        return confirmed + [arc for arc, question in questions.items() if chances[question] < level]


def _kicks_to_cover(parents: Parents) -> int:
    """The denser a graph, the more of it one kick reorders, and the more fits that takes."""
    return max(len(parents) ** 2 // (2 * sum(map(len, parents)) or 1), 2)


def _is_possible(searcher: Searcher, parents: Parents, patch: Changes) -> bool:
    allowed = (searcher.allows(child, each) for child, each in patch.items())
    return all(allowed) and not closes_cycle(parents, patch)


def _ask(test: Ask, questions: Iterable[Question]) -> dict[Question, float]:
    """The p-value of each question."""
    asked = list(questions)
    return dict(zip(asked, ask_ragged(partial(p_values, test), asked).tolist(), strict=True))


def _ends(pairs: Iterable[Pair]) -> list[int]:
    return sorted(set(chain(*pairs)))
