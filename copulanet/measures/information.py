"""Mutual, conditional and three-point information, as sums of copula entropies (thesis, 8.3).

Questions come in batches, as the rows of an array of variables.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import comb

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.entropy import Entropy
from copulanet.measures.requests import Answer, ask_ragged, padded
from copulanet.tables.ranks import RankedTable

# The chance that a table of independent columns gets any edge.
FALSE_EDGE_RATE = 0.01


@dataclass(frozen=True)
class Information:
    """Estimates in nats, from one table and one estimator of entropy."""

    table: RankedTable
    entropy: Entropy
    answer: Answer

    def entropies(self, questions: Ints, subsets: Sequence[Sequence[int]]) -> Floats:
        """The entropy of each subset of positions (first axis) of each question (second axis)."""
        entropies, joint = np.zeros((len(subsets), len(questions))), _joint(subsets)
        if joint and len(questions):
            requests = self.entropy.requests(self.table, questions, [*joint.values()])
            entropies[[*joint]] = self.answer(self.entropy, requests).reshape(len(joint), -1)
        return entropies

    def mutual(self, questions: Ints) -> Floats:
        """I(x; y | given) for each question (x, y, *given)."""
        return _information(*self.entropies(questions, _terms(range(2, questions.shape[1]))))

    def mutual_ragged(self, questions: Sequence[Sequence[int]]) -> Floats:
        """`mutual` for questions of several lengths, whose entropies are asked for in one round."""
        requests = []
        for length, batch in groupby(sorted(questions, key=len), len):
            joint = [*_joint(_terms(range(2, length))).values()]
            requests += self.entropy.requests(self.table, np.array([*batch]), joint).tolist()
        if requests:
            self.answer(self.entropy, padded(requests))
        return ask_ragged(self.mutual, questions)

    def before_and_after(self, questions: Ints) -> tuple[Floats, Floats]:
        """I(x; y | given) and I(x; y | given, z), at one K and on the same rows.

        A question is (x, y, *given, z). The first less the second is the three-point information.
        """
        width = questions.shape[1]
        entropies = self.entropies(questions, _terms(range(2, width - 1)) + _terms(range(2, width)))
        return _information(*entropies[:4]), _information(*entropies[4:])


def _joint(subsets: Sequence[Sequence[int]]) -> dict[int, list[int]]:
    """By their places. A copula of one variable is uniform, so its entropy is zero."""
    return {i: [*subset] for i, subset in enumerate(subsets) if len(subset) > 1}


def _information(x: Floats, y: Floats, both: Floats, given: Floats) -> Floats:
    # As a matrix product with the signs, this would round differently in each size of batch.
    return (x + y) - (both + given)


def _terms(given: range) -> list[Sequence[int]]:
    """The positions in a question of each argument of `_information`."""
    return [(0, *given), (1, *given), (0, 1, *given), given]


@dataclass(frozen=True)
class CorrectedInformation:
    """Information less what chance would give, so that its sign decides.

    With `alpha` the correction is that constant, as in the thesis. Without, it follows the number
    of rows, the cells of the variables, and the number of pairs that are tested.
    """

    information: Information
    alpha: float | None = None

    def mutual(self, questions: Ints) -> Floats:
        """I'(x; y | given) for each question (x, y, *given): positive where they are dependent."""
        information = self.information.mutual(questions)
        if self.alpha is not None or not len(questions):
            return information - (self.alpha or 0)
        table = self.information.table
        null = self.information.entropy.null(table, questions, questions.shape[1] - 2)
        return information - null.upper_quantile(FALSE_EDGE_RATE / comb(table.width, 2))

    def three_point(self, questions: Ints) -> Floats:
        """I'(x; y; z | given) for each question (x, y, *given, z).

        It is positive where z explains some of the dependence and negative where z is a collider.
        """
        before, after = self.information.before_and_after(questions)
        if self.alpha is not None or not len(questions):
            return before - after + (self.alpha or 0)
        table, null = self.information.table, self.information.entropy.null
        given = questions.shape[1] - 3
        bias = null(table, questions, given).mean - null(table, questions, given + 1).mean
        return before - after - bias
