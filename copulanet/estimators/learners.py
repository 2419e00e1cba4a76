"""The structure learners. `StructureLearner` describes the parameters and results they share."""

from dataclasses import dataclass
from typing import Any

from copulanet.estimators.base import StructureLearner
from copulanet.measures.independence import TestChoice
from copulanet.pipeline.miic import MiicMethod
from copulanet.pipeline.pc import PcMethod
from copulanet.pipeline.scored import DEFAULT_MAX_PARENTS, OrderMethod, TabuMethod


@dataclass(eq=False, repr=False)
class _ScoreParameters(StructureLearner):
    score: Any = "flexible"
    max_parents: int = DEFAULT_MAX_PARENTS


class _ScoredLearner(_ScoreParameters):
    """scikit-learn needs `score` to be a method. So the parameter of that name is kept apart."""

    _score_name: str

    @property
    def score(self) -> Any:
        return StructureLearner.score.__get__(self)

    @score.setter
    def score(self, name: str) -> None:
        self._score_name = name

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | {"score": self._score_name}


class OrderSearch(_ScoredLearner):
    """Search the orders of the variables for the best-scoring graph. This is the default learner.

    Parameters
    ----------
    score : {"flexible", "gaussian", "bge"}
        `flexible` sees non-monotone effects, interactions and effects on the spread, and takes
        ties, categories and gaps. `gaussian` is the BIC of the Gaussian copula, and `bge` the
        marginal likelihood of a Gaussian network on the raw values.
    max_parents : int, default 12

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    >>> frame = pd.DataFrame({"a": a, "b": b, "c": a**2 + noise * np.exp(b / 2)})
    >>> sorted(OrderSearch().fit(frame).causal_graph_.edges)
    [('a', 'c'), ('b', 'c')]
    """

    def _method(self) -> OrderMethod:
        return OrderMethod(self._score_name, self.max_parents)


@dataclass(eq=False, repr=False)
class TabuSearch(_ScoredLearner):
    """Hill climbing over DAGs, with a tabu list and restarts (Lasserre 2022, section 5.2.1).

    Parameters
    ----------
    score, max_parents
        As for `OrderSearch`. With `gaussian` this is the thesis's CBIC.
    restarts : int, default 8
        How often the best graph so far is shaken and climbed from again.
    """

    restarts: int = TabuMethod.restarts

    def _method(self) -> TabuMethod:
        return TabuMethod(self._score_name, self.max_parents, self.restarts)


@dataclass(eq=False, repr=False)
class PC(StructureLearner):
    """Remove each edge whose ends a test finds independent: PC-stable, with the majority rule.

    Parameters
    ----------
    test : str or callable
        As for `independence_test`. With `hellinger` this is the thesis's CPC.
    significance : float, default 0.01
        An edge goes once a p-value is above this.
    max_given : int, default 3
        The largest conditioning set.
    """

    test: TestChoice = "partial-copula"
    significance: float = PcMethod.significance
    max_given: int = PcMethod.max_given

    def _method(self) -> PcMethod:
        return PcMethod(self.test, self.significance, self.max_given)


@dataclass(eq=False, repr=False)
class MIIC(StructureLearner):
    """Remove each edge whose information other variables explain (Lasserre 2022, chapter 8).

    Parameters
    ----------
    copula : {"bernstein", "gaussian"}
        The Bernstein copula sees any kind of dependence, and takes categories. The Gaussian needs
        fewer rows, but sees only monotone dependence.
    alpha : float, optional
        The information, in nats, under which two variables count as independent. By default it
        follows the number of rows, the conditioning set and the number of pairs.
    degree : int, optional
        The Bernstein copula's order K. By default, the MISE rule.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> a, b, noise = np.random.default_rng(0).normal(size=(3, 1000))
    >>> frame = pd.DataFrame({"a": a, "b": b, "c": a**2 + b + noise / 2})
    >>> sorted(MIIC().fit(frame).causal_graph_.edges)
    [('a', 'c'), ('b', 'c')]
    """

    copula: str = "bernstein"
    alpha: float | None = None
    degree: int | None = None

    def _method(self) -> MiicMethod:
        return MiicMethod(self.copula, self.alpha, self.degree)
