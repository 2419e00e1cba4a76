"""Size, power and time of the conditional independence tests, and of their peers.

    python -m benchmarks.independence [--tests T ...] [--rows N ...] [--draws N] [--time-only]

A cell is one mechanism with one number of conditioning variables. Every test sees the same draws.
Times are process CPU time on one thread, from a data frame (for a peer, an array) to a p-value.
"""

import argparse
import time
import zlib
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from copulanet import independence_test
from copulanet.measures.independence import TESTS

LEVEL = 0.05
GIVEN = range(4)


def total(terms: np.ndarray) -> np.ndarray:
    """The sum of a term per conditioning variable, at a scale that their number does not change."""
    return terms.sum(axis=0) / np.sqrt(max(len(terms), 1))


def levels(values: np.ndarray, count: int) -> np.ndarray:
    return np.floor((rankdata(values) - 1) * count / len(values))


def zeros(values: np.ndarray, share: float) -> np.ndarray:
    return np.maximum(values - np.quantile(values, share, axis=-1, keepdims=True), 0)


def correlated(z: np.ndarray) -> np.ndarray:
    return np.concatenate([z[:1], 0.8 * z[:1] + 0.6 * z[1:]])


def additive(z, a, b, x=lambda z: z, y=lambda z: z, noise=1.0):
    return total(x(z)) + noise * a, total(y(z)) + noise * b, z


def spread(z, a, b, mean=0.0):
    scale = np.exp(0.5 * total(z))
    return mean * total(np.tanh(z)) + scale * a, mean * total(np.abs(z)) + scale * b, z


def interaction(z, a, b):
    signal = total(z * np.roll(z, 1, axis=0))
    return signal + a, signal + b, z


def observed(question, x, y):
    return x(question[0]), y(question[1]), question[2]


# Each turns independent normal conditioning variables z and two noises into (X, Y, Z).
MECHANISMS: dict[str, Callable] = {
    "linear": additive,
    "strong": lambda z, a, b: additive(correlated(z), a, b, noise=0.5),
    "square": lambda z, a, b: additive(z, a, b, np.square, np.abs),
    "wave": lambda z, a, b: additive(z, a, b, *[lambda z: np.sin(2 * z)] * 2, noise=0.7),
    "product": interaction,
    "spread": spread,
    "mean and spread": lambda z, a, b: spread(z, a, b, mean=1.0),
    "heavy tails": lambda z, a, b: additive(z, np.sinh(1.5 * a), np.sinh(1.5 * b), np.tanh),
    "rounded": lambda z, a, b: observed(additive(z.round(1), a, b, np.tanh), np.round, np.round),
    "five levels": lambda z, a, b: observed(
        additive(z.round().clip(-2, 2), a, b, np.abs, np.square), *[lambda v: levels(v, 5)] * 2
    ),
    "binary": lambda z, a, b: observed(additive(z, a, b), np.sign, np.sign),
    "zeros in X, Y": lambda z, a, b: observed(spread(z, a, b, 1.0), *[lambda v: zeros(v, 0.7)] * 2),
    "zeros in Z": lambda z, a, b: additive(3 * zeros(z, 0.9), a, b),
}

# Each makes the second noise depend on the first, at a strength s. They pair with these mechanisms.
LINKS: dict[str, Callable] = {
    "linear": lambda a, b, s: b + s * a,
    "square": lambda a, b, s: b + s * (a * a - 1) / np.sqrt(2),
    "wave": lambda a, b, s: b + 1.5 * s * np.sin(2 * a),
    "scale": lambda a, b, s: b * np.exp(s * a),
}
LINKED = ("linear", "wave", "mean and spread", "rounded")


def draw(mechanism: str, link: str | None, given: int, rows: int, number: int) -> np.ndarray:
    """Columns X, Y and Z. A link weakens with the rows, so that power stays informative."""
    rng = np.random.default_rng([zlib.crc32(f"{mechanism}{link}".encode()), given, rows, number])
    a, b, *z = rng.standard_normal((2 + given, rows))
    if link:
        b = LINKS[link](a, b, 3.5 / np.sqrt(rows))
    return np.vstack(MECHANISMS[mechanism](np.reshape(z, (given, rows)), a, b)).T


def causal_learn(method: str) -> Callable:
    from causallearn.utils.cit import CIT

    return lambda data: CIT(data, method)(0, 1, list(range(2, data.shape[1])))


