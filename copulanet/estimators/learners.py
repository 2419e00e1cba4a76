"""The structure learners. `StructureLearner` describes the parameters and results that they share."""

from os import PathLike
from typing import TYPE_CHECKING

from copulanet.estimators.base import StructureLearner
from copulanet.graphs.knowledge import Knowledge
from copulanet.pipeline.miic import MiicMethod

if TYPE_CHECKING:
    from distributed import Client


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

    def __init__(
        self,
        copula: str = "bernstein",
        alpha: float | None = None,
        degree: int | None = None,
        *,
        knowledge: Knowledge | None = None,
        n_jobs: int | None = None,
        client: "Client | None" = None,
        cache: str | PathLike[str] | None = None,
        random_state: int = 0,
    ) -> None:
        self.copula, self.alpha, self.degree = copula, alpha, degree
        self.knowledge, self.random_state = knowledge, random_state
        self.n_jobs, self.client, self.cache = n_jobs, client, cache

    def _method(self) -> MiicMethod:
        return MiicMethod(self.copula, self.alpha, self.degree)
