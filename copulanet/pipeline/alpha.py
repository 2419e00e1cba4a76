"""Choosing MIIC's constant correction by cross-validation (thesis, section 8.6.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import networkx as nx
import numpy as np
import pandas as pd

from copulanet.errors import InputError, check_count
from copulanet.graphs.knowledge import Knowledge
from copulanet.model.families import fit_family
from copulanet.model.rows import Rows
from copulanet.model.training import Training
from copulanet.pipeline.coordinator import Coordinator
from copulanet.pipeline.miic import MiicMethod
from copulanet.pipeline.venue import Venue
from copulanet.tables.screening import Screened, screen
from copulanet.workers.engine import open_engine

ALPHAS = tuple(step / 200 for step in range(1, 21))
FOLDS = 10


@dataclass(frozen=True, eq=False)
class AlphaChoice:
    """`rule` is "likelihood" or "plateau".

    `curves` has a row for each `alpha`: the mean held-out `log_density` of a row, the standard
    `error` of its distance from the best, and the number of `arcs` learned from all rows.
    """

    alpha: float
    rule: str
    curves: pd.DataFrame


def choose_alpha(
    screened: Screened, alphas: Sequence[float], folds: int, venue: Venue
) -> AlphaChoice:
    """Each fold is a task, which learns and fits Bernstein copulas for every alpha."""
    methods = [MiicMethod(alpha=alpha) for alpha in sorted(set(alphas))]
    if len(methods) < 2:
        raise InputError("At least two values of alpha are needed to choose from.")
    table = screened.table
    frame = screened.frame[list(table.names)]
    # A copy of a held-out row among the others would make every arc look useful.
    hashes = pd.util.hash_pandas_object(frame, index=False)
    distinct, numbers = np.unique(hashes, return_inverse=True)
    check_count("The number of folds", folds, 2, min(len(distinct), 1000))
    fold_of = np.random.default_rng(table.seed).permutation(len(distinct))[numbers] % folds
    jobs = [(frame[fold_of != fold], frame[fold_of == fold]) for fold in (-1, *range(folds))]
    with open_engine(table, venue.threads, venue.client) as engine:
        run = partial(_run_fold, methods, table.seed)
        arcs, *held_out = np.array(venue.run_jobs(engine, "folds", run, jobs, np.ones(len(jobs))))
    means = np.mean(held_out, axis=0)
    behind = np.array(held_out) - np.array(held_out)[:, [means.argmax()]]
    curves = pd.DataFrame({"alpha": [method.alpha for method in methods], "log_density": means})
    curves = curves.assign(error=behind.std(axis=0, ddof=1) / np.sqrt(folds), arcs=arcs.astype(int))
    return pick_alpha(curves)


def pick_alpha(curves: pd.DataFrame) -> AlphaChoice:
    """The peak of the likelihood. If it has none, the start of the longest plateau of the arcs."""
    best, arcs = int(curves["log_density"].argmax()), curves["arcs"].tolist()
    runs = [list(run) for count, run in groupby(range(len(arcs)), arcs.__getitem__) if count]
    plateau = max(runs, key=len, default=[])
    if best or len(plateau) < 2:
        return AlphaChoice(float(curves["alpha"].iloc[best]), "likelihood", curves)
    return AlphaChoice(float(curves["alpha"].iloc[plateau[0]]), "plateau", curves)


def _run_fold(
    methods: Sequence[MiicMethod], seed: int, job: tuple[pd.DataFrame, pd.DataFrame]
) -> list[float]:
    """For each method, the mean log density of the held-out rows. If there are none, the arcs."""
    screened, held_out = screen(job[0], seed), job[1]
    if held_out.empty:
        return [dag.number_of_edges() for dag in _learn_each(screened, methods)]
    training = Training(screened)
    known: dict[frozenset[object], float] = {}
    found = []
    for dag in _learn_each(screened, methods):
        if (arcs := frozenset(dag.edges)) not in known:
            network, samples = training.families(dag)
            laws = ((j, fit_family(sample, "bernstein")) for j, sample in samples.items())
            known[arcs] = float(Rows(network.with_laws(laws), held_out).log_density().mean())
        found.append(known[arcs])
    return found


def _learn_each(screened: Screened, methods: Sequence[MiicMethod]) -> Iterator[nx.DiGraph]:
    table, shared = screened.table, Coordinator(screened.table)
    for method in methods:
        dag = method.run(shared.afresh(), Knowledge(), None).structure.dag
        yield nx.relabel_nodes(dag, dict(enumerate(table.names)))
