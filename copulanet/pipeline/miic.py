"""B-CMIIC and G-CMIIC: MIIC on the information of the Bernstein or the Gaussian copula."""

from dataclasses import dataclass, replace
from functools import partial
from math import inf

from copulanet.arrays import Floats
from copulanet.errors import InputError
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.entropy import choose_entropy
from copulanet.measures.information import CorrectedInformation, Information
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.stages import Outcome, orient_and_propagate
from copulanet.search.miic import find_skeleton, judge_triples


@dataclass(frozen=True)
class MiicMethod:
    copula: str = "bernstein"
    alpha: float | None = None
    degree: int | None = None

    def __post_init__(self) -> None:
        if self.alpha is not None and not 0 <= self.alpha < inf:
            raise InputError(f"Alpha is in nats and must be 0 or more, not {self.alpha}.")

    needs_values = False

    @property
    def identity(self) -> str | None:
        return repr(self)

    def run(self, coordinator: Coordinator, knowledge: Knowledge, values: Floats | None) -> Outcome:
        table, answer = coordinator.table, coordinator.answer
        entropy = choose_entropy(self.copula, self.degree, table, answer)
        information = CorrectedInformation(Information(table, entropy, answer), self.alpha)
        settings = information, entropy.max_given, knowledge.required_matrix(table.width)
        skeleton = find_skeleton(table.width, table.rows, *settings, coordinator.count_edges)
        judge = partial(judge_triples, information=information)
        outcome = orient_and_propagate(coordinator, skeleton, judge, knowledge, entropy.max_given)
        return replace(outcome, entropy=entropy)
