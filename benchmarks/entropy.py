"""The Bernstein copula's entropy against OpenTURNS, and its memory at a million rows.

    python -m benchmarks.entropy

Both start from the same array of raw values and use the MISE order, so ranking is timed too.
"""

import tracemalloc
from functools import partial

import networkx as nx
import numpy as np
import openturns as ot

import copulanet as cn
from benchmarks.timing import show, timed
from copulanet.copulas.margins import mise_degree
from copulanet.measures.entropy import BernsteinEntropy
from copulanet.tables.columns import rank_table

ROWS = 10_000
MANY_ROWS = 1_000_000
TARGETS = {2: 2000, 3: 300, 4: 100, 5: 50, 6: 25}


def openturns_copula(ranks: ot.Sample, degree: int) -> ot.EmpiricalBernsteinCopula:
    """Left to itself, OpenTURNS puts rank r at (r + 1) / m, which can be on a cell's edge.

    Rounding then tips it into the next cell: at 1,000 rows and K = 10, cells get 99 to 101 ranks,
    and the entropy moves by about 1e-4. At (r + 1/2) / m every rank is in the cell that is meant.
    """
    return ot.EmpiricalBernsteinCopula((ranks + 0.5) / float(ranks.getSize()), degree, True)


def openturns_entropy(values: np.ndarray, degree: int) -> float:
    """The entropy as the thesis's code computes it, on one thread."""
    ot.TBB.SetThreadsNumber(1)
    ranks = ot.Sample(values).rank()
    u = (ranks + 1.0) / (len(values) + 2.0)
    return -openturns_copula(ranks, degree).computeLogPDF(u).computeMean()[0]


def chain(width: int, rows: int) -> np.ndarray:
    return cn.simulate(nx.path_graph(width, nx.DiGraph), rows).to_numpy().copy()


def speed(width: int) -> dict[str, object]:
    values, degree = chain(width, ROWS), mise_degree(ROWS, width)
    ours, seconds = timed(partial(cn.copula_entropy, values), 0.5)
    table, request = rank_table(values), np.array([[degree, *range(width)]])
    _, from_ranks = timed(partial(BernsteinEntropy().compute, table, request), 0.5)
    theirs, peer_seconds = timed(partial(openturns_entropy, values, degree), 2)
    return {
        "columns": width,
        "K": degree,
        "ms": 1000 * seconds,
        "OpenTURNS ms": round(1000 * peer_seconds),
        "times faster": round(peer_seconds / seconds),
        "once ranked": round(peer_seconds / from_ranks),  # What a learner pays for each entropy.
        "target": TARGETS[width],
        "difference": abs(ours - theirs),
    }


def memory(width: int) -> dict[str, object]:
    """numba allocates through Python, so `tracemalloc` sees the kernels' arrays too."""
    values = chain(width, MANY_ROWS)
    tracemalloc.start()
    _, seconds = timed(partial(cn.copula_entropy, values))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"columns": width, "seconds": seconds, "peak MB": peak / 1e6, "input MB": 8 * width}


def main() -> None:
    cn.copula_entropy(chain(2, 100))  # Compiles the kernels, or loads them.
    show(
        f"{ROWS:,} rows. The values differ where K does not divide that, as ranks straddle cells.",
        [speed(width) for width in TARGETS],
    )
    show(f"{MANY_ROWS:,} rows", [memory(width) for width in (2, 3, 4)])


if __name__ == "__main__":
    main()
