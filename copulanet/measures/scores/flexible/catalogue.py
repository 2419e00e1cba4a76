"""The layout of a family's workspace, and the terms that its mean and its spread may use."""

from math import log
from typing import NamedTuple

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.compiled import lean_subroutine, subroutine
from copulanet.measures.scores.flexible.features import GAP_ORDER, Features, copy_feature
from copulanet.measures.scores.flexible.responses import TRANSFORM_TERMS, Response
from copulanet.measures.scores.flexible.terms import Regression, new_regression, padded_rows

# Rows of the workspace. After the ones come the response's basis, a working response, three powers
# of the fitted mean, and the parents' features.
BASIS = 1
WORKING = BASIS + TRANSFORM_TERMS
FITTED = WORKING + 1
PARENTS = FITTED + 3

# Nats, on top of a parameter's price, for being picked from among many.
BEND_COST = 1.5


class Workspace(NamedTuple):
    """For each row of `values`, its order and the position of its parent, or -1 if it has none."""

    values: Floats
    orders: Ints
    owners: Ints


@subroutine
def new_workspace(features: Features, parents: Ints, response: Response) -> Workspace:
    size, rows = PARENTS, response.rows
    for parent in parents:
        size += features.starts[parent + 1] - features.starts[parent]
    values = padded_rows(size, len(rows))
    orders, owners = np.zeros(size, np.int64), np.full(size, -1)
    for i in range(len(rows)):
        values[0, i] = 1
    for row in range(WORKING, PARENTS):
        orders[row] = row - FITTED
        for i in range(len(rows)):
            values[row, i] = 0
    for k in range(TRANSFORM_TERMS):
        _gather(response.basis[k], rows, values[BASIS + k])
    row, whole = PARENTS, np.empty(features.levels.shape[1], np.float32)
    for position, parent in enumerate(parents):
        for feature in range(features.starts[parent], features.starts[parent + 1]):
            if len(rows) < len(whole):
                copy_feature(features, feature, whole)
                _gather(whole, rows, values[row])
            else:
                copy_feature(features, feature, values[row][: len(rows)])
            orders[row], owners[row], row = features.orders[feature], position, row + 1
    return Workspace(values, orders, owners)


@lean_subroutine
def _gather(source: Floats, rows: Ints, target: Floats) -> None:
    if len(source) == len(rows):
        for i in range(len(rows)):
            target[i] = source[i]
    else:
        for i in range(len(rows)):
            target[i] = source[np.uintp(rows[i])]


@subroutine
def mean_terms(workspace: Workspace, price: float) -> Regression:
    """Every feature, then low products of two parents or of a parent and the fitted mean."""
    return _terms(workspace, price, price, 99, 2, 3)


@subroutine
def spread_terms(workspace: Workspace, price: float) -> Regression:
    """Low features, and products of two normal scores."""
    return _terms(workspace, price, price + BEND_COST, 3, 0, 0)


@subroutine
def _terms(
    workspace: Workspace,
    price: float,
    linear_price: float,
    highest: int,
    highest_factor: int,
    highest_product: int,
) -> Regression:
    _, orders, owners = workspace
    size = len(orders)
    pairs, costs = np.zeros((size * size // 2, 2), np.int64), np.zeros(size * size // 2)
    # A contrast of categories pays for being picked from all those of its column.
    picking = np.zeros(size)
    for a in range(PARENTS, size):
        contrasts = 0
        for b in range(PARENTS, size if orders[a] == 0 else 0):
            contrasts += owners[b] == owners[a] and orders[b] == 0
        picking[a] = log(max(contrasts, 1))
    count = 1
    for a in range(size - 1, FITTED - 1, -1):
        if orders[a] <= highest and (a != FITTED or linear_price > price):
            pairs[count, 0] = a
            costs[count], count = price + BEND_COST if orders[a] > 0 else linear_price, count + 1
    for a in range(FITTED, size):
        for b in range(a + 1, size if 0 <= orders[a] <= highest_factor else 0):
            total = orders[a] + orders[b]
            if (
                owners[a] != owners[b]
                and orders[b] != GAP_ORDER
                and orders[b] <= highest_factor
                and total <= highest_product
            ):
                pairs[count, 0], pairs[count, 1] = a, b
                costs[count], count = price + BEND_COST * (1 + (total > 0)), count + 1
    for t in range(count):
        costs[t] += picking[pairs[t, 0]] + picking[pairs[t, 1]]
    return new_regression(pairs[:count], costs[:count])
