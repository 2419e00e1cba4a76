"""The wine study of Lasserre (2022), section 8.6, on your copy of the Wine Quality table.

    python examples/wine.py winequality-red.csv out/wine

The table is by Cortez et al. (2009), in the UCI repository. The figures need the extra `plot`.
"""

import argparse
from itertools import combinations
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


def draw_pairs(real: pd.DataFrame, sampled: pd.DataFrame) -> Figure:
    """Real rows below the diagonal, and sampled ones above it."""
    width, rng = real.shape[1], np.random.default_rng(0)
    figure = Figure((1.6 * width + 1, 1.6 * width + 1), layout="constrained")
    grid = figure.subplots(width, width, squeeze=False)
    for j, name in enumerate(real):
        bins = np.histogram_bin_edges(real[name], 30)
        for rows, colour, label in (real, "C0", "real"), (sampled, "C1", "sampled"):
            grid[j, j].hist(rows[name], bins, histtype="step", color=colour, label=label)
        grid[-1, j].set_xlabel(name, fontsize=8, parse_math=False)
        grid[j, 0].set_ylabel(name, fontsize=8, parse_math=False)
    for rows, colour, flip in (real, "C0", -1), (sampled, "C1", 1):
        shaken = rows.assign(**{TARGET: rows[TARGET] + rng.uniform(-0.3, 0.3, len(rows))})
        for pair in combinations(range(width), 2):
            y, x = real.columns[list(pair[::flip])]
            axes = grid[pair[::flip]]
            axes.scatter(shaken[x], shaken[y], 2, colour, alpha=0.3, linewidths=0)
            axes.update_datalim([real[[x, y]].min(), real[[x, y]].max()])
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[])
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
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
    draw_pairs(wine[shown], model.sample(len(wine))[shown]).savefig(folder / "pairs.png")
    print(f"Wrote alpha.png and pairs.png in {folder}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    try:
        study(arguments.table, arguments.folder)
    except (cn.InputError, OSError) as error:
        parser.error(str(error))
