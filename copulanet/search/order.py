"""A search over orders of the variables (Andrews et al. 2023; Wienöbst et al. 2025).

Given an order, each variable picks its parents among those before it, so no cycle can arise. A
move takes one variable to its best place. It passes its candidates one at a time, and each swap
changes two families only, which are grown and shrunk from what they were.
"""

from typing import NamedTuple

import numpy as np

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import lean_subroutine, subroutine
from copulanet.search.families import Compiled, Family, family_of, next_best
from copulanet.search.rules import TOLERANCE

_TRIES = 2  # Promising parents that may disappoint before a family stops growing.
_HOPELESS = 30  # Nats. A move that has lost this much, and three tolls, goes no further.


class Order(NamedTuple):
    """A real number for each variable's place, and the parents that each then has.

    `queue` is a ring of the variables that wait to be moved, between its two `ends`. Only
    variables that are `mobile` join it.
    """

    families: Compiled
    places: Floats
    masks: Ints
    queue: Ints
    ends: Ints
    waiting: Bools
    mobile: Bools


def new_order(families: Compiled, places: Floats, masks: Ints, mobile: Bools) -> Order:
    queue, ends = np.empty(len(masks), np.int64), np.zeros(2, np.int64)
    return Order(families, places, masks, queue, ends, np.zeros_like(mobile), mobile)


@lean_subroutine
def refresh(order: Order, variable: int) -> float:
    """Let a variable pick its parents again. Like each step below, it returns what it gains."""
    family = _best(order, family_of(order.families, variable, order.masks[variable]))
    return _adopt(order, variable, family.mask)


@subroutine
def climb(order: Order) -> float:
    """Move each waiting variable to its best place, and those near a change, until none gains."""
    gain = 0.0
    while order.ends[0] < order.ends[1]:
        variable = order.queue[order.ends[0] % len(order.queue)]
        order.ends[0] += 1
        order.waiting[variable] = False
        gain += _move(order, variable)
    return gain


@lean_subroutine
def stir(order: Order, variable: int) -> None:
    """Have the next climb move a variable."""
    if order.mobile[variable] and not order.waiting[variable]:
        order.queue[order.ends[1] % len(order.queue)], order.waiting[variable] = variable, True
        order.ends[1] += 1


@lean_subroutine
def is_permitted(order: Order, variable: int) -> bool:
    """Whether a variable's required arcs point forward. A tie does not."""
    links, required, places = order.families.links, order.families.required, order.places
    for link in range(links.starts[variable], links.starts[variable + 1]):
        other = links.others[link]
        if links.ours[link] & required[variable] and places[other] >= places[variable]:
            return False
        if links.theirs[link] & required[other] and places[other] <= places[variable]:
            return False
    return True


@lean_subroutine
def sort_by(items: Ints, keys: Floats) -> None:
    """Sort both in place. By insertion, as lists are short and NumPy's sorts compile slowly."""
    for end in range(1, len(items)):
        item, key, i = items[end], keys[end], end
        while i and keys[i - 1] > key:
            items[i], keys[i], i = items[i - 1], keys[i - 1], i - 1
        items[i], keys[i] = item, key


@subroutine
def _move(order: Order, variable: int) -> float:
    families, links, places = order.families, order.families.links, order.places
    first, home = links.starts[variable], places[variable]
    count, earlier = links.starts[variable + 1] - first, 0
    passed, spots = np.empty(count, np.int64), np.empty(count)
    new_masks = np.empty(count, np.int64)  # Of each variable, once it is passed.
    for i in range(count):
        passed[i], spots[i] = first + i, places[links.others[first + i]]
        earlier += spots[i] < home
    sort_by(passed, spots)
    start = family_of(families, variable, order.masks[variable])
    best, best_place, best_mask, best_run = TOLERANCE, home, start.mask, range(0)
    for step, nearest, end in (1, earlier, count), (-1, earlier - 1, -1):
        own, gain = start, 0.0
        for i in range(nearest, end, step):
            link, other = passed[i], links.others[passed[i]]
            places[variable] = (
                spots[i] + (spots[i] + step if i + step == end else spots[i + step])
            ) / 2
            if not is_permitted(order, variable):
                break
            if links.ours[link] & (own.mask | own.promising * (step > 0)):
                own = _best(order, own)
            new_masks[i] = order.masks[other]
            if links.theirs[link] & (new_masks[i] | -(step < 0)):
                old = family_of(families, other, new_masks[i])
                if links.theirs[link] & (old.mask | old.promising):
                    new = _best(order, old)
                    gain, new_masks[i] = gain + new.score - old.score, new.mask
            total = gain + own.score - start.score
            if total > best + TOLERANCE:
                best, best_place, best_mask = total, places[variable], own.mask
                best_run = range(nearest, i + step, step)
            elif total < best - max(_HOPELESS, 3 * families.toll):
                break
    places[variable] = best_place
    gain = _adopt(order, variable, best_mask)
    for i in best_run:
        gain += _adopt(order, links.others[passed[i]], new_masks[i])
    return gain


@lean_subroutine
def _best(order: Order, family: Family) -> Family:
    """Drop the parents that come too late, then grow and shrink while that gains."""
    families, places, child = order.families, order.places, family.child
    candidates, mask, size = families.candidates[child], family.mask, 0
    for i in range(families.counts[child]):
        if mask >> i & 1:
            late = places[candidates[i]] >= places[child]
            mask, size = mask ^ late << i, size + 1 - late
    family = family_of(families, child, mask)
    while True:
        better, ranking, tries = family, family.ranking, _TRIES * (size < families.max_parents)
        while ranking and tries:
            i, ranking = next_best(ranking)
            if places[candidates[i]] < places[child]:
                grown, tries = family_of(families, child, family.mask | 1 << i), tries - 1
                if grown.score > family.score + TOLERANCE:
                    better, tries = grown, 0
        doubts = family.doubts
        while doubts and better.mask == family.mask:
            i, doubts = next_best(doubts)
            shrunk = family_of(families, child, family.mask ^ 1 << i & ~families.required[child])
            better = shrunk if shrunk.score > family.score + TOLERANCE else family
        if better.mask == family.mask:
            return family
        family, size = better, size + (1 if better.mask > family.mask else -1)


@lean_subroutine
def _adopt(order: Order, child: int, mask: int) -> float:
    """Give a child new parents, and stir it, them and the old ones."""
    families, old = order.families, order.masks[child]
    if mask == old:
        return 0.0
    order.masks[child] = mask
    stir(order, child)
    for i in range(families.counts[child]):
        if (mask | old) >> i & 1:
            stir(order, families.candidates[child, i])
    return family_of(families, child, mask).score - family_of(families, child, old).score
