"""What every method hands back, and the stages that methods share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import networkx as nx

from copulanet.arrays import Floats
from copulanet.graphs.equivalence import pattern
from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.orientation import Orientation, Triple, orient_triples
from copulanet.graphs.propagation import Structure, propagate
from copulanet.measures.entropy import BernsteinEntropy, Entropy
from copulanet.pipeline.coordinator import Coordinator
from copulanet.search.skeleton import Skeleton


@dataclass(frozen=True)
class Outcome:
    """A learned structure on the variables of the canonical table."""

    structure: Structure
    entropy: Entropy = field(default_factory=BernsteinEntropy)  # It measures each edge's strength.
    skeleton: Skeleton | None = None
    notes: Sequence[str] = ()
    rows: int | None = None  # How many it used, if not all.


class Method(Protocol):
    """A learner and its options."""

    @property
    def identity(self) -> str | None:
        """Everything about it that its graph depends on, or None if that is unknown."""

    @property
    def needs_values(self) -> bool:
        """Whether it looks at the numbers behind the ranks."""

    def run(self, coordinator: Coordinator, knowledge: Knowledge, values: Floats | None) -> Outcome:
        """Take the coordinator through the skeleton, orientation and propagation stages."""


def orient_and_propagate(
    coordinator: Coordinator,
    skeleton: Skeleton,
    judge_triples: Callable[[Skeleton], Sequence[Triple]],
    knowledge: Knowledge,
    max_given: int,
) -> Outcome:
    """Conclude the skeleton stage without the forbidden edges, then run the two that follow."""
    skeleton = skeleton.restricted(knowledge.allows)
    coordinator.count_edges(len(skeleton.edges()))
    coordinator.conclude(skeleton.graph)
    triples = judge_triples(skeleton)
    coordinator.conclude(partial(orient_triples, triples=triples, knowledge=knowledge))
    structure = coordinator.conclude(partial(propagate, knowledge=knowledge))
    capped = (
        f"Edges that reached the limit of {max_given} conditioning variables: {skeleton.capped}. "
        "They are kept, though a larger set might have separated their ends."
    )
    return Outcome(structure, skeleton=skeleton, notes=[capped] if skeleton.capped else [])


def classify(coordinator: Coordinator, dag: nx.DiGraph, knowledge: Knowledge) -> Structure:
    """Conclude a score-based search with its best DAG, read off its v-structures, and propagate.

    Forbidden edges go only once the v-structures are read, as their absence is no evidence of one.
    """
    coordinator.count_edges(len(dag.edges))
    coordinator.conclude(dag.copy)
    coordinator.conclude(partial(_read_v_structures, knowledge=knowledge))
    member = dag if all(knowledge.allows(*arc) for arc in dag.edges) else None
    return coordinator.conclude(partial(propagate, knowledge=knowledge, dag=member))


def _read_v_structures(dag: nx.DiGraph, knowledge: Knowledge) -> Orientation:
    # With the nodes in this order, a DAG is chosen as near to this one as the class allows.
    pdag = nx.empty_graph(nx.topological_sort(dag), create_using=nx.DiGraph)
    pdag.add_edges_from(arc for arc in pattern(dag, knowledge).edges if knowledge.allows(*arc))
    return Orientation(pdag)
