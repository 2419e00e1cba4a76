"""The time of all-pairs information, and of whole commands on twenty thousand genes."""

import json
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_regression

import copulanet as cn
from benchmarks.commands import run_copulanet
from benchmarks.networks.genes import expression, regulatory_network
from benchmarks.timing import show, timed
from copulanet.graphs.metrics import compare_ranking
from copulanet.measures.pairwise.estimators import ESTIMATORS

PEER_TARGETS = 4  # Of the loop, which is too slow to run whole.


def information(_: Path | None) -> None:
    width, rows = 500, []
    for length in 100, 1000:
        table = expression(regulatory_network(width), length).to_numpy()
        peer = partial(mutual_info_regression, table[:, PEER_TARGETS:])
        seconds = np.mean([timed(partial(peer, y))[1] for y in table.T[:PEER_TARGETS]])
        peer_seconds = seconds / (width - PEER_TARGETS) * width * (width - 1) / 2
        rank = partial(cn.infer_network, table, "relevance", threshold=0, max_links=width**2)
        for estimator in ESTIMATORS:
            seconds = timed(partial(rank, estimator=estimator, n_jobs=1), 1)[1]
            rows.append(
                {"rows": length, "estimator": estimator, "seconds": seconds}
                | {"peer": round(peer_seconds), "times faster": round(peer_seconds / seconds)}
            )
    show("All pairs of 500 columns, against mutual_info_regression on each pair once", rows)


def scale(_: Path | None) -> None:
    truth, rows = regulatory_network(20_000, 1500), []
    with TemporaryDirectory() as folder:
        data, regulators = Path(folder, "genes.csv"), Path(folder, "regulators.txt")
        frame = expression(truth, 1000)
        np.savetxt(data, frame, "%.5f", ",", header=",".join(frame), comments="")
        regulators.write_text("\n".join(frame.columns[:1500]))
        del frame
        for method in "bayes", "clr":
            out = Path(folder, method)
            options = ["--method", method, "--regulators", regulators, "--threads", "1"]
            cpu_seconds, gigabytes = run_copulanet("network", data, "-o", out, *options)
            rows.append(
                {
                    "method": method,
                    "AUPR": compare_ranking(pd.read_csv(out / "ranking.csv"), truth).aupr,
                    "seconds": json.loads((out / "run.json").read_text())["seconds"],
                    "CPU seconds of the command": cpu_seconds,
                    "peak GB": gigabytes,
                }
            )
    show("20,000 genes, 1,500 regulators and 1,000 rows, on one thread", rows)
