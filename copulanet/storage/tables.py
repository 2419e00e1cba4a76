"""A ranked table as one Zarr array."""

from pathlib import Path
from typing import Any

import numpy as np
import zarr

from copulanet.storage.segments import CODECS
from copulanet.tables.ranks import RankedTable

# A chunk is one column, or as many short ones as make this many cells: each chunk costs a file.
_CHUNK_CELLS = 2**18


def write_ranks(table: RankedTable, path: Path) -> None:
    zarr.create_array(
        path,
        data=table.narrow_levels(),
        chunks=(min(max(_CHUNK_CELLS // table.rows, 1), table.width), table.rows),
        compressors=CODECS,
        dimension_names=["column", "row"],
        attributes={
            "names": [str(name) for name in table.names],
            "categorical": list(table.categorical),
            "seed": table.seed,
        },
    )


def read_ranks(path: Path, digest: str) -> RankedTable:
    """Read the table that has this content hash. A missing chunk would otherwise read as zeros."""
    array = zarr.open_array(path, mode="r", zarr_format=3)
    about: dict[str, Any] = dict(array.attrs)
    levels = np.asarray(array[:])
    table = RankedTable(tuple(about["names"]), levels, tuple(about["categorical"]), about["seed"])
    if table.digest != digest:
        raise ValueError("The stored table does not match its hash.")
    return table
