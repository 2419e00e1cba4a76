"""ARACNE (Margolin et al. 2006).

If X and Y depend on each other only through Z, then I(X; Y) is at most I(X; Z) and I(Z; Y): the
data processing inequality. So the weakest side of a triangle is taken to be indirect.
"""

import numpy as np
from scipy.sparse import csr_array

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel
from copulanet.undirected.links import Links


def without_indirect(pairs: Links, sources: int, width: int, tolerance: float) -> Links:
    """Drop each link that is weaker, by more than a share, than both steps through some source.

    Only stronger links can remove one, so the strongest links of a network are enough to judge.
    """
    steps = pairs.both_ways(sources)
    into = csr_array((steps.weights, (steps.targets, steps.sources)), (width, sources))
    into.sort_indices()
    bars = pairs.weights / (1 - tolerance)
    graph = into.indptr.astype(np.int64), into.indices.astype(np.int64), into.data
    return pairs[~_has_detour(*graph, pairs.sources, pairs.targets, bars)]


@kernel
def _has_detour(
    starts: Ints, neighbours: Ints, weights: Floats, xs: Ints, ys: Ints, bars: Floats
) -> Bools:
    """Whether x and y have a common neighbour whose links to both are above the bar."""
    found = np.zeros(len(bars), np.bool_)
    for link in range(len(bars)):
        a, b = starts[xs[link]], starts[ys[link]]
        while a < starts[xs[link] + 1] and b < starts[ys[link] + 1] and not found[link]:
            left, right = neighbours[a], neighbours[b]
            found[link] = left == right and min(weights[a], weights[b]) > bars[link]
            a, b = a + (left <= right), b + (right <= left)
    return found
