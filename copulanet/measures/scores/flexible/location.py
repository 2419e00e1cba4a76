"""One round for the mean and the transform, which are solved together on one Gram matrix."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from copulanet.arithmetic import dot, mean
from copulanet.arrays import Floats, Ints
from copulanet.compiled import lean_subroutine, subroutine
from copulanet.measures.scores.flexible.catalogue import BASIS, FITTED, PARENTS, WORKING
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, Response
from copulanet.measures.scores.flexible.rows import Rows
from copulanet.measures.scores.flexible.stepwise import choose_terms, sweep_active
from copulanet.measures.scores.flexible.terms import Regression, predict, weighted_gram
from copulanet.measures.scores.flexible.transform import fit_transform


class Transform(NamedTuple):
    """The `mix` of a response's basis, the Jacobian's `masses`, and how many functions it uses."""

    mix: Floats
    masses: Floats
    size: Ints  # One number, in an array so that it can change.


@subroutine
def identity_transform(response: Response) -> Transform:
    mix = np.zeros(TRANSFORM_TERMS + 1)
    mix[0], mix[-1] = 1, -1
    return Transform(mix, response.masses.copy(), np.full(1, 1))


@subroutine
def fit_location(
    rows: Rows,
    values: Floats,
    location: Regression,
    offered: Ints,
    transform: Transform,
    response: Response,
    is_mixed: bool,
    price: float,
) -> None:
    """Choose among the `offered` terms and fit the transform, in turn, until the terms settle."""
    mix, masses, size = transform
    if len(response.levels):
        _count_stretch(rows.derivatives.stretch, response.levels, masses)
    gram = _linearise(rows, values, location, offered, is_mixed)
    floors = sweep_active(gram, location, offered)
    for step in range(4):
        changed = choose_terms(gram, location, offered, floors, mix, len(rows.raw))
        if step == 3 or (step and not changed):
            break
        size[0] = fit_transform(gram, len(offered), response.slopes, masses, mix, size[0], price)


@subroutine
def _linearise(
    rows: Rows, values: Floats, location: Regression, offered: Ints, is_mixed: bool
) -> Floats:
    """The least-squares problem whose solution is a Newton step for the mean and the transform."""
    pull, weight, _ = rows.derivatives
    # A mixture's weights overstate the curvature, which the spread of the pulls measures.
    relax = f32(min(1.0, dot(pull, pull) / len(pull) / mean(weight)) if is_mixed else 1.0)
    roots, offset = rows.roots, values[WORKING]
    for i in range(len(pull)):
        roots[i] = np.sqrt(relax * weight[i]) * rows.precision[i]
        offset[i] = (rows.residuals[i] - pull[i] / (relax * weight[i])) / rows.precision[i]
    return weighted_gram(values, location.pairs, offered, BASIS, WORKING, roots)


@lean_subroutine
def _count_stretch(stretch: Floats, levels: Ints, masses: Floats) -> None:
    """Weigh each inner interval by how much the likelihood gains from widening it."""
    for knot in range(len(masses)):
        masses[knot] = 1e-3
    for i in range(len(levels) if len(masses) else 0):
        if 0 < levels[i] <= len(masses):
            masses[levels[i] - 1] += stretch[i]


@lean_subroutine
def expand_fitted_mean(values: Floats, location: Regression, rows: int) -> None:
    """Powers of the fitted mean let several parents act through one curve."""
    z, square, cube = values[FITTED][:rows], values[FITTED + 1], values[FITTED + 2]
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
