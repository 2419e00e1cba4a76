"""PC-stable with the majority rule (Colombo and Maathuis 2014).

Neighbours are frozen for each size of conditioning set, so the order of variables cannot matter.
A `test` answers each question (x, y, *given) with a row (statistic, p-value).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, combinations, islice, zip_longest

import numpy as np

from copulanet.arrays import Bools, Floats, Ints
from copulanet.graphs.orientation import Triple
from copulanet.measures.requests import Ask, ask_ragged
from copulanet.search.skeleton import Skeleton

MAX_VOTES = 100  # Conditioning sets that are tried for the ends of a triple, smallest first.
_LARGEST_WAVE = 256


def find_skeleton(
    width: int,
    test: Ask,
    significance: float,
    max_given: int,
    required: Bools | None = None,
    count_edges: Callable[[int], None] = lambda _: None,
) -> Skeleton:
    """Remove each edge whose ends are independent given some neighbours of one of them."""
    skeleton, closeness = Skeleton.complete(width), np.zeros((width, width))
    pairs = skeleton.testable_edges(required)
    if len(pairs):
        statistics, chances = test(pairs).T
        closeness[*pairs.T] = closeness[*pairs.T[::-1]] = np.nan_to_num(np.abs(statistics))
        skeleton = skeleton.without(pairs[chances > significance])
    for size in range(1, max_given + 2):
        degrees, edges = skeleton.adjacent.sum(axis=1), skeleton.testable_edges(required)
        count_edges(int(degrees.sum()) // 2)
        edges = edges[degrees[edges].max(axis=1) > size]
        if size > max_given or not len(edges):
            return replace(skeleton, capped=len(edges))
        untried = {
            (x, y): _sets_around(skeleton, x, y, size, np.minimum(closeness[x], closeness[y]))
            for x, y in edges.tolist()
        }
        skeleton = skeleton.without(_separate(untried, size, test, significance))
    return skeleton


def _separate(
    untried: dict[tuple[int, int], Iterator[tuple[int, ...]]],
    size: int,
    test: Ask,
    significance: float,
) -> Ints:
    """Find an independence for each pair that has one. Sets are tried in waves of growing size."""
    found, wave = [], 1
    while untried:
        asked = {pair: list(islice(sets, wave)) for pair, sets in untried.items()}
        untried = {pair: sets for pair, sets in untried.items() if len(asked[pair]) == wave}
        if questions := [(*pair, *given) for pair, sets in asked.items() for given in sets]:
            chances = p_values(test, np.array(questions))
            for i in np.argsort(-chances, kind="stable")[: (chances > significance).sum()]:
                if asked.pop(pair := (questions[i][0], questions[i][1]), None):
                    untried.pop(pair, None)
                    found.append(questions[i])
        wave = min(2 * wave, _LARGEST_WAVE)
    return np.array(found, dtype=int).reshape(-1, 2 + size)


def _sets_around(
    skeleton: Skeleton, x: int, y: int, size: int, promise: Floats
) -> Iterator[tuple[int, ...]]:
    """Each set of neighbours of x, or of y, once. Those with most `promise` tend to come first."""
    sides = []
    for end in x, y:
        neighbours = np.flatnonzero(skeleton.adjacent[end])
        ranked = neighbours[np.argsort(-promise[neighbours], kind="stable")].tolist()
        sides.append([z for z in ranked if z not in (x, y)])
    return conditioning_sets(sides[0], sides[1], size)


def conditioning_sets(near_x: list[int], near_y: list[int], size: int) -> Iterator[tuple[int, ...]]:
    """Each set of this size from either list, once, taking the lists in turn."""
    of_x, seen = combinations(near_x, size), set(near_x)
    only_of_y = (given for given in combinations(near_y, size) if not seen.issuperset(given))
    alternating = chain.from_iterable(zip_longest(of_x, only_of_y))
    return (tuple(sorted(given)) for given in alternating if given is not None)


def p_values(test: Ask, questions: Ints) -> Floats:
    """Ask with equal conditioning sets side by side, which lets a test share its work."""
    order = np.lexsort(questions.T)
    chances = np.empty(len(questions))
    chances[order] = test(questions[order])[:, 1]
    return chances


def vote_on_triples(
    skeleton: Skeleton, test: Ask, significance: float, max_given: int
) -> list[Triple]:
    """Each unshielded triple and its verdict, clearest first.

    The middle is a collider if it is in under half of the sets that separate the ends.
    """
    triples, evenly = skeleton.open_triples(), np.zeros(len(skeleton.adjacent))
    separators = {(x, y): {tuple(sorted(skeleton.separating_set(x, y)))} for x, _, y in triples}
    sizes = range(min(max_given, int(skeleton.adjacent.sum(axis=1).max())) + 1)
    questions = [
        (x, y, *given)
        for x, y in separators
        for given in islice(
            chain.from_iterable(_sets_around(skeleton, x, y, n, evenly) for n in sizes),
            MAX_VOTES,
        )
    ]
    chances = ask_ragged(lambda batch: p_values(test, batch), questions)
    for (x, y, *given), p_value in zip(questions, chances, strict=True):
        if p_value > significance:
            separators[x, y].add(tuple(given))
    votes = [[-1 if z in given else 1 for given in separators[x, y]] for x, z, y in triples]
    margins = [sum(each) / len(each) ** 0.5 for each in votes]  # In deviations of a fair vote.
    order = np.argsort(-np.abs(margins), kind="stable")
    verdicts = [Triple(*each, margin > 0) for each, margin in zip(triples, margins, strict=True)]
    return [verdicts[i] for i in order]
