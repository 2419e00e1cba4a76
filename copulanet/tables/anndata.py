"""Reading the matrix X of AnnData from HDF5 or Zarr, without the anndata package."""

from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import csc_array, csr_array

from copulanet.errors import blaming, needing
from copulanet.tables.columns import labelled
from copulanet.tables.limits import check_size
from copulanet.tables.options import Options
from copulanet.tables.typed import settle


def read_h5ad(path: Path, options: Options) -> pd.DataFrame:
    with needing("h5py", "anndata"):
        import h5py  # type: ignore[import-untyped]
    damaged = f"{path} is damaged, has no matrix X, or is not a file of AnnData 0.7 or later."
    with blaming(damaged, OSError, KeyError, ValueError, TypeError), h5py.File(path) as file:
        return read_anndata(path, file, options)


def read_anndata(path: Path, root: Any, options: Options) -> pd.DataFrame:
    node, transpose = root["X"], options.transpose
    is_sparse = "shape" in node.attrs
    height, width = map(int, node.attrs["shape"] if is_sparse else node.shape)
    check_size(path, *((width, height) if transpose else (height, width)), ranks_only=is_sparse)
    matrix, rows, columns = _matrix(node), _index(root["obs"]), _index(root["var"])
    frame = labelled(matrix.T, columns, rows) if transpose else labelled(matrix, rows, columns)
    return settle(path, frame, options)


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
