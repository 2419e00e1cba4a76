"""What every score of a family can do.

Each child has a fixed list of *candidates*, and a set of parents is a bit mask over that list.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

from copulanet.arrays import Floats
from copulanet.tables.ranks import RankedTable

MAX_CANDIDATES = 52  # So that a mask is exact as a float, in which answers are stored.

Candidates = Sequence[tuple[int, ...]]
# From a child and a mask, to the family's score and its *prospects*: for each candidate, an
# estimate of what adding it, or dropping it if it is a parent, would gain.
Fit = Callable[[int, int], tuple[float, Floats]]


class Score(Protocol):
    """A decomposable score, in nats. It travels to workers, so it must be picklable."""

    @property
    def identity(self) -> str:
        """Its name, version and settings. Raise the version whenever a change alters a score."""

    def seconds(self, table: RankedTable) -> float:
        """The rough cost of one family."""

    def prepare(self, table: RankedTable, candidates: Candidates) -> Fit:
        """A function that scores families. No answer may depend on what was asked before."""
