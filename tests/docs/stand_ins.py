"""Small generated files, under the names that the manual's examples read."""

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn


def write_stand_ins(folder):
    wine = _wine(300)
    wine.to_csv(folder / "wine.csv", index=False)
    wine.to_csv(folder / "winequality-red.csv", index=False, sep=";")
    wine.head(20).mask(np.eye(20, wine.shape[1], dtype=bool)).to_csv(
        folder / "other.csv", index=False
    )
    trial = wine.assign(dose=2 * wine["alcohol"]).drop(columns="alcohol")
    trial.to_csv(folder / "data.csv", index=False)

    network = cn.random_dag(12)
    for name in "genes.tsv", "expression.tsv":
        cn.simulate(network, 100).to_csv(folder / name, index=False, sep="\t")
    nx.to_pandas_edgelist(network).to_csv(folder / "truth.csv", index=False)
    (folder / "factors.txt").write_text("\n".join(filter(network.out_degree, network)))

    survey = pd.DataFrame({"region": [1, 2, 3] * 10, "size": list("SMLLM") * 6})
    survey.to_csv(folder / "survey.csv", index=False)


def _wine(rows):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, rows))
    return pd.DataFrame(
        {
            "alcohol": (11 + a).round(1),
            "pH": (3.3 + b / 7).round(2),
            "density": (0.997 + (c - a) / 1000).round(4),
            "quality": (5.8 + 0.7 * a - 0.4 * b + d / 2).round().clip(3, 8).astype(int),
        }
    )
