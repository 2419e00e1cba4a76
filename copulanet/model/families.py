"""Fitting one family, and choosing its law by the likelihood of held-out rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from copulanet.arrays import Floats, Ints
from copulanet.copulas.correlation import kendall_correlation
from copulanet.copulas.elliptical import GaussianCopula, StudentCopula
from copulanet.copulas.empirical import BernsteinCopula
from copulanet.model.laws import Bernstein, Elliptical, Independent, Law
from copulanet.model.marginals import Levels
from copulanet.model.neural import Neural
from copulanet.model.scores import Cells
from copulanet.tables.ranks import GAP, dense_levels

COPULAS = "auto", "neural", "gaussian", "student", "bernstein"
FOLDS = 4
MIN_ROWS = 10

_DEGREES_OF_FREEDOM = 3.0, 5.0, 10.0
_CLEAR = 1.0  # Standard errors by which a law must beat a simpler one.


@dataclass(frozen=True, eq=False)
class FamilySample:
    """The rows that have a child and all its parents. Copies of a row share their fold.

    `categories` and `levels` are as in `Neural`.
    """

    parents: Floats
    cells: Cells
    folds: Ints
    categories: tuple[Floats, ...]
    levels: Levels | None
    seed: tuple[int, ...]

    @property
    def has_categories(self) -> bool:
        return self.levels is not None or any(map(len, self.categories))

    @property
    def is_enough(self) -> bool:
        columns = np.column_stack([self.parents, self.cells.low, self.folds])
        return len(columns) >= MIN_ROWS and bool(np.ptp(columns, axis=0).all())


def fit_family(sample: FamilySample, copula: str) -> Law:
    """A copula cannot order categories, so a family that has any gets a neural law."""
    if not sample.is_enough:
        return Independent()
    if copula in ("auto", "neural") or sample.has_categories:
        simple = _elliptical_laws(sample) if copula == "auto" and not sample.has_categories else ()
        return _likeliest(sample, [*simple, _neural_law(sample)])
    if copula == "bernstein":
        return Bernstein(BernsteinCopula.fit(_scores(sample)))
    kind = GaussianCopula if copula == "gaussian" else StudentCopula
    return Elliptical(kind.fit(_scores(sample)))


class _Candidate(NamedTuple):
    """For each fold, a law that has not seen it; and how to get the law of all the rows."""

    folds: Sequence[Law]
    finish: Callable[[], Law]


def _likeliest(sample: FamilySample, candidates: list[_Candidate]) -> Law:
    """Candidates go from simple to rich."""
    folds = [sample.folds == fold for fold in np.unique(sample.folds)]
    held_out = [(sample.parents[rows], sample.cells.at(rows)) for rows in folds]
    masses = [
        np.concatenate([law.log_mass(*rows) for law, rows in zip(laws, held_out, strict=True)])
        for laws, _ in candidates
    ]
    best = 0
    for other in range(1, len(candidates)):
        gains = masses[other] - masses[best]
        if gains.sum() > _CLEAR * gains.std() * np.sqrt(len(gains)):
            best = other
    return candidates[best].finish()


def _elliptical_laws(sample: FamilySample) -> Iterator[_Candidate]:
    levels = np.array([dense_levels(scores) for scores in _scores(sample).T])
    whole, *parts = (
        kendall_correlation(np.where(sample.folds == fold, GAP, levels))
        for fold in (-1, *np.unique(sample.folds))
    )
    for df in None, *_DEGREES_OF_FREEDOM:
        yield _Candidate([_elliptical(part, df) for part in parts], partial(_elliptical, whole, df))


def _elliptical(correlation: Floats, df: float | None) -> Law:
    return Elliptical(StudentCopula(correlation, df) if df else GaussianCopula(correlation))


def _neural_law(sample: FamilySample) -> _Candidate:
    rng, hidden = np.random.default_rng(sample.seed), _hidden_units(sample)
    reach = max(float(ndtri(1 - 2 / len(sample.folds))), 2.0)
    untrained = Neural(np.empty(0), hidden, sample.categories, reach, sample.levels)
    members = untrained.committee(sample.parents, sample.cells, sample.folds, rng)
    return _Candidate(members, partial(members[0].distilled, members, sample.parents, rng))


def _scores(sample: FamilySample) -> Floats:
    return np.column_stack([sample.parents, sample.cells.low])


def _hidden_units(sample: FamilySample) -> int:
    inputs = sum(len(centres) or 1 for centres in sample.categories)
    return min(4 + 4 * inputs + 4 * (len(sample.folds) // 1024), 24)
