"""Hill climbing on DAGs with a tabu list (thesis, section 5.2.1).

A move adds, drops or reverses one arc, so it changes one or two families, and only the moves of
those are scored again. An arc is known by its link from the child, among the families' `Links`.
"""

from collections.abc import Sequence
from math import inf, log2
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel, lean_subroutine
from copulanet.search.families import Compiled, Families, family_of, fit_family
from copulanet.search.rules import TOLERANCE

# The edge that a move touched is left alone for at most this many moves. The number is drawn each
# time, since with a fixed one a climb can go round the same few graphs until its patience ends.
MAX_TENURE = 20
# Moves without a new best graph, after which a climb ends. A restart, on a cheap score, has twice.
PATIENCE = 30


class _Graph(NamedTuple):
    """A DAG, with what toggling each arc would gain, and the step until which it is tabu."""

    families: Compiled
    masks: Ints
    gains: Floats
    tabu_until: Ints
    frontier: Ints  # This and the next are room for a walk.
    seen: Bools


def tabu_restart(families: Families, masks: Ints, shaken: Sequence[int], rng: Generator) -> Ints:
    """Shake some variables, then climb."""
    with families.compiled() as compiled:
        links, best = len(compiled.links.others), masks.copy()
        room = np.empty_like(masks), np.zeros(len(masks), bool)
        graph = _Graph(compiled, masks.copy(), np.zeros(links), np.zeros(links, np.int64), *room)
        _climb(graph, np.array(shaken, np.int64), rng, best)
    return best


@kernel
def _climb(graph: _Graph, shaken: Ints, rng: Generator, best: Ints) -> None:
    for variable in shaken:
        _shake(graph, variable, rng.random() < 0.5)
    for child in range(len(best)):
        _rescore(graph, child)
    # On a few variables, about a third of the pairs stay free to move.
    longest, links = min(MAX_TENURE, 1 + len(best) * (len(best) - 1) // 3), graph.families.links
    gain, best_gain, best_step, step = 0.0, -inf, 0, 0
    while step < best_step + PATIENCE * (2 if len(shaken) else 1):
        if gain > best_gain + TOLERANCE:
            best_gain, best_step = gain, step
            for child in range(len(best)):
                best[child] = graph.masks[child]
        link, reverse = _best_move(graph, step)
        if link < 0:
            break
        step += 1
        until = step + 1 + int(longest * rng.random())
        graph.tabu_until[link] = graph.tabu_until[links.mirrors[link]] = until
        for each in (link, links.mirrors[link]):
            if each == link or reverse:
                child = links.others[links.mirrors[each]]
                gain -= family_of(graph.families, child, graph.masks[child]).score
                graph.masks[child] ^= links.ours[each]
                gain += _rescore(graph, child)


@lean_subroutine
def _shake(graph: _Graph, variable: int, inward: bool) -> None:
    """Reverse, or else drop, all the arcs into a variable or all those out of it.

    A single reversed arc is mostly put back by the next move.
    """
    links, masks = graph.families.links, graph.masks
    for own in range(links.starts[variable], links.starts[variable + 1]):
        link = own if inward else links.mirrors[own]
        parent, child = links.others[link], links.others[links.mirrors[link]]
        if links.ours[link] & masks[child] & ~graph.families.required[child]:
            masks[child] ^= links.ours[link]
            if _may_add(graph, links.mirrors[link]):
                masks[parent] ^= links.theirs[link]


@lean_subroutine
def _best_move(graph: _Graph, step: int) -> tuple[int, bool]:
    """The arc to toggle, or -1, and whether to reverse it. Of equivalent moves the first wins."""
    links, masks, required = graph.families.links, graph.masks, graph.families.required
    best, best_gain, reverse = -1, -inf, False
    for child in range(len(masks)):
        for link in range(links.starts[child], links.starts[child + 1]):
            bit, gain, mirror = links.ours[link], graph.gains[link], links.mirrors[link]
            if graph.tabu_until[link] > step or bit & required[child]:
                continue
            if gain > best_gain + TOLERANCE and (bit & masks[child] or _may_add(graph, link)):
                best, best_gain, reverse = link, gain, False
            if bit & masks[child] and gain + graph.gains[mirror] > best_gain + TOLERANCE:
                masks[child] ^= bit
                if _may_add(graph, mirror):
                    best, best_gain, reverse = link, gain + graph.gains[mirror], True
                masks[child] ^= bit
    return best, reverse


@lean_subroutine
def _may_add(graph: _Graph, link: int) -> bool:
    """Whether an arc is allowed, finds room among the child's parents, and closes no cycle."""
    families, frontier, seen = graph.families, graph.frontier, graph.seen
    child, room = families.links.others[families.links.mirrors[link]], families.max_parents
    for i in range(families.counts[child]):
        room -= graph.masks[child] >> i & 1
    if room <= 0 or not families.links.ours[link]:
        return False
    frontier[0], done, found = families.links.others[link], 0, 1
    while done < found and not seen[child]:
        node, done = frontier[done], done + 1
        for i in range(families.counts[node]):
            parent = families.candidates[node, i]
            if graph.masks[node] >> i & 1 and not seen[parent]:
                frontier[found], seen[parent], found = parent, True, found + 1
    is_cycle = seen[child]
    for i in range(found):
        seen[frontier[i]] = False
    return not is_cycle


@lean_subroutine
def _rescore(graph: _Graph, child: int) -> float:
    """A family's score. Dropping a parent or adding a promising one gets its exact gain."""
    families, links, mask = graph.families, graph.families.links, graph.masks[child]
    family = family_of(families, child, mask)
    fit_family(families, child, mask)
    for link in range(links.starts[child], links.starts[child + 1]):
        i = int(log2(max(links.ours[link], 1)))
        graph.gains[link] = families.call.prospects[i] - families.tolls[child, i]
    for link in range(links.starts[child], links.starts[child + 1]):
        if links.ours[link] & (mask | family.promising):
            toggled = family_of(families, child, mask ^ links.ours[link])
            graph.gains[link] = toggled.score - family.score
    return family.score
