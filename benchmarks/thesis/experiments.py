"""The protocol of section 7.3: which tables are drawn, who learns from them, and what is kept."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from itertools import product
from math import inf
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn
from benchmarks.timing import timed
from copulanet.graphs.metrics import compare_exactly

COPULAS = "gaussian", "student", "dirichlet"
# The settings are those of sections 7.4 and 8.5.
LEARNERS = {
    "CPC": partial(cn.PC, "hellinger", significance=0.05),
    "CBIC": partial(cn.TabuSearch, "gaussian", max_parents=4, restarts=5),
    "BGe": partial(cn.TabuSearch, "bge", max_parents=4, restarts=5),
    "G-CMIIC": partial(cn.MIIC, "gaussian", alpha=0.01),
    "B-CMIIC": partial(cn.MIIC, "bernstein", alpha=0.01),
    "OrderSearch": cn.OrderSearch,
}


@dataclass(frozen=True)
class Case:
    """One table. `network` is alarm or random; `graph` and `sample` number the repeats."""

    network: str
    nodes: int
    rows: int
    copula: str
    graph: int
    sample: int

    @property
    def name(self) -> str:
        return "-".join(map(str, asdict(self).values()))

    def draw(self) -> tuple[pd.DataFrame, nx.DiGraph]:
        """The table and its true class."""
        dag = cn.alarm() if self.network == "alarm" else cn.random_dag(self.nodes, None, self.graph)
        rng = np.random.default_rng([self.nodes, self.rows, self.graph, self.sample])
        return cn.simulate(dag, self.rows, self.copula, rng), cn.cpdag(dag)


@dataclass(frozen=True)
class Grid:
    """ALARM at each number of `rows`, and random DAGs of each number of `nodes` at `random_rows`.

    CPC costs more than all the others together. It leaves out tables of over `cpc_cells` cells,
    and takes the first `cpc_repeats` graphs and samples.
    """

    rows: Sequence[int] = (200, 500, 1000, 2000, 5000, 10_000)
    nodes: Sequence[int] = (12, 22, 52, 92)
    random_rows: int = 10_000
    copulas: Sequence[str] = COPULAS
    graphs: int = 1
    samples: int = 2
    cpc_cells: float = 150_000
    cpc_repeats: float = 1

    def cases(self) -> Iterator[Case]:
        """Repeats come last, so that an unfinished run already has whole curves."""
        for sample, graph, copula in product(range(self.samples), range(self.graphs), self.copulas):
            if graph == 0:
                for rows in self.rows:
                    yield Case("alarm", len(cn.alarm()), rows, copula, graph, sample)
            for nodes in self.nodes:
                yield Case("random", nodes, self.random_rows, copula, graph, sample)

    def includes(self, learner: str, case: Case) -> bool:
        return learner != "CPC" or (
            case.rows * case.nodes <= self.cpc_cells
            and max(case.graph, case.sample) < self.cpc_repeats
        )


FULL_GRID = Grid(
    rows=(100, 200, 500, 1000, 2000, 5000, 10_000, 15_000, 20_000, 30_000),
    nodes=range(2, 93, 10),
    graphs=2,
    samples=5,
    cpc_cells=inf,
    cpc_repeats=inf,
)


def run_missing(grid: Grid, learners: Sequence[str], folder: Path) -> Iterator[dict[str, object]]:
    """Do each run that has no record in `folder` yet, and yield its record."""
    for case in grid.cases():
        draw = cache(case.draw)
        for learner in learners:
            path = _record_path(folder, learner, case)
            if grid.includes(learner, case) and not path.exists():
                # A cache for each run, or a learner would be timed on another's entropies.
                measures = _measure(learner, *draw(), path.with_suffix(".zarr"))
                record = {"learner": learner, **asdict(case), **measures}
                path.parent.mkdir(parents=True, exist_ok=True)
                path.with_suffix(".part").write_text(json.dumps(record))
                path.with_suffix(".part").replace(path)
                yield record


def finished_runs(grid: Grid, folder: Path) -> pd.DataFrame:
    """The records that `folder` has for the tables of the grid, from any learner."""
    paths = (_record_path(folder, learner, case) for learner in LEARNERS for case in grid.cases())
    return pd.DataFrame([json.loads(path.read_text()) for path in paths if path.exists()])


def _record_path(folder: Path, learner: str, case: Case) -> Path:
    return folder / "runs" / learner / f"{case.name}.json"


def _measure(
    learner: str, frame: pd.DataFrame, truth: nx.DiGraph, answers: Path
) -> dict[str, object]:
    _warm_up(learner)
    fitted, seconds = timed(partial(LEARNERS[learner](n_jobs=1, cache=answers).fit, frame))
    # A run that was interrupted finishes from its cache, and so has no time worth reporting.
    return {
        **asdict(compare_exactly(fitted.causal_graph_, truth)),
        "seconds": None if fitted.result_.cached else seconds,
    }


@cache
def _warm_up(learner: str) -> None:
    """Compile the kernels, or load them, off the clock. The wide table takes the screening path."""
    LEARNERS[learner](n_jobs=1).fit(cn.simulate(cn.random_dag(5), 2000))
    if learner in ("CBIC", "BGe", "OrderSearch"):
        LEARNERS[learner](n_jobs=1).fit(cn.simulate(cn.random_dag(60, 10), 200))
