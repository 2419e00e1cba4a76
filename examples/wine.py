"""The wine study of Lasserre (2022), section 8.6, on your copy of the Wine Quality table.

    python examples/wine.py winequality-red.csv out/wine

The table is by Cortez et al. (2009), in the UCI repository. The figures need the extra `plot`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import copulanet as cn

TARGET = "quality"


def draw_curves(curves: pd.DataFrame, chosen: float) -> Figure:
    figure = Figure((9, 3.2), layout="constrained")
    likelihood, arcs = figure.subplots(1, 2)
    likelihood.errorbar(curves["alpha"], curves["log_density"], curves["error"], marker=".")
    arcs.plot(curves["alpha"], curves["arcs"], marker=".")
    for axes, label in (likelihood, "held-out log density of a row"), (arcs, "arcs"):
        axes.axvline(chosen, color="grey", linestyle=":")
        axes.set(xlabel="alpha, in nats", ylabel=label)
    return figure


def tie_artefact(wine: pd.DataFrame) -> pd.DataFrame:
    """The information of each column with the target, and with a shuffled target."""
    shuffled = wine.assign(**{TARGET: np.random.default_rng(0).permutation(wine[TARGET])})
    tables = {
        "by row order": wine.rank(method="first"),
        "by row order, shuffled": shuffled.rank(method="first"),
        "copulanet": wine,
        "copulanet, shuffled": shuffled,
    }
    others = wine.columns.drop(TARGET)
    information = {
        label: [cn.mutual_information(table, name, TARGET) for name in others]
        for label, table in tables.items()
    }
    return pd.DataFrame(information, others)


def study(path: Path, folder: Path) -> None:
    wine = cn.read_table(path)
    if TARGET not in wine:
        raise cn.InputError(f'{path} has no column "{TARGET}".')
    print(f"Information with {TARGET}, in nats\n{tie_artefact(wine).round(3).to_string()}\n")
    choice = cn.choose_alpha(wine)
    learner = cn.MIIC(alpha=choice.alpha).fit(wine)
    blanket = learner.markov_blanket(TARGET)
    print(f"Alpha {choice.alpha:g}, by the {choice.rule}, gives {len(learner.edges_)} arcs.")
    print(f"Markov blanket of {TARGET}: {', '.join(map(str, blanket))}")

    model, shown = cn.CopulaBayesianNetwork(learner).fit(wine), [*blanket, TARGET]
    folder.mkdir(parents=True, exist_ok=True)
    draw_curves(choice.curves, choice.alpha).savefig(folder / "alpha.png")
    cn.plot_samples(wine, model, shown).savefig(folder / "pairs.png")
    cn.plot_graph(learner).figure.savefig(folder / "graph.png")
    print(f"Wrote alpha.png, pairs.png and graph.png in {folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    try:
        study(arguments.table, arguments.folder)
    except (cn.InputError, OSError) as error:
        parser.error(str(error))
