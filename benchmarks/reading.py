"""Reading and ranking a CSV file, beside pandas.read_csv and DataFrame.rank.

    python -m benchmarks.reading [--rows 1000000] [--repeats 3] [TABLE ...]

Times are wall-clock, since pandas parses on several threads.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.timing import show
from copulanet.tables.columns import rank_table
from copulanet.tables.reading import read_table
from copulanet.tables.screening import screen

WIDTH = 37
TABLES = "floats", "rounded", "mixed"


def make(kind: str, rows: int) -> pd.DataFrame:
    """Normal values in full or to 4 decimals, or those beside counts, categories and gaps."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, WIDTH))).add_prefix("v")
    frame = frame if kind == "floats" else frame.round(4)
    if kind == "mixed":
        for name in frame.columns[:10]:
            frame[name] = rng.poisson(20, rows)
        for name in frame.columns[10:15]:
            frame[name] = rng.choice(["north", "south", "east", "west"], rows)
        for name in frame.columns[15:25]:
            frame[name] = frame[name].mask(rng.random(rows) < 0.05)
    return frame


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def measure(path: Path, repeats: int) -> dict[str, object]:
    contenders = [
        lambda: pd.read_csv(path).rank(),
        lambda: rank_table(read_table(path)),
        lambda: screen(read_table(path)),
    ]
    rounds = [list(map(seconds, contenders)) for _ in range(repeats)]  # In turn, to share any load.
    peer, ranked, screened = map(median, zip(*rounds, strict=True))
    return {
        "MB": path.stat().st_size // 10**6,
        "pandas, s": peer,
        "read and rank, s": ranked,
        "ratio": ranked / peer,
        "and screen, s": screened,
        "its ratio": screened / peer,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help=", ".join(TABLES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    results = []
    with TemporaryDirectory() as folder:
        for kind in arguments.tables:
            path = Path(folder, "table.csv")
            # pyarrow writes the file in seconds, where pandas takes a minute.
            pyarrow.csv.write_csv(pa.Table.from_pandas(make(kind, arguments.rows)), path)
            results.append({"table": kind, **measure(path, arguments.repeats)})
    show(f"{arguments.rows:,} rows by {WIDTH} columns, pandas {pd.__version__}", results)


if __name__ == "__main__":
    main()
