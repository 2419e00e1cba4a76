"""Reading a table from a Zarr store: a matrix, a group of columns, or AnnData."""

from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from copulanet.errors import InputError, blaming, quoted
from copulanet.tables.anndata import read_anndata
from copulanet.tables.cells import tidy
from copulanet.tables.columns import labelled
from copulanet.tables.limits import MAX_CELLS, check_limit, check_size
from copulanet.tables.options import Options
from copulanet.tables.typed import settle, transposed

_MARKS = "zarr.json", ".zgroup", ".zarray"


def is_zarr(path: Path) -> bool:
    return any((path / mark).is_file() for mark in _MARKS)


def read_zarr(path: Path, options: Options) -> pd.DataFrame:
    import zarr

    # Each codec and each field of the metadata fails in its own way.
    with blaming(f"{path} is damaged, or is not a Zarr store. Save it again.", Exception):
        root = zarr.open(path, mode="r")
        if isinstance(root, zarr.Array):
            return settle(path, _read_matrix(path, root, options.transpose), options)
        if root.attrs.get("encoding-type") == "anndata":
            return read_anndata(path, root, options)
        members = root.members(max_depth=None)  # A slash in a column's name makes a subgroup.
        arrays = {name: node for name, node in members if isinstance(node, zarr.Array)}
        return _read_columns(path, arrays, root.attrs.get("columns"), options)


def _read_matrix(path: Path, array: Any, transpose: bool) -> pd.DataFrame:
    if array.ndim != 2:
        raise InputError(f"{path} has the shape {array.shape}. A table needs rows and columns.")
    check_size(path, *array.shape)
    names = array.attrs.get("columns")
    width = array.shape[0 if transpose else 1]
    if names is not None and not (isinstance(names, list) and len(names) == width):
        raise InputError(f'{path}: its attribute "columns" must be a list of {width:,} names.')
    values = _load(path, array)
    return labelled(values.T if transpose else values, columns=names)


def _read_columns(path: Path, arrays: dict[str, Any], order: Any, options: Options) -> pd.DataFrame:
    """An array for each column. One that xarray would take for a coordinate is the index."""
    index = next((name for name, array in arrays.items() if _dimensions(array) == [name]), None)
    order = [*map(str, order)] if isinstance(order, list) else []
    spelled = {_path_of(name): name for name in order}
    arrays = {key if key == index else spelled.get(key, key): each for key, each in arrays.items()}
    listed = [name for name in order if name in arrays]
    names = [name for name in dict.fromkeys([*listed, *sorted(arrays)]) if name != index]
    chosen = None if options.transpose else options.choice.among(map(tidy, names))
    names = [name for name in names if not chosen or chosen.keeps(name)]
    shapes = {arrays[name].shape: name for name in reversed(names)}
    if len(shapes) != 1 or len(shape := min(shapes)) != 1:
        found = quoted(f"{name} {shape}" for shape, name in shapes.items()) or "none"
        raise InputError(
            f"{path} is no table, which needs 1-D arrays of one length. It has {found}.\n"
            "Pass the path of a 2-D array inside it, or choose arrays with --columns."
        )
    check_size(path, shape[0], len(names))
    labels = _load(path, arrays[index]) if index and arrays[index].shape == shape else None
    frame = pd.DataFrame({name: _load(path, arrays[name]) for name in names}, labels, copy=False)
    return settle(path, transposed(path, frame) if options.transpose else frame, options, chosen)


def _path_of(name: str) -> str:
    """Where Zarr keeps an array of this name. It takes a backslash for a slash."""
    return "/".join(filter(None, name.replace("\\", "/").split("/")))


def _dimensions(array: Any) -> list[str]:
    names = getattr(array.metadata, "dimension_names", None)
    return list(names or array.attrs.get("_ARRAY_DIMENSIONS", ()))


def _load(path: Path, array: Any) -> Any:
    # A chunk is unpacked whole, even if the array is smaller, and text may be of any width.
    words = max(array.size, prod(array.chunks)) * array.dtype.itemsize // 8
    check_limit(path, words, MAX_CELLS, "cells")
    is_xarray_2 = "_ARRAY_DIMENSIONS" in array.attrs  # Which keeps _FillValue as the fill value.
    fill = array.attrs.get("_FillValue", array.fill_value if is_xarray_2 else None)
    if {"scale_factor", "add_offset"} & array.attrs.keys() or (
        array.dtype.kind in "iu" and fill is not None
    ):
        raise InputError(
            f'{path}: the array "{array.path}" is packed, so its numbers are not its values.\n'
            "Open it with xarray, and use the frame that to_dataframe() gives."
        )
    values = np.asarray(array[...])
    return values.astype(object) if values.dtype.kind in "TU" else values
