"""What the structure learners have in common."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass
from os import PathLike
from typing import Self

import networkx as nx
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from copulanet.estimators.display import GraphEstimator
from copulanet.graphs.knowledge import Knowledge
from copulanet.pipeline.learning import learn
from copulanet.pipeline.stages import Method
from copulanet.pipeline.venue import DaskClient, Venue
from copulanet.tables.columns import Data, as_frame
from copulanet.tables.screening import screen


@dataclass(kw_only=True, eq=False, repr=False)
class StructureLearner(GraphEstimator, ABC):
    """A scikit-learn estimator that learns a graph. Every learner has what is listed here.

    Parameters
    ----------
    knowledge : Knowledge, optional
        Required and forbidden arcs, and tiers. They always hold in the result.
    bootstrap : int, default 0
        How many times to learn again on half of the rows, which gives each edge a confidence.
    n_jobs : int, optional
        The number of threads. By default, one for each core that the process may use.
    client : distributed.Client, optional
        A cluster to run on, in place of threads. It is left open.
    cache : path, optional
        A folder in which to keep answers, so that fitting again resumes.
    random_state : int, default 0
        Decides how ties are spread, and any other random choice.

    Attributes
    ----------
    causal_graph_ : networkx.DiGraph
        The equivalence class (CPDAG), with an undirected edge in both directions.
    dag_ : networkx.DiGraph
        One acyclic member of that class.
    skeleton_ : networkx.Graph
        The edges without their directions.
    edges_ : pandas.DataFrame
        `source`, `target`, `kind` and `strength` of each edge, strongest first; after a bootstrap,
        also `confidence` and `direction_confidence`.
    notes_ : list of str
        Columns set aside, conflicts resolved, limits reached.
    result_ : LearnedGraph
        All of the above, with the counts of answers `computed` and `cached`.
    """

    knowledge: Knowledge | None = None
    bootstrap: int = 0
    n_jobs: int | None = None
    client: DaskClient | None = None
    cache: str | PathLike[str] | None = None
    random_state: int = 0

    @abstractmethod
    def _method(self) -> Method: ...

    def fit(self, X: Data, y: None = None) -> Self:
        """Learn from a data frame, or an array with a column for each variable."""
        self._screened = screen(X, self.random_state or 0)
        venue = Venue(self.n_jobs, self.client, self.cache)
        self.result_ = learn(self._screened, self._method(), venue, self.knowledge, self.bootstrap)
        self.causal_graph_ = self.result_.cpdag
        self.dag_ = self.result_.dag
        self.skeleton_ = nx.Graph(self.dag_)
        self.edges_ = self.result_.edges
        self.notes_ = list(self.result_.notes)
        return self

    def score(self, X: Data, y: None = None) -> float:
        """The mean log density of the rows of `X`, under the graph's `CopulaBayesianNetwork`.

        That is fitted to the table from which the graph was learned.
        """
        from copulanet.model.rows import Rows
        from copulanet.pipeline.fitting import fit

        check_is_fitted(self)
        network = fit(self._screened, self.result_, "auto", Venue(self.n_jobs, self.client))
        return float(Rows(network, as_frame(X)).log_density().mean())

    @property
    def adjacency_matrix_(self) -> pd.DataFrame:
        """1 where `causal_graph_` has an arc from the row's variable to the column's."""
        check_is_fitted(self)
        return nx.to_pandas_adjacency(self.causal_graph_, dtype=int)

    @property
    def separating_sets_(self) -> dict[frozenset[Hashable], tuple[Hashable, ...]]:
        """For each pair that was found independent, given what. Empty for a score-based search."""
        check_is_fitted(self)
        separations = self.result_.separations()
        return {frozenset((x, y)): given for x, y, given in separations if given is not None}

    def markov_blanket(self, variable: Hashable) -> list[Hashable]:
        """The parents, children and children's other parents of a variable in `dag_`."""
        check_is_fitted(self)
        return self.result_.markov_blanket(variable)
