"""Showing a fitted estimator's graph in a notebook."""

from collections.abc import Callable

from sklearn import get_config
from sklearn.base import BaseEstimator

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
