"""The default learner: errors, speed, growth and confidence.

    python -m benchmarks.default [PART ...] [--tables FOLDER]

FOLDER may hold real tables: each NAME.csv or NAME.tsv that has a NAME.truth.csv joins `grid`.
"""

import argparse
from pathlib import Path

import copulanet as cn
from benchmarks.default import accuracy, scaling

PARTS = {
    part.__name__: part
    for part in (
        accuracy.grid,
        accuracy.linear,
        accuracy.unseen,
        accuracy.more_rows,
        accuracy.gaps,
        accuracy.independent,
        accuracy.confidence,
        scaling.growth,
        scaling.largest,
        scaling.cores,
    )
}

parser = argparse.ArgumentParser(
    description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
parser.add_argument("--tables", type=Path, metavar="FOLDER")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"There is no part {min(unknown)}. Choose from {', '.join(PARTS)}.")
for learner in accuracy.default, *accuracy.PEERS.values():  # Imports, and loads the kernels.
    learner(cn.simulate(cn.alarm(), 300, "student"))
for name in options.parts or PARTS:
    PARTS[name](options.tables)
