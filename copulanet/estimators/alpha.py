"""Choosing MIIC's alpha from the data."""

from collections.abc import Sequence

from copulanet.pipeline import alpha
from copulanet.pipeline.venue import DaskClient, Venue
from copulanet.tables.columns import Data
from copulanet.tables.screening import screen


def choose_alpha(
    data: Data,
    alphas: Sequence[float] = alpha.ALPHAS,
    folds: int = alpha.FOLDS,
    *,
    n_jobs: int | None = None,
    client: DaskClient | None = None,
    random_state: int = 0,
) -> alpha.AlphaChoice:
    """Choose the constant correction of `MIIC` by cross-validation (Lasserre 2022, section 8.6.2).

    The choice is the alpha whose graph, with Bernstein copulas, makes held-out rows likeliest. If
    that is the smallest one tried, it is where the number of arcs starts its longest plateau.
    Copies of a row share a fold.

    Returns
    -------
    An object with `alpha`, the `rule` that chose it, and the `curves` as a data frame.
    """
    return alpha.choose_alpha(screen(data, random_state), alphas, folds, Venue(n_jobs, client))
