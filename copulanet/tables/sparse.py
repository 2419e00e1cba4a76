"""Matrices as frames, in which the zeros of a sparse one stay implicit."""

from typing import Any

import pandas as pd
from scipy.sparse import csc_array, issparse

from copulanet.tables.limits import check_size


def labelled(matrix: Any, rows: Any = None, columns: Any = None) -> pd.DataFrame:
    """A frame of a matrix. If the matrix is sparse, so is each column."""
    if issparse(matrix):
        check_size("The matrix", matrix.shape[0], matrix.shape[1], ranks_only=True)
        own = csc_array(matrix, copy=True)  # pandas sorts its indices in place.
        return pd.DataFrame.sparse.from_spmatrix(own, rows, columns)  # type: ignore[attr-defined]
    return pd.DataFrame(matrix, rows, columns, copy=False)
