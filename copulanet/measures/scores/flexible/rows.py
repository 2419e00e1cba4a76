"""What a fit keeps for each row."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from copulanet.arrays import Floats
from copulanet.compiled import subroutine
from copulanet.measures.scores.flexible import noise
from copulanet.measures.scores.flexible.catalogue import (
    BASIS,
)
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, Response
from copulanet.measures.scores.flexible.terms import (
    Regression,
    predict,
)
from copulanet.measures.scores.flexible.transform import derivative

_UNBOUNDED = 30  # How far an outer interval reaches, in standard deviations.


class Rows(NamedTuple):
    """The state of each row."""

    raw: Floats  # h(y) less the mean.
    spread: Floats
    precision: Floats  # exp(-spread)
    residuals: Floats  # raw × precision
    reach: Floats  # For a coarse response, how far its interval goes below and above.
    derivatives: noise.Derivatives


@subroutine
def new_rows(response: Response) -> Rows:
    state = np.zeros((7, len(response.rows)), np.float32)
    for i in range(state.shape[1]):
        state[2, i] = 1
    reach = np.empty((2, len(response.levels)), np.float32)
    derivatives = noise.Derivatives(state[4], state[5], state[6])
    return Rows(state[0], state[1], state[2], state[3], reach, derivatives)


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
        for i, level in enumerate(response.levels):
            half = widths[level - 1] / 2 * precision[i] if 0 < level < top else 0.0
            rows.reach[0, i] = half if level else _UNBOUNDED
            rows.reach[1, i] = half if level < top else _UNBOUNDED
