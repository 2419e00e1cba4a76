"""From a table to a graph."""

from collections.abc import Iterator
from math import log, sqrt, tanh
from time import perf_counter

import networkx as nx
import numpy as np

from copulanet.errors import check_count
from copulanet.graphs.knowledge import Knowledge
from copulanet.measures.information import Information
from copulanet.measures.thinning import on_rows, thinned
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.resampling import MAX_RESAMPLES, Resamples, confidences
from copulanet.pipeline.result import LearnedGraph
from copulanet.pipeline.stages import Method, Outcome
from copulanet.pipeline.venue import Venue
from copulanet.tables.ranks import RankedTable
from copulanet.tables.screening import Screened

# An edge's strength is measured given at most this many of the child's other parents.
MAX_OTHER_PARENTS = 8
FEW_ROWS = 100


def learn(
    screened: Screened,
    method: Method,
    venue: Venue,
    knowledge: Knowledge | None = None,
    bootstrap: int = 0,
) -> LearnedGraph:
    start = perf_counter()
    check_count("The number of resamples", bootstrap, 0, MAX_RESAMPLES)
    table, values = screened.table, screened.values() if method.needs_values else None
    knowledge = (knowledge or Knowledge()).indexed(table.names, screened.set_aside)
    with venue.coordinator(table) as coordinator:
        outcome = method.run(coordinator, knowledge, values)
        cpdag, dag = outcome.structure.cpdag, outcome.structure.dag
        strengths = _strengths(coordinator, outcome)
        resamples = Resamples(method, knowledge, values, tuple(dag.edges))
        shares = confidences(coordinator, resamples, cpdag, bootstrap) if bootstrap else None
    notes = [
        *screened.notes,
        *_few_rows(table),
        *outcome.notes,
        *(conflict.describe(table.names) for conflict in outcome.structure.conflicts),
        *_strength_notes(table, dag),
        *coordinator.notes,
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


def _few_rows(table: RankedTable) -> list[str]:
    if table.rows >= FEW_ROWS:
        return []
    # The correlation whose Fisher z stands clear of the largest that chance gives among the pairs.
    clear = tanh(sqrt((4 * log(table.width) + 4) / (table.rows - 3)))
    return [
        f"With only {table.rows} rows for {table.width:,} variables, a correlation under about "
        f"{clear:.2f} cannot be told from chance. Expect most true edges to be missing, some of "
        "those shown to be indirect or chance, and directions to be unreliable."
    ]


def _strengths(coordinator: Coordinator, outcome: Outcome) -> dict[tuple[int, int], float]:
    """The information between the ends of each arc, given the child's other parents."""
    dag, table = outcome.structure.dag, coordinator.table
    rows = outcome.rows or table.rows
    information = Information(
        thinned(table, rows),
        outcome.entropy,
        lambda quantity, requests: coordinator.answer(on_rows(quantity, table, rows), requests),
    )
    questions = [
        (parent, child, *sorted(set(dag.pred[child]) - {parent})[:MAX_OTHER_PARENTS])
        for parent, child in dag.edges
    ]
    strengths = np.maximum(information.mutual_ragged(questions), 0)  # Noise can go below.
    return dict(zip(dag.edges, strengths.tolist(), strict=True))


def _strength_notes(table: RankedTable, dag: nx.DiGraph) -> Iterator[str]:
    has_gaps, few = table.has_gaps.any(), min(FEW_ROWS, table.rows / 2)
    for child, parents in dag.pred.items():
        name = table.names[child]
        if len(parents) - 1 > MAX_OTHER_PARENTS:
            yield (
                f'The strength of each edge into "{name}" is given only {MAX_OTHER_PARENTS} of its '
                f"{len(parents) - 1} other parents."
            )
        family = np.array([[child, *parents]])
        if parents and has_gaps and table.count_complete(family).item() < few:
            yield f'Few rows have "{name}" and all its parents, so their strengths say little.'
