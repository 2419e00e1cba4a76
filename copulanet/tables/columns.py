"""The one way in for data frames and arrays: each column's kind, and its levels."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import infer_dtype, is_complex_dtype
from scipy.sparse import csc_array, issparse

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError, blaming
from copulanet.tables.limits import check_size
from copulanet.tables.ranks import RankedTable, dense_levels

Data = pd.DataFrame | ArrayLike

_NUMERIC = "fiub"  # NumPy's kinds: float, integer, unsigned and boolean.
_NO_TABLE = (
    "Expected a data frame, or a 2-D array with a column for each variable. "
    "To use a file, pass read_table(path)."
)


def as_frame(data: Data) -> pd.DataFrame:
    """A frame with distinct column names. The columns of an array are named 0, 1, 2 and so on."""
    if issparse(data):
        data = labelled(data)
    elif hasattr(type(data), "var_names"):  # Recognised without importing anndata.
        cells: Any = data
        matrix = cells.to_memory().X if cells.isbacked else cells.X
        data = labelled(matrix, cells.obs_names, cells.var_names)
    elif type(data).__module__.startswith("polars."):
        data = _from_polars(data)
    elif not isinstance(data, pd.DataFrame):
        with blaming(_NO_TABLE, ValueError):
            if not isinstance(data, dict) and np.ndim(data) != 2:
                raise ValueError("not two-dimensional")
            data = pd.DataFrame(data, copy=False)  # type: ignore[arg-type]
    if data.empty:
        raise InputError("The table is empty.")
    check_size("The table", *data.shape, ranks_only=True)
    check_names(data.columns)
    return data


def labelled(matrix: Any, rows: Any = None, columns: Any = None) -> pd.DataFrame:
    """A frame of a matrix. If the matrix is sparse, so is each column."""
    if issparse(matrix):
        check_size("The matrix", matrix.shape[0], matrix.shape[1], ranks_only=True)
        own = csc_array(matrix, copy=True)  # pandas sorts its indices in place.
        return pd.DataFrame.sparse.from_spmatrix(own, rows, columns)  # type: ignore[attr-defined]
    return pd.DataFrame(matrix, rows, columns, copy=False)


def check_names(names: pd.Index) -> None:
    if names.has_duplicates:
        name = names[names.duplicated()][0]
        raise InputError(f'Two columns are named "{name}". Rename or drop one.')


def _from_polars(data: Any) -> pd.DataFrame:
    """Through NumPy, as polars' own conversion needs pyarrow."""
    import polars as pl

    if not isinstance(data, pl.DataFrame):
        raise InputError(
            f"Expected a polars DataFrame, not a {type(data).__name__}. "
            "If the frame is lazy, pass frame.collect()."
        )
    columns: dict[str, Any] = {}
    for column in data.iter_columns():
        values = column.to_numpy()
        if isinstance(column.dtype, pl.Enum):
            order = column.dtype.categories.to_list()
            columns[column.name] = pd.Categorical(values, order, ordered=True)
        elif column.dtype.is_nested():
            raise InputError(f'Column "{column.name}" holds lists or records. Unnest or drop it.')
        else:
            is_category = column.dtype == pl.Categorical
            columns[column.name] = pd.Categorical(values) if is_category else values
    return pd.DataFrame(columns, copy=False)


def rank_table(data: Data, seed: int = 0, narrow: bool = False) -> RankedTable:
    """Rank every column. Text and unordered pandas categoricals are categories.

    If `narrow`, levels take two bytes wherever that is enough.
    """
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    frame = as_frame(data)
    levels: Ints = np.empty(frame.shape[::-1], "i2" if narrow and _is_short(frame) else "i4")
    categorical = [False] * len(levels)
    if type(data) is np.ndarray and data.dtype.kind in _NUMERIC:
        # Taking a column out of a frame costs as much as ranking 5,000 values.
        for j, values in enumerate(data.T):
            levels[j] = _rank_numbers(j, values, frame.index)
    else:
        for j, (name, column) in enumerate(frame.items()):
            levels[j], categorical[j] = _rank_column(name, column)
    return RankedTable(tuple(frame.columns), levels, tuple(categorical), seed)


def _is_short(frame: pd.DataFrame) -> bool:
    """Whether no column stores more values than 16 bits can number. Sparse zeros are not stored."""
    most = 2**15 - 3
    stored = (getattr(column.array, "npoints", len(column)) for _, column in frame.items())
    return len(frame) <= most or all(count <= most for count in stored)


def _rank_column(name: Hashable, column: pd.Series) -> tuple[Ints, bool]:
    """A column's levels, and whether they are unordered."""
    if is_complex_dtype(column.dtype):
        raise InputError(f'Column "{name}" holds complex numbers, which have no order.')
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _factorize(column), not column.dtype.ordered
    if isinstance(column.dtype, np.dtype | pd.SparseDtype) and column.dtype.kind in _NUMERIC:
        return _rank_numbers(name, column.to_numpy(), column.index), False
    if infer_dtype(column) in ("string", "mixed", "mixed-integer"):
        return _rank_text(name, column)
    return _factorize(column), False


def _rank_numbers(name: Hashable, values: Floats | Ints, rows: pd.Index) -> Ints:
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f'Column "{name}" is infinite in row {rows[int(infinite.argmax())]}. '
            "Replace the value, with NaN if it is unknown."
        )
    return dense_levels(values)


def _rank_text(name: Hashable, column: pd.Series) -> tuple[Ints, bool]:
    """Text is a category, unless it spells numbers; a few words among numbers are a mistake."""
    numbers = pd.to_numeric(column, errors="coerce")
    words = column[numbers.isna() & column.notna()]
    if words.empty:
        return _rank_column(name, numbers)
    if len(words) < numbers.count():
        raise InputError(
            f'Column "{name}" holds "{words.iloc[0]}" in row {words.index[0]}, but most of its '
            "values are numbers. Correct the cell, or make the column a pandas categorical."
        )
    return _factorize(column.astype("string")), True


def _factorize(column: pd.Series) -> Ints:
    return pd.factorize(column, sort=True)[0]  # pandas too marks a gap with -1.
