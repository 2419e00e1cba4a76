"""The fitted network beside a vine copula, on generated tables."""

from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import ndtr

import copulanet as cn
from benchmarks.cases import generated
from benchmarks.commands import run_copulanet
from benchmarks.timing import show, timed
from copulanet.model.scores import normal_log_mass

MECHANISMS = "linear", "student", "nonlinear", "interaction"
ROWS = 100_000


def halves(mechanism: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    frame, _ = generated(cn.alarm(), 2000, mechanism, seed=7)
    return frame[:1000], frame[1000:]


def marginals(model: cn.CopulaBayesianNetwork, frame: pd.DataFrame) -> tuple[np.ndarray, float]:
    """The rows on the scale of the model's marginals, and those marginals' mean log density."""
    encoded = [
        each.column.marginal.encode(frame[each.column.name].to_numpy())
        for each in model.network_.variables
    ]
    log_density = sum((normal_log_mass(cells) + slopes).mean() for cells, slopes in encoded)
    return np.transpose([ndtr(cells.centres()) for cells, _ in encoded]), log_density


def density(_: Path | None) -> None:
    import pyvinecopulib as pv

    pairs, results = [pv.families.indep, pv.families.gaussian, pv.families.tll], []
    for criterion, mechanism in product(("aic", "bic"), MECHANISMS):
        controls = pv.FitControlsVinecop(family_set=pairs, selection_criterion=criterion)
        train, test = halves(mechanism)
        model, fitting = timed(partial(cn.CopulaBayesianNetwork(n_jobs=1).fit, train))
        vine, vine_fitting = timed(
            partial(pv.Vinecop.from_data, marginals(model, train)[0], controls)
        )
        rows, sampling = timed(partial(model.sample, ROWS), 1)
        drawn, vine_sampling = timed(partial(vine.sample, ROWS))
        scoring, vine_scoring = (
            timed(partial(model.score, rows), 1),
            timed(partial(vine.pdf, drawn)),
        )
        u, own = marginals(model, test)
        results.append(
            {
                "mechanism": mechanism,
                "vine by": criterion,
                "nats": f"{model.score(test) - own:.2f}",
                "vine's": f"{np.log(vine.pdf(u)).mean():.2f}",
                "marginals'": own,
                "fit s": fitting,
                "/ vine's": fitting / vine_fitting,
                "sample s": sampling,
                "/ vine's ": sampling / vine_sampling,
                "score s": scoring[1],
                "/ vine's  ": scoring[1] / vine_scoring[1],
            }
        )
    show("Held-out log copula density of a row, and times on one thread", results)


def laws(_: Path | None) -> None:
    results = []
    for mechanism in MECHANISMS:
        (train, test), row = halves(mechanism), {"mechanism": mechanism}
        for copula in "auto", "neural", "gaussian", "student", "bernstein":
            model = cn.CopulaBayesianNetwork(cn.alarm(), copula).fit(train)
            row[copula] = f"{model.score(test):.2f}"
        results.append(row)
    show("Held-out log density of a row, on the true graph", results)


def streaming(_: Path | None) -> None:
    results = []
    with TemporaryDirectory() as folder:
        cn.CopulaBayesianNetwork().fit(halves("nonlinear")[0]).save(model := Path(folder, "model"))
        for rows in 100_000, 1_000_000:
            seconds, peak = run_copulanet("sample", model, "-n", rows, "-o", Path(folder, "x.csv"))
            results.append({"rows": rows, "CPU seconds": seconds, "peak GB": peak})
    show("The whole command `sample`, 37 columns", results)
