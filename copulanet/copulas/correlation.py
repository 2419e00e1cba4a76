"""The correlation matrix of an elliptical copula, from Kendall's tau (thesis, equation 6.25)."""

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import kernel
from copulanet.tables.ranks import GAP

_SMALLEST_EIGENVALUE = 1e-6


def kendall_correlation(levels: Ints) -> Floats:
    """Estimate the correlation matrix from the levels of each variable."""
    pairs = np.transpose(np.triu_indices(len(levels), 1))
    return correlation_from_taus(kendall_taus(levels, pairs), len(levels))


def correlation_from_taus(taus: Floats, width: int) -> Floats:
    """sin(pi tau / 2) for the pairs of `np.triu_indices(width, 1)`, made positive definite."""
    upper = np.zeros((width, width))
    upper[np.triu_indices(width, 1)] = np.sin(np.pi / 2 * taus)
    return positive_definite(upper + upper.T + np.eye(width))


def positive_definite(correlation: Floats) -> Floats:
    """Repair a matrix of pairwise estimates by its eigenvalues (Rousseeuw and Molenberghs 1993).

    An eigenvalue below zero measures the noise of the estimate, so the others are raised to its
    size: raising them only to zero would leave partial correlations near 1.
    """
    values, vectors = np.linalg.eigh(correlation)
    if values[0] >= _SMALLEST_EIGENVALUE:
        return correlation
    repaired = vectors * np.maximum(values, max(-values[0], _SMALLEST_EIGENVALUE)) @ vectors.T
    scale = np.sqrt(repaired.diagonal())
    return repaired / np.outer(scale, scale)


def kendall_taus(levels: Ints, pairs: Ints) -> Floats:
    """Kendall's tau-b for pairs of rows of `levels`, each on the cells that both have."""
    taus, sorted_by, order = np.empty(len(pairs)), -1, np.arange(0)
    for i, (x, y) in enumerate(pairs.tolist()):
        if x != sorted_by:
            sorted_by, order = x, np.argsort(levels[x])
        taus[i] = _tau(levels[x], levels[y], order)
    return taus


@kernel
def _tau(x: Ints, y: Ints, order: Ints) -> float:
    """Count concordant pairs in m log m, with a Fenwick tree of the y seen at lower x."""
    tree, seen = np.zeros(len(y) + 1, np.int32), np.zeros(len(y), np.int32)
    waiting = np.empty(len(y), np.int32)
    balance = rows = tied_x = tied_y = run = 0
    level = GAP
    for row in order:
        if x[row] == GAP or y[row] == GAP:
            continue
        if x[row] != level:
            for value in waiting[:run]:
                seen[value] += 1
                node = value + 1
                while node < len(tree):
                    tree[np.uintp(node)] += 1
                    node += node & -node
            rows, run, level = rows + run, 0, x[row]
        below, node = 0, np.int64(y[row])
        while node:
            below += tree[np.uintp(node)]
            node &= node - 1
        balance += 2 * below + seen[y[row]] - rows
        tied_x += run
        waiting[run] = y[row]
        run += 1
    for value in waiting[:run]:
        seen[value] += 1
    for count in seen:
        tied_y += int(count * (count - 1) // 2)
    pairs = (rows + run) * (rows + run - 1) // 2
    return balance / np.sqrt(max(float(pairs - tied_x) * (pairs - tied_y), 1.0))
