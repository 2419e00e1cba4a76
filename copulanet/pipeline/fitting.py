"""From a table and a graph to a fitted network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

import networkx as nx
import numpy as np

from copulanet.errors import check_name, quoted
from copulanet.graphs.equivalence import extend_to_dag
from copulanet.model.calibration import calibrated
from copulanet.model.columns import Column, Twin, fit_column, fit_twin
from copulanet.model.families import COPULAS, FamilySample, fit_family
from copulanet.model.network import Network
from copulanet.model.neural import MOST_CATEGORIES
from copulanet.model.training import Training
from copulanet.pipeline.result import LearnedGraph
from copulanet.pipeline.venue import Venue
from copulanet.tables.ranks import GAP, mid_ranks
from copulanet.tables.screening import HOLDS_TIMES, Screened
from copulanet.workers.engine import open_engine

_FEW_ROWS = 100
_CLEAR = 3.5  # Standard errors.
_MOST_DATES = 1000


def fit(
    screened: Screened, structure: LearnedGraph | nx.DiGraph, copula: str, venue: Venue
) -> Network:
    """Fit a learned graph, or one that the user gave."""
    if isinstance(structure, LearnedGraph):
        graph, dag, notes = structure.cpdag, structure.dag, structure.notes
    else:
        graph, dag, notes = structure, choose_dag(screened, structure), tuple(screened.notes)
    network, samples = Training(screened).families(dag)
    with open_engine(screened.table, venue.threads, venue.client) as engine:
        jobs, job = list(samples.values()), partial(fit_family, copula=copula)
        seconds = np.array([0.1 + 1e-5 * len(each.folds) for each in jobs])
        laws = venue.run_jobs(engine, "families", job, jobs, seconds)
        network = network.with_laws(zip(samples, laws, strict=True))
        calibrate = partial(calibrated, network, _selective(screened, network), screened.table.seed)
        network = engine.conclude("marginals", calibrate)
    number = {each.column.name: j for j, each in enumerate(network.variables)}
    return replace(
        network,
        twins=tuple(_twins(screened, [each.column for each in network.variables])),
        extras=tuple(_extras(screened)),
        unoriented=tuple(
            (number[a], number[b]) for a, b in network.dag.edges if graph.has_edge(b, a)
        ),
        notes=(*notes, *_notes(network, samples, screened.table.rows, copula)),
    )


def check_copula(copula: str) -> None:
    check_name("local copula", copula, COPULAS)


def choose_dag(screened: Screened, graph: nx.DiGraph) -> nx.DiGraph:
    """A member of a class that the user gave, in which an undirected edge goes both ways."""
    for name in graph:
        if graph.degree(name) or name not in screened.set_aside:
            screened.require(name)
    return extend_to_dag(graph)


def _selective(screened: Screened, network: Network) -> set[int]:
    """The variables in whose family a member's gaps go with another's values.

    The filled cells of such a column are no fair sample of it, so its marginal is no standard.
    """
    table, found = screened.table, set()
    places = [table.names.index(each.column.name) for each in network.variables]
    for j, variable in enumerate(network.variables):
        members = [places[k] for k in (j, *variable.parents)]
        for gappy, other in permutations(members if table.has_gaps[members].any() else (), 2):
            gaps, levels = table.levels[[gappy, other]][:, table.levels[other] != GAP]
            if 0 < np.mean(gaps == GAP) < 1:
                correlation = np.corrcoef(gaps == GAP, mid_ranks(levels))[0, 1]
                found |= {j} if correlation**2 * len(gaps) > _CLEAR**2 else set()
    return found


def _twins(screened: Screened, columns: Sequence[Column]) -> Iterator[Twin]:
    frame, number = screened.frame, {column.name: j for j, column in enumerate(columns)}
    for name, original in screened.twins.items():
        twin, j = fit_column(name, frame[name]), number[original]
        yield fit_twin(twin, j, columns[j].numbers(frame[original]), twin.numbers(frame[name]))


def _extras(screened: Screened) -> Iterator[Column]:
    """The other columns that were set aside. Text that mostly names one row each is not copied."""
    for name, reason in screened.set_aside.items():
        cells = screened.frame[name].dropna()
        if name in screened.twins or cells.empty:
            continue
        if reason == HOLDS_TIMES:
            times = cells.astype(str).sort_values()
            cells = times.iloc[:: len(times) // _MOST_DATES + 1]
        column = fit_column(name, cells)
        if reason == HOLDS_TIMES or len(column.labels) <= 1:
            yield column


def _notes(
    network: Network, samples: dict[int, FamilySample], rows: int, copula: str
) -> Iterator[str]:
    def where(holds: Callable[[FamilySample], bool]) -> str:
        return quoted(network.variables[j].column.name for j in samples if holds(samples[j]))

    few = min(_FEW_ROWS, rows / 2)
    if names := where(lambda each: not each.is_enough):
        yield f"Too few rows have these and all their parents, so they are independent: {names}."
    if names := where(lambda each: each.is_enough and len(each.folds) < few):
        yield f"Few rows have these and all their parents, so their laws are rough: {names}."
    if copula not in ("auto", "neural") and (names := where(lambda each: each.has_categories)):
        yield f"The {copula} copula cannot order categories, so these have neural laws: {names}."
    for name, degree in network.dag.degree:
        levels = network.columns[name].categories
        if degree and levels and len(levels.values) > MOST_CATEGORIES:
            yield (
                f'"{name}" has {len(levels.values):,} categories, and a law tells only '
                f"{MOST_CATEGORIES} apart. Much of its dependence may be lost: merge rare ones."
            )
