"""The score-based learners: a search over orders, and tabu search. Every score serves both."""

from dataclasses import dataclass
from random import Random

import numpy as np

from copulanet.arrays import Floats
from copulanet.errors import InputError, check_count, unknown_name
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.entropy import refuse_categories
from copulanet.measures.scores.associations import Associations
from copulanet.measures.scores.base import MAX_CANDIDATES, Candidates, Score
from copulanet.measures.scores.flexible.score import FlexibleScore
from copulanet.measures.scores.gaussian import Bge, CopulaBic, correlation
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.searches import FamilyScores, Searcher
from copulanet.pipeline.stages import Outcome, classify
from copulanet.search.candidates import all_candidates, screen_candidates
from copulanet.search.patches import Parents, as_dag, merge
from functools import partial
from copulanet.measures.independence import TESTS
from copulanet.search.audit import A, confirmed_pairs, refuted_pairs
from copulanet.search.rules import pair
from copulanet.search.regions import regions_of, order_growth, improve, order_climb, order_restart
from copulanet.search.rules import Rules
from copulanet.search.tabu import tabu_restart
from copulanet.tables.ranks import RankedTable

SCORES = "flexible", "gaussian", "bge"
DEFAULT_MAX_PARENTS = 12
O = dict(p1=3, p2=1, veto=1)


@dataclass(frozen=True)
class _ScoredMethod:
    score: str = "flexible"
    max_parents: int = DEFAULT_MAX_PARENTS

    def __post_init__(self) -> None:
        if self.score not in SCORES:
            raise unknown_name("score", self.score, SCORES)
        check_count("The most parents", self.max_parents, 0, MAX_CANDIDATES)

    @property
    def needs_values(self) -> bool:
        return self.score == "bge"

    @property
    def identity(self) -> str | None:
        return repr(self)

    def run(self, coordinator: Coordinator, knowledge: Knowledge, values: Floats | None) -> Outcome:
        start = tuple(
            tuple(parent for parent, child in knowledge.required if child == variable)
            for variable in range(coordinator.table.width)
        )
        if (most := max(map(len, start))) > self.max_parents:
            raise InputError(
                f"The knowledge requires {most} parents of one variable, and at most "
                f"{self.max_parents} are allowed. Raise --max-parents."
            )
        scores = FamilyScores(
            self._choose_score(coordinator.table, values), self._candidates(coordinator, knowledge)
        )
        rules = Rules(tuple(knowledge.required), max_parents=self.max_parents)
        parents, notes = self._search(Searcher(coordinator, scores, rules), start)
        if full := sum(len(each) == self.max_parents for each in parents):
            notes.append(f"Variables that reached the limit of {self.max_parents} parents: {full}.")
        notes += scores.score.notes(coordinator.table)
        return Outcome(classify(coordinator, as_dag(parents), knowledge), notes=notes)

    def _choose_score(self, table: RankedTable, values: Floats | None) -> Score:
        if self.score == "flexible":
            return FlexibleScore()
        refuse_categories(table, f"The {self.score} score", "the flexible score")
        return CopulaBic() if values is None else Bge(*correlation(values))

    def _candidates(self, coordinator: Coordinator, knowledge: Knowledge) -> Candidates:
        width = coordinator.table.width
        if width <= self._widest_unscreened():
            return all_candidates(width, knowledge)
        return screen_candidates(width, lambda q: coordinator.answer(Associations(), q), knowledge)

    def _widest_unscreened(self) -> int:
        return O.get("wide", 24) if self.score == "flexible" else MAX_CANDIDATES + 1

    def _search(self, searcher: Searcher, start: Parents) -> tuple[Parents, list[str]]:
        raise NotImplementedError


@dataclass(frozen=True)
class OrderMethod(_ScoredMethod):
    def _search(self, searcher: Searcher, start: Parents) -> tuple[Parents, list[str]]:
        sketch = searcher.scores.score.sketch
        quick = searcher.with_score(sketch) if sketch else searcher
        parents = improve(start, quick.run, quick.score, order_restart, O["p1"])
        O["sketch"] = parents
        if sketch:
            scores = searcher.score([(j, *each) for j, each in enumerate(parents) if each])
            searcher = searcher.with_rules(
                toll=round(A["toll"] * max(float(scores.mean()), 0), 1) if len(scores) else 0.0
            )
            parents = improve(
                parents,
                searcher.run,
                searcher.score,
                order_restart if O["p2"] else order_climb,
                max(O["p2"], 1),
            )
            test = partial(searcher.coordinator.answer, TESTS["partial-copula"])
            for turn in range(A["rounds"]):
                rules = searcher.rules
                free = searcher.with_rules(toll=0.0, vetoed=frozenset())
                proposals = free.run(
                    order_growth, parents, regions_of(parents, range(len(parents)), Random(0)), turn
                )
                confirmed = confirmed_pairs(parents, proposals, test) - rules.exempt
                refuted = (
                    refuted_pairs(
                        parents, {*rules.exempt, *(pair(*arc) for arc in rules.required)}, test
                    )
                    if O["veto"]
                    else set()
                )
                O.setdefault("log", []).append((len(confirmed), len(refuted)))
                if not confirmed | refuted:
                    break
                searcher = searcher.with_rules(
                    exempt=rules.exempt | confirmed, vetoed=(rules.vetoed | refuted) - confirmed
                )
                ends = {end for each in confirmed | refuted for end in each}
                parents = improve(
                    parents,
                    searcher.run,
                    searcher.score,
                    order_restart if O.get("p3", 1) else order_climb,
                    1,
                    sorted(ends),
                )
        O["searcher"] = searcher, parents
        return parents, []


@dataclass(frozen=True)
class TabuMethod(_ScoredMethod):
    restarts: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("The number of restarts", self.restarts, 0, 100_000)

    def _search(self, searcher: Searcher, start: Parents) -> tuple[Parents, list[str]]:
        """Climb once, then restart from the best graph so far, several restarts at a time."""
        width, rng, parents = len(start), Random(searcher.coordinator.table.seed), start
        jobs = [rng.choices(range(width), k=width // 2 + 3) for _ in range(self.restarts)]
        at_once = max(4, self.restarts // 8)
        waves = [[[]], *(jobs[i : i + at_once] for i in range(0, len(jobs), at_once))]
        for turn, wave in enumerate(waves):
            proposals = searcher.run(tabu_restart, parents, wave, turn)
            parents = merge(parents, proposals, searcher.score).parents
        return parents, []
