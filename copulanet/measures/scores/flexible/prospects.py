"""What each other candidate would add to a fitted family, by score tests on its residuals.

These are estimates. They only decide which families a search fits next.
"""

import numpy as np

from copulanet.arithmetic import dot
from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel, lean_subroutine
from copulanet.measures.scores.flexible.additive import Neighbourhood
from copulanet.measures.scores.flexible.catalogue import BEND_COST, new_workspace
from copulanet.measures.scores.flexible.features import LOW, Features
from copulanet.measures.scores.flexible.fit import Fit, fit_response
from copulanet.measures.scores.flexible.responses import Response
from copulanet.measures.scores.flexible.terms import padded_rows

OPTIMISM = 0.7  # The share of its cost that a term is charged in an estimate.
_MOST_PARTNERS = 4


@kernel
def score_response(
    features: Features,
    response: Response,
    candidates: Ints,
    mask: int,
    price: float,
    local: Neighbourhood,
    left: Floats,
    gains: Floats,
) -> float:
    """Score a response, and add to `gains` what adding or dropping each candidate promises."""
    places, count = np.empty(len(candidates), np.int64), 0
    for j in range(len(candidates)):
        places[count], count = j, count + (mask >> j & 1)
    parents = np.empty(count, np.int64)
    for k in range(count):
        parents[k] = candidates[places[k]]
    fit = fit_response(new_workspace(features, parents, response), response, price)
    for k in range(count):
        gains[places[k]] -= fit.evidence[k]
    partners = parents if len(parents) <= _MOST_PARTNERS else parents[:0]
    scores = padded_rows(2 + 2 * len(partners), features.values.shape[1])
    _derivatives(features, response.rows, fit, partners, scores)
    _promise(features, local, mask, price, scores, np.empty(len(scores)), left, gains)
    return fit.score


@lean_subroutine
def _derivatives(features: Features, rows: Ints, fit: Fit, partners: Ints, out: Floats) -> None:
    """Those in the mean and in the spread, and each times the normal score of each partner."""
    length = features.values.shape[1]
    for k in range(len(out)):
        source, target = fit.spread_scores if k % 2 else fit.mean_scores, out[k]
        if k >= 2:
            z, source = features.values[LOW * partners[k // 2 - 1]], out[k % 2]
            for i in range(length):
                target[i] = source[i] * z[i]
        elif len(rows) == length:
            for i in range(length):
                target[i] = source[i]
        else:
            for i in range(length):
                target[i] = 0
            for i in range(len(rows)):
                target[np.uintp(rows[i])] = source[i]


@lean_subroutine
def _promise(
    features: Features,
    local: Neighbourhood,
    mask: int,
    price: float,
    scores: Floats,
    sizes: Floats,
    left: Floats,
    gains: Floats,
) -> None:
    for k in range(len(scores)):
        sizes[k] = 2 * dot(scores[k], scores[k]) + 1e-9
    for j, owner in enumerate(local.owners):
        order = local.orders[j]
        if owner == len(gains) or mask >> owner & 1:
            continue
        feature = features.values[features.places[local.features[j]]]
        for k in range(len(scores) if order == 0 else 2 if order == 1 else 1):
            share = max(left[j], 1e-3) if k == 0 else max(left[j], 0.3)
            cost = price + BEND_COST * (order > 0 or k > 0)
            gain = dot(feature, scores[k]) ** 2 / (sizes[k] * share)
            gains[owner] += max(gain - OPTIMISM * cost, 0.0)
