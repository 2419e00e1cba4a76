"""An order search in rounds, each of which works on several regions of the graph at once."""

from collections.abc import Callable, Iterable, Sequence
from random import Random

import networkx as nx
import numpy as np

from copulanet.search.families import Families
from copulanet.search.order import Order
from copulanet.search.patches import BatchScore, Changes, Parents, as_dag, merge
from copulanet.search.rules import Rules

# The number of regions follows the graph alone, so that no result depends on the number of workers.
G = dict(size=20, most=64)

# Search each region from one graph, in the round with this number.
RunRegions = Callable[
    [Callable[..., list[int]], Parents, Sequence[Sequence[int]], int], list[Changes]
]


def order_growth(
    families: Families, masks: Sequence[int], rules: Rules, region: Sequence[int], rng: Random
) -> list[int]:
    """In an order that suits the graph, let the region's variables pick their parents again."""
    order = Order(families, masks, rules, Random(0), region)
    order.refresh(region)
    return order.masks


def order_climb(
    families: Families, masks: Sequence[int], rules: Rules, region: Sequence[int], rng: Random
) -> list[int]:
    """From a random order that suits the graph, move the region's variables while that gains."""
    order = Order(families, masks, rules, rng, region)
    order.refresh(region)
    order.climb(rng.sample(region, len(region)))
    return order.masks


def order_restart(
    families: Families, masks: Sequence[int], rules: Rules, region: Sequence[int], rng: Random
) -> list[int]:
    """Climb, then shake the order around each triangle: a wrong order makes them, to explain itself."""
    order = Order(families, masks, rules, rng, region)
    variables = rng.sample(region, len(region))
    order.refresh(region)
    order.climb(variables)
    for variable in variables:
        around = set(order.neighbours(variable))
        if any(around.intersection(order.neighbours(other)) for other in around):
            order.kick(variable)
    return order.masks


def improve(
    parents: Parents,
    run: RunRegions,
    score: BatchScore,
    procedure,
    patience: int,
    variables: Iterable[int] | None = None,
) -> Parents:
    """Search until each variable has gone `patience` rounds with no gain near it."""
    left = dict.fromkeys(range(len(parents)) if variables is None else variables, patience)
    turn = 0
    while left:
        regions = regions_of(parents, left, Random(turn))
        merged = merge(parents, run(procedure, parents, regions, turn), score)
        left = {variable: rounds - 1 for variable, rounds in left.items() if rounds > 1}
        left |= dict.fromkeys(merged.stirred, patience)
        parents, turn = merged.parents, turn + 1
    return parents


def regions_of(parents: Parents, variables: Iterable[int], rng: Random) -> list[list[int]]:
    """Cut the variables into runs of a walk over the graph, so that neighbours tend to share one."""
    skeleton, chosen = nx.Graph(as_dag(parents)), set(variables)
    skeleton.add_edges_from((-1, start) for start in rng.sample(sorted(chosen), len(chosen)))
    walk = [variable for variable in nx.dfs_preorder_nodes(skeleton, -1) if variable in chosen]
    count = min(-(-len(walk) // G["size"]), G["most"])
    return [region.tolist() for region in np.array_split(walk, count)]
