"""Keeping a changing network free of cycles, without searching all of it for each new link.

Every parent stands higher than its children. A path only descends, so a search for one can pass
over whatever is not between the heights of its ends.
"""

from typing import NamedTuple

import numpy as np

from copulanet.arrays import Bools, Ints
from copulanet.compiled import kernel, lean_subroutine


class Dag(NamedTuple):
    parents: Ints  # Of each node, in the first `in_degrees` places of its row.
    in_degrees: Ints
    heights: Ints
    waiting: Ints  # Room for a search.
    marked: Bools  # All false between searches.


def empty_dag(nodes: int, max_parents: int) -> Dag:
    parents = np.zeros((nodes, max_parents), np.int32)
    in_degrees, heights, waiting = np.zeros((3, nodes), np.int32)
    return Dag(parents, in_degrees, heights, waiting, np.zeros(nodes, np.bool_))


@lean_subroutine
def has_detour(dag: Dag, start: int, end: int) -> bool:
    """Whether a path of two or more links leads from `start` to `end`."""
    parents, in_degrees, heights, waiting, marked = dag
    if heights[start] < heights[end] + 2:
        return False
    waiting[0], done, size, found = end, 0, 1, False
    while done < size and not found:
        child = waiting[done]
        for i in range(in_degrees[child]):
            parent = parents[child, i]
            found |= parent == start and child != end
            if heights[parent] < heights[start] and not marked[parent]:
                waiting[size], marked[parent] = parent, True
                size += 1
        done += 1
    for i in range(size):
        marked[waiting[i]] = False
    return found


@lean_subroutine
def lift_ancestors(dag: Dag, node: int) -> None:
    """Put the heights right after `node` has gained a parent."""
    parents, in_degrees, heights, waiting, marked = dag
    waiting[0], size = node, 1
    while size:
        size -= 1
        child = waiting[size]
        marked[child] = False
        for i in range(in_degrees[child]):
            parent = parents[child, i]
            if heights[parent] <= heights[child]:
                heights[parent] = heights[child] + 1
                if not marked[parent]:
                    waiting[size], marked[parent] = parent, True
                    size += 1


def settle(dag: Dag) -> None:
    """Lower each node as far as its children allow, since lost links leave gaps."""
    _settle(dag.parents, dag.in_degrees, dag.heights, np.argsort(dag.heights))


@kernel
def _settle(parents: Ints, in_degrees: Ints, heights: Ints, ascending: Ints) -> None:
    for node in ascending:
        heights[node] = 0
    for child in ascending:
        for i in range(in_degrees[child]):
            parent = parents[child, i]
            heights[parent] = max(heights[parent], heights[child] + 1)
