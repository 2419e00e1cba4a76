"""Where the estimators depart from scikit-learn's: in a notebook, and when cloned."""

from collections.abc import Callable
from typing import Self

from sklearn import get_config
from sklearn.base import BaseEstimator, clone

from copulanet.estimators.results import as_graph


class GraphEstimator(BaseEstimator):
    """Once fitted, it displays its graph in place of scikit-learn's diagram of its parameters."""

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        if not hasattr(self, "dag_") or get_config()["display"] != "diagram":
            return super()._repr_mimebundle_(**options)
        from copulanet.report.svg import for_notebook

        return {"text/plain": repr(self), **for_notebook(as_graph(self), repr(self))}

    @property
    def _repr_html_(self) -> Callable[[], str]:
        # This raises AttributeError if scikit-learn is set to display text, as it should here too.
        diagram = super()._repr_html_
        return (lambda: self._repr_mimebundle_()["text/html"]) if hasattr(self, "dag_") else diagram

    def __sklearn_clone__(self) -> Self:
        # The default deep-copies each parameter, and a client cannot be copied.
        own = self.get_params(deep=False).items()
        return type(self)(**{k: clone(v, safe=False) if k == "structure" else v for k, v in own})
