"""What one task of an order search does to its region of the graph, from least effort to most."""

from collections.abc import Sequence
from math import log2

import numpy as np
from numpy.random import Generator

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, lean_subroutine, subroutine
from copulanet.search.families import Compiled, Families, family_of, next_best
from copulanet.search.order import (
    Order,
    climb,
    is_permitted,
    new_order,
    refresh,
    sort_by,
    stir,
)
from copulanet.search.rules import TOLERANCE

_GROW, _UPDATE, _DRAFT, _CLIMB, _RESTART = range(5)
_KICKED = 12, 56  # The least and the most that the degrees of the variables in a kick add up to.
_KICK_TRIES = 8  # To find an order that the required arcs permit.
_IDLE_KICKS = 0.2  # The share of variables outside triangles that a restart kicks all the same.


def order_growth(families: Families, masks: Ints, region: Sequence[int], rng: Generator) -> Ints:
    """Propose new parents for the region's variables. Together, they may close cycles.

    Each picks again in an order that all regions share. That order is one of many that the graph
    allows, so each is also offered its most promising candidate, wherever that was placed.
    """
    return _run(families, masks, region, np.random.default_rng(0), _GROW)


def order_update(families: Families, masks: Ints, region: Sequence[int], rng: Generator) -> Ints:
    """Let the region's variables pick their parents again, and move those near a change."""
    return _run(families, masks, region, rng, _UPDATE)


def order_draft(families: Families, masks: Ints, region: Sequence[int], rng: Generator) -> Ints:
    """Move the region's variables and no others. From nothing, a climb would cross the graph."""
    return _run(families, masks, region, rng, _DRAFT)


def order_climb(families: Families, masks: Ints, region: Sequence[int], rng: Generator) -> Ints:
    """Move each of the region's variables, and those near a change, for as long as that gains."""
    return _run(families, masks, region, rng, _CLIMB)


def order_restart(families: Families, masks: Ints, region: Sequence[int], rng: Generator) -> Ints:
    """Climb, then kick around each triangle: a wrong order needs them to explain the data."""
    return _run(families, masks, region, rng, _RESTART)


def _run(
    families: Families, masks: Ints, region: Sequence[int], rng: Generator, effort: int
) -> Ints:
    with families.compiled() as compiled:
        mobile = np.full(len(masks), effort != _DRAFT)
        mobile[list(region)] = True
        masks, variables = masks.copy(), rng.permutation(len(masks))
        # A move is blocked where a child lies in its way, which it may not in another order.
        for _ in range(2 if effort == _CLIMB else 1):
            order = new_order(compiled, np.full(len(masks), -1.0), masks, mobile)
            _place(compiled, order.places, masks, variables := variables[::-1].copy())
            _search(order, rng.permutation(np.array(region, np.int64)), rng, effort)
    return masks


@kernel
def _place(families: Compiled, places: Floats, masks: Ints, variables: Ints) -> None:
    """Number the variables in turn, but each after its parents."""
    path, placed = np.empty(len(masks), np.int64), 0
    for variable in variables:
        path[0], depth = variable, int(places[variable] < 0)
        while depth:
            child = path[depth - 1]
            for i in range(families.counts[child]):
                if masks[child] >> i & 1 and places[families.candidates[child, i]] < 0:
                    path[depth], depth = families.candidates[child, i], depth + 1
                    break
            else:
                places[child], placed, depth = placed, placed + 1, depth - 1


@kernel
def _search(order: Order, region: Ints, rng: Generator, effort: int) -> None:
    for variable in region if effort >= _DRAFT else region[:0]:
        stir(order, variable)
    for variable in region:
        family = family_of(order.families, variable, order.masks[variable])
        refresh(order, variable)
        if effort == _GROW and family.ranking:
            order.masks[variable] |= 1 << next_best(family.ranking)[0]
    if effort >= _UPDATE:
        climb(order)
    around, beyond = np.empty_like(order.masks), np.empty_like(order.masks)
    for variable in region if effort >= _RESTART else region[:0]:
        degree, in_triangle = _neighbours(order, variable, around), False
        for other in around[:degree]:
            for third in beyond[: _neighbours(order, other, beyond)]:
                in_triangle |= _holds(around[:degree], third)
        if in_triangle:
            _uproot(order, variable, around[:degree], rng)
        if in_triangle or (degree > 1 and rng.random() < _IDLE_KICKS):
            for _ in range(_KICK_TRIES):
                if _kick(order, variable, rng):
                    break


