"""Fitting one family, and choosing its law by the likelihood of held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.copulas.elliptical import GaussianCopula, StudentCopula
from copulanet.copulas.empirical import BernsteinCopula
from copulanet.model.laws import Independent, Law, LocalCopula
from copulanet.model.marginals import MOST_LEVELS, Levels
from copulanet.model.neural import Neural
from copulanet.model.scores import Cells

COPULAS = "auto", "neural", "gaussian", "student", "bernstein"
FOLDS = 4
MIN_ROWS = 10

_DEGREES_OF_FREEDOM = 3.0, 6.0
_CLEAR = 1.0  # Standard errors by which a law must beat a simpler one.


@dataclass(frozen=True, eq=False)
class FamilySample:
    """The rows that have a child and all its parents. Copies of a row share their fold.

    `categories` is as in `Neural`. `levels` is the child's marginal, if it is one of levels.
    """

    parents: Floats
    cells: Cells
    folds: Ints
    categories: tuple[Floats, ...]
    levels: Levels | None
    ordered: bool
    seed: tuple[int, ...]

    @property
    def has_categories(self) -> bool:
        """Two categories have an order, whichever it is."""
        return not self.ordered or any(map(len, self.categories))

    @property
    def is_enough(self) -> bool:
        columns = np.column_stack([self.parents, self.cells.low, self.folds])
        return len(columns) >= MIN_ROWS and bool(np.ptp(columns, axis=0).all())


def fit_family(sample: FamilySample, copula: str) -> Law:
    """A copula cannot order categories, so a family that has any gets a neural law."""
    if not sample.is_enough:
        return Independent()
    if copula == "auto":
        return _likeliest([*_elliptical_laws(sample), *_neural_laws(sample)])
    if copula == "neural" or sample.has_categories:
        return _likeliest(list(_neural_laws(sample)))
    kinds = {"gaussian": GaussianCopula, "student": StudentCopula, "bernstein": BernsteinCopula}
    return LocalCopula(copula, kinds[copula].fit(_scores(sample)))  # type: ignore[attr-defined]


def _likeliest(candidates: list[tuple[Law, Floats]]) -> Law:
    """Of laws from simple to rich, each with the log mass of every row while it was held out."""
    best, best_masses = candidates[0]
    for law, masses in candidates[1:]:
        gains = masses - best_masses
        if gains.sum() > _CLEAR * gains.std() * np.sqrt(len(gains)):
            best, best_masses = law, masses
    return best


def _elliptical_laws(sample: FamilySample) -> Iterator[tuple[Law, Floats]]:
    if sample.has_categories:
        return
    scores, folds = _scores(sample), np.unique(sample.folds)
    whole, *parts = (
        GaussianCopula.fit(scores[sample.folds != fold]).correlation for fold in (-1, *folds)
    )
    for df in None, *_DEGREES_OF_FREEDOM:
        held_out = np.empty(len(scores))
        for fold, correlation in zip(folds, parts, strict=True):
            rows = sample.folds == fold
            law = _elliptical(correlation, df)
            held_out[rows] = law.log_mass(sample.parents[rows], sample.cells.at(rows))
        yield _elliptical(whole, df), held_out


def _elliptical(correlation: Floats, df: float | None) -> Law:
    if df is None:
        return LocalCopula("gaussian", GaussianCopula(correlation))
    return LocalCopula("student", StudentCopula(correlation, df))


def _neural_laws(sample: FamilySample) -> Iterator[tuple[Law, Floats]]:
    rng, hidden = np.random.default_rng(sample.seed), 16 if len(sample.categories) <= 3 else 24
    listed = sample.levels is not None and len(sample.levels.values) <= MOST_LEVELS
    kinds = [None] * (sample.ordered or not listed) + [sample.levels] * listed
    for levels in kinds:
        untrained = Neural(np.empty(0), hidden, sample.categories, levels)
        yield untrained.trained(sample.parents, sample.cells, sample.folds, rng)


def _scores(sample: FamilySample) -> Floats:
    return np.column_stack([sample.parents, sample.cells.low])
