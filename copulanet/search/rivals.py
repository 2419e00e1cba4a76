"""The rivals of a graph that has an edge against an independence, and what each of them claims.

A search finds only what its score likes, and a score that misfits may like none of these.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise

from copulanet.search.patches import Changes, Parents, ancestors
from copulanet.search.rules import Pair, pair

MAX_GIVEN = 8

type Question = tuple[int, ...]  # (x, y, *given)


def grown(parents: Parents, parent: int, child: int) -> Changes:
    return {child: tuple(sorted((*parents[child], parent)))}


def rivals(parents: Parents, edge: Pair, separating_set: Collection[int]) -> Iterator[Changes]:
    """Drop an edge. As in PC, a shared neighbour is then a collider unless it parts the ends.

    Where a line of only parents leads from a root to a collider, it is also offered turned round.

    >>> [*rivals(((), (0,), (0, 1)), (0, 1), [2])]
    [{1: ()}, {1: (2,), 2: (0,)}]
    """
    parent, child = edge if edge[0] in parents[edge[1]] else edge[::-1]
    new: dict[int, set[int]] = {}

    def changes() -> Changes:
        return {j: tuple(sorted(new[j])) for j in sorted(new) if new[j] != set(parents[j])}

    def point(cause: int, effect: int) -> None:
        new.setdefault(cause, set(parents[cause])).discard(effect)
        new.setdefault(effect, set(parents[effect])).add(cause)

    new[child] = set(parents[child]) - {parent}
    yield changes()
    shared = sorted(_neighbours(parents, parent) & _neighbours(parents, child))
    for middle in shared:
        if middle not in separating_set:
            point(parent, middle)
            point(child, middle)
        elif child in parents[middle]:
            point(middle, child)
    yield changes()
    for middle in (j for j in shared if j not in separating_set):
        line, above = [middle], set(parents[middle]).difference(edge)
        while len(above) == 1:
            line.append(above.pop())
            above = set(parents[line[-1]])
        if not above and len(line) > 1:
            for cause, effect in pairwise(line):
                point(cause, effect)
            yield changes()


def independences(parents: Parents, patch: Changes) -> Iterator[Question]:
    """If a patch leaves fewer edges, what it then claims of the variables that it touches.

    Each changed child is independent of those that are not its descendants, given its parents.
    """
    if len(edges(patch.items())) >= len(edges((child, parents[child]) for child in patch)):
        return
    for other in sorted(set(patch).union(*(parents[child] for child in patch))):
        above = ancestors(parents, patch, [other])
        for child, given in patch.items():
            if child not in above and other not in given:
                yield *pair(other, child), *given[:MAX_GIVEN]


def edges(families: Iterable[tuple[int, Sequence[int]]]) -> set[Pair]:
    return {pair(parent, child) for child, parents in families for parent in parents}


def _neighbours(parents: Parents, variable: int) -> set[int]:
    return {*parents[variable], *(j for j, each in enumerate(parents) if variable in each)}
