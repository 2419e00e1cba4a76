"""Each feature, the peer that it runs against, and how both are judged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from math import nan
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn
from benchmarks import peers
from benchmarks.cases import distance
from copulanet.graphs.metrics import compare_ranking


@dataclass(frozen=True)
class Input:
    """A folder with data.csv, and with truth.csv if that is known. `model` is fitted beforehand."""

    folder: Path

    @cached_property
    def frame(self) -> pd.DataFrame:
        return cn.read_table(self.folder / "data.csv")

    @cached_property
    def filled(self) -> pd.DataFrame:
        """For peers that take no gaps."""
        return self.frame.fillna(self.frame.median())

    @cached_property
    def gappy(self) -> pd.DataFrame:
        return cn.read_table(self.folder / "gappy.csv")

    @cached_property
    def truth(self) -> nx.DiGraph | None:
        return cn.read_edges(path) if (path := self.folder / "truth.csv").exists() else None

    @cached_property
    def model(self) -> cn.CopulaBayesianNetwork:
        return cn.load(self.folder / "model")

    @cached_property
    def uniform(self) -> np.ndarray:
        return (self.filled.rank(method="first").to_numpy() - 0.5) / len(self.frame)


Entry = Callable[[Input], Callable[[], Any]]  # It prepares, and returns what is timed.


@dataclass(frozen=True)
class Contest:
    """`command` is run in the input's folder. A smaller `error` is better."""

    command: str
    ours: Entry
    peer_name: str
    peer: Entry
    error: Callable[[Input, Any], float] | None = None


def _learning(options: str, learner: Any, name: str, peer: Callable[..., Any]) -> Contest:
    return Contest(
        f"learn data.csv -o out --threads 1 {options}",
        lambda given: partial(lambda frame: learner.fit(frame).causal_graph_, given.frame),
        name,
        lambda given: partial(peer, given.filled),
        lambda given, graph: distance(graph, cn.cpdag(given.truth)) if given.truth else nan,
    )


def _rcit(given: Input) -> Callable[[], Any]:
    from causallearn.utils.cit import CIT

    values = given.filled.iloc[:, :4].to_numpy()
    return lambda: CIT(values, "rcit")(0, 1, [2, 3])


def _forests(given: Input) -> Callable[[], Any]:
    from benchmarks.networks.accuracy import forest_loop

    return partial(forest_loop, given.filled, trees=10)


def _vine(given: Input, rows: int | None = None) -> Any:
    """Cut at three trees, or it would take hours on a wide table."""
    import pyvinecopulib as pv

    pairs = [pv.families.indep, pv.families.gaussian, pv.families.tll]
    controls = pv.FitControlsVinecop(family_set=pairs, selection_criterion="bic", trunc_lvl=3)
    return pv.Vinecop.from_data(given.uniform[:rows], controls)


def _boosting(given: Input) -> Callable[[], Any]:
    from sklearn.ensemble import HistGradientBoostingRegressor

    x, y = given.frame.iloc[:, 1:], given.filled.iloc[:, 0]
    return lambda: HistGradientBoostingRegressor(random_state=0).fit(x, y).predict(x)


def _iterative_imputer(given: Input) -> Callable[[], Any]:
    from sklearn.impute import IterativeImputer

    return partial(IterativeImputer(random_state=0).fit_transform, given.gappy)


def _imputation_error(given: Input, filled: Any) -> float:
    errors = (np.asarray(filled, float) - given.frame) / given.frame.std()
    return float(np.sqrt(np.nanmean(errors[given.gappy.isna()] ** 2)))


def _test(given: Input) -> Callable[[], Any]:
    x, y, *others = islice(given.frame, 4)
    return partial(cn.independence_test, given.frame, x, y, others)


CONTESTS = {
    "order": _learning("", cn.OrderSearch(n_jobs=1), "FLOP", peers.flop),
    "gaussian": _learning(
        "--score gaussian", cn.OrderSearch(score="gaussian", n_jobs=1), "FLOP", peers.flop
    ),
    "tabu": _learning("--method tabu", cn.TabuSearch(n_jobs=1), "FLOP", peers.flop),
    "miic": _learning("--method miic", cn.MIIC(n_jobs=1), "pyAgrum", peers.discrete_miic),
    "pc": _learning(
        "--method pc --test gaussian", cn.PC(test="gaussian", n_jobs=1), "causal-learn", peers.pc
    ),
    "test": Contest("test data.csv {0} {1} --given {2} --given {3}", _test, "RCIT", _rcit),
    "network": Contest(
        "network data.csv -o out --threads 1",
        lambda given: partial(cn.infer_network, given.frame, n_jobs=1),
        "GENIE3, 10 trees",
        _forests,
        lambda given, links: 1 - compare_ranking(links, given.truth).aupr if given.truth else nan,
    ),
    "fit": Contest(
        "fit data.csv -o out --threads 1",
        lambda given: partial(cn.CopulaBayesianNetwork(n_jobs=1).fit, given.frame),
        "vine",
        lambda given: partial(_vine, given),
    ),
    "sample": Contest(
        "sample model -n 20000 -o out/rows.csv",
        lambda given: partial(given.model.sample, 20_000),
        "vine",
        lambda given: partial(_vine(given, 1000).sample, 20_000),
    ),
    "score": Contest(
        "score model data.csv -o out/rows.csv",
        lambda given: partial(given.model.score, given.frame),
        "vine",
        lambda given: partial(_vine(given, 1000).pdf, given.uniform),
    ),
    "predict": Contest(
        "predict model data.csv --target {0} -o out/rows.csv",
        lambda given: partial(given.model.predict, given.frame, given.frame.columns[0]),
        "boosting, with its fit",
        _boosting,
    ),
    "impute": Contest(
        "impute model gappy.csv -o out/rows.csv",
        lambda given: partial(given.model.impute, given.gappy),
        "IterativeImputer, with its fit",
        _iterative_imputer,
        _imputation_error,
    ),
}
