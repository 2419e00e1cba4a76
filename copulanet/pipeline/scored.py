"""The score-based learners: a search over orders, and tabu search. Every score serves both."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial
from math import log
from random import Random

from copulanet.arrays import Floats
from copulanet.errors import InputError, check_count, check_name, quoted
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.entropy import refuse_categories
from copulanet.measures.independence import TESTS
from copulanet.measures.requests import Answer, Ask, Quantity
from copulanet.measures.scores.associations import Associations
from copulanet.measures.scores.base import MAX_CANDIDATES, Score
from copulanet.measures.scores.flexible.features import MAX_CATEGORIES
from copulanet.measures.scores.flexible.score import AdditiveScore, FlexibleScore
from copulanet.measures.scores.gaussian import Bge, CopulaBic, correlation
from copulanet.measures.thinning import on_rows
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.stages import Outcome, classify
from copulanet.search.audit import Audit, with_toll
from copulanet.search.candidates import add_overlooked, all_candidates, screen_candidates
from copulanet.search.patches import Parents, as_dag, merge
from copulanet.search.regions import improve
from copulanet.search.restarts import order_climb, order_draft, order_restart, order_update
from copulanet.search.rules import Rules
from copulanet.search.searcher import VERSION, FamilyScores, Searcher
from copulanet.search.tabu import tabu_restart
from copulanet.tables.ranks import RankedTable

SCORES = "flexible", "gaussian", "bge"
DEFAULT_MAX_PARENTS = 12

# The flexible score keeps 20 to 44 bytes a cell in each process, so it takes only so many rows.
MAX_ROWS, MAX_CELLS = 50_000, 20_000_000
FIRST_ROWS = 2500  # Enough to find all but the weakest arcs.
_UNSCREENED = 24  # The most columns among which every pair is tried.
_DENSE = 2  # Arcs for each variable.
_PATIENCE = 8, 32  # Rounds without a gain.


@dataclass(frozen=True)
class _ScoredMethod(ABC):
    score: str = "flexible"
    max_parents: int = DEFAULT_MAX_PARENTS

    def __post_init__(self) -> None:
        check_name("score", self.score, SCORES)
        check_count("The most parents", self.max_parents, 0, MAX_CANDIDATES)

    @property
    def _widest_unscreened(self) -> int:
        return _UNSCREENED

    @property
    def needs_values(self) -> bool:
        return self.score == "bge"

    @property
    def identity(self) -> str | None:
        return f"{VERSION} {self!r}"

    def run(self, coordinator: Coordinator, knowledge: Knowledge, values: Floats | None) -> Outcome:
        table, start = coordinator.table, self._required_parents(knowledge, coordinator.table.width)
        rows = _first_rows(table) if self.score == "flexible" else table.rows
        score = self.choose_score(table, values)
        sketch = AdditiveScore() if self.score == "flexible" else score
        allowed = knowledge.directions_only()
        strongest, quick = _thorough_and_quick(table, coordinator.answer, Associations())
        is_wide = table.width > self._widest_unscreened
        candidates = (
            screen_candidates(table.width, strongest, quick, allowed)
            if is_wide
            else all_candidates(table.width, allowed)
        )
        rules = Rules(tuple(knowledge.required), self.max_parents, self._toll(table.width))
        scores = FamilyScores(sketch, candidates)
        searcher = Searcher(table, coordinator.answer, coordinator.count_edges, scores, rules, rows)
        # A first batch builds each child's Gram block, which threads do side by side. The first
        # search would build them all by itself.
        searcher.score([(child, *each) for child, each in enumerate(start)])
        parents = self._explore(searcher, start)
        if is_wide:
            candidates = add_overlooked(candidates, parents, strongest, allowed)
            if _density(parents) > _DENSE:  # There, one overlooked parent can upset many families.
                searcher = replace(searcher, scores=FamilyScores(sketch, candidates))
                parents = self._explore(searcher, parents)
        searcher = replace(searcher, scores=FamilyScores(score, candidates))
        if self.score == "flexible":
            parents, rows = self._refine(searcher, parents), usable_rows(table)
        elif is_wide:
            parents = improve(searcher, parents, order_update)
        structure = classify(coordinator, as_dag(parents), knowledge)
        return Outcome(structure, notes=self._notes(table, rows, parents), rows=rows)

    def _toll(self, width: int) -> float:
        return 0.0

    @abstractmethod
    def _explore(self, searcher: Searcher, parents: Parents) -> Parents:
        """Search widely, on a score that is cheap."""

    @abstractmethod
    def _climb(self, searcher: Searcher, parents: Parents) -> Parents:
        """Improve a graph that is roughly right."""

    def _refine(self, searcher: Searcher, parents: Parents) -> Parents:
        """Climb and audit on a few thousand rows. More rows then only update that graph."""
        table, first, rows = searcher.table, searcher.rows, usable_rows(searcher.table)
        tests = _thorough_and_quick(table, searcher.answer, TESTS["partial-copula"])
        audit = Audit(*tests, bool(table.has_gaps.any()))
        searcher = with_toll(searcher, parents)
        parents = audit.reorder(searcher, parents, self._climb(searcher, parents))
        # The more that all the rows will cost, the longer a search on the first is worth.
        searcher, parents = audit.correct(searcher, parents, rows // first)
        if first < rows:
            searcher = with_toll(replace(searcher, rows=rows), parents)
            _, parents = audit.correct(searcher, improve(searcher, parents, order_update), effort=0)
        return parents

    def _required_parents(self, knowledge: Knowledge, width: int) -> Parents:
        parents: list[list[int]] = [[] for _ in range(width)]
        for parent, child in knowledge.required:
            parents[child].append(parent)
        if (most := max(map(len, parents))) > self.max_parents:
            raise InputError(
                f"The knowledge requires {most} parents of one variable, and at most "
                f"{self.max_parents} are allowed. Raise --max-parents."
            )
        return tuple(map(tuple, parents))

    def choose_score(self, table: RankedTable, values: Floats | None) -> Score:
        if self.score == "flexible":
            return FlexibleScore()
        refuse_categories(table, f"The {self.score} score", "the flexible score")
        return CopulaBic() if values is None else Bge(*correlation(values))

    def _notes(self, table: RankedTable, rows: int, parents: Parents) -> list[str]:
        notes = []
        if full := sum(len(each) == self.max_parents for each in parents):
            notes.append(f"Variables that reached the limit of {self.max_parents} parents: {full}.")
        if rows < table.rows:
            notes.append(
                f"The flexible score used {rows:,} of the {table.rows:,} rows, its limit for "
                f"{table.width:,} columns. Only a very weak edge can be lost by that."
            )
        many = (table.levels.max(axis=1) >= MAX_CATEGORIES) & table.categorical
        if names := sorted(str(name) for name, flag in zip(table.names, many, strict=True) if flag):
            notes.append(
                f"In {quoted(names)}, all but the {MAX_CATEGORIES - 1} commonest categories count "
                "as one."
            )
        return notes


def usable_rows(table: RankedTable) -> int:
    return min(table.rows, MAX_ROWS, max(MAX_CELLS // table.width, FIRST_ROWS))


def _density(parents: Parents) -> float:
    return sum(map(len, parents)) / len(parents)


def _first_rows(table: RankedTable) -> int:
    return FIRST_ROWS if usable_rows(table) > 2 * FIRST_ROWS else usable_rows(table)


def _thorough_and_quick(table: RankedTable, answer: Answer, quantity: Quantity) -> tuple[Ask, Ask]:
    """Two ways to ask for a quantity: on all the usable rows, and on the first few thousand."""
    thorough = partial(answer, on_rows(quantity, table, usable_rows(table)))
    return thorough, partial(answer, on_rows(quantity, table, _first_rows(table)))


@dataclass(frozen=True)
class OrderMethod(_ScoredMethod):
    def _toll(self, width: int) -> float:
        """It keeps chance edges as few as among ten columns. The flexible score has its own."""
        return 0.0 if self.score == "flexible" else 2 * log(max(width / 10, 1))

    def _explore(self, searcher: Searcher, parents: Parents) -> Parents:
        draft = improve(searcher, parents, order_draft, leaving=len(parents) // 10)
        # The denser a graph, the more variables must move together to leave a local optimum.
        patience = min(max(round(5 * _density(draft) ** 2), _PATIENCE[0]), _PATIENCE[1])
        return improve(searcher, draft, order_restart, patience=patience)

    def _climb(self, searcher: Searcher, parents: Parents) -> Parents:
        return improve(searcher, parents, order_climb)


@dataclass(frozen=True)
class TabuMethod(_ScoredMethod):
    restarts: int = 8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("The number of restarts", self.restarts, 0, 100_000)

    @property
    def _widest_unscreened(self) -> int:
        """The thesis tries every pair, which its cheap scores can afford."""
        return _UNSCREENED if self.score == "flexible" else MAX_CANDIDATES + 1

    def _climb(self, searcher: Searcher, parents: Parents) -> Parents:
        return merge(parents, searcher.run(tabu_restart, parents, [[]]), searcher.score).parents

    def _explore(self, searcher: Searcher, parents: Parents) -> Parents:
        """Climb once, then restart from the best graph so far, several restarts at a time."""
        width, rng = len(parents), Random(searcher.table.seed)
        jobs = [rng.choices(range(width), k=width // 2 + 3) for _ in range(self.restarts)]
        at_once = max(4, self.restarts // 8)
        parents = self._climb(searcher, parents)
        for turn in range(0, len(jobs), at_once):
            proposals = searcher.run(tabu_restart, parents, jobs[turn : turn + at_once], 1 + turn)
            parents = merge(parents, proposals, searcher.score).parents
        return parents
