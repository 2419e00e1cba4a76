"""The canonical table does not depend on how the table was laid out."""

import numpy as np
import pandas as pd
import pytest

from copulanet.arrays import scramble
from copulanet.tables.canonical import canonical, row_hashes
from copulanet.tables.columns import rank_table


def random_frame(rng):
    """Few rows and few levels, so that ties, repeated rows and equal frequencies are common."""
    rows = rng.integers(10, 40)
    columns = {}
    for name in "abcdef"[: rng.integers(2, 7)]:
        is_category = name != "a" and rng.random() < 0.5
        distinct = rng.choice([2, 3, 5] if is_category else [2, 3, 5, rows])
        values = rng.permutation(np.arange(rows) % distinct).astype(float)
        values[rng.random(rows) < rng.choice([0, 0.2])] = np.nan
        columns[name] = pd.Categorical(values) if is_category else values
    return pd.DataFrame(columns)


def shuffle_rows(frame, rng):
    return frame.sample(frac=1, random_state=rng)


def shuffle_columns(frame, rng):
    return frame.sample(frac=1, axis=1, random_state=rng)


def transform_numbers(frame, rng):
    numbers = frame.select_dtypes("number")
    return frame.assign(**np.exp(numbers * rng.uniform(0.1, 2)))


def relabel_categories(frame, rng):
    def relabel(column):
        labels = [f"label {i}" for i in rng.permutation(len(column.cat.categories))]
        return column.cat.rename_categories(labels).cat.reorder_categories(sorted(labels))

    return frame.assign(**{name: relabel(frame[name]) for name in frame.select_dtypes("category")})


@pytest.mark.parametrize(
    "change", [shuffle_rows, shuffle_columns, transform_numbers, relabel_categories]
)
def test_the_canonical_table_is_invariant(change):
    for seed in range(50):
        frame = random_frame(rng := np.random.default_rng(seed))
        before, after = (canonical(rank_table(each)) for each in (frame, change(frame, rng)))
        assert before.digest == after.digest, seed


def test_rows_stay_whole_and_the_input_is_left_alone():
    frame = pd.DataFrame(np.random.default_rng(0).integers(4, size=(50, 3)))
    table = rank_table(frame)
    ordered = canonical(table)
    restored = ordered.levels[np.argsort(ordered.names)]
    assert sorted(restored.T.tolist()) == sorted(frame.to_numpy().tolist())
    assert np.array_equal(table.levels.T, frame)


def test_new_names_move_neither_rows_nor_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("abcd"))
    before, after = (
        canonical(rank_table(f)) for f in (frame, frame.set_axis(list("zyxw"), axis=1))
    )
    assert np.array_equal(before.levels, after.levels)


def test_a_changed_cell_changes_the_digest():
    values = np.random.default_rng(0).normal(size=(30, 3))
    before = canonical(rank_table(values)).digest
    values[values[:, 0].argmin(), 0] = 99
    assert canonical(rank_table(values)).digest != before


def test_the_compiled_hash_of_rows_is_that_of_numpy():
    levels = rank_table(random_frame(np.random.default_rng(0))).levels
    expected = np.zeros(levels.shape[1], np.uint64)
    for column in levels:
        expected = scramble(expected + column.astype(np.uint64))
    assert (row_hashes(levels) == expected).all()
