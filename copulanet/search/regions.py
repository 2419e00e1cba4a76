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


def improve(
    searcher: Searcher,
    parents: Parents,
    procedure: Procedure,
    variables: Iterable[int] | None = None,
    patience: int = 1,
) -> Parents:
    """Run a procedure until each variable has gone `patience` rounds with no gain near it."""
    left = dict.fromkeys(range(len(parents)) if variables is None else variables, patience)
    turn = 0
    while left:
        proposals = searcher.run(procedure, parents, regions(searcher, parents, left, turn), turn)
        merged = merge(parents, proposals, searcher.score)
        left = {variable: rounds - 1 for variable, rounds in left.items() if rounds > 1}
        left |= dict.fromkeys(merged.stirred, patience)
        parents, turn = merged.parents, turn + 1
    return parents


def regions(
    searcher: Searcher, parents: Parents, variables: Iterable[int], turn: int = 0
) -> list[list[int]]:
    """Cut the variables into runs of a walk over the graph, so neighbours tend to share one."""
    chosen, neighbours = set(variables), [list(each) for each in parents]
    for child, each in enumerate(parents):
        for parent in each:
            neighbours[parent].append(child)
    stack, walk = Random(turn).sample(sorted(chosen), len(chosen)), []
    while stack:  # Depth first. A variable's neighbours are put on the stack once.
        if (variable := stack.pop()) in chosen:
            walk.append(variable)
            chosen.remove(variable)
        stack += reversed(neighbours[variable])
        neighbours[variable] = []
    size = int(np.clip(_REGION_SECONDS / searcher.seconds, *_REGION_SIZES))
    count = min(-(-len(walk) // size), _MOST_REGIONS)
    return [region.tolist() for region in np.array_split(walk, count)]
