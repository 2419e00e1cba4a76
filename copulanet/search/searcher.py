"""What a score-based search asks for: batches of family scores, and whole restarts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import blake2b
from typing import Any, Self

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.memory import remembered
from copulanet.measures.requests import Answer, Quantity, padded, unpadded
from copulanet.measures.scores.base import Candidates, Fit, Score
from copulanet.measures.scores.native import NativeFit
from copulanet.measures.thinning import first_rows, on_rows
from copulanet.search.families import Families, pack, unpack
from copulanet.search.patches import Changes, Parents
from copulanet.search.restarts import order_growth, order_update
from copulanet.search.rules import Rules
from copulanet.tables.ranks import RankedTable

VERSION = 6  # Raise it whenever a change alters what a procedure finds.
_WORTH_SENDING = 1e-4  # Seconds to fit a family.

# From a mask of parents for each child and some variables to work on, to new masks.
Procedure = Callable[[Families, Ints, Sequence[int], np.random.Generator], Ints]


@dataclass(frozen=True, eq=False)
class _Memo:
    """A `Fit` that keeps its answers, and can be told those found elsewhere."""

    fit: Fit
    known: dict[tuple[int, int], tuple[float, Floats]] = field(default_factory=dict)

    def __call__(self, child: int, mask: int) -> tuple[float, Floats]:
        key = child, mask
        return self.known.get(key) or self.known.setdefault(key, self.fit(*key))


@dataclass(frozen=True)
class FamilyScores:
    """For each family (child, *parents), its score and then its prospects."""

    score: Score
    candidates: Candidates

    name = "family_scores"

    @cached_property
    def identity(self) -> str:
        lists = blake2b(repr(self.candidates).encode(), digest_size=16)
        return f"{self.score.identity} {lists.hexdigest()}"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), self.score.seconds(table))

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        fit, lists = self.fitter(table), self.candidates
        answers = np.zeros((len(requests), 1 + max(map(len, lists))))
        for answer, (child, *parents) in zip(answers, unpadded(requests), strict=True):
            answer[0], answer[1 : 1 + len(lists[child])] = fit(child, pack(parents, lists[child]))
        return answers

    def fitter(self, table: RankedTable) -> Fit:
        """The score, which all of its tasks in one process share."""

        def prepare() -> Fit:
            fit = self.score.prepare(table, self.candidates)
            return fit if isinstance(fit, NativeFit) else _Memo(fit)

        return remembered(table, "fits", prepare, self.identity)


@dataclass(frozen=True, eq=False)
class Search:
    """Runs of a procedure from one graph. A request is a `stamp`, then the variables to work on.

    The answer has a number for each child: the bits of its mask that changed. Every run
    looks at most of the graph's families, so their answers may come along, as `fitted`.
    """

    procedure: Procedure
    scores: FamilyScores
    masks: tuple[int, ...]
    rules: Rules
    fitted: Floats | None = None

    @property
    def name(self) -> str:
        return self.procedure.__name__

    @property
    def identity(self) -> str:
        return f"{VERSION} {self.scores.identity}"

    def stamp(self, turn: int) -> list[int]:
        """Three numbers that stand for everything else that an answer depends on."""
        start = repr((self.masks, self.rules, turn)).encode()
        return (np.frombuffer(blake2b(start, digest_size=12).digest(), "<u4") >> 1).tolist()

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        variables = (requests[:, 3:] >= 0).sum(axis=1)
        families = 0.3 if self.procedure in (order_growth, order_update) else 5  # For a variable.
        return (1 + variables) * families * self.scores.score.seconds(table)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        fit = self.scores.fitter(table)
        if self.fitted is not None and isinstance(fit, _Memo):
            for child, (mask, answer) in enumerate(zip(self.masks, self.fitted, strict=True)):
                prospects = answer[1 : 1 + len(self.scores.candidates[child])]
                fit.known.setdefault((child, mask), (answer[0], prospects))
        prepare = partial(Families, self.scores.candidates, fit, self.rules)
        run = partial(self.procedure, remembered(table, "families", prepare, (fit, self.rules)))
        masks = np.array(self.masks, np.int64)
        found = [
            run(masks, each[3:], np.random.default_rng([table.seed, *each]))
            for each in unpadded(requests)
        ]
        return (np.array(found) ^ masks).astype(float)


@dataclass(frozen=True)
class Searcher:
    """One score on at most `rows` rows, under some rules, asked in batches."""

    table: RankedTable
    answer: Answer
    count_edges: Callable[[int], None]
    scores: FamilyScores
    rules: Rules
    rows: int

    @property
    def seconds(self) -> float:
        """The rough cost of scoring one family."""
        return self.scores.score.seconds(first_rows(self.table, self.rows))

    def with_rules(self, **changes: Any) -> Self:
        return replace(self, rules=replace(self.rules, **changes))

    def allows(self, child: int, parents: Sequence[int]) -> bool:
        required = {parent for parent, other in self.rules.required if other == child}
        is_listed = required <= {*parents} <= {*self.scores.candidates[child]}
        return is_listed and len(parents) <= self.rules.max_parents

    def score(self, families: Sequence[tuple[int, ...]]) -> Floats:
        """The score of each family (child, *parents), less its tolls."""
        if not families:
            return np.empty(0)
        tolls = [sum(self.rules.tolls(child, parents)) for child, *parents in families]
        return self._answer(self.scores, families)[:, 0] - tolls

    def run(
        self, procedure: Procedure, parents: Parents, jobs: Sequence[Sequence[int]], turn: int = 0
    ) -> list[Changes]:
        """Run a procedure once for each job, all from `parents`. Each `turn` has its own luck."""
        candidates = self.scores.candidates
        self.count_edges(sum(map(len, parents)))
        masks = tuple(map(pack, parents, candidates, strict=True))
        fitted = None
        if self.seconds > _WORTH_SENDING:
            fitted = self._answer(self.scores, [(j, *each) for j, each in enumerate(parents)])
        search = Search(procedure, self.scores, masks, self.rules, fitted)
        stamp = search.stamp(turn)
        flips = self._answer(search, [(*stamp, *job) for job in jobs])
        return [
            {
                child: tuple(unpack(masks[child] ^ int(each[child]), candidates[child]))
                for child in np.flatnonzero(each).tolist()
            }
            for each in flips
        ]

    def _answer(self, quantity: Quantity, requests: Sequence[Sequence[int]]) -> Floats:
        return self.answer(on_rows(quantity, self.table, self.rows), padded(requests))
