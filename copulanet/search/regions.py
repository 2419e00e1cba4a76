"""An order search in rounds, each of which works on several regions of the graph at once."""

from collections.abc import Iterable, Sequence
from random import Random

import networkx as nx
import numpy as np

from copulanet.search.families import Families
from copulanet.search.order import Order
from copulanet.search.patches import Parents, as_dag, merge
from copulanet.search.searcher import Procedure, Searcher

# The number of regions follows the table alone, so no result depends on the number of workers.
_MOST_REGIONS = 64
_REGION_SIZES = 6, 40
_REGION_SECONDS = 0.025  # For scoring one family of each variable.
_IDLE_KICKS = 0.2  # The share of variables outside triangles that a restart kicks all the same.


def order_growth(
    families: Families, masks: Sequence[int], region: Sequence[int], rng: Random
) -> list[int]:
    """Propose new parents for the region's variables. Together, they may close cycles.

    Each picks again in an order that all regions share. That order is one of many that the graph
    allows, so each is also offered its most promising candidate, wherever that was placed.
    """
    order = Order(families, masks, Random(0))
    order.refresh(region)
    for child in region:
        family = families.get(child, masks[child])
        if family.promising and len(family.parents) < families.rules.max_parents:
            order.masks[child] |= families.bits[child][family.promising[0]]
    return order.masks


def order_update(
    families: Families, masks: Sequence[int], region: Sequence[int], rng: Random
) -> list[int]:
    """Let the region's variables pick their parents again, and move those near a change."""
    order = Order(families, masks, rng)
    order.climb(order.refresh(region))
    return order.masks


def order_climb(
    families: Families, masks: Sequence[int], region: Sequence[int], rng: Random
) -> list[int]:
    """Move each of the region's variables, and those near a change, for as long as that gains."""
    return _climbed(families, masks, region, rng).masks


def order_restart(
    families: Families, masks: Sequence[int], region: Sequence[int], rng: Random
) -> list[int]:
    """Climb, then kick around each triangle: a wrong order needs them to explain the data."""
    order = _climbed(families, masks, region, rng)
    for variable in rng.sample(region, len(region)):
        around = set(order.neighbours(variable))
        in_triangle = any(around.intersection(order.neighbours(other)) for other in around)
        if in_triangle or (len(around) > 1 and rng.random() < _IDLE_KICKS):
            order.kick(variable)
    return order.masks


def _climbed(families: Families, masks: Sequence[int], region: Sequence[int], rng: Random) -> Order:
    order = Order(families, masks, rng)
    order.refresh(region)
    order.climb(rng.sample(region, len(region)))
    return order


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
    skeleton, chosen, root = nx.Graph(as_dag(parents)), set(variables), -1
    skeleton.add_edges_from((root, j) for j in Random(turn).sample(sorted(chosen), len(chosen)))
    walk = [variable for variable in nx.dfs_preorder_nodes(skeleton, root) if variable in chosen]
    size = int(np.clip(_REGION_SECONDS / searcher.seconds, *_REGION_SIZES))
    count = min(-(-len(walk) // size), _MOST_REGIONS)
    return [region.tolist() for region in np.array_split(walk, count)]
