"""Fitting one response to its parents: h(y) = mean(x) + exp(spread(x)) × noise.

The transform h, the two sparse regressions and the law of the noise are improved in turn, by
reweighted least squares, for as long as the penalised log-likelihood gains.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from copulanet.arithmetic import mean
from copulanet.arrays import Floats
from copulanet.compiled import subroutine
from copulanet.measures.scores.flexible import noise
from copulanet.measures.scores.flexible.catalogue import (
    PARENTS,
    Workspace,
    mean_terms,
    spread_terms,
)
from copulanet.measures.scores.flexible.location import (
    expand_fitted_mean,
    fit_location,
    identity_transform,
)
from copulanet.measures.scores.flexible.responses import Response
from copulanet.measures.scores.flexible.rows import Rows, new_rows, update_residuals
from copulanet.measures.scores.flexible.spread import fit_spread, score_spread
from copulanet.measures.scores.flexible.terms import (
    WORTH_A_ROUND,
    Regression,
    offer_terms,
    total_cost,
)
from copulanet.measures.scores.flexible.transform import derivative, log_jacobian

MAX_ROUNDS = 7
_TOLERANCE = 5e-4  # Nats a row.


class Fit(NamedTuple):
    """A penalised log-likelihood ratio against no parents, and what a search wants to know."""

    score: float
    evidence: Floats  # For each parent, about what it contributes.
    mean_scores: Floats  # Each row's derivative in the mean.
    spread_scores: Floats


@subroutine
def fit_response(workspace: Workspace, response: Response, price: float) -> Fit:
    """`price` is what a parameter costs, in nats."""
    values, rows, transform = workspace.values, new_rows(response), identity_transform(response)
    location, scale = mean_terms(workspace, price), spread_terms(workspace, price)
    mix, masses, size = transform
    mixture, is_mixed, coarse = noise.first_mixture(), False, len(response.levels) > 0
    best, evidence = -inf, np.zeros(workspace.owners[-1] + 1)

    offered = np.arange(len(values) - PARENTS + 1)  # The constant, and each parent's features.
    update_residuals(rows, values, location, mix, response)
    noise.log_likelihood(noise.normal_law(), rows.residuals, rows.reach, rows.derivatives)
    for turn in range(MAX_ROUNDS):
        fit_location(rows, values, location, offered, transform, response, is_mixed, price)
        if not turn:
            expand_fitted_mean(values, location, len(rows.raw))
        update_residuals(rows, values, location, mix, response)

        # At first the spread takes two robust steps. Two levels do not show a spread at all.
        robust = not (coarse or turn)
        if len(masses) and not robust:
            law = mixture if is_mixed else noise.normal_law()
            noise.log_likelihood(law, rows.residuals, rows.reach, rows.derivatives)
        for _ in range(1 + robust if len(masses) else 0):
            if not fit_spread(rows, values, scale, robust, coarse):
                break
            update_residuals(rows, values, location, mix, response)

        score, is_mixed = _fit_noise(rows, mixture, is_mixed, len(masses) > 2, price)
        if not coarse:
            score += log_jacobian(derivative(response.slopes, mix), masses)
            score -= mean(rows.spread) * len(rows.spread)
        score -= (
            response.baseline + total_cost(location) + total_cost(scale) + (size[0] - 1) * price
        )
        for i in range(len(rows.raw)):
            rows.mean_scores[i] = rows.derivatives.pull[i] * rows.precision[i]
        gain = score - best
        if gain > 0:
            best, evidence = score, _evidence(workspace, location, scale)
        if not gain > max(1.0, _TOLERANCE * len(rows.raw)):
            break
        offered, promise = offer_terms(location, values, rows.mean_scores)
        if promise < WORTH_A_ROUND and not (coarse or is_mixed or total_cost(scale)):
            break
    score_spread(rows, not (coarse or is_mixed))
    return Fit(max(best, 0.0), evidence, rows.mean_scores, rows.spread_scores)


@subroutine
def _fit_noise(
    rows: Rows, mixture: Floats, was_mixed: bool, may_mix: bool, price: float
) -> tuple[float, bool]:
    """The penalised log-likelihood under the better law, and whether that is the mixture."""
    residuals, reach, derivatives = rows.residuals, rows.reach, rows.derivatives
    normal = noise.log_likelihood(noise.normal_law(), residuals, reach, derivatives)
    cost = noise.MIXTURE_PARAMETERS * price
    if not (was_mixed or (may_mix and noise.non_normality(derivatives.pull) > cost / 2)):
        return normal, False
    noise.fit_mixture(mixture, derivatives, 10 if was_mixed else 20)
    mixed = noise.log_likelihood(mixture, residuals, reach, derivatives) - cost
    if mixed > normal:
        return mixed, True
    return noise.log_likelihood(noise.normal_law(), residuals, reach, derivatives), False


@subroutine
def _evidence(workspace: Workspace, location: Regression, scale: Regression) -> Floats:
    evidence = np.zeros(workspace.owners[-1] + 1)
    for regression in location, scale:
        for t in range(1, len(regression.costs)):
            for row in regression.pairs[t]:
                if regression.active[t] and workspace.owners[row] >= 0:
                    evidence[workspace.owners[row]] += regression.evidence[t]
    return evidence
