"""What the rows say about each target's likeliest sources, reduced to small matrices.

A target's normal score is a sum of curves, one in each of its parents, and Gaussian noise. A link
is as likely to be straight as not. If not, it may have a bowl and a wave beside its slope, and may
change the target's spread. All coefficients have Gaussian priors. The shape of each curve is
settled beforehand from its own pair, so that a parent is one column to the sampler.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from copulanet.arrays import Floats, Ints
from copulanet.undirected.coincidences import credit

PRIOR_VARIANCES = np.array([0.1, 0.02, 0.008])  # Of a slope, a bowl and a wave.
SPREAD_VARIANCE = 0.02
# What a row counts for. The model is never quite true, and a full count would make it too sure.
TEMPER = 0.85

_SCREENINGS = 3
_MOST_BONUS = 6.0  # Nats. Unlike a curve, a bonus is not explained away by other parents.


class Evidence(NamedTuple):
    """By target and then by slot: the place of a source in that target's list of candidates."""

    candidates: Ints
    mirrors: Ints  # The target's own slot in its candidate's list, or -1.
    grams: Floats  # The correlations of the candidates' curves, and last of the target.
    bonuses: Floats  # What to add to a log Bayes factor for having chosen the curve's shape.
    rows: float


def likeliest_sources(curves: Floats, scores: Floats, targets: range, count: int) -> Ints:
    """For each target, the sources that best explain it, or what its best sources leave of it."""
    sources, terms, rows = curves.shape
    residuals, each = scores.astype(np.float32), np.arange(len(targets))
    is_other = np.arange(sources) != np.array(targets)[:, None]
    shrinkage, strengths = _shrinkage(rows).astype(np.float32), np.zeros(is_other.shape)
    for _ in range(_SCREENINGS):
        products = (residuals @ curves.reshape(-1, rows).T).reshape(-1, sources, terms)
        explained = products**2 @ shrinkage * is_other
        np.maximum(strengths, explained, out=strengths)
        best = explained.argmax(axis=1)
        residuals -= np.einsum("tk,tki->ti", products[each, best], curves[best])
        residuals /= np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-6
    return np.argsort(-strengths, axis=1, kind="stable")[:, :count]


def summarise(curves: Floats, own: Floats) -> tuple[Floats, Floats]:
    """The Gram matrix and the bonuses of one target, given its candidates' curves and its own."""
    (y, bowl, _), rows = own, own.shape[1]
    slopes, bends = curves[:, 0] @ y, _cautious_correlations(curves[:, 1:], y)
    bent = _log_bayes_factors(bends, PRIOR_VARIANCES[1:], rows).sum(axis=1)
    bent += _log_bayes_factors(_cautious_correlations(curves[:, 0], bowl), SPREAD_VARIANCE, rows)
    # A slope may show only beside other parents, so a shape always keeps some.
    kept = np.copysign(np.sqrt(slopes**2 + 4 / rows), slopes)
    shapes = np.column_stack([kept, bends * _shrinkage(rows)[1:] * expit(bent)[:, None]])
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    columns = np.vstack([(shapes.astype(np.float32)[:, None] @ curves)[:, 0], y])
    gram = columns @ columns.T
    # The sampler will take the fitted curve for a straight line that was chosen blind.
    straight, fitted = _log_bayes_factors(
        np.array([slopes, gram[-1, :-1]]), PRIOR_VARIANCES[0], rows
    )
    # Evidence that is owed to coincidence is taken off as if the source were that much noisier.
    clarity = np.sqrt(np.append(credit(curves[:, 0], y), 1))
    gram *= np.outer(clarity, clarity)
    np.fill_diagonal(gram, 1)
    return gram, np.minimum(straight + np.logaddexp(0, bent) - np.log(2) - fitted, _MOST_BONUS)


def find_mirrors(candidates: Ints, sources: int) -> Ints:
    """For each target and slot, where the reverse link is in the candidate's own list, or -1."""
    mirrors = np.full_like(candidates, -1)
    for target in range(sources):
        slots, places = np.nonzero(candidates[candidates[target]] == target)
        mirrors[target, slots] = places
    return mirrors


def _cautious_correlations(curves: Floats, y: Floats) -> Floats:
    """Scaled down where the products vary a lot, or a few extreme rows would pass for a bend."""
    return curves @ y / np.sqrt(np.maximum(len(y) * (curves**2 @ y**2), 1))


def _shrinkage(rows: int) -> Floats:
    return 1 - 1 / (1 + TEMPER * rows * PRIOR_VARIANCES)


def _log_bayes_factors(correlations: Floats, variances: Floats | float, rows: int) -> Floats:
    """Of a coefficient with a Gaussian prior against zero, where the correlation is small."""
    odds = TEMPER * rows * variances
    return (TEMPER * rows * correlations**2 * odds / (1 + odds) - np.log1p(odds)) / 2
