"""Other libraries' learners, each from a table to a CPDAG. Each imports its library when called."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy.special import ndtri

from copulanet.arrays import Bools, Floats


def pc(frame: pd.DataFrame, test: str = "fisherz") -> nx.DiGraph:
    """causal-learn's PC on normal scores, at the significance that is copulanet's default."""
    from causallearn.search.ConstraintBased.PC import pc

    np.random.seed(0)  # noqa: NPY002  (RCIT draws its features from the global generator.)
    marks = pc(_normal_scores(frame), 0.01, test, show_progress=False).G.graph
    # -1 is a tail at the row's end. An edge with two heads counts as undirected.
    return _graph((marks == -1) | ((marks == 1) & (marks.T == 1)), frame)


def flop(frame: pd.DataFrame) -> nx.DiGraph:
    """FLOP on normal scores, with penalty 2 and 50 restarts."""
    import flopsearch

    return _graph(flopsearch.flop(_normal_scores(frame), 2.0, restarts=50) > 0, frame)


def discrete_miic(frame: pd.DataFrame) -> nx.DiGraph:
    """pyAgrum's MIIC with the NML correction, on five quantile bins."""
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    ranks = _numbers(frame).rank(pct=True)
    bins = ranks.apply(lambda c: np.ceil(5 * c) if c.nunique() > 5 else c)
    learner = pyagrum.BNLearner(bins.astype(str).map("v{}".format))
    learner.useMIIC()
    learner.useNMLCorrection()
    found, name = learner.learnPDAG(), learner.nameFromId
    arcs = [*found.arcs(), *found.edges(), *(edge[::-1] for edge in found.edges())]
    return nx.DiGraph([(name(a), name(b)) for a, b in arcs])


def _numbers(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.apply(lambda c: c.cat.codes if c.dtype == "category" else c)


def _normal_scores(frame: pd.DataFrame) -> Floats:
    return ndtri((_numbers(frame).rank().to_numpy() - 0.5) / len(frame))


def _graph(arcs: Bools, frame: pd.DataFrame) -> nx.DiGraph:
    return nx.from_pandas_adjacency(pd.DataFrame(arcs, frame.columns, frame.columns), nx.DiGraph)
