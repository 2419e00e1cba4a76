"""Tests and scores for another library's search, which asks one question at a time.

The table is ranked once, every answer is kept, and all work is done in the calling thread.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock

import numpy as np
from threadpoolctl import ThreadpoolController

from copulanet.errors import InputError, check_count, quoted
from copulanet.measures.independence import TestChoice, choose_test
from copulanet.measures.scores.base import MAX_CANDIDATES
from copulanet.measures.scores.gaussian import CopulaBic
from copulanet.measures.thinning import thinned
from copulanet.pipeline.scored import OrderMethod, usable_rows
from copulanet.tables.columns import Data
from copulanet.tables.screening import screen

_TURN = RLock()
_thread_pools = cache(ThreadpoolController)  # Finding them takes longer than a question does.


@contextmanager
def _one_thread() -> Iterator[None]:
    """On matrices this small, BLAS's threads cost far more than they save.

    The limit holds for the whole process, so callers take turns, or one would restore another's.
    """
    with _TURN, _thread_pools().limit(limits=1):
        yield


class _Answers:
    def __init__(self, data: Data, seed: int) -> None:
        self._screened = screen(data, seed)
        self._places = {name: j for j, name in enumerate(self._screened.table.names)}

    def _variables(self, names: list[Hashable]) -> list[int]:
        for name in names:
            if name not in self._places:
                self._screened.require(name)
        if len(set(names)) < len(names):
            raise InputError(f"A column appears twice among {quoted(names)}. Name it once.")
        return [self._places[name] for name in names]


class IndependenceAnswers(_Answers):
    """A statistic and a p-value for each question, the same as our own PC would get."""

    def __init__(self, data: Data, test: TestChoice, seed: int) -> None:
        super().__init__(data, seed)
        self._test = choose_test(test, self._screened.table)
        self._known: dict[tuple[int, ...], tuple[float, float]] = {}

    def __call__(self, x: Hashable, y: Hashable, given: Iterable[Hashable]) -> tuple[float, float]:
        variables = self._variables([x, y, *given])
        request = (*sorted(variables[:2]), *sorted(variables[2:]))
        if request not in self._known:
            with _one_thread():
                answer = self._test.compute(self._screened.table, np.array([request]))
            self._known[request] = tuple(answer[0].tolist())
        return self._known[request]


class ScoreAnswers(_Answers):
    """The score of each family, in nats."""

    def __init__(self, data: Data, score: str, seed: int) -> None:
        method = OrderMethod(score)
        super().__init__(data, seed)
        table, values = self._screened.table, self._screened.values
        self._score = method.choose_score(table, values() if method.needs_values else None)
        self._table = thinned(table, usable_rows(table)) if score == "flexible" else table
        self._known: dict[tuple[int, ...], float] = {}

    def __call__(self, child: Hashable, parents: Iterable[Hashable]) -> float:
        first, *others = self._variables([child, *parents])
        check_count("The number of parents", len(others), 0, MAX_CANDIDATES)
        family = (first, *sorted(others))
        if family not in self._known:
            with _one_thread():
                self._known[family] = self._fit(first, family[1:])
        return self._known[family]

    def _fit(self, child: int, parents: tuple[int, ...]) -> float:
        table = self._table
        if isinstance(self._score, CopulaBic) and not table.has_gaps.any():
            # It would correlate all the columns anew, and without gaps only the family's matter.
            table, child = table.select([*parents, child]), len(parents)
            parents = tuple(range(child))
        fit = self._score.prepare(table, [parents] * table.width)
        return float(fit(child, 2 ** len(parents) - 1)[0])
