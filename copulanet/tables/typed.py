"""Tables from files that give each column a type: Parquet and AnnData, and what Zarr shares."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from copulanet.errors import InputError, needing
from copulanet.tables.cells import (
    Column,
    StrayCell,
    as_labels,
    interpret,
    sentinels,
    simplest,
    tidy,
)
from copulanet.tables.choice import Chosen
from copulanet.tables.columns import as_frame, check_names
from copulanet.tables.limits import check_expansion, check_size
from copulanet.tables.options import Options
from copulanet.tables.sparse import labelled, read_anndata

# A frame, and the choice of its columns, if the reader made it so as not to load the others.
Loaded = tuple[pd.DataFrame, Chosen | None]


def read_parquet(path: Path, options: Options) -> Loaded:
    """A file, or a folder of parts as Spark and Dask write it."""
    with needing("parquet"):
        import pyarrow as pa
        import pyarrow.dataset as ds
    try:
        parts = ds.dataset(path, format="parquet", partitioning="hive")
        check_names(pd.Index(parts.schema.names))
        index = (parts.schema.pandas_metadata or {}).get("index_columns", [])
        names = [name for name in parts.schema.names if name not in index]
        chosen = None if options.transpose else options.choice.among(map(tidy, names))
        wanted = [n for n in parts.schema.names if not chosen or chosen.keeps(n) or n in index]
        check_size(path, parts.count_rows(), len(wanted))
        for part in parts.get_fragments():
            unpacked = sum(group.total_byte_size for group in part.row_groups)
            size = Path(part.path).stat().st_size
            check_expansion(part.path, size, unpacked)
            check_expansion(part.path, size, sum(_repeated_bytes(part.path, set(wanted))))
        frame = parts.to_table(columns=wanted).to_pandas()
    except PermissionError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged, cut short or not Parquet. Save it again.") from error
    return transposed(path, frame) if options.transpose else frame, chosen


def _repeated_bytes(path: str, names: set[str]) -> Iterator[int]:
    """The lengths of the text that cells take from a dictionary, which stores it only once."""
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    texts = {
        j: column.path
        for j, column in enumerate(metadata.schema)
        if column.path in names and column.physical_type == "BYTE_ARRAY"
    }
    with pq.ParquetFile(path, read_dictionary=list(texts.values())) as file:
        for group, (j, name) in product(range(metadata.num_row_groups), texts.items()):
            encodings = str(metadata.row_group(group).column(j).encodings)
            if "DICTIONARY" in encodings and "DELTA" not in encodings:  # Arrow cannot do both.
                for cells in file.read_row_group(group, [name])[name].chunks:
                    if hasattr(cells, "dictionary"):  # Decimals are bytes too, but have none.
                        lengths = pc.binary_length(cells.dictionary).take(cells.indices)
                        yield lengths.sum(min_count=0).as_py()


def read_h5ad(path: Path, options: Options) -> Loaded:
    with needing("anndata"):
        import h5py  # type: ignore[import-untyped]
    try:
        with h5py.File(path) as file:
            return read_anndata(path, file, options.transpose), None
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, has no matrix X, or is not a file of AnnData 0.7 or later."
        ) from error


def settle(
    path: Path, frame: pd.DataFrame, chosen: Chosen | None, options: Options
) -> pd.DataFrame:
    """Read text and gaps as in a CSV file, so that a table means the same in any format."""
    frame = as_frame(frame.rename(columns=lambda name: tidy(str(name))))
    chosen = chosen or options.choice.among(frame.columns)
    frame = frame.loc[:, frame.columns.isin(chosen.kept)]
    numbers = sentinels(options.gaps, options.decimal or ".")
    changed: dict[str, Column | pd.Categorical] = {}
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if dtype == "category":
            labels = frame[name].array
            changed[name] = labels.remove_categories(
                [label for label in labels.categories if label in options.gaps or label in numbers]
            )
        elif dtype.kind in "OU":
            changed[name] = _read_objects(path, frame[name], options, chosen)
        elif dtype.kind == "M" and options.is_verbatim(name, chosen):  # As a model knows dates.
            changed[name] = pd.Categorical(frame[name].astype("string").to_numpy(object))
        elif dtype.kind == "m" and not options.is_verbatim(name, chosen):  # As in a workbook.
            changed[name] = simplest(frame[name].dt.total_seconds().to_numpy())
        elif numbers and dtype.kind in "iuf" and (gaps := frame[name].isin(numbers)).any():
            changed[name] = np.where(gaps, np.nan, frame[name].astype(float))
    for name, column in changed.items():
        frame[name] = column
    return chosen.apply(frame)


def transposed(path: Path, frame: pd.DataFrame) -> pd.DataFrame:
    """Rows as variables, named by the index or else by the first column. Text is skipped."""
    if isinstance(frame.index, pd.RangeIndex):
        if frame.dtypes.iloc[0].kind == "f":
            raise InputError(
                f"{path} has no names in its index or first column, where --transpose needs "
                "that of each variable. Add the names, or leave --transpose out."
            )
        frame = frame.set_index(frame.columns[0])
    frame = frame.select_dtypes(["number", "bool"])
    return labelled(frame.to_numpy(float, na_value=np.nan).T, frame.columns, frame.index)


def _read_objects(
    path: Path, column: pd.Series, options: Options, chosen: Chosen
) -> Column | pd.Categorical:
    kind, cells = infer_dtype(column), column.to_numpy(object)
    if kind in ("boolean", "decimal", "date", "time", "empty"):
        return cells
    if kind != "string":  # Lists, records and bytes, which can at most be told apart.
        cells = column.map(str, na_action="ignore").to_numpy(object)
    if options.is_verbatim(str(column.name), chosen):
        return as_labels(cells, options.gaps)
    try:
        return simplest(interpret(cells, options.gaps, options.decimal or "."))
    except StrayCell as stray:
        row = np.argmax(as_labels(cells, options.gaps) == stray.text) + 1
        raise InputError(f"{path}, row {row}: {stray.message(str(column.name))}") from None
