"""What a fit keeps for each row."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from copulanet.arrays import Floats
from copulanet.compiled import subroutine
from copulanet.measures.scores.flexible import noise
from copulanet.measures.scores.flexible.catalogue import BASIS
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, Response
from copulanet.measures.scores.flexible.terms import Regression, padded_rows, predict
from copulanet.measures.scores.flexible.transform import derivative

_UNBOUNDED = f32(30)  # How far an outer interval reaches, in standard deviations.


class Rows(NamedTuple):
    """The state of each row."""

    raw: Floats  # h(y) less the mean.
    spread: Floats
    precision: Floats  # exp(-spread)
    residuals: Floats  # raw × precision
    reach: Floats  # For a coarse response, how far its interval goes below and above.
    derivatives: noise.Derivatives
    # These are padded with zeros, like the workspace.
    mean_scores: Floats  # The derivative of the log-likelihood in the mean.
    spread_scores: Floats
    roots: Floats  # Of the weights for the mean.


@subroutine
def new_rows(response: Response) -> Rows:
    n = len(response.rows)
    state = padded_rows(10, n)
    for i in range(n):
        state[1, i], state[2, i] = 0, 1
    reach = np.empty((2, len(response.levels)), np.float32)
    derivatives = noise.Derivatives(state[4][:n], state[5][:n], state[6][:n])
    raw, spread, precision, residuals = state[0][:n], state[1][:n], state[2][:n], state[3][:n]
    return Rows(raw, spread, precision, residuals, reach, derivatives, state[7], state[8], state[9])


@subroutine
def update_residuals(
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
        halves, below, above = np.zeros(top + 1, np.float32), rows.reach[0], rows.reach[1]
        for level in range(1, top):
            halves[level] = widths[level - 1] / 2
        for i in range(len(raw)):
            below[i] = halves[np.uintp(response.levels[i])]
        for i in range(len(raw)):
            half, level = below[i] * precision[i], response.levels[i]
            below[i] = half if level else _UNBOUNDED
            above[i] = half if level < top else _UNBOUNDED
