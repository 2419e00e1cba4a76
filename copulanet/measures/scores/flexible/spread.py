"""One round for the spread: the log of the noise's scale, as a sparse regression."""

from math import sqrt

import numpy as np
from numpy import float32 as f32

from copulanet.arithmetic import dot, exp, mean
from copulanet.arrays import Floats
from copulanet.compiled import lean_subroutine, subroutine
from copulanet.measures.scores.flexible.catalogue import WORKING
from copulanet.measures.scores.flexible.rows import Rows
from copulanet.measures.scores.flexible.stepwise import choose_terms, sweep_active
from copulanet.measures.scores.flexible.terms import (
    WORTH_A_ROUND,
    Regression,
    offer_terms,
    predict,
    total_cost,
    weighted_gram,
)


@lean_subroutine
def score_spread(rows: Rows, robust: bool) -> float:
    """Each row's centred derivative in the spread. Returns the mean curvature.

    Until the law of the noise is known, Student's stands in for it, so outliers do not decide.
    """
    residuals, (pull, _, stretch) = rows.residuals, rows.derivatives
    scores, curvature = rows.spread_scores[: len(residuals)], f32(0)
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
def fit_spread(rows: Rows, values: Floats, scale: Regression, robust: bool, coarse: bool) -> bool:
    """One step of Fisher scoring for the log of the noise's scale. Was there any to take?"""
    step, scores = f32(1 / score_spread(rows, robust)), rows.spread_scores
    offered, promise = offer_terms(scale, values, scores)
    if promise < WORTH_A_ROUND and not total_cost(scale):
        return False
    spread, precision, working = rows.spread, rows.precision, values[WORKING]
    for i in range(len(spread)):
        working[i] = spread[i] + step * scores[i]
    gram = weighted_gram(values, scale.pairs, offered, WORKING, WORKING, values[0])
    choose_terms(gram, scale, offered, sweep_active(gram, scale, offered), np.ones(1), len(spread))
    predict(scale, values, spread)
    squares = f32(0)
    for i in range(len(spread)):
        spread[i] = min(max(spread[i], f32(-6)), f32(6))
        precision[i] = exp(-spread[i])
        squares += (rows.raw[i] * precision[i]) ** 2
    if not coarse:
        deviation = sqrt(squares / len(spread) + 1e-12)
        shift, factor = f32(np.log(deviation)), f32(1 / deviation)
        for i in range(len(spread)):
            spread[i], precision[i] = spread[i] + shift, precision[i] * factor
    return True
