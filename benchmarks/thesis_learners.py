"""PC, CPC, CBIC and G-CMIIC on ALARM, beside causal-learn's PC with RCIT and with Fisher's z.

    python -m benchmarks.thesis_learners [FOLDER] [--cases NAME ...] [--rows N]

The cases are ALARM under each mechanism, and each NAME.csv or NAME.tsv in FOLDER that has a
NAME.truth.csv and no gaps. PC with RCIT takes about a minute on each. Times are CPU seconds
on one thread.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx
import pandas as pd

import copulanet as cn
from benchmarks.cases import Case, distance, given_cases
from benchmarks.peers import pc
from benchmarks.timing import show, timed
from copulanet.simulation.mechanisms import MECHANISMS

# Each learner, the test of its peer, and what it should reach on ALARM at 2,000 rows.
LEARNERS = {
    "PC": (cn.PC(n_jobs=1), "rcit", "mean SHD at most 6; 15 times faster, goal 50"),
    "CPC": (
        cn.PC("hellinger", n_jobs=1),
        "rcit",
        "SHD at most 23 on gaussian and 39 on dirichlet; 2 times faster, goal 10",
    ),
    "CBIC": (
        cn.TabuSearch("gaussian", n_jobs=1),
        "fisherz",
        "SHD at most 19 on gaussian and 30 on dirichlet; no slower",
    ),
    "G-CMIIC": (cn.MIIC("gaussian", alpha=0.01, n_jobs=1), "fisherz", "no slower"),
}
REPEAT_SECONDS = 1  # A quicker run is repeated, and its median time is taken.


def learn(name: str, frame: pd.DataFrame) -> nx.DiGraph:
    return LEARNERS[name][0].fit(frame).causal_graph_


def measure(learner: Callable[[pd.DataFrame], nx.DiGraph], case: Case) -> tuple[int, float]:
    frame, truth = case
    graph, seconds = timed(partial(learner, frame), REPEAT_SECONDS)
    return distance(graph, truth), seconds


def compare_on(cases: dict[str, Case], learners: list[str], with_targets: bool) -> None:
    peers: dict[tuple[str, str], tuple[int, float]] = {}
    for name in learners:
        _, test, target = LEARNERS[name]
        table = pd.DataFrame(columns=["SHD", "seconds", "peer SHD", "peer seconds"], dtype=float)
        for title, case in cases.items():
            if (test, title) not in peers:
                peers[test, title] = measure(partial(pc, test=test), case)
            table.loc[title] = [*measure(partial(learn, name), case), *peers[test, title]]
        table.loc["mean"] = table.mean()
        table["times faster"] = table["peer seconds"] / table["seconds"]
        heading = f"{name} beside PC with {test}." + f" Targets: {target}." * with_targets
        show(heading, table.reset_index(names="case").to_dict("records"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER")
    parser.add_argument("--cases", nargs="+", metavar="NAME", help="mechanisms and tables to keep")
    parser.add_argument("--learners", nargs="+", choices=LEARNERS, default=list(LEARNERS))
    parser.add_argument("--rows", type=int, default=2000, help="of ALARM; default 2000")
    options = parser.parse_args()
    if options.folder and not options.folder.is_dir():
        parser.error(f"{options.folder} is not a folder")
    truth = cn.cpdag(cn.alarm())
    generated = {name: (cn.simulate(cn.alarm(), options.rows, name), truth) for name in MECHANISMS}
    given = given_cases(options.folder)
    names = [*generated, *given]
    if unknown := [name for name in options.cases or () if name not in names]:
        parser.error(f"There is no case {unknown[0]}. Choose from {', '.join(names)}.")

    small = cn.simulate(cn.random_dag(5), 2000)
    for name in options.learners:  # Compiles the kernels, or loads them.
        learn(name, small)
    for title, cases in (f"ALARM, {options.rows:,} rows", generated), (options.folder, given):
        if kept := {name: case for name, case in cases.items() if name in (options.cases or names)}:
            print(f"{title}\n")
            compare_on(kept, options.learners, cases is generated and options.rows == 2000)


if __name__ == "__main__":
    main()
