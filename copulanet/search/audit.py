"""Checking a scored graph with an independence test.

No model fits a family exactly. What it misses grows with the rows, while a penalty grows with their
logarithm, so any score ends up adding arcs that only patch misfit. A calibrated test does not. So
the search charges each arc a toll in proportion to the dependence in the table, and the test then
corrects it both ways: a weak arc that it confirms goes free, and an arc that it refutes is vetoed.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import comb

import networkx as nx
import numpy as np

from copulanet.measures.requests import ask_ragged
from copulanet.search.patches import Changes, Parents, as_dag
from copulanet.search.pc import BatchTest, conditioning_sets, p_values
from copulanet.search.rules import Pair, pair

A = dict(false=0.01, refute=0.05, sets=6, size=2, toll=0.02, rounds=4)
MAX_GIVEN = 8


def confirmed_pairs(parents: Parents, proposals: Sequence[Changes], test: BatchTest) -> set[Pair]:
    """The proposed parents on which a child still depends, given those that it has."""
    questions = [
        (*pair(new, child), *parents[child][:MAX_GIVEN])
        for changes in proposals
        for child, proposed in changes.items()
        for new in proposed
        if new not in parents[child]
    ]
    significance = A["false"] / comb(len(parents), 2)
    answers = ask_ragged(lambda batch: p_values(test, batch), questions)
    return {(x, y) for (x, y, *_), p in zip(questions, answers, strict=True) if p < significance}


def refuted_pairs(parents: Parents, exempt: set[Pair], test: BatchTest) -> set[Pair]:
    """The edges of triangles whose ends some neighbours separate. A patch nearly always makes one."""
    skeleton = nx.Graph(as_dag(parents))
    questions = [
        (*pair(parent, child), *given)
        for child, each in enumerate(parents)
        for parent in each
        if pair(parent, child) not in exempt and nx.common_neighbors(skeleton, parent, child)
        for given in _likely_separators(skeleton, parents, parent, child)
    ]
    answers = ask_ragged(lambda batch: p_values(test, batch), questions)
    return {(x, y) for (x, y, *_), p in zip(questions, answers, strict=True) if p > A["refute"]}


def _likely_separators(
    skeleton: nx.Graph, parents: Parents, parent: int, child: int
) -> Iterator[tuple[int, ...]]:
    yield tuple(other for other in parents[child] if other != parent)[:MAX_GIVEN]
    shared = nx.common_neighbors(skeleton, parent, child)
    sides = [
        sorted(set(skeleton[end]) - {parent, child}, key=lambda z: (z not in shared, z))
        for end in (parent, child)
    ]
    for size in range(A["size"] + 1):
        yield from islice(conditioning_sets(*sides, size), A["sets"])
