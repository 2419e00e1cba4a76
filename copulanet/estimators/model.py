"""The fitted network, as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.base import DensityMixin, clone
from sklearn.utils.validation import check_is_fitted

from copulanet.arrays import Floats
from copulanet.errors import AnswerWarning, InputError
from copulanet.estimators.base import StructureLearner
from copulanet.estimators.display import GraphEstimator
from copulanet.estimators.learners import OrderSearch
from copulanet.model.network import Network
from copulanet.model.rows import QUANTILES, Rows
from copulanet.model.sampling import Sampler
from copulanet.pipeline import fitting
from copulanet.pipeline.venue import DaskClient, Venue
from copulanet.tables.columns import Data, as_frame
from copulanet.tables.screening import screen


class CopulaBayesianNetwork(DensityMixin, GraphEstimator):
    """A graph, a marginal for each column, and a local law for each child given its parents.

    What an answer leaves in doubt is said in an `AnswerWarning`.

    Parameters
    ----------
    structure : learner or networkx.DiGraph, optional
        A learner, which is cloned and fitted to the same table; by default `OrderSearch()`. Or a
        graph, in which an undirected edge goes both ways.
    copula : {"auto", "neural", "gaussian", "student", "bernstein"}
        The local laws. `auto` chooses for each family, by the likelihood of held-out rows.
    n_jobs, client
        Where families are fitted. By default, where the learner runs.
    random_state : int, default 0
        Decides every random choice in fitting.

    Attributes
    ----------
    dag_ : networkx.DiGraph
    laws_ : dict
        The name of each variable's local law.
    notes_ : list of str
        Columns set aside, families with few rows, and the learner's notes.
    network_ : Network

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 1000))
    >>> model = CopulaBayesianNetwork().fit(pd.DataFrame({"x": x, "y": x**2 + noise / 10}))
    >>> roots = model.sample(1000, given={"y": 1})["x"]
    >>> roots.quantile([0.2, 0.8]).round().tolist()
    [-1.0, 1.0]
    """

    def __init__(
        self,
        structure: StructureLearner | nx.DiGraph | None = None,
        copula: str = "auto",
        *,
        n_jobs: int | None = None,
        client: DaskClient | None = None,
        random_state: int = 0,
    ) -> None:
        self.structure, self.copula = structure, copula
        self.n_jobs, self.client, self.random_state = n_jobs, client, random_state

    def fit(self, X: Data, y: None = None) -> Self:
        """Fit a data frame, or an array with a column for each variable."""
        fitting.check_copula(self.copula)
        structure, threads, client = self.structure, self.n_jobs, self.client
        seed = self.random_state or 0
        if structure is None:
            structure = OrderSearch(n_jobs=threads, client=client, random_state=seed)
        if isinstance(structure, StructureLearner):
            threads, client = threads or structure.n_jobs, client or structure.client
            learner = clone(structure).fit(X)
            screened, structure = learner._screened, learner.result_
            screened = replace(screened, table=replace(screened.table, seed=seed))
        elif isinstance(structure, nx.DiGraph):
            screened = screen(X, seed)
        else:
            raise InputError("The structure is a learner, such as MIIC(), or a networkx.DiGraph.")
        return self._adopt(fitting.fit(screened, structure, self.copula, Venue(threads, client)))

    def sample(
        self,
        n_samples: int = 1,
        given: Mapping[Hashable, Any] | None = None,
        do: Mapping[Hashable, Any] | None = None,
        random_state: int | np.random.Generator | None = 0,
    ) -> pd.DataFrame:
        """Draw rows with every column of the table.

        `given` is what was observed: for a column, a value, or a pair (low, high) in which None is
        no bound. `do` sets columns from outside, which changes only what they drive.
        """
        sampler = Sampler(
            self._network, *({} if each is None else dict(each) for each in (given, do))
        )
        rows = pd.concat(sampler.chunks(n_samples, np.random.default_rng(random_state)))
        _warn(sampler.notes, 3)
        return rows

    def score_samples(self, X: Data) -> Floats:
        """The log density, in nats, of each row's filled cells."""
        return self._ask(X, Rows.log_density)

    def score(self, X: Data, y: None = None) -> float:
        """The mean of `score_samples`. Held-out rows are expected to pass the range, so quietly."""
        return float(Rows(self._network, as_frame(X)).log_density().mean())

    def predict(
        self, X: Data, target: Hashable, quantiles: Sequence[float] | float = QUANTILES
    ) -> pd.DataFrame:
        """The law of `target` given each row's other cells. Its own is ignored.

        The first column, named as the target, is its mean or likeliest category. Then come
        `q0.05` and the other quantiles, unless it has no order, and `P(level)` if it has levels.
        """
        return self._ask(X, lambda rows: rows.predict(target, np.atleast_1d(quantiles).tolist()))

    def impute(self, X: Data) -> pd.DataFrame:
        """A copy, with each gap filled by its likeliest category or the value nearest its mean."""
        return self._ask(X, Rows.impute)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a Zarr store, which `load` and the commands read."""
        from copulanet.storage.models import save_network

        save_network(self._network, Path(path).expanduser())

    @property
    def _network(self) -> Network:
        check_is_fitted(self)
        return self.network_

    def _ask[T](self, X: Data, question: Callable[[Rows], T]) -> T:
        answer = question(rows := Rows(self._network, as_frame(X)))
        _warn(rows.notes, 4)
        return answer

    def _adopt(self, network: Network) -> Self:
        self.network_, self.dag_, self.notes_ = network, network.dag, list(network.notes)
        self.laws_ = {each.column.name: each.law.name for each in network.variables}
        return self


def load(path: str | PathLike[str]) -> CopulaBayesianNetwork:
    """Open a model that `save` or `copulanet fit` wrote."""
    from copulanet.storage.models import load_network

    network = load_network(Path(path).expanduser())
    return CopulaBayesianNetwork(network.dag)._adopt(network)


def _warn(notes: Sequence[str], stacklevel: int) -> None:
    for note in notes:
        warnings.warn(note, AnswerWarning, stacklevel=stacklevel)
