"""PC with any independence test. With `hellinger` it is the thesis's CPC."""

from dataclasses import dataclass
from functools import partial

from copulanet.arrays import Floats
from copulanet.errors import InputError, check_count
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.independence import TESTS, IndependenceTest, TestChoice, choose_test
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.stages import Outcome, orient_and_propagate
from copulanet.search.pc import find_skeleton, vote_on_triples


@dataclass(frozen=True)
class PcMethod:
    test: TestChoice = "partial-copula"
    significance: float = 0.01
    max_given: int = 3

    def __post_init__(self) -> None:
        if not 0 < self.significance < 1:
            raise InputError(f"The significance is between 0 and 1, not {self.significance}.")

    needs_values = False

    @property
    def identity(self) -> str | None:
        test = TESTS.get(self.test) if isinstance(self.test, str) else self.test
        if not isinstance(test, IndependenceTest):
            return None
        settings = self.significance, self.max_given
        return None if test.identity is None else repr((test.name, test.identity, settings))

    def run(self, coordinator: Coordinator, knowledge: Knowledge, values: Floats | None) -> Outcome:
        width, chosen = coordinator.table.width, choose_test(self.test, coordinator.table)
        most = chosen.max_given
        check_count("With this test, the most conditioning variables", self.max_given, 0, most)
        if self.significance < (least := chosen.min_significance):
            raise InputError(f"This test cannot resolve a significance under {least}. Raise it.")
        ask, level = partial(coordinator.answer, chosen), self.significance
        required, count = knowledge.required_matrix(width), coordinator.count_edges
        skeleton = find_skeleton(width, ask, level, self.max_given, required, count)
        vote = partial(vote_on_triples, test=ask, significance=level, max_given=self.max_given)
        return orient_and_propagate(coordinator, skeleton, vote, knowledge, self.max_given)
