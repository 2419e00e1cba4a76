"""The seam between a score-based learner and wherever its families are scored."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

from numpy.random import Generator

from copulanet.arrays import Floats, Ints
from copulanet.search.families import Families
from copulanet.search.patches import Changes, Parents
from copulanet.search.rules import Rules

# From a mask of parents for each child and some variables to work on, to new masks.
Procedure = Callable[[Families, Ints, Sequence[int], Generator], Ints]


class Searcher(Protocol):
    """One score, under some rules, asked in batches."""

    @property
    def rules(self) -> Rules: ...

    @property
    def seconds(self) -> float:
        """The rough cost of scoring one family."""

    def with_rules(self, **changes: Any) -> Self: ...

    def allows(self, child: int, parents: Sequence[int]) -> bool:
        """Whether these are among the child's candidates, and the rules admit them."""

    def score(self, families: Sequence[tuple[int, ...]]) -> Floats:
        """The score of each family (child, *parents), less its tolls."""

    def run(
        self, procedure: Procedure, parents: Parents, jobs: Sequence[Sequence[int]], turn: int = 0
    ) -> list[Changes]:
        """Run a procedure once for each job, all from `parents`. Each `turn` has its own luck."""
