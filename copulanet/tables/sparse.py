"""Sparse matrices, and AnnData in memory or in a file, as frames that keep their zeros implicit."""

from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import csc_array, csr_array, issparse

from copulanet.errors import InputError


def labelled(matrix: Any, rows: Any = None, columns: Any = None) -> pd.DataFrame:
    """A frame of a matrix. If the matrix is sparse, so is each column."""
    if issparse(matrix):
        matrix = csc_array(matrix)
        # In pandas 3.0, DataFrame.sparse.from_spmatrix reads the zeros of a float matrix as gaps.
        sparse: Any = pd.arrays.SparseArray
        matrix = {j: sparse.from_spmatrix(matrix[:, j : j + 1]) for j in range(matrix.shape[1])}
    frame = pd.DataFrame(matrix, index=rows, copy=False)
    return frame if columns is None else frame.set_axis(pd.Index(columns), axis=1)


def from_anndata(data: Any) -> pd.DataFrame:
    matrix = data.to_memory().X if data.isbacked else data.X
    return labelled(matrix, data.obs_names, data.var_names)


def read_h5ad(path: Path, transpose: bool) -> pd.DataFrame:
    """The matrix X of an AnnData file, with the names of its observations and variables."""
    try:
        import h5py  # type: ignore[import-untyped]
    except ImportError:
        raise InputError(
            f"Reading {path} needs h5py. Install it, or copulanet with its extra [anndata]."
        ) from None
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with h5py.File(path) as file:
            matrix, rows, columns = _matrix(file["X"]), _index(file["obs"]), _index(file["var"])
        return labelled(matrix.T, columns, rows) if transpose else labelled(matrix, rows, columns)
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, has no matrix X, or is not a file of AnnData 0.7 or later."
        ) from error


def _matrix(node: Any) -> Any:
    kind = {"csr_matrix": csr_array, "csc_matrix": csc_array}.get(node.attrs.get("encoding-type"))
    if kind is None:
        return node[:]
    parts = tuple(node[part][:] for part in ("data", "indices", "indptr"))
    matrix = kind(parts, shape=tuple(node.attrs["shape"]))
    matrix.check_format()  # SciPy trusts the indices, and would crash on damaged ones.
    return matrix


def _index(frame: Any) -> pd.Index:
    node = frame[frame.attrs["_index"]]
    kind = node.attrs.get("encoding-type")
    if kind == "categorical":
        return pd.Index(node["categories"].asstr()[:][node["codes"][:]])
    return pd.Index((node["values"] if kind == "nullable-string-array" else node).asstr()[:])