def tigramite() -> Callable:
    from tigramite.independence_tests.cmiknn import CMIknn

    def run(data: np.ndarray) -> float:
        given = data[:, 2:] if data.shape[1] > 2 else None
        test = CMIknn(workers=1, sig_blocklength=1)  # The rows are not a time series.
        return test.run_test_raw(data[:, :1], data[:, 1:2], given)[1]

    return run


PEERS = {
    "causal-learn-rcit": lambda: causal_learn("rcit"),
    "causal-learn-kci": lambda: causal_learn("kci"),
    "tigramite-cmiknn": tigramite,
}


def runner(test: str) -> tuple[Callable, Callable]:
    """How to prepare a draw, which is not timed, and how to test it. Peers get normal scores."""
    if test in PEERS:
        return lambda data: ndtri((rankdata(data, axis=0) - 0.5) / len(data)), PEERS[test]()
    return (
        pd.DataFrame,
        lambda frame: independence_test(frame, 0, 1, range(2, frame.shape[1]), test).p_value,
    )


def measure(test: str, rows: int, cells: list[tuple], draws: int) -> pd.DataFrame:
    """For each cell, the share of draws rejected at two levels, and the mean time."""
    prepare, run = runner(test)
    for given in (0, 1):  # Compile, outside the clock.
        run(prepare(draw("linear", None, given, 100, 0)))
    records = []
    for cell in cells:
        p_values, seconds = np.empty(draws), 0.0
        for number in range(draws):
            data, start = prepare(draw(*cell, rows, number)), time.process_time()
            p_values[number] = run(data)
            seconds += time.process_time() - start
        shares = (p_values < LEVEL).mean(), (p_values < 0.01).mean()
        records.append((*cell, *shares, 1000 * seconds / draws))
    return pd.DataFrame(records, columns=["mechanism", "link", "given", "rejected", "strict", "ms"])


def listed(times: pd.Series) -> str:
    return " / ".join(f"{each:.1f}" if each < 100 else f"{each:,.0f}" for each in times)


def table_row(test: str, rows: int, draws: int, nulls: pd.DataFrame, links: pd.DataFrame) -> str:
    worst, ms = nulls.loc[nulls.rejected.idxmax()], nulls.groupby("given").ms.mean()
    entries = [
        f"`{test}`",
        f"{rows:,}",
        draws,
        f"{nulls.rejected.mean():.1%}",
        f"{nulls.strict.mean():.1%}",
        f"{nulls.rejected.between(0.02, 0.09).sum()}",
        f"{(nulls.rejected >= 0.1).sum()}",
        f"{worst.rejected:.1%} ({worst.mechanism}, {worst.given})",
        f"{links.rejected.mean():.2f}",
        listed(ms),
    ]
    return "| " + " | ".join(map(str, entries)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tests", nargs="+", choices=[*TESTS, *PEERS], default=list(TESTS))
    parser.add_argument("--rows", nargs="+", type=int, default=[500])
    parser.add_argument("--draws", type=int, default=500, help="per null; a fifth per alternative")
    parser.add_argument("--time-only", action="store_true", help="one mechanism, for slow tests")
    parser.add_argument("--cells", action="store_true", help="also print every cell")
    options = parser.parse_args()
    null_cells = list(product(MECHANISMS, [None], GIVEN))
    link_cells = list(product(LINKED, LINKS, GIVEN))
    print(
        f"| test | rows | draws | size at 5% | at 1% | of {len(null_cells)} cells, 2% to 9% "
        "| 10% or more | worst cell | power | ms with 0 / 1 / 2 / 3 given |\n" + "|---" * 10 + "|"
    )
    for test, rows in product(options.tests, options.rows):
        runner(test)  # A peer's libraries must be loaded for the limit to reach them.
        with threadpool_limits(1):
            if options.time_only:
                times = measure(test, rows, null_cells[: len(GIVEN)], options.draws).ms
                print(f"| `{test}` | {rows:,} | {options.draws} {'| ' * 7}{listed(times)} |")
                continue
            nulls = measure(test, rows, null_cells, options.draws)
            links = measure(test, rows, link_cells, max(options.draws // 5, 1))
        print(table_row(test, rows, options.draws, nulls, links), flush=True)
        if options.cells:
            print(nulls.pivot_table("rejected", "mechanism", "given").round(3))
            print(links.pivot_table("rejected", "link", "given").round(2), flush=True)


if __name__ == "__main__":
    main()
