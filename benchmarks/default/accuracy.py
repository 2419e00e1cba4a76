"""Structural errors and time, beside the peers. Times are CPU seconds on one thread."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import copulanet as cn
from benchmarks import peers
from benchmarks.cases import Case, dense_dag, distance, generated, given_cases
from benchmarks.default.unseen import UNSEEN, unseen_case
from benchmarks.timing import show, timed
from copulanet.simulation.mechanisms import MECHANISMS

SEEDS = range(3)
PEERS = {"PC": peers.pc, "FLOP": peers.flop, "MIIC": peers.discrete_miic}

Learner = Callable[[pd.DataFrame], nx.DiGraph]


def default(frame: pd.DataFrame, **options: object) -> nx.DiGraph:
    return cn.OrderSearch(n_jobs=1, **options).fit(frame).causal_graph_


def measure(learner: Learner, cases: Sequence[Case]) -> tuple[float, float]:
    """The mean SHD, and the mean time."""
    runs = [(truth, *timed(partial(learner, frame))) for frame, truth in cases]
    return tuple(np.mean([(distance(graph, truth), time) for truth, graph, time in runs], axis=0))


def beside_peers(title: str, cases: Sequence[Case]) -> dict[str, object]:
    shd, seconds = measure(default, cases)
    theirs = {name: measure(peer, cases) for name, peer in PEERS.items()}
    return {
        "cases": title,
        "SHD": shd,
        **{name: result[0] for name, result in theirs.items()},
        "seconds": seconds,
        **{f"over {name}'s": seconds / result[1] for name, result in theirs.items()},
    }


def alarm_cases(rows: int, mechanisms: Sequence[str] = tuple(MECHANISMS)) -> list[Case]:
    return [generated(cn.alarm(), rows, *each) for each in product(mechanisms, SEEDS)]


def grid(folder: Path | None) -> None:
    groups = {f"ALARM, {rows:,} rows": alarm_cases(rows) for rows in (500, 2000, 10_000)}
    groups["dense, 50 nodes"] = [
        generated(dense_dag(50, seed), 2000, mechanism, seed)
        for mechanism, seed in product(("linear", "nonlinear"), SEEDS)
    ]
    groups |= {name: [case] for name, case in given_cases(folder).items()}
    show("Mean SHD and time", [beside_peers(*group) for group in groups.items()])


def linear(_: Path | None) -> None:
    cases = alarm_cases(2000, ["linear", "gaussian"])
    learners = {"gaussian score": partial(default, score="gaussian"), "FLOP": peers.flop}
    results = {name: measure(learner, cases) for name, learner in learners.items()}
    rows = [{"learner": name, "SHD": shd, "seconds": s} for name, (shd, s) in results.items()]
    show("ALARM, 2,000 rows, linear data", rows)


def unseen(_: Path | None) -> None:
    rows = [beside_peers(name, [unseen_case(name, 2000, s) for s in SEEDS]) for name in UNSEEN]
    show("Mechanisms kept aside, 30 nodes, 2,000 rows", rows)


def more_rows(_: Path | None) -> None:
    makers = {name: partial(unseen_case, name) for name in UNSEEN}
    makers |= {m: lambda rows, seed, m=m: generated(cn.alarm(), rows, m, seed) for m in MECHANISMS}
    rows = [
        {"mechanism": name}
        | {f"{m:,}": measure(default, [make(m, seed) for seed in SEEDS])[0] for m in (2000, 50_000)}
        for name, make in makers.items()
    ]
    show("Mean SHD by the number of rows", rows)


def gaps(_: Path | None) -> None:
    rng, whole = np.random.default_rng(0), alarm_cases(2000)
    holed = [(frame.mask(rng.random(frame.shape) < 0.1), truth) for frame, truth in whole]
    row = {"complete": measure(default, whole)[0], "10% empty": measure(default, holed)[0]}
    show("ALARM, 2,000 rows: mean SHD", [row])


def independent(_: Path | None) -> None:
    def edges(rows: int, seed: int) -> int:
        return len(nx.Graph(default(np.random.default_rng(seed).random((rows, 50)))).edges)

    sizes = 100, 500, 5000, 50_000
    row = {f"{rows:,} rows": np.mean([edges(rows, seed) for seed in range(20)]) for rows in sizes}
    show("Mean number of edges among 50 independent columns", [row])


def confidence(_: Path | None) -> None:
    found = []
    for seed, mechanism in enumerate(MECHANISMS):
        frame, truth = generated(cn.alarm(), 300, mechanism, seed)
        for learner in cn.OrderSearch, cn.MIIC:
            for a, b, kind, _s, *shares in learner(bootstrap=20).fit(frame).edges_.to_numpy():
                there = truth.has_edge(a, b), truth.has_edge(b, a)
                found.append((learner.__name__, "presence", shares[0], any(there)))
                if any(there):
                    alike = there == (True, kind == "undirected")
                    found.append((learner.__name__, "direction", shares[1], alike))
    edges = pd.DataFrame(found, columns=["learner", "of", "confidence", "right"])
    band = pd.cut(edges["confidence"], [-0.01, 0.5, 0.8, 0.95, 1]).rename("band")
    table = edges.groupby(["learner", "of", band], observed=True).agg(
        edges=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean")
    )
    show("ALARM, 300 rows, 20 resamples", table.reset_index().to_dict("records"))
