"""The rivals of a graph that has an edge against an independence, and what each of them claims.

A search finds only what its score likes, and a score that misfits may like none of these.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from copulanet.search.patches import Changes, Parents, ancestors, patched
from copulanet.search.rules import Pair, pair

MAX_GIVEN = 8

type Question = tuple[int, ...]  # (x, y, *given)


def without(parents: Parents, edge: Pair) -> Changes:
    parent, child = edge if edge[0] in parents[edge[1]] else edge[::-1]
    return {child: tuple(other for other in parents[child] if other != parent)}


def colliders(parents: Parents, edge: Pair, separating_set: Collection[int]) -> Iterator[Changes]:
    """Drop an edge and, as PC would, point its ends at a shared neighbour that does not part them.

    If a line of only parents leads from a root to that neighbour, it is also offered turned round.

    >>> [*colliders(((2,), (0, 2), (3,), ()), (0, 1), [])]
    [{0: (), 1: (), 2: (0, 1, 3)}, {0: (), 1: (), 2: (0, 1), 3: (2,)}]
    """
    shared = _neighbours(parents, edge[0]) & _neighbours(parents, edge[1])
    for middle in sorted(shared.difference(separating_set)):
        patch = {end: tuple(j for j in parents[end] if j not in (*edge, middle)) for end in edge}
        yield patch | {middle: tuple(sorted({*parents[middle], *edge}))}
        top, above = middle, tuple(j for j in parents[middle] if j not in edge)
        patch[middle] = edge
        while len(above) == 1 and above[0] not in patch:
            patch[above[0]] = (top,)
            top, above = above[0], parents[above[0]]
        if top != middle and not above:
            yield patch


def independences(parents: Parents, patch: Changes) -> Iterator[Question]:
    """If a patch leaves fewer edges, what it then claims of the variables that it touches.

    Each changed child is independent of those that are not its descendants, given its parents.
    """
    if len(edges(patch.items())) >= len(edges((child, parents[child]) for child in patch)):
        return
    after = patched(parents, patch)
    for other in sorted(set(patch).union(*(parents[child] for child in patch))):
        above = ancestors(after, [other])
        for child, given in patch.items():
            if child not in above and other not in given:
                yield *pair(other, child), *given[:MAX_GIVEN]


def edges(families: Iterable[tuple[int, Sequence[int]]]) -> set[Pair]:
    return {pair(parent, child) for child, parents in families for parent in parents}


def _neighbours(parents: Parents, variable: int) -> set[int]:
    return {*parents[variable], *(j for j, each in enumerate(parents) if variable in each)}
