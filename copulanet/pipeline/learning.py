"""From a table to a graph."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

import networkx as nx

from copulanet.errors import check_count
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.information import Information
from copulanet.measures.requests import ask_ragged
from copulanet.pipeline.coordinator import Coordinator, Progress
from copulanet.pipeline.resampling import MAX_RESAMPLES, Resamples, confidences
from copulanet.pipeline.result import LearnedGraph
from copulanet.pipeline.stages import Method
from copulanet.storage.cache import Cache
from copulanet.tables.screening import Screened
from copulanet.workers.engine import open_engine

if TYPE_CHECKING:
    from distributed import Client

# An edge's strength is measured given at most this many of the child's other parents.
MAX_OTHER_PARENTS = 8


def learn(
    screened: Screened,
    method: Method,
    *,
    knowledge: Knowledge | None = None,
    bootstrap: int = 0,
    threads: int | None = None,
    client: "Client | None" = None,
    cache: str | PathLike[str] | None = None,
    watch: Callable[[Progress], None] | None = None,
) -> LearnedGraph:
    """Learn a graph, on `client` or else on threads. `watch` is told of each step."""
    start = perf_counter()
    check_count("The number of resamples", bootstrap, 0, MAX_RESAMPLES)
    table, values = screened.table, screened.values() if method.needs_values else None
    knowledge = (knowledge or Knowledge()).indexed(table.names, screened.set_aside)
    store = None if cache is None else Cache(Path(cache), table)
    with open_engine(table, threads, client) as engine:
        try:
            coordinator = Coordinator(table, engine, store, watch)
            outcome = method.run(coordinator, knowledge, values)
            cpdag, dag = outcome.structure.cpdag, outcome.structure.dag
            strengths = _strengths(dag, Information(table, outcome.entropy, coordinator.answer))
            resamples = Resamples(method, knowledge, values, tuple(dag.edges))
            shares = confidences(coordinator, resamples, cpdag, bootstrap) if bootstrap else None
        finally:  # An interrupted run keeps what it found.
            if store:
                store.flush()
    notes = [
        *screened.notes,
        *outcome.notes,
        *(conflict.describe(table.names) for conflict in outcome.structure.conflicts),
        *(
            f'The strength of each edge into "{table.names[child]}" is given only '
            f"{MAX_OTHER_PARENTS} of its {parents - 1} other parents."
            for child, parents in dag.in_degree
            if parents - 1 > MAX_OTHER_PARENTS
        ),
        *(store.notes if store else ()),
    ]
    return LearnedGraph(
        variables=tuple(name for name in screened.frame if name not in screened.set_aside),
        rows=table.rows,
        notes=tuple(notes),
        computed=coordinator.progress.computed,
        cached=coordinator.progress.cached,
        seconds=screened.seconds + perf_counter() - start,
        names=table.names,
        outcome=outcome,
        strengths=strengths,
        confidences=shares,
    )


def _strengths(dag: nx.DiGraph, information: Information) -> dict[tuple[int, int], float]:
    """The information between the ends of each arc, given the child's other parents."""
    questions = [
        (parent, child, *sorted(set(dag.pred[child]) - {parent})[:MAX_OTHER_PARENTS])
        for parent, child in dag.edges
    ]
    return dict(zip(dag.edges, ask_ragged(information.mutual, questions).tolist(), strict=True))