@subroutine
def _kick(order: Order, centre: int, rng: Generator) -> bool:
    """Reorder a ball of the graph. Says if that was permitted."""
    ball = _ball(order, centre, _KICKED[0] * (_KICKED[1] / _KICKED[0]) ** rng.random(), rng)
    spots, keys, luck = np.empty(len(ball)), np.empty(len(ball)), rng.random()
    for i, member in enumerate(ball):
        spots[i] = order.places[member]
        keys[i] = -spots[i] if luck < 0.4 else rng.random() if luck < 0.7 else i
    sort_by(ball.copy(), spots)
    sort_by(ball, keys)  # Reversed, shuffled, or outward from the centre.
    return _attempt(order, ball, spots, ball[:0])


@subroutine
def _uproot(order: Order, centre: int, neighbours: Ints, rng: Generator) -> None:
    """If a line of only parents leads down from a root to `centre`, turn it round.

    That keeps the equivalence class, and may be longer than any ball. A collider that the line's
    direction ruled out is then one move away.
    """
    line, length, top = np.empty_like(order.masks), 1, centre
    line[0] = centre
    while order.masks[top]:
        if order.masks[top] & order.masks[top] - 1:
            return
        top = order.families.candidates[top, int(log2(order.masks[top]))]
        line[length], length = top, length + 1
    spots, step = np.empty(length), rng.random()
    for i in range(length):
        spots[i] = order.places[top] - step * (length - i)
    if length > 1:
        _attempt(order, line[:length], spots, neighbours)


@subroutine
def _attempt(order: Order, members: Ints, spots: Floats, stirred: Ints) -> bool:
    """Put some variables in new spots and climb, or undo it if that loses. Says if permitted."""
    places, masks, links = order.places, order.masks, order.families.links
    old_places, old_masks = places.copy(), masks.copy()
    for i, member in enumerate(members):
        places[member] = spots[i]
    permitted, gain = True, 0.0
    for member in members:
        permitted &= is_permitted(order, member)
    if permitted:
        for variable in stirred:
            stir(order, variable)
        for member in members:
            gain += refresh(order, member)
        for member in members:
            for link in range(links.starts[member], links.starts[member + 1]):
                if links.theirs[link] & old_masks[links.others[link]]:
                    gain += refresh(order, links.others[link])
        if gain + climb(order) > -TOLERANCE:
            return True
    for variable in range(len(masks)):
        places[variable], masks[variable] = old_places[variable], old_masks[variable]
    return permitted


@subroutine
def _ball(order: Order, centre: int, size: float, rng: Generator) -> Ints:
    """The variables nearest to `centre`, nearest first, until their degrees sum to `size`."""
    ball, around = np.empty_like(order.masks), np.empty_like(order.masks)
    ball[0], count, found = centre, 0, 1
    while count < found and (size > 0 or count < 3):
        degree, known = _neighbours(order, ball[count], around), found
        for other in around[:degree]:
            if not _holds(ball[:found], other):
                spot = known + int(rng.random() * (found + 1 - known))  # A shuffle, inside out.
                ball[found] = ball[spot]
                ball[spot], found = other, found + 1
        size, count = size - degree, count + 1
    return ball[:count]


@lean_subroutine
def _neighbours(order: Order, variable: int, found: Ints) -> int:
    """Put a variable's parents and children at the start of `found`, and count them."""
    links, masks, count = order.families.links, order.masks, 0
    for link in range(links.starts[variable], links.starts[variable + 1]):
        if links.ours[link] & masks[variable] or links.theirs[link] & masks[links.others[link]]:
            found[count], count = links.others[link], count + 1
    return count


@lean_subroutine
def _holds(items: Ints, item: int) -> bool:
    found = False
    for each in items:
        found |= each == item
    return found
