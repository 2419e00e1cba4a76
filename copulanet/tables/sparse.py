"""Matrices as frames, in which the zeros of a sparse one stay implicit."""

from typing import Any

import pandas as pd
from scipy.sparse import csc_array, issparse

from copulanet.tables.limits import check_size


def labelled(matrix: Any, rows: Any = None, columns: Any = None) -> pd.DataFrame:
    """A frame of a matrix. If the matrix is sparse, so is each column."""
    if issparse(matrix):
        check_size("The matrix", matrix.shape[0], matrix.shape[1], ranks_only=True)
        matrix = csc_array(matrix)
        # In pandas 3.0, DataFrame.sparse.from_spmatrix reads the zeros of a float matrix as gaps.
        sparse: Any = pd.arrays.SparseArray
        matrix = {j: sparse.from_spmatrix(matrix[:, j : j + 1]) for j in range(matrix.shape[1])}
    frame = pd.DataFrame(matrix, index=rows, copy=False)
    return frame if columns is None else frame.set_axis(pd.Index(columns), axis=1)
