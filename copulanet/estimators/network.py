"""Undirected and gene networks from Python."""

from os import PathLike
from warnings import warn

import pandas as pd

from copulanet.pipeline.network.inference import infer
from copulanet.pipeline.network.methods import choose_method
from copulanet.pipeline.venue import DaskClient, Venue
from copulanet.tables.columns import Data
from copulanet.tables.expression import prepare
from copulanet.tables.regulators import Regulators


def infer_network(
    data: Data,
    method: str = "bayes",
    regulators: Regulators | None = None,
    *,
    edges: bool = False,
    max_links: int = 100_000,
    n_jobs: int | None = None,
    client: DaskClient | None = None,
    cache: str | PathLike[str] | None = None,
    random_state: int = 0,
    **settings: object,
) -> pd.DataFrame:
    """Rank the links between the columns of a table, strongest first. They are not causal.

    Parameters
    ----------
    data
        A data frame, an array, a sparse matrix or an AnnData, with a column for each gene.
    method
        bayes, relevance, aracne, clr, pairwise, precision, glasso, lasso, blanket, genie3, tigress.
    regulators
        The columns that a link may start from, or a file of their names. By default, all.
    edges
        Whether to give the graph after the method's threshold, a row for each pair, instead.
    max_links
        The most links to rank.
    n_jobs, client, cache, random_state
        As for the structure learners.
    **settings
        Those of the method, such as `estimator`, `penalty`, `trees`, `target` or `threshold`.

    Returns
    -------
    The columns `source`, `target` and `weight`, and for `edges` also `kind`. Its `attrs` hold the
    `notes`, the `threshold`, and any `penalty` or `shrinkage`.

    Examples
    --------
    >>> import networkx as nx
    >>> from copulanet import simulate
    >>> frame = simulate(nx.DiGraph(["ab", "bc"]), rows=1000)
    >>> found = infer_network(frame, "pairwise", edges=True)
    >>> sorted(map(sorted, zip(found.source, found.target)))
    [['a', 'b'], ['b', 'c']]
    """
    chosen = choose_method(method, settings)
    expression = prepare(data, regulators, random_state or 0, chosen.needs_values)
    for warning in expression.warnings:
        warn(warning, stacklevel=2)
    network = infer(expression, chosen, max_links, Venue(n_jobs, client, cache))
    table = network.edges if edges else network.ranking
    table.attrs.update(network.chosen, notes=list(network.notes))
    return table
