"""Fitting one response to its parents: h(y) = mean(x) + exp(spread(x)) × noise.

The transform h, the two sparse regressions and the law of the noise are improved in turn, by
reweighted least squares, for as long as the penalised log-likelihood gains.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from copulanet.arrays import Floats, Ints
from copulanet.compiled import subroutine
from copulanet.measures.scores.flexible import noise
from copulanet.measures.scores.flexible.arithmetic import dot, exp, mean
from copulanet.measures.scores.flexible.catalogue import (
    BASIS,
    FITTED,
    PARENTS,
    WORKING,
    Workspace,
    mean_terms,
    spread_terms,
)
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, Response
from copulanet.measures.scores.flexible.stepwise import choose_terms, sweep_active
from copulanet.measures.scores.flexible.terms import (
    Regression,
    offer_terms,
    predict,
    total_cost,
    weighted_gram,
)
from copulanet.measures.scores.flexible.transform import derivative, fit_transform, log_jacobian

MAX_ROUNDS = 7
_TOLERANCE = 5e-4  # Nats a row.
_UNBOUNDED = 30  # How far an outer interval reaches, in standard deviations.


class Rows(NamedTuple):
    """The state of each row."""

    raw: Floats  # h(y) less the mean.
    spread: Floats
    precision: Floats  # exp(-spread)
    residuals: Floats  # raw × precision
    reach: Floats  # For a coarse response, how far its interval goes below and above.
    derivatives: noise.Derivatives


class Fit(NamedTuple):
    """A penalised log-likelihood ratio against no parents, and what a search wants to know."""

    score: float
    evidence: Floats  # For each parent, about what it contributes.
    mean_scores: Floats  # Each row's derivative in the mean.
    spread_scores: Floats


@subroutine
def fit_response(workspace: Workspace, response: Response, price: float) -> Fit:
    """`price` is what a parameter costs, in nats."""
    values, rows = workspace.values, _new_rows(response)
    location, scale = mean_terms(workspace, price), spread_terms(workspace, price)
    mix, size, masses = np.zeros(TRANSFORM_TERMS + 1), 1, response.masses.copy()
    mix[0], mix[-1] = 1, -1
    mixture, is_mixed, coarse = noise.first_mixture(), False, len(response.levels) > 0
    mean_scores, spread_scores = np.empty_like(rows.raw), np.empty_like(rows.raw)
    best, evidence = -inf, np.zeros(workspace.owners[-1] + 1)

    offered = np.arange(len(values) - PARENTS + 1)  # The constant, and each parent's features.
    _update_residuals(rows, values, location, mix, response)
    noise.log_likelihood(noise.normal_law(), rows.residuals, rows.reach, rows.derivatives)
    for turn in range(MAX_ROUNDS):
        if coarse:
            _count_stretch(rows.derivatives.stretch, response.levels, masses)
        gram = _linearise(rows, values, location, offered, is_mixed)
        floors = sweep_active(gram, location, offered)
        for step in range(3):
            if not choose_terms(gram, location, offered, floors, mix, len(rows.raw)) and step:
                break
            size = fit_transform(gram, len(offered), response.slopes, masses, mix, size, price)
        else:
            choose_terms(gram, location, offered, floors, mix, len(rows.raw))
        if not turn:
            _expand_fitted_mean(values, location)
        _update_residuals(rows, values, location, mix, response)

        if coarse or turn:
            law = mixture if is_mixed else noise.normal_law()
            noise.log_likelihood(law, rows.residuals, rows.reach, rows.derivatives)
        for _ in range(0 if coarse and not len(masses) else 1 if coarse or turn else 2):
            curvature = _spread_scores(rows, not (coarse or turn), spread_scores)
            if not _fit_spread(rows, values, scale, spread_scores, curvature, coarse):
                break
            _update_residuals(rows, values, location, mix, response)
        score, is_mixed = _fit_noise(rows, mixture, is_mixed, len(masses) > 2, price)

        if not coarse:
            score += log_jacobian(derivative(response.slopes, mix), masses)
            score -= mean(rows.spread) * len(rows.spread)
        score -= response.baseline + total_cost(location) + total_cost(scale) + (size - 1) * price
        for i in range(len(mean_scores)):
            mean_scores[i] = rows.derivatives.pull[i] * rows.precision[i]
        gain = score - best
        if gain > 0:
            best, evidence = score, _evidence(workspace, location, scale)
        if not gain > max(1.0, _TOLERANCE * len(rows.raw)):
            break
        offered, promise = offer_terms(location, values, mean_scores)
        if promise < 0.7 and not (coarse or is_mixed or total_cost(scale)):
            break
    _spread_scores(rows, not (coarse or is_mixed), spread_scores)
    return Fit(max(best, 0.0), evidence, mean_scores, spread_scores)


@subroutine
def _new_rows(response: Response) -> Rows:
    state = np.zeros((7, len(response.rows)), np.float32)
    for i in range(state.shape[1]):
        state[2, i] = 1
    reach = np.empty((2, len(response.levels)), np.float32)
    derivatives = noise.Derivatives(state[4], state[5], state[6])
    return Rows(state[0], state[1], state[2], state[3], reach, derivatives)


@subroutine
def _linearise(
    rows: Rows, values: Floats, location: Regression, offered: Ints, is_mixed: bool
) -> Floats:
    """The least-squares problem whose solution is a Newton step for the mean and the transform."""
    pull, weight, _ = rows.derivatives
    # A mixture's weights overstate the curvature, which the spread of the pulls measures.
    relax = f32(min(1.0, dot(pull, pull) / len(pull) / mean(weight)) if is_mixed else 1.0)
    roots, offset = np.empty_like(pull), values[WORKING]
    for i in range(len(roots)):
        roots[i] = np.sqrt(relax * weight[i]) * rows.precision[i]
        offset[i] = (rows.residuals[i] - pull[i] / (relax * weight[i])) / rows.precision[i]
    return weighted_gram(values, location.pairs, offered, BASIS, WORKING, roots)


@subroutine
def _update_residuals(
    rows: Rows, values: Floats, location: Regression, mix: Floats, response: Response
) -> None:
    raw, precision = rows.raw, rows.precision
    predict(location, values, raw)
    for k in range(TRANSFORM_TERMS):
        basis, weight, keep = values[BASIS + k], f32(mix[k]), f32(1 if k else -1)
        for i in range(len(raw) if weight else 0):
            raw[i] = keep * raw[i] + weight * basis[i]
    for i in range(len(raw)):
        rows.residuals[i] = raw[i] * precision[i]
    if len(response.levels):
        widths, top = derivative(response.slopes, mix), len(response.masses) + 1
        for i, level in enumerate(response.levels):
            half = widths[level - 1] / 2 * precision[i] if 0 < level < top else 0.0
            rows.reach[0, i] = half if level else _UNBOUNDED
            rows.reach[1, i] = half if level < top else _UNBOUNDED


@subroutine
def _count_stretch(stretch: Floats, levels: Ints, masses: Floats) -> None:
    """Weigh each inner interval by how much the likelihood gains from widening it."""
    for knot in range(len(masses)):
        masses[knot] = 1e-3
    for i, level in enumerate(levels):
        if 0 < level <= len(masses):
            masses[level - 1] += stretch[i]


@subroutine
def _expand_fitted_mean(values: Floats, location: Regression) -> None:
    """Powers of the fitted mean let several parents act through one curve."""
    z, square, cube = values[FITTED], values[FITTED + 1], values[FITTED + 2]
    predict(location, values, z)
    for row in range(FITTED, PARENTS):
        feature = values[row]
        for lower in range(FITTED - 1, row):
            other = values[lower if lower >= FITTED else 0]
            overlap = f32(dot(feature, other) / len(z))
            for i in range(len(z)):
                feature[i] -= overlap * other[i]
        scale = f32(1 / sqrt(dot(feature, feature) / len(z) + 1e-6))
        for i in range(len(z)):
            feature[i] *= scale
        for i in range(len(z) if row == FITTED else 0):
            square[i] = z[i] * z[i] / (f32(1) + f32(0.25) * z[i] * z[i])
            cube[i] = square[i] * z[i] / np.sqrt(f32(1) + f32(0.25) * z[i] * z[i])


@subroutine
def _spread_scores(rows: Rows, robust: bool, scores: Floats) -> float:
    """Each row's centred derivative in the spread. Returns the mean curvature.

    Until the law of the noise is known, Student's stands in for it, so outliers do not decide.
    """
    residuals, (pull, _, stretch) = rows.residuals, rows.derivatives
    curvature = f32(0)
    if robust:
        for i in range(len(scores)):
            damping = f32(1) / (f32(1) + f32(0.2) * residuals[i] * residuals[i])
            scores[i] = residuals[i] * residuals[i] * damping
            curvature += f32(2) * scores[i] * damping
    else:
        for i in range(len(scores)):
            scores[i] = min(residuals[i] * pull[i] - stretch[i], f32(20))
    centre = f32(mean(scores))
    for i in range(len(scores)):
        scores[i] -= centre
    return (np.float64(curvature) if robust else dot(scores, scores)) / len(scores) + 1e-9


@subroutine
def _fit_spread(
    rows: Rows, values: Floats, scale: Regression, scores: Floats, curvature: float, coarse: bool
) -> bool:
    """One step of Fisher scoring for the log of the noise's scale. Was there any to take?"""
    offered, promise = offer_terms(scale, values, scores)
    if promise < 0.7 and not total_cost(scale):
        return False
    spread, precision, working, step = (
        rows.spread,
        rows.precision,
        values[WORKING],
        f32(1 / curvature),
    )
    for i in range(len(scores)):
        working[i] = spread[i] + step * scores[i]
    gram = weighted_gram(values, scale.pairs, offered, WORKING, WORKING, values[0])
    choose_terms(gram, scale, offered, sweep_active(gram, scale, offered), np.ones(1), len(scores))
    predict(scale, values, spread)
    squares = f32(0)
    for i in range(len(scores)):
        spread[i] = min(max(spread[i], f32(-6)), f32(6))
        precision[i] = exp(-spread[i])
        squares += (rows.raw[i] * precision[i]) ** 2
    if not coarse:
        deviation = sqrt(squares / len(scores) + 1e-12)
        shift, factor = f32(np.log(deviation)), f32(1 / deviation)
        for i in range(len(scores)):
            spread[i], precision[i] = spread[i] + shift, precision[i] * factor
    return True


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
