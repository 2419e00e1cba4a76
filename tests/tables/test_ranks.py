import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from copulanet.errors import InputError
from copulanet.tables.columns import rank_table
from copulanet.tables.ranks import GAP, dense_levels

RNG = np.random.default_rng(0)
STEPS = RNG.integers(-300, 300, 1024)
LARGEST = np.finfo(float).max
COLUMNS = {
    "distinct": RNG.normal(size=1024),
    "ties": STEPS / 7,
    "last bits": np.sign(STEPS) * (1 + abs(STEPS) * 2.0**-52),
    "denormal": STEPS * 5e-324,
    "extremes": RNG.choice([np.nan, -np.inf, -LARGEST, -0.0, 0.0, LARGEST, np.inf], 1024),
    "beyond float": STEPS + 2**62,
    "float32": np.where(STEPS > 200, np.nan, STEPS).astype(np.float32),
    "boolean": STEPS > 0,
    "one gap": np.array([np.nan]),
    "none": np.array([]),
}


@pytest.mark.parametrize("values", COLUMNS.values(), ids=COLUMNS)
def test_levels_are_dense_ranks(values):
    present, expected = ~np.isnan(values), np.full(len(values), GAP)
    expected[present] = np.unique(values[present], return_inverse=True)[1]
    assert dense_levels(values).tolist() == expected.tolist()


def test_an_array_is_ranked_as_its_frame_is():
    values = np.column_stack([COLUMNS["distinct"], COLUMNS["ties"]])
    assert (rank_table(values).levels == rankdata(values.T, "dense", axis=1) - 1).all()
    assert rank_table(values).digest == rank_table(pd.DataFrame(values)).digest
    values[5, 1] = np.inf
    with pytest.raises(InputError, match='Column "1" is infinite in row 5'):
        rank_table(values)


def test_some_rows_are_ranked_as_if_they_were_the_table():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((200, 4)) < 0.2, np.nan, rng.integers(90, size=(200, 4)))
    rows = rng.choice(200, 30, replace=False)
    assert (rank_table(values).on_rows(rows).levels == rank_table(values[rows]).levels).all()
