"""The fitted network: density, realism, predictions, imputations, speed and memory.

    python -m benchmarks.model [PART ...] [--tables FOLDER]

Each NAME.csv or NAME.tsv in FOLDER joins `realism`. Its last numeric column is the target of
`predictions`, unless a file NAME.target.txt names another.
"""

import warnings

import copulanet as cn
from benchmarks.commands import chosen_parts
from benchmarks.model import generated, real

parts = chosen_parts(
    __doc__, generated.density, generated.laws, real.realism, real.predictions, generated.streaming
)
warnings.simplefilter("ignore", cn.AnswerWarning)
warm = cn.simulate(cn.alarm(), 300, "nonlinear")
cn.CopulaBayesianNetwork().fit(warm).score(warm.mask(warm > 0.9))  # Loads the kernels.
for part in parts:
    part()
