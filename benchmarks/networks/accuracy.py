"""AUPR of the network methods, with GENIE3 as a plain scikit-learn loop for a peer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

import copulanet as cn
from benchmarks.cases import Case
from benchmarks.networks.genes import expression, regulatory_network
from benchmarks.timing import show, timed
from copulanet.graphs.metrics import compare_ranking
from copulanet.pipeline.network.methods import METHODS

SEEDS = range(100, 103)  # The default was developed on others.

Ranker = Callable[[pd.DataFrame], pd.DataFrame]


def forest_loop(frame: pd.DataFrame, trees: int) -> pd.DataFrame:
    """GENIE3 as its paper gives it."""
    rankings = []
    for target in frame:
        x, y = frame.drop(columns=target), frame[target] / frame[target].std(ddof=0)
        forest = RandomForestRegressor(trees, max_features="sqrt", random_state=0)
        fitted = forest.fit(x.to_numpy(), y)
        weights = np.mean([tree.tree_.compute_feature_importances(False) for tree in fitted], 0)
        rankings.append(pd.DataFrame({"source": x.columns, "target": target, "weight": weights}))
    return pd.concat(rankings)


def ours(method: str) -> Ranker:
    return partial(cn.infer_network, method=method, n_jobs=1)


def gene_case(seed: int, rows: int, hubs: bool = True, zeros: float = 0.0) -> Case:
    truth = regulatory_network(100, hubs=hubs, random_state=seed)
    return expression(truth, rows, zeros, seed), truth


def dream_cases(folder: Path | None) -> dict[str, Case]:
    """The tables in the folder or, if there are none, two simulated ones of their size."""
    truths = sorted(folder.glob("dream*.truth.csv")) if folder else []
    names = [truth.name.removesuffix(".truth.csv") for truth in truths]
    return {
        name: (cn.read_table(truth.with_name(f"{name}.tsv")), cn.read_edges(truth))
        for name, truth in zip(names, truths, strict=True)
    } or {f"simulated {seed}": gene_case(seed, 100) for seed in SEEDS[:2]}


def measure(rank: Ranker, cases: dict[str, Case]) -> dict[str, float]:
    runs = [timed(partial(rank, frame), 1) for frame, _ in cases.values()]
    truths: list[nx.DiGraph] = [truth for _, truth in cases.values()]
    areas = [compare_ranking(run[0], truth) for run, truth in zip(runs, truths, strict=True)]
    return {
        **{name: each.aupr for name, each in zip(cases, areas, strict=True)},
        "mean AUPR": np.mean([each.aupr for each in areas]),
        "mean AUROC": np.mean([each.auroc for each in areas]),
        "seconds": np.mean([seconds for _, seconds in runs]),
    }


def genie3(folder: Path | None) -> None:
    rankers = {
        "scikit-learn loop": partial(forest_loop, trees=1000),
        "genie3": ours("genie3"),
        "bayes": ours("bayes"),
    }
    rows = [
        {"method": name, **measure(rank, dream_cases(folder))} for name, rank in rankers.items()
    ]
    ratios = [{**row, "genie3's time over it": rows[1]["seconds"] / row["seconds"]} for row in rows]
    show("The default, and GENIE3 with 1,000 trees", ratios)


def methods(folder: Path | None) -> None:
    names = [name for name in METHODS if name not in ("genie3", "pairwise")]  # It needs more rows.
    cases = dream_cases(folder)
    show("The other methods", [{"method": name, **measure(ours(name), cases)} for name in names])


def simulated(_: Path | None) -> None:
    kinds = {
        "hubs, 100 rows": partial(gene_case, rows=100),
        "no hubs, 100 rows": partial(gene_case, rows=100, hubs=False),
        "hubs, 1,000 rows": partial(gene_case, rows=1000),
        "no hubs, 1,000 rows": partial(gene_case, rows=1000, hubs=False),
        "hubs, 1,000 rows, 90% zeros": partial(gene_case, rows=1000, zeros=0.9),
        "no hubs, 1,000 rows, 90% zeros": partial(gene_case, rows=1000, hubs=False, zeros=0.9),
    }
    rankers = {
        "bayes": ours("bayes"),
        "clr": ours("clr"),
        "GENIE3": partial(forest_loop, trees=100),
    }
    rows = []
    for kind, make in kinds.items():
        seeds = SEEDS if make.keywords["rows"] == 100 else SEEDS[:1]  # The peer is slow.
        cases = {str(seed): make(seed) for seed in seeds}
        areas = {name: measure(rank, cases)["mean AUPR"] for name, rank in rankers.items()}
        rows.append({"network": kind, **areas})
    show("Mean AUPR on 100 simulated genes. GENIE3 is the loop, with 100 trees.", rows)


def independent(_: Path | None) -> None:
    rng = np.random.default_rng(0)
    full = rng.random((50, 300, 30))
    kinds = {"continuous": full, "90% zeros": full * (rng.random(full.shape) < 0.1)}
    rows = [
        {"method": name}
        | {
            kind: np.mean([len(ours(name)(table, edges=True)) > 0 for table in tables])
            for kind, tables in kinds.items()
        }
        for name in METHODS
        if name not in ("genie3", "tigress")
    ]
    show("Share of 50 tables of independent columns (300 rows, 30 columns) with any edge", rows)
