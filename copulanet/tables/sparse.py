"""Sparse matrices, and AnnData in memory or in a file, as frames that keep their zeros implicit."""

from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import csc_array, csr_array, issparse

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


def from_anndata(data: Any) -> pd.DataFrame:
    matrix = data.to_memory().X if data.isbacked else data.X
    return labelled(matrix, data.obs_names, data.var_names)


def read_anndata(path: Path, root: Any, transpose: bool) -> pd.DataFrame:
    """The matrix X of AnnData in HDF5 or Zarr, with the names of observations and variables."""
    node = root["X"]
    is_sparse = "shape" in node.attrs
    height, width = map(int, node.attrs["shape"] if is_sparse else node.shape)
    check_size(path, *((width, height) if transpose else (height, width)), ranks_only=is_sparse)
    matrix, rows, columns = _matrix(node), _index(root["obs"]), _index(root["var"])
    return labelled(matrix.T, columns, rows) if transpose else labelled(matrix, rows, columns)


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
        return pd.Index(_texts(node["categories"])[node["codes"][:]])
    return pd.Index(_texts(node["values"] if kind == "nullable-string-array" else node))


def _texts(node: Any) -> Any:
    return (node.asstr() if hasattr(node, "asstr") else node)[:].astype(object)  # HDF5 has bytes.
