"""Mechanisms and noise laws on which nothing in the default learner was tuned. Keep it so."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, ndtri

import copulanet as cn
from benchmarks.cases import Case, generated
from copulanet.arrays import Floats
from copulanet.simulation.mechanisms import curve, uniform, weights


def steps(parents: Floats, rng: Generator) -> Floats:
    """Thresholds, as in a decision tree, and Laplace noise."""
    jumps = parents > rng.uniform(0.3, 0.7, parents.shape[1])
    return uniform(2 * jumps @ weights(parents, rng) + rng.laplace(0, 0.5, len(parents)))


def ratio(parents: Floats, rng: Generator) -> Floats:
    """The other parents over the first, and Gumbel noise."""
    above = 1 + parents[:, 1:] @ np.abs(weights(parents, rng)[1:]) * 3
    return uniform(above / (0.5 + parents[:, 0]) + rng.gumbel(0, 0.3, len(parents)))


def gamma(parents: Floats, rng: Generator) -> Floats:
    """Multiplicative, skewed noise."""
    return uniform(rng.gamma(2, np.exp(_signal(parents, rng))))


def regimes(parents: Floats, rng: Generator) -> Floats:
    """The first parent picks one of two linear laws, each with its own noise."""
    z, second = ndtri(parents), rng.random(len(parents)) < expit(3 * ndtri(parents[:, 0]))
    laws = [z @ weights(parents, rng) + rng.normal(k, 0.4 + k / 2, len(z)) for k in range(2)]
    return uniform(np.where(second, laws[1], laws[0]))


def counts(parents: Floats, rng: Generator) -> Floats:
    """Overdispersed counts."""
    mean = np.exp(1.5 + 0.7 * np.clip(_signal(parents, rng), -4, 4))
    return uniform(rng.negative_binomial(4, 4 / (4 + mean)) * 1.0)


def rounded(parents: Floats, rng: Generator) -> Floats:
    """A rating from one to seven, with logistic noise."""
    latent = _signal(parents, rng) + rng.logistic(0, 0.4, len(parents))
    return uniform(np.clip(np.round(1.3 * latent), -3, 3))


def zero_inflated(parents: Floats, rng: Generator) -> Floats:
    """Whether there is any amount, and how much, follow the parents by different laws."""
    any_at_all = rng.random(len(parents)) < expit(0.5 + _signal(parents, rng))
    return uniform(any_at_all * rng.weibull(2, len(parents)) * np.exp(_signal(parents, rng)))


def categorical(parents: Floats, rng: Generator) -> Floats:
    """Every other child is the nearest of a few centres to its noisy parents."""
    if rng.random() < 0.5:
        return uniform(_signal(parents, rng) + 0.6 * rng.normal(size=len(parents)))
    noisy = ndtri(parents) + 0.5 * rng.normal(size=parents.shape)
    centres = noisy[rng.choice(len(noisy), rng.integers(3, 7), replace=False)]
    return uniform(((noisy[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1) * 1.0)


UNSEEN = {
    each.__name__: each
    for each in (steps, ratio, gamma, regimes, counts, rounded, zero_inflated, categorical)
}


def unseen_case(name: str, rows: int, seed: int) -> Case:
    frame, truth = generated(cn.random_dag(30, 40, seed), rows, UNSEEN[name], seed)
    for column in frame.columns[frame.nunique() < 7] if name == "categorical" else ():
        frame[column] = pd.Categorical(pd.factorize(frame[column])[0])
    return frame, truth


def _signal(parents: Floats, rng: Generator) -> Floats:
    effects = [curve(z, rng) if rng.random() < 0.5 else z for z in ndtri(parents).T]
    return np.transpose(effects) @ weights(parents, rng)
