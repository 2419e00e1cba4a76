"""Score-based searches as tasks: batches of family scores, and whole restarts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import blake2b
from random import Random
from typing import Any, Self

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.memory import remembered
from copulanet.measures.requests import Quantity, padded, unpadded
from copulanet.measures.scores.base import Candidates, Fit, Score
from copulanet.measures.thinning import on_rows, thinned
from copulanet.pipeline.coordinator import Coordinator
from copulanet.search.families import Families, pack, unpack
from copulanet.search.patches import Changes, Parents
from copulanet.search.rules import Rules
from copulanet.search.searcher import Procedure
from copulanet.tables.ranks import RankedTable

VERSION = 1  # Raise it whenever a change alters what a procedure finds.
_FAMILIES_PER_VARIABLE = 20


@dataclass(frozen=True)
class FamilyScores:
    """The score of each family (child, *parents)."""

    score: Score
    candidates: Candidates

    name = "family_scores"

    @property
    def identity(self) -> str:
        return self.score.identity

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return np.full(len(requests), self.score.seconds(table))

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        fit, lists = self.fitter(table), self.candidates
        return np.array([fit(j, pack(parents, lists[j]))[0] for j, *parents in unpadded(requests)])

    def fitter(self, table: RankedTable) -> Fit:
        """The score, with a memo that all of its tasks in one process share."""
        key = self.identity, self.candidates
        return remembered(table, "fits", lambda: cache(self.score.prepare(table, key[1])), key)


@dataclass(frozen=True)
class Search:
    """Runs of a procedure from one graph. A request is a `stamp`, then the variables to work on.

    The answer has a number for each child: the bits of its mask that changed.
    """

    procedure: Procedure
    scores: FamilyScores
    masks: tuple[int, ...]
    rules: Rules

    @property
    def name(self) -> str:
        return self.procedure.__name__

    @property
    def identity(self) -> str:
        return f"{VERSION} {self.scores.identity}"

    def stamp(self, turn: int) -> list[int]:
        """Three numbers that stand for everything else that an answer depends on."""
        start = repr((self.scores.candidates, self.masks, self.rules, turn)).encode()
        return (np.frombuffer(blake2b(start, digest_size=12).digest(), "<u4") >> 1).tolist()

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        variables = (requests[:, 3:] >= 0).sum(axis=1)
        return (1 + variables) * _FAMILIES_PER_VARIABLE * self.scores.score.seconds(table)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        fit = self.scores.fitter(table)
        prepare = partial(Families, self.scores.candidates, fit, self.rules)
        run = partial(self.procedure, remembered(table, "families", prepare, (fit, self.rules)))
        found = [
            run(self.masks, each[3:], Random(repr((table.seed, each))))
            for each in unpadded(requests)
        ]
        return (np.array(found) ^ np.array(self.masks)).astype(float)


@dataclass(frozen=True)
class TaskSearcher:
    """A `Searcher` whose batches and searches are tasks, on at most `rows` rows."""

    coordinator: Coordinator
    scores: FamilyScores
    rules: Rules
    rows: int

    @property
    def seconds(self) -> float:
        return self.scores.score.seconds(thinned(self.coordinator.table, self.rows))

    def with_rules(self, **changes: Any) -> Self:
        return replace(self, rules=replace(self.rules, **changes))

    def score(self, families: Sequence[tuple[int, ...]]) -> Floats:
        """The score of each family (child, *parents), less its tolls."""
        if not families:
            return np.empty(0)
        tolls = [sum(self.rules.tolls(child, parents)) for child, *parents in families]
        return self._answer(self.scores, families) - tolls

    def run(
        self, procedure: Procedure, parents: Parents, jobs: Sequence[Sequence[int]], turn: int = 0
    ) -> list[Changes]:
        """Run a procedure once for each job, all from `parents`. Each `turn` has its own luck."""
        candidates = self.scores.candidates
        masks = tuple(map(pack, parents, candidates))
        search = Search(procedure, self.scores, masks, self.rules)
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
        limited = on_rows(quantity, self.coordinator.table, self.rows)
        return self.coordinator.answer(limited, padded(requests))
