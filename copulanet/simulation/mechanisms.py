"""How a child follows from its parents.

A mechanism takes the parents' values in (0, 1), a column each, and draws the child's in (0, 1).
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from copulanet.arrays import Floats
from copulanet.copulas.dirichlet import DirichletCopula
from copulanet.copulas.elliptical import GaussianCopula, StudentCopula
from copulanet.tables.ranks import dense_levels, mid_ranks

Mechanism = Callable[[Floats, Generator], Floats]

# The parameters of the thesis, section 7.3.2.
CORRELATION = 0.8
STUDENT_DF = 5


def gaussian(parents: Floats, rng: Generator) -> Floats:
    copula = GaussianCopula(_equal_correlations(parents.shape[1] + 1))
    return copula.conditional_quantile(rng.random(len(parents)), parents)


def student(parents: Floats, rng: Generator) -> Floats:
    copula = StudentCopula(_equal_correlations(parents.shape[1] + 1), STUDENT_DF)
    return copula.conditional_quantile(rng.random(len(parents)), parents)


def dirichlet(parents: Floats, rng: Generator) -> Floats:
    shares = parents.shape[1] + 2
    copula = DirichletCopula(np.arange(1, shares + 1) / shares)
    return copula.conditional_quantile(rng.random(len(parents)), parents)


def linear(parents: Floats, rng: Generator) -> Floats:
    """A weighted sum of the parents' normal scores, and Gaussian noise."""
    return uniform(ndtri(parents) @ weights(parents, rng) + rng.normal(size=len(parents)))


def nonlinear(parents: Floats, rng: Generator) -> Floats:
    """A sum of waves, bowls and steps, most of which have no correlation with their parent."""
    effects = np.column_stack([curve(z, rng) for z in ndtri(parents).T])
    return uniform(effects @ weights(parents, rng) + 0.6 * rng.normal(size=len(parents)))


def interaction(parents: Floats, rng: Generator) -> Floats:
    """The first parent sets the spread of the noise, and the slope of each other parent."""
    first, *others = ndtri(parents).T
    slopes = rng.uniform(0, 0.7, len(others)) + np.tanh(first)[:, None]
    signal = (ndtri(parents[:, 1:]) * slopes).sum(axis=1)
    return uniform(signal + 0.5 * np.exp(first / 2) * rng.normal(size=len(parents)))


MECHANISMS: dict[str, Mechanism] = {
    each.__name__: each for each in (gaussian, student, dirichlet, linear, nonlinear, interaction)
}


def curve(z: Floats, rng: Generator) -> Floats:
    """A random function of a normal score, with unit variance."""
    shift = rng.uniform(-0.5, 0.5)
    shapes = (
        np.sin(rng.uniform(1, 2) * z + rng.uniform(0, np.pi)),
        np.abs(z - shift) ** rng.uniform(1, 2),
        np.tanh(rng.uniform(0.5, 3) * (z - shift)),
    )
    values = shapes[rng.integers(len(shapes))]
    return (values - values.mean()) / (values.std() or 1)


def weights(parents: Floats, rng: Generator) -> Floats:
    count: int = parents.shape[1]
    return rng.uniform(0.4, 1.1, count) * rng.choice([-1, 1], count)


def uniform(values: Floats) -> Floats:
    return mid_ranks(dense_levels(values))


def _equal_correlations(width: int) -> Floats:
    return CORRELATION + (1 - CORRELATION) * np.eye(width)
