"""What each other candidate would add to a fitted family, by score tests on its residuals.

These are estimates. They only decide which families a search fits next.
"""

import numpy as np

from copulanet.arithmetic import dot
from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.measures.scores.flexible.additive import Neighbourhood
from copulanet.measures.scores.flexible.catalogue import BEND_COST, new_workspace
from copulanet.measures.scores.flexible.features import HIGHEST_KEPT, LOW, Features
from copulanet.measures.scores.flexible.fit import fit_response
from copulanet.measures.scores.flexible.responses import Response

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
    # Derivatives in the mean and in the spread, and each times the normal score of each parent.
    scores = np.zeros((2 + 2 * len(partners), features.values.shape[1]), np.float32)
    for i, row in enumerate(response.rows):
        scores[0, row], scores[1, row] = fit.mean_scores[i], fit.spread_scores[i]
    for k in range(2, len(scores)):
        z, source = features.values[LOW * partners[k // 2 - 1]], scores[k % 2]
        for i in range(len(z)):
            scores[k, i] = source[i] * z[i]
    sizes = np.empty(len(scores))
    for k in range(len(scores)):
        sizes[k] = 2 * dot(scores[k], scores[k]) + 1e-9

    for j, owner in enumerate(local.owners):
        order = local.orders[j]
        if owner == len(candidates) or mask >> owner & 1 or order > HIGHEST_KEPT:
            continue
        feature = features.values[features.places[local.features[j]]]
        for k in range(len(scores) if order == 0 else 2 if order == 1 else 1):
            share = max(left[j], 1e-3) if k == 0 else max(left[j], 0.3)
            cost = price + BEND_COST * (order > 0 or k > 0)
            gain = dot(scores[k], feature) ** 2 / (sizes[k] * share)
            gains[owner] += max(gain - OPTIMISM * cost, 0.0)
    return fit.score
