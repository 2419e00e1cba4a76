"""Gene networks: accuracy beside GENIE3, the speed of pairwise information, and scale.

    python -m benchmarks.networks [PART ...] [--tables FOLDER]

FOLDER may hold networks of the DREAM challenges, each as dream*.tsv with its dream*.truth.csv.
"""

import copulanet as cn
from benchmarks.commands import chosen_parts
from benchmarks.networks import accuracy, speed
from copulanet.measures.pairwise.estimators import ESTIMATORS

parts = chosen_parts(
    __doc__,
    accuracy.genie3,
    accuracy.methods,
    accuracy.simulated,
    accuracy.independent,
    speed.information,
    speed.scale,
)
sample = cn.simulate(cn.alarm(), 100)  # Compiles the kernels, or loads them.
cn.infer_network(sample)
for estimator in ESTIMATORS:
    cn.infer_network(sample, "aracne", estimator=estimator)
for part in parts:
    part()
