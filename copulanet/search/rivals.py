"""The rivals of a graph that has an edge against an independence, and what each of them claims.

A search finds only what its score likes, and a score that misfits may like none of these.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from copulanet.search.patches import Changes, Parents, ancestors, patched
from copulanet.search.rules import Pair, pair

MAX_GIVEN = 8

type Question = tuple[int, ...]  # (x, y, *given)


def grown(parents: Parents, parent: int, child: int) -> Changes:
    return {child: tuple(sorted((*parents[child], parent)))}


def rivals(parents: Parents, edge: Pair, separating_set: Collection[int]) -> Iterator[Changes]:
    """Drop an edge. As in PC, a shared neighbour is then a collider unless it parts the ends.

    >>> [*rivals(((), (0,), (0, 1)), (0, 1), [2])]
    [{1: ()}, {1: (2,), 2: (0,)}]
    """
    parent, child = edge if edge[0] in parents[edge[1]] else edge[::-1]
    yield {child: _less(parents[child], parent)}
    for middle in sorted(_neighbours(parents, parent) & _neighbours(parents, child)):
        if middle not in separating_set:
            yield from _colliders(parents, edge, middle)
        elif child in parents[middle]:
            onward = tuple(sorted((*_less(parents[child], parent), middle)))
            yield {child: onward, middle: _less(parents[middle], child)}


def _colliders(parents: Parents, edge: Pair, middle: int) -> Iterator[Changes]:
    """If a line of only parents leads from a root to `middle`, it is also offered turned round."""
    patch = {end: _less(parents[end], *edge, middle) for end in edge}
    yield patch | {middle: tuple(sorted({*parents[middle], *edge}))}
    top, above, patch[middle] = middle, _less(parents[middle], *edge), edge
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


def _less(variables: tuple[int, ...], *dropped: int) -> tuple[int, ...]:
    return tuple(j for j in variables if j not in dropped)
