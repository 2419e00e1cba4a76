"""Which columns are most dependent on a given one, as a quantity that can be requested."""

import numpy as np

from copulanet.arithmetic import add_cross_products
from copulanet.arrays import Floats, Ints
from copulanet.measures.requests import unpadded
from copulanet.measures.scores.flexible.features import LOW, table_features
from copulanet.tables.ranks import RankedTable

LISTED = 16
_BLOCK = 32


class Associations:
    """For a request (child, *given), the `LISTED` columns that best explain what `given` leave.

    The answer is their numbers, best first, and then their strengths: the sum of the squared
    correlations between their features and the residuals of the child's, times the number of rows.
    """

    name = "gram_block"
    identity = "2"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-4 + 2.5e-10 * table.width * table.rows)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        low = table_features(table).low
        questions, rows = unpadded(requests), low.shape[2]
        answers = np.zeros((len(questions), 2, LISTED))
        for start in range(0, len(questions), _BLOCK):
            block = questions[start : start + _BLOCK]
            residuals = np.concatenate([_residuals(low, child, given) for child, *given in block])
            sums = np.zeros((len(residuals), table.width * LOW))
            add_cross_products(residuals, low.reshape(-1, rows), rows, False, sums)
            squares = (sums**2).reshape(len(block), LOW, -1).sum(axis=1)
            strengths = np.sum([squares[:, k::LOW] for k in range(LOW)], axis=0)
            for answer, question, strength in zip(answers[start:], block, strengths, strict=False):
                strength[question] = 0
                top = np.flatnonzero(strength >= np.sort(strength)[-LISTED:][0])
                best = top[np.argsort(-strength[top], kind="stable")[:LISTED]]
                answer[:, : len(best)] = best, strength[best] / rows
        return answers.reshape(len(questions), -1)


def _residuals(low: Floats, child: int, given: list[int]) -> Floats:
    if not given:
        return low[child]
    both = low[[*given, child]].reshape(-1, low.shape[2])
    gram = np.zeros((len(both), len(both) - LOW))
    add_cross_products(both, both[:-LOW], low.shape[2], False, gram)
    ridge = 1e-4 * low.shape[2] * np.eye(len(both) - LOW)
    slopes = np.linalg.solve(gram[:-LOW] + ridge, gram[-LOW:].T).astype(np.float32)
    residuals = low[child] - np.einsum("fk,fi->ki", slopes, both[:-LOW])
    return residuals / np.sqrt((residuals**2).mean(axis=1, keepdims=True) + np.float32(1e-9))
