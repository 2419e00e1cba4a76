"""A Gibbs sampler over whole networks, for the posterior probability of each link.

Three things set it apart from a regression for each target:

- A source that has many targets is likelier to have one more: the prior is a Pólya urn. So the weak
  links of a hub support each other, as far as the data show that there are hubs.
- The two directions of a link compete, so that one dependence is not counted twice.
- So do the links of a cycle, however long. Only without cycles is the product of the targets'
  regressions a likelihood. Around one it overstates the fit by some amount for each row, which with
  enough rows pays for any false links that close it.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from copulanet.arrays import Bools, Floats, Ints
from copulanet.compiled import kernel, subroutine
from copulanet.undirected.evidence import PRIOR_VARIANCES, TEMPER, Evidence
from copulanet.undirected.heights import Dag, empty_dag, has_detour, lift_ancestors, settle

MAX_PARENTS = 12
SWEEPS = 20

_MEAN_PARENTS = 2.0
_URN = 0.4  # The targets that a source is credited with beforehand. Fewer would favour hubs more.
_SLOPE_VARIANCE = PRIOR_VARIANCES[0]
_FIRST_ROWS = 30.0  # So few that a chain can go anywhere.
_UNLIKELY = 0.02
_SURE = 30.0  # A log Bayes factor beside which the absence of a link has no chance.


class State(NamedTuple):
    """A network, and for each target and slot what that link would be worth beside the others."""

    held: Bools
    dag: Dag
    out_degrees: Ints
    shares: Floats  # Of what the other parents leave unexplained.
    occams: Floats  # The factor by which a further coefficient is penalised.


def warming_sweeps(rows: float) -> int:
    """More on a long table, where a wrong direction freezes in and sweeps are the lesser cost."""
    return int(np.clip(rows / 300, 20, 100))


def link_probabilities(evidence: Evidence, sources: int, rng: Generator) -> Floats:
    """One chain's estimate for each target and slot. The rows gain their weight as it warms up."""
    targets, slots = shape = evidence.candidates.shape
    state = State(
        np.zeros(shape, np.bool_),
        empty_dag(targets, MAX_PARENTS),
        np.zeros(targets, np.int32),
        *np.zeros((2, targets, slots), np.float32),
    )
    misses = targets + _URN * sources / _MEAN_PARENTS
    last = TEMPER * evidence.rows
    for rows in np.geomspace(min(_FIRST_ROWS, last), last, warming_sweeps(evidence.rows)):
        warming = evidence._replace(rows=rows)
        settle(state.dag)
        _sweep(warming, state, misses, True, rng.random(shape), np.zeros(shape))
    totals = np.zeros(shape)
    for _ in range(SWEEPS):
        settle(state.dag)
        _sweep(warming, state, misses, False, rng.random(shape), totals)
    return totals / SWEEPS


