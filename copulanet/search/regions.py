"""An order search in rounds, each of which works on several regions of the graph at once."""

from collections.abc import Iterable
from random import Random

import numpy as np

from copulanet.search.patches import Parents, merge
from copulanet.search.searcher import Procedure, Searcher

# The number of regions follows the table alone, so no result depends on the number of workers.
_MOST_REGIONS = 64
_REGION_SIZES = 6, 40
_REGION_SECONDS = 0.025  # For scoring one family of each variable.
_SETTLED = 0.05  # The share of the variables that a round's gains may stir, and count as few.


def improve(
    searcher: Searcher,
    parents: Parents,
    procedure: Procedure,
    variables: Iterable[int] | None = None,
    patience: int = 1,
    leaving: int = 0,
) -> Parents:
    """Run a procedure until each variable has gone `patience` turns with no gain near it.

    It ends early once no more than `leaving` variables wait. The longer gains are few, the more
    turns are taken in one round, side by side.
    """
    left = dict.fromkeys(range(len(parents)) if variables is None else variables, patience)
    turn, turns = 0, 1
    while len(left) > leaving:
        jobs = [
            region
            for k in range(min(turns, max(left.values())))
            for region in regions(searcher, parents, [j for j in left if left[j] > k], turn + k)
        ]
        merged = merge(parents, searcher.run(procedure, parents, jobs, turn), searcher.score)
        left = {variable: count - turns for variable, count in left.items() if count > turns}
        left |= dict.fromkeys(merged.stirred, patience)
        is_settled = len(merged.stirred) <= _SETTLED * len(parents)
        parents, turn, turns = merged.parents, turn + turns, 2 * turns if is_settled else 1
    return parents


def regions(
    searcher: Searcher, parents: Parents, variables: Iterable[int], turn: int = 0
) -> list[list[int]]:
    """Cut the variables into runs of a walk among them, so neighbours tend to share one."""
    neighbours = {variable: list(parents[variable]) for variable in sorted(variables)}
    for child in neighbours:
        for parent in parents[child]:
            if parent in neighbours:
                neighbours[parent].append(child)
    stack, walk = Random(turn).sample(list(neighbours), len(neighbours)), []
    while neighbours:  # Depth first.
        if (variable := stack.pop()) in neighbours:
            walk.append(variable)
            stack += reversed(neighbours.pop(variable))
    size = int(np.clip(_REGION_SECONDS / searcher.seconds, *_REGION_SIZES))
    count = min(-(-len(walk) // size), _MOST_REGIONS)
    return [region.tolist() for region in np.array_split(walk, count)]
