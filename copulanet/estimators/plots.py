"""Plots in Matplotlib, which the extra `plot` installs."""

from __future__ import annotations  # Or `inspect.signature` would look up what is not imported.

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import pandas as pd
from sklearn.utils.validation import check_is_fitted

from copulanet.errors import InputError, check_name
from copulanet.estimators.display import GraphEstimator
from copulanet.estimators.model import CopulaBayesianNetwork
from copulanet.estimators.results import Result, as_graph
from copulanet.tables.columns import Data, as_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_COLUMNS = 16
MOST_DRAWS = 10_000


def plot_graph(graph: Result, ax: Axes | None = None) -> Axes:
    """Draw a graph as the report does. It is anything that `write_graph` takes.

    An edge that runs both ways is undirected, and dashed. Without `ax`, a figure is made to fit.
    """
    from copulanet.report.drawing import draw
    from copulanet.report.figures import paint_graph

    if isinstance(graph, GraphEstimator):
        check_is_fitted(graph)
    return paint_graph(draw(as_graph(graph)), ax)


def plot_copula(
    data: Data, x: Hashable, y: Hashable, degree: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the ranks of two columns over the density of their Bernstein copula.

    Independent columns have a density of 1 throughout. `degree` is by default the MISE rule's.
    """
    from copulanet.report.figures import paint_copula

    if x == y:
        raise InputError(f'A copula joins two columns, and both are "{x}". Name another.')
    frame = as_frame(data)
    return paint_copula(frame[_known([x, y], frame)], degree, ax)


def plot_samples(
    real: Data, sampled: Data | CopulaBayesianNetwork, columns: Iterable[Hashable] | None = None
) -> Figure:
    """Draw each pair of columns: real rows below the diagonal, sampled ones above, margins on it.

    `sampled` is a table, or a fitted model to draw one from. By default, all the columns that
    both tables fill are shown.
    """
    from copulanet.report.figures import paint_samples

    real = as_frame(real)
    if isinstance(sampled, CopulaBayesianNetwork):
        sampled = sampled.sample(min(len(real), MOST_DRAWS))
    sampled = as_frame(sampled)
    if columns is None:
        columns = [name for name, cells in sampled.items() if name in real and cells.count()]
    names = _known(_known([columns] if isinstance(columns, str) else columns, real), sampled)
    if not 1 <= len(names) <= MOST_COLUMNS:
        raise InputError(
            f"From 1 to {MOST_COLUMNS} columns of both tables can be plotted, not {len(names):,}. "
            "Choose them with columns=[...]."
        )
    return paint_samples(real, sampled, names)


def _known(names: Iterable[Hashable], frame: pd.DataFrame) -> list[Hashable]:
    names = list(names)
    for name in names:
        check_name("column", name, frame.columns)
    return names