@kernel
def _sweep(
    evidence: Evidence, state: State, misses: float, stale: bool, lots: Floats, totals: Floats
) -> None:
    """Draw each pair anew: no link, one way or the other. Add the chances of each to `totals`."""
    candidates, mirrors, _, bonuses, rows = evidence
    held, dag, out_degrees, shares, occams = state
    (targets, slots), in_degrees = candidates.shape, dag.in_degrees
    work = np.empty((MAX_PARENTS + 2, slots + 1), np.float32)
    for target in range(targets if stale else 0):
        _refit(evidence, state, target, work)

    def gain(target: int, slot: int) -> float:
        share = shares[target, slot]
        nats = share / (1 - share / 2) if share < 0.05 else -np.log1p(-share)
        return rows / 2 * nats + bonuses[target, slot]

    def odds(source: int, target: int, slot: int, nats: float) -> float:
        others = out_degrees[source] - held[target, slot]
        has_room = held[target, slot] or in_degrees[target] < MAX_PARENTS
        prior = has_room * (others + _URN) / (misses - others)
        return prior * occams[target, slot] * np.exp(np.float32(nats))

    for y in range(targets):
        for slot in range(slots):
            x, mirror = candidates[y, slot], mirrors[y, slot]
            if mirror >= 0 and x >= y:
                continue
            forward, backward = gain(y, slot), gain(x, mirror) if mirror >= 0 else 0.0
            there = odds(x, y, slot, _bounded(forward, backward))
            back = odds(y, x, mirror, _bounded(backward, forward)) if mirror >= 0 else 0.0
            lot = lots[y, slot]
            if there + back > min(lot, _UNLIKELY):  # Otherwise cycles hardly matter.
                there *= held[y, slot] or not has_detour(dag, y, x)
                back *= mirror >= 0 and (held[x, mirror] or not has_detour(dag, x, y))
            there, back = there / (1 + there + back), back / (1 + there + back)
            totals[y, slot] += there
            changes = (lot < there) != held[y, slot]
            if changes:
                _flip(evidence, state, y, slot, work)
            if mirror >= 0:
                totals[x, mirror] += back
                if (there <= lot < there + back) != held[x, mirror]:
                    _flip(evidence, state, x, mirror, work)
                    changes = True
            if changes:  # Only now, as a link that turns round is held both ways in between.
                lift_ancestors(dag, y if held[y, slot] else x)


@subroutine
def _bounded(nats: float, rival: float) -> float:
    """Keep the exponential in range. A sure link stays sure, in case its rival closes a cycle."""
    excess = max(nats, rival, 2 * _SURE) - 2 * _SURE
    return max(nats - excess, min(nats, _SURE))


@subroutine
def _flip(evidence: Evidence, state: State, target: int, slot: int, work: Floats) -> None:
    state.held[target, slot] ^= True
    state.out_degrees[evidence.candidates[target, slot]] += 1 if state.held[target, slot] else -1
    _refit(evidence, state, target, work)


@kernel
def _refit(evidence: Evidence, state: State, target: int, work: Floats) -> None:
    """Regress a target on its parents by the sweep operator, which prices every change at once."""
    gram, held, pivots = evidence.grams[target], state.held[target], state.dag.parents[target]
    ridge, slots = np.float32(1 / (evidence.rows * _SLOPE_VARIANCE)), len(held)
    size, variances = 0, work[-1]
    for slot in range(slots):
        variances[slot] = 1 + ridge
        if held[slot]:
            pivots[size] = slot
            size += 1
    for row in range(size + 1):
        pivot = pivots[row] if row < size else slots
        for column in range(slots + 1):
            work[row, column] = gram[pivot, column]
        work[row, pivot] += ridge * (row < size)
    for row in range(size):
        _sweep_out(work, size + 1, row, pivots[row])

    shares, occams, products = state.shares[target], state.occams[target], work[size]
    left = products[slots]
    for slot in range(slots):
        variance = max(variances[slot], ridge)
        shares[slot] = products[slot] * products[slot] / (variance * left)
        occams[slot] = np.sqrt(ridge / variance)
    for row in range(size):
        slot = pivots[row]
        variance = -1 / work[row, slot]
        explained = products[slot] * products[slot] * variance
        shares[slot], occams[slot] = explained / (left + explained), np.sqrt(ridge / variance)
        pivots[row] = evidence.candidates[target, slot]
    state.dag.in_degrees[target] = size


@subroutine
def _sweep_out(work: Floats, rows: int, row: int, pivot: int) -> None:
    """Goodnight's (1979) sweep of some rows of a Gram matrix, and of its diagonal, `work[-1]`."""
    own, diagonal, inverse = work[row], work[-1], np.float32(1) / work[row, pivot]
    for other in range(rows):
        if other != row:
            line, slope = work[other], work[other, pivot] * inverse
            for column in range(len(own)):
                line[column] -= slope * own[column]
            line[pivot] = slope
    for column in range(len(own)):
        diagonal[column] -= own[column] * own[column] * inverse
        own[column] *= inverse
    own[pivot] = -inverse
