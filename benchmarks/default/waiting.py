"""What a person waits for: a whole `learn` from the shell, beside importing its dependencies."""

import json
import re
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.timing import show

CORE = "dask", "distributed", "numpy", "scipy", "networkx", "zarr", "numba", "pandas"
REPEATS = 7

# Learns, and prints last the modules of other packages that this loaded.
_LISTING = """
import atexit, sys
from copulanet.cli import main
ours = "copulanet", "__main__"
atexit.register(lambda: print(*(name for name in list(sys.modules) if not name.startswith(ours))))
main()
"""
# Some modules are made by others, and cannot be imported by name.
_IMPORTING = """
import contextlib, sys
for name in sys.argv[1:]:
    with contextlib.suppress(ImportError):
        __import__(name)
"""


def _python(*arguments: object) -> tuple[float, str]:
    command, start = [sys.executable, *map(str, arguments)], perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return perf_counter() - start, output


def _declared() -> list[str]:
    """The top modules of every library that copulanet requires."""
    needed = {re.split("[<>=]", each)[0] for each in requires("copulanet") if "extra" not in each}
    homes = packages_distributions().items()
    return [name for name, (home, *_) in homes if home.lower().replace("_", "-") in needed]


def _compare(table: Path, folder: Path) -> dict[str, object]:
    _, output = _python("-c", _LISTING, "learn", table, "-o", folder / "first")  # It may compile.
    times = [
        (
            _python("-m", "copulanet", "learn", table, "-o", out)[0],
            json.loads((out / "run.json").read_text())["seconds"],
            _python("-c", _IMPORTING, *CORE)[0],
            _python("-c", _IMPORTING, *_declared())[0],
            _python("-c", _IMPORTING, *output.splitlines()[-1].split())[0],
        )
        for out in (folder / str(number) for number in range(REPEATS))
    ]
    whole, learning, core, declared, loaded = map(median, zip(*times, strict=True))
    return {
        "table": table.name,
        "whole command": whole,
        "learning": learning,
        "over importing the declared libraries": whole / declared,
        "what it loads": whole / loaded,
        "the core libraries": whole / core,
    }


def wait(folder: Path | None) -> None:
    rows = []
    for table in sorted(folder.glob("*.[ct]sv")) if folder else []:
        if ".truth" not in table.suffixes:
            with TemporaryDirectory() as scratch:
                rows.append(_compare(table, Path(scratch)))
    show(f"Seconds on the clock, the median of {REPEATS}, for each table in --tables", rows)
