"""Putting together what several searches found from one graph.

A graph is a tuple of parents for each variable. Scores add up over families, so changes to
different families gain independently, and can all be kept unless they close a cycle.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

import networkx as nx

from copulanet.arrays import Floats
from copulanet.search.rules import TOLERANCE

Parents = tuple[tuple[int, ...], ...]
Changes = dict[int, tuple[int, ...]]  # New parents for some children.
# From families (child, *parents), to their scores.
BatchScore = Callable[[Sequence[tuple[int, ...]]], Floats]


@dataclass(frozen=True)
class Merged:
    parents: Parents
    stirred: set[int]  # If the graph changed, the variables near any patch that gained.


def merge(parents: Parents, proposals: Sequence[Changes], score: BatchScore) -> Merged:
    """Split proposals into connected patches, and keep the best that do not overlap."""
    patches = [patch for changes in proposals for patch in split(parents, changes)]
    merged = _keep_best(parents, patches, score)
    if merged.stirred and merged.parents == parents:  # Each gain needs the rest of its proposal.
        merged = _keep_best(parents, proposals, score)
    return merged if merged.parents != parents else Merged(parents, set())


def _keep_best(parents: Parents, patches: Sequence[Changes], score: BatchScore) -> Merged:
    merged, taken, stirred = list(parents), set[int](), set[int]()
    for gain, patch in sorted(zip(gains(parents, patches, score), patches, strict=True), key=_loss):
        if gain > TOLERANCE:
            stirred.update(patch, *patch.values(), *(parents[child] for child in patch))
            if taken.isdisjoint(patch) and not closes_cycle(merged, patch):
                taken.update(patch)
                for child, new in patch.items():
                    merged[child] = new
    return Merged(tuple(merged), stirred)


def gains(parents: Parents, patches: Sequence[Changes], score: BatchScore) -> list[float]:
    families = [
        (child, *each)
        for patch in patches
        for child in patch
        for each in (patch[child], parents[child])
    ]
    scores = iter(score(families).tolist())
    return [sum(next(scores) - next(scores) for _ in patch) for patch in patches]


def split(parents: Parents, changes: Changes) -> list[Changes]:
    """The groups of changed families that are joined by an arc that came or went."""
    links = nx.empty_graph(changes)
    for child, new in changes.items():
        links.add_edges_from((j, child) for j in {*new} ^ {*parents[child]} if j in changes)
    return [{j: changes[j] for j in sorted(group)} for group in nx.connected_components(links)]


def ancestors(parents: Sequence[tuple[int, ...]], patch: Changes, start: Iterable[int]) -> set[int]:
    """The variables at the `start` and all that lead to them, once the patch is applied."""
    found, frontier = set(start), list(start)
    for variable in frontier:
        above = patch.get(variable, parents[variable])
        frontier += [parent for parent in above if parent not in found]
        found.update(above)
    return found


def ancestries(parents: Parents) -> list[int]:
    """The `ancestors` of each variable, as the bits of a number."""
    above = [1 << variable for variable in range(len(parents))]
    for child in TopologicalSorter(dict(enumerate(parents))).static_order():
        for parent in parents[child]:
            above[child] |= above[parent]
    return above


def closes_cycle(parents: Sequence[tuple[int, ...]], patch: Changes) -> bool:
    return any(child in ancestors(parents, patch, new) for child, new in patch.items())


def as_dag(parents: Parents) -> nx.DiGraph:
    dag = nx.empty_graph(len(parents), create_using=nx.DiGraph)
    dag.add_edges_from((parent, child) for child, each in enumerate(parents) for parent in each)
    return dag


def _loss(scored: tuple[float, Changes]) -> int:
    return -round(scored[0] / TOLERANCE)
