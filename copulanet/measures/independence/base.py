"""What every conditional independence test shares: its limits, and how it goes through a batch."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from copulanet.arrays import Bools, Floats, Ints
from copulanet.errors import InputError
from copulanet.measures.entropy import refuse_categories
from copulanet.measures.independence.sample import Sample
from copulanet.tables.ranks import RankedTable

NO_EVIDENCE = (0.0, 1.0)  # The statistic and p-value of a question that the rows cannot answer.


class IndependenceTest(ABC):
    """A `Quantity` whose request is (x, y, *given) and whose answer is (statistic, p-value)."""

    name: str
    identity: str | None
    max_given: int
    max_rows: int | None = None
    min_significance = 0.0
    takes_categories = False
    takes_gaps = False  # If it does, `answers` gets all the rows, and leaves out the others itself.

    @abstractmethod
    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        """A rough cost of each request."""

    @abstractmethod
    def answers(self, sample: Sample, requests: Ints) -> Iterator[tuple[float, float]] | Floats:
        """Answer, in order, requests whose complete rows are all those of `sample`."""

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        given = requests.shape[1] - 2
        self.check(table, given)
        results = np.full((len(requests), 2), NO_EVIDENCE)
        for gappy, batch in _by_gaps(table.has_gaps & (not self.takes_gaps), requests).items():
            sample = Sample(table, gappy)
            if len(batch) and sample.rows >= self.min_rows(given):
                answers = self.answers(sample, requests[batch])
                results[batch] = answers if isinstance(answers, np.ndarray) else list(answers)
        return results

    def min_rows(self, given: int) -> int:
        """With fewer complete rows than this, the p-value is 1."""
        return 10 + 5 * given

    def check(self, table: RankedTable, given: int = 0) -> None:
        """Refuse a table, or a number of conditioning variables, that is past the test's limits."""
        title = f"The {self.name.replace('_', '-')} test"
        if not self.takes_categories:
            refuse_categories(table, title, "the partial-copula test")
        if self.max_rows is not None and table.rows > self.max_rows:
            raise InputError(
                f"{title} takes at most {self.max_rows:,} rows, and the table has {table.rows:,}. "
                "Use the partial-copula test, or a sample of the rows."
            )
        if given > self.max_given:
            raise InputError(
                f"{title} takes at most {self.max_given} conditioning variables, not {given}. "
                "Condition on fewer, or use another test."
            )


def by_given(requests: Ints) -> Iterator[tuple[list[int], list[list[int]]]]:
    """Each run of requests with one conditioning set, as that set and its pairs (x, y)."""
    for given, run in groupby(requests.tolist(), key=lambda request: request[2:]):
        yield given, [request[:2] for request in run]


def _by_gaps(has_gaps: Bools, requests: Ints) -> dict[tuple[int, ...], Ints]:
    """The positions of the requests, grouped by their variables that have gaps."""
    if not has_gaps.any():
        return {(): np.arange(len(requests))}
    is_gappy, groups = has_gaps.tolist(), defaultdict(list)
    for position, request in enumerate(requests.tolist()):
        groups[tuple(sorted(j for j in request if is_gappy[j]))].append(position)
    return {gappy: np.array(positions) for gappy, positions in groups.items()}
