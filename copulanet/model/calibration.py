"""Making the network's marginals those of its columns.

Outside a tree, a product of local laws does not keep the marginals (thesis, after theorem 7.1.3):
the graph may lose some of the dependence among a family's parents. So rows are drawn, and each law
whose child then strays is corrected before its own children are drawn.
"""

from collections.abc import Container
from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from copulanet.arrays import Floats
from copulanet.model.laws import Law, warp_to_normal
from copulanet.model.network import Network
from copulanet.model.neural import Neural

_ROWS = 16_000
_STRAY = 0.008  # In Kolmogorov distance. Less is mostly the noise of drawing.
_TILTS = 4


def calibrated(network: Network, exempt: Container[int], seed: int) -> Network:
    rng, variables = np.random.default_rng(seed), list(network.variables)
    scores = np.empty((len(variables), _ROWS), np.float64)
    for j, variable in enumerate(variables):
        u = (rng.permutation(_ROWS) + 0.5) / _ROWS
        if variable.parents and j not in exempt:
            law = _corrected(variable.law, scores[list(variable.parents)].T, u)
            variables[j] = replace(variable, law=law)
        scores[j] = variables[j].draw(scores, u)
    return replace(network, variables=tuple(variables))


def _corrected(law: Law, parents: Floats, u: Floats) -> Law:
    if not (isinstance(law, Neural) and (levels := law.levels)):
        drawn = law.draw(parents, u)
        strays = np.abs(ndtr(np.sort(drawn)) - np.sort(u)).max() > _STRAY
        return warp_to_normal(law, drawn) if strays else law
    wanted = np.diff(ndtr(levels.bounds)) * _ROWS
    for _ in range(_TILTS):  # Iterative proportional fitting.
        counts = np.bincount(levels.level(law.draw(parents, u)), minlength=len(wanted))
        if np.abs(np.cumsum(counts - wanted)).max() > _STRAY * _ROWS:
            law = law.tilted(np.log((wanted + 5) / (counts + 5)))
    return law
