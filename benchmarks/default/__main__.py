"""The default learner: errors, speed, growth and confidence.

    python -m benchmarks.default [PART ...] [--tables FOLDER]

FOLDER may hold real tables: each NAME.csv or NAME.tsv that has a NAME.truth.csv joins `grid`,
and `wait` times a whole command on every table there.
"""

import copulanet as cn
from benchmarks.commands import chosen_parts
from benchmarks.default import accuracy, scaling, waiting

parts = chosen_parts(
    __doc__,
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
    waiting.wait,
)
for learner in accuracy.default, *accuracy.PEERS.values():  # Imports, and loads the kernels.
    learner(cn.simulate(cn.alarm(), 300, "student"))
for part in parts:
    part()
