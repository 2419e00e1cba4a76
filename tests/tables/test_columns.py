from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from copulanet.errors import InputError
from copulanet.tables.columns import rank_table
from copulanet.tables.ranks import GAP


def test_levels_are_dense_ranks():
    values = np.random.default_rng(0).normal(size=(200, 3)).round(1)
    table = rank_table(values)
    assert table.names == (0, 1, 2)
    assert np.array_equal(table.levels.T, rankdata(values, "dense", axis=0) - 1)


@pytest.mark.parametrize(
    "column",
    [
        [10.0, 2.0, np.nan, 10.0],
        pd.array([10, 2, None, 10], dtype="Int64"),
        pd.array([True, False, None, True], dtype="boolean"),
        np.array([10, 2.5, None, 10], dtype=object),
        [Decimal(10), Decimal(2), None, Decimal(10)],
        ["10", "2", None, "10.0"],
        pd.to_timedelta([10, 2, None, 10], unit="s"),
        pd.Categorical(["high", "low", None, "high"], ["low", "mid", "high"], ordered=True),
    ],
)
def test_ordered_values_of_any_type_give_the_same_levels(column):
    table = rank_table({"x": column})
    assert table.levels.tolist() == [[1, 0, GAP, 1]]
    assert table.categorical == (False,)


@pytest.mark.parametrize(
    "column", [["b", "a", None, "b"], ["b", 1, None, "b"], pd.Categorical([7, 3, None, 7])]
)
def test_text_and_unordered_categoricals_are_categories(column):
    table = rank_table({"x": column})
    assert table.levels.tolist() == [[1, 0, GAP, 1]]
    assert table.categorical == (True,)


def test_large_integers_stay_distinct():
    assert rank_table({"x": [2**60 + 1, 2**60]}).levels.tolist() == [[1, 0]]


def test_masked_cells_are_gaps():
    assert rank_table(np.ma.masked_equal([[5], [-9], [3]], -9)).levels.tolist() == [[1, GAP, 0]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("table.csv", "read_table"),
        (np.arange(5), "2-D array"),
        ([[1, 2], [3]], "2-D array"),
        ({"x": [1, 2], "y": [3]}, "2-D array"),
        (pd.DataFrame(), "empty"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), 'named "a"'),
        ({"x": [1, np.inf]}, '"x" is infinite in row 1'),
        ({"x": [1j, 2j]}, '"x" holds complex'),
        ({"x": ["1", "2", "oops"]}, '"x" holds "oops" in row 2'),
    ],
)
def test_what_cannot_be_ranked_is_named(data, message):
    with pytest.raises(InputError, match=message):
        rank_table(data)


def test_spreading_ties_keeps_the_order_and_makes_no_dependence():
    values = np.random.default_rng(0).random((5000, 2)) > 0.9
    table = rank_table(values)
    x, y = table.spread_ranks(0), table.spread_ranks(1)
    assert np.array_equal(np.sort(x), np.arange(5000))
    assert x[~values[:, 0]].max() < x[values[:, 0]].min()
    assert abs(np.corrcoef(x, y)[0, 1]) < 0.05  # Ties broken by row number give about 0.7.
