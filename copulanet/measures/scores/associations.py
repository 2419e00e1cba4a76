"""Which columns are most dependent on a given one, as a quantity that can be requested."""

from itertools import batched, product

import numpy as np

from copulanet.arithmetic import add_cross_products
from copulanet.arrays import Floats, Ints
from copulanet.measures.requests import unpadded
from copulanet.measures.scores.flexible.features import LOW, table_features
from copulanet.tables.ranks import RankedTable

LISTED = 16
_BLOCK, _BLOCK_CELLS = 256, 2**22  # The most requests in one product, and its memory.
_TILE = 1024  # Features, and rows, that are rounded at a time.


class Associations:
    """For a request (child, *given), the `LISTED` columns that best explain what `given` leave.

    The answer is their numbers, best first, and then their strengths: the sum of the squared
    correlations between their features and the residuals of the child's, times the number of rows.
    """

    name = "gram_block"
    identity = "3"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), 1e-4 + 2e-10 * table.width * table.rows)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        low, answers = table_features(table).low, []
        size = min(_BLOCK, _BLOCK_CELLS // max(table.rows, LOW * table.width))
        for block in batched(unpadded(requests), size, strict=False):
            residuals = np.concatenate([_residuals(low, child, given) for child, *given in block])
            squares = _correlations(residuals, low.reshape(-1, table.rows)) ** 2
            for question, each in zip(block, squares.reshape(len(block), LOW, -1), strict=True):
                by_feature = each.sum(axis=0)
                strengths = table.rows * np.sum([by_feature[k::LOW] for k in range(LOW)], axis=0)
                strengths[question] = 0
                top = np.flatnonzero(strengths >= np.sort(strengths)[-LISTED:][0])
                best = top[np.argsort(-strengths[top], kind="stable")[:LISTED]]
                answers.append(answer := np.zeros((2, LISTED)))
                answer[:, : len(best)] = best, strengths[best]
        return np.reshape(answers, (len(requests), -1))


def _correlations(left: Floats, right: Floats) -> Floats:
    """Between standardised rows, which are first scaled and rounded to whole numbers.

    By Cauchy and Schwarz no partial sum then reaches 2²⁴, so single precision is exact, and the
    order in which BLAS adds, which depends on the size of a batch, cannot matter.
    """
    scale = np.float32(np.sqrt(2**23 / left.shape[1]))
    # Without it, rounding would turn what is nearly constant on tied rows into a step.
    dither = np.random.default_rng(0).random(left.shape[1], np.float32) - 0.5
    left, sums = np.rint(scale * left + dither), np.zeros((len(left), len(right)), np.float32)
    for a, b in product(*(range(0, size, _TILE) for size in right.shape)):
        tile = scale * right[a : a + _TILE, b : b + _TILE]
        sums[:, a : a + _TILE] += left[:, b : b + _TILE] @ np.rint(tile, out=tile).T
    return sums / 2**23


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
