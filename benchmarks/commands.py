"""A benchmark's own command line, and running copulanet's."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path


def chosen_parts(manual: str, *parts: Callable[[Path | None], None]) -> list[Callable[[], None]]:
    """The parts that the command line names, each given the folder of real tables."""
    known = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(
        description=manual, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(known)}; by default all"
    )
    parser.add_argument("--tables", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(known):
        parser.error(f"There is no part {min(unknown)}. Choose from {', '.join(known)}.")
    return [partial(known[name], options.tables) for name in options.parts or known]


def run_copulanet(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak gigabytes of a whole command."""
    command = [sys.executable, "-m", "copulanet", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20  # Linux counts in kB.
