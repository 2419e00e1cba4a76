"""Networks from each pair given all the rest: tests, a shrunk precision matrix, and glasso."""

from dataclasses import dataclass
from math import inf

import numpy as np

from copulanet.arrays import Floats
from copulanet.errors import InputError
from copulanet.measures.independence import choose_test
from copulanet.pipeline.network.base import Found, NetworkMethod
from copulanet.pipeline.network.blocks import Survey
from copulanet.tables.ranks import RankedTable
from copulanet.undirected.glasso import PENALTIES, GlassoCriterion, PenalisedCorrelations
from copulanet.undirected.links import Links
from copulanet.undirected.precision import (
    PartialCorrelations,
    Shrinkage,
    count_discoveries,
    critical_correlation,
    p_values,
)

MAX_GLASSO_WIDTH = 2000
MAX_PRECISION_RANK = 10_000

_PENALTIES_A_ROUND = 2


@dataclass(frozen=True)
class Pairwise(NetworkMethod):
    """The weight is the partial correlation or, for a test other than Gaussian, -log10 p."""

    test: str = "gaussian"
    fdr: float = 0.01

    clashes = (("threshold", "fdr"),)

    def check(self, table: RankedTable) -> None:
        test = choose_test(self.test, table)
        if self.test == "gaussian":
            _check_rank(table)
        else:
            test.check(table, table.width - 2)
        if table.rows < (least := test.min_rows(table.width - 2)):
            raise InputError(
                f"Testing each pair given all other columns needs {least:,} rows, and the table "
                f"has {table.rows:,}. Use the method precision, which works with any number."
            )

    def run(self, survey: Survey) -> Found:
        pairs, p = self._correlations(survey) if self.test == "gaussian" else self._tests(survey)
        accepted = count_discoveries(p, survey.pairs, self.fdr)
        first_refused = pairs.weights[accepted] if accepted < len(pairs) else 0.0
        return Found.of_pairs(survey, pairs, self.threshold_or(float(first_refused)))

    def _correlations(self, survey: Survey) -> tuple[Links, Floats]:
        freedom = survey.table.rows - survey.table.width
        least = self.threshold_or(critical_correlation(self.fdr, freedom))
        pairs = survey.strongest(PartialCorrelations(shrunk=False), least, symmetric=True)
        return pairs, p_values(pairs.weights, freedom)

    def _tests(self, survey: Survey) -> tuple[Links, Floats]:
        variables = np.arange(survey.table.width)
        ends = np.transpose(np.triu_indices(survey.sources, 1, len(variables)))
        questions = np.array([[*pair, *np.delete(variables, pair)] for pair in ends])
        p = survey.coordinator.answer(choose_test(self.test, survey.table), questions)[:, 1]
        pairs = Links(ends[:, 0], ends[:, 1], -np.log10(np.maximum(p, 1e-300))).above(0).ranked()
        return pairs, 10**-pairs.weights


@dataclass(frozen=True)
class ShrunkPrecision(NetworkMethod):
    significance: float = 0.01

    clashes = (("threshold", "significance"),)

    def check(self, table: RankedTable) -> None:
        _check_rank(table)

    def run(self, survey: Survey) -> Found:
        shrinkage, freedom = survey.coordinator.answer(Shrinkage(), np.zeros((1, 1), int))[0]
        chance = critical_correlation(self.significance / survey.pairs, freedom)
        threshold = self.threshold_or(chance)
        pairs = survey.strongest(PartialCorrelations(shrunk=True), threshold, symmetric=True)
        return Found.of_pairs(survey, pairs, threshold, shrinkage=shrinkage)


@dataclass(frozen=True)
class Glasso(NetworkMethod):
    """At a given `penalty`, the edges are the entries that are not zero.

    A penalty that fits well leaves many tiny entries, so with a chosen one an edge must also be
    stronger than chance.
    """

    penalty: float | None = None
    significance: float = 0.01

    clashes = ("threshold", "significance"), ("penalty", "significance")

    def check(self, table: RankedTable) -> None:
        if table.width > MAX_GLASSO_WIDTH:
            raise InputError(
                f"The method glasso takes at most {MAX_GLASSO_WIDTH:,} columns, and the table has "
                f"{table.width:,}. Use precision or lasso."
            )

    def run(self, survey: Survey) -> Found:
        chance = critical_correlation(self.significance / survey.pairs, survey.table.rows - 2)
        penalty = self.penalty or _best_penalty(survey)
        # The penalty has already taken its own size off each entry.
        threshold = self.threshold_or(0.0 if self.penalty else max(chance - penalty, 0.0))
        pairs = survey.strongest(PenalisedCorrelations(penalty), threshold, symmetric=True)
        return Found.of_pairs(survey, pairs, threshold, penalty=penalty)


def _best_penalty(survey: Survey) -> float:
    """Go down the path until a round does worse than the best, as small penalties are slow."""
    criteria: list[float] = []
    for steps in np.arange(len(PENALTIES)).reshape(-1, _PENALTIES_A_ROUND, 1):
        best = min(criteria, default=inf)
        latest = survey.coordinator.answer(GlassoCriterion(), steps)
        criteria += latest.tolist()
        if latest.min() > best:
            break
    return float(PENALTIES[np.argmin(criteria)])


def _check_rank(table: RankedTable) -> None:
    if min(table.rows, table.width) > MAX_PRECISION_RANK:
        raise InputError(
            f"A precision matrix needs at most {MAX_PRECISION_RANK:,} rows or at most as many "
            f"columns, and the table has {table.rows:,} and {table.width:,}. Use the method bayes."
        )
