"""Learn which variables of a table drive which, without assuming linear or Gaussian data.

Names are imported on first use, so importing the package costs nothing and starts nothing.
"""

from importlib import import_module

__version__ = "0.1.0"

_MODULES = {
    "copulas.concordance": ["kendall_tau", "spearman_rho", "tail_dependence"],
    "copulas.dirichlet": ["DirichletCopula"],
    "copulas.elliptical": ["GaussianCopula", "StudentCopula"],
    "copulas.empirical": ["BernsteinCopula"],
    "graphs.edge_lists": ["read_edges"],
    "graphs.equivalence": ["cpdag", "extend_to_dag"],
    "graphs.knowledge": ["Knowledge"],
    "graphs.knowledge_files": ["read_knowledge"],
    "graphs.metrics": ["compare"],
    "graphs.pdag": ["markov_blanket", "moral_graph", "v_structures"],
    "simulation.networks": ["alarm", "random_dag"],
    "simulation.sampling": ["simulate"],
    "errors": ["AnswerWarning", "InputError"],
    "estimators.alpha": ["choose_alpha"],
    "estimators.independence": ["independence_test"],
    "estimators.learners": ["MIIC", "OrderSearch", "PC", "TabuSearch"],
    "estimators.model": ["CopulaBayesianNetwork", "load"],
    "estimators.network": ["infer_network"],
    "estimators.plots": ["plot_copula", "plot_graph", "plot_samples"],
    "estimators.questions": ["copula_entropy", "mutual_information", "three_point_information"],
    "measures.independence": ["FDivergence"],
    "interop.dowhy": ["to_dowhy"],
    "interop.export": ["write_graph"],
    "estimators.results": ["read_graph"],
    "tables.reading": ["read_table"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
