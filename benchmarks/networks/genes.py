"""Gene expression at steady state, after the model of the DREAM challenges (Marbach et al. 2010).

Regulators bind to a gene in modules, through Hill functions. Each row is an experiment in which
every gene's basal rate is shifted a little, and the network then settles. Feedback is allowed.
"""

from collections.abc import Callable

import networkx as nx
import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import csr_array

from copulanet.arrays import Floats
from copulanet.copulas.base import Seed

_ARCS_PER_GENE = 2.0
_FEEDBACK = 0.1  # The odds of a regulator that lies downstream, against one upstream.
_PERTURBATION = 0.15
_STEPS = 25


def regulatory_network(
    genes: int, regulators: int | None = None, hubs: bool = True, random_state: Seed = 0
) -> nx.DiGraph:
    """Arcs among G1, G2 and so on, from the first `regulators` of them: by default, from any.

    With `hubs`, the regulators' numbers of targets follow Zipf's law. Without, all are alike.
    """
    rng, regulators = np.random.default_rng(random_state), regulators or genes
    reach = 1 / (1 + rng.permutation(regulators)) if hubs else np.ones(regulators)
    depth = rng.permutation(regulators)
    network = nx.empty_graph(genes, create_using=nx.DiGraph)
    for gene in range(genes):
        odds = reach.copy()
        if gene < regulators:
            odds[depth > depth[gene]] *= _FEEDBACK
            odds[gene] = 0
        count = min(rng.poisson(_ARCS_PER_GENE), regulators - 1)
        chosen = rng.choice(regulators, count, replace=False, p=odds / odds.sum())
        network.add_edges_from((source, gene) for source in chosen.tolist())
    return nx.relabel_nodes(network, lambda j: f"G{j + 1}")


def expression(
    network: nx.DiGraph, rows: int, zeros: float = 0.0, random_state: Seed = 0
) -> pd.DataFrame:
    """Noisy steady states. The share `zeros` of cells drop out, low levels more often than high."""
    rng = np.random.default_rng(random_state)
    transcription = _kinetics(network, rng)
    shifts = _PERTURBATION * rng.standard_normal((len(network), rows), np.float32)
    noise = np.exp(0.1 * rng.standard_normal(shifts.shape, np.float32))
    levels = np.full_like(shifts, 0.5)
    for _ in range(_STEPS):  # Half steps settle where feedback would make whole ones swing.
        levels += (np.clip(transcription(levels) + shifts, 0, 1) * noise - levels) / 2
    levels *= np.exp(0.1 * rng.standard_normal(levels.shape, np.float32))
    levels += 0.025 * np.abs(rng.standard_normal(levels.shape, np.float32))
    if zeros:
        detection = levels * np.exp(0.3 * rng.standard_normal(levels.shape, np.float32))
        levels[detection <= np.quantile(detection, zeros, axis=1, keepdims=True)] = 0
    return pd.DataFrame(levels.T, columns=list(network))


def _kinetics(network: nx.DiGraph, rng: Generator) -> Callable[[Floats], Floats]:
    """The rate of each gene, given the levels of all: a sum over modules of a product over arcs."""
    targets, sources = nx.to_scipy_sparse_array(network).T.tocsr().nonzero()
    starts = np.flatnonzero((np.diff(targets, prepend=-1) > 0) | (rng.random(len(targets)) < 0.6))
    thresholds = rng.uniform(0.1, 0.9, (len(sources), 1)).astype(np.float32)
    steepness = rng.normal(2, 2, (len(sources), 1)).clip(1, 10).astype(np.float32)
    steepness[rng.random(len(sources)) < 0.3] *= -1  # These switch their module off.

    owners = targets[starts]
    effects = rng.uniform(0.3, 0.9, len(starts)) * rng.choice([-1, 1], len(starts))
    effects /= np.sqrt(np.bincount(owners)[owners])
    modules = (owners, np.arange(len(starts)))
    weights = csr_array((effects, modules), (len(network), len(starts)), np.float32)
    basal = 0.5 - 0.4 * weights.sum(axis=1) + rng.uniform(-0.3, 0.3, len(network))

    def transcription(levels: Floats) -> Floats:
        odds = ((levels[sources] + 1e-3) / thresholds) ** steepness
        return basal[:, None] + weights @ np.multiply.reduceat(odds / (1 + odds), starts)

    return transcription
