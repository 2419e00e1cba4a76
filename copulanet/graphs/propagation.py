"""The last stage of every learner: from some arcs to an equivalence class and one of its DAGs."""

from dataclasses import dataclass

import networkx as nx

from copulanet.graphs.equivalence import cpdag, extend_to_dag
from copulanet.graphs.knowledge import Knowledge
from copulanet.graphs.meek import apply_meek_rules
from copulanet.graphs.orientation import Conflict, Orientation
from copulanet.graphs.pdag import is_arc, v_structures

_FORCED_COLLIDER = (
    "Orientation conflict: the data do not show {} -> {} <- {}, but no acyclic graph avoids every "
    "such pattern. A hidden common cause or a missed edge can do this."
)


@dataclass(frozen=True)
class Structure:
    cpdag: nx.DiGraph
    dag: nx.DiGraph  # Always a member of the class.
    conflicts: tuple[Conflict, ...]


def propagate(
    orientation: Orientation, knowledge: Knowledge | None = None, dag: nx.DiGraph | None = None
) -> Structure:
    """Apply Meek's rules, and choose a member of the class unless `dag` is one already.

    Where no DAG has just the v-structures that were found, the class is that of the chosen DAG,
    and the v-structures that it adds are reported.
    """
    pdag = apply_meek_rules(orientation.pdag)
    if dag is not None:
        return Structure(pdag, dag, orientation.conflicts)
    dag = extend_to_dag(pdag)
    forced = [
        Conflict(_FORCED_COLLIDER, (x, collider, y))
        for x, collider, y in v_structures(dag)
        if not all(is_arc(orientation.pdag, end, collider) for end in (x, y))
    ]
    return Structure(cpdag(dag, knowledge), dag, (*orientation.conflicts, *forced))
