"""Reading a table from Parquet: a file, or a folder of parts as Spark and Dask write it."""

from collections.abc import Collection, Iterator
from itertools import accumulate, product
from pathlib import Path

import pandas as pd

from copulanet.errors import blaming, needing, quoted
from copulanet.tables.cells import tidy
from copulanet.tables.columns import check_names
from copulanet.tables.limits import check_expansion, check_size, most_unpacked
from copulanet.tables.options import Options
from copulanet.tables.remarks import remark
from copulanet.tables.typed import settle, transposed

with needing("pyarrow", "parquet"):
    import pyarrow as pa
    import pyarrow.dataset as ds
    import pyarrow.parquet as pq


def read_parquet(path: Path, options: Options) -> pd.DataFrame:
    damaged = f"{path} is damaged, cut short or not Parquet. Save it again."
    with blaming(damaged, pa.ArrowException, OSError):
        parts = ds.dataset(path, format="parquet", partitioning="hive")
        check_names(pd.Index(parts.schema.names))
        types = {each.name: getattr(each.type, "storage_type", each.type) for each in parts.schema}
        index = (parts.schema.pandas_metadata or {}).get("index_columns", [])
        names = [name for name in types if name not in index]
        chosen = None if options.transpose else options.choice.among(map(tidy, names))
        asked = [name for name in types if not chosen or chosen.keeps(name) or name in index]
        # A list is no variable, and nothing tells what one unpacks to before it is unpacked.
        nested = [name for name in asked if pa.types.is_nested(types[name])]
        wanted = [name for name in asked if name not in nested]
        check_size(path, parts.count_rows(), len(wanted))
        expanded = {name for name in wanted if not pa.types.is_dictionary(types[name])}
        for part in parts.get_fragments():
            size = Path(part.path).stat().st_size
            check_expansion(part.path, size, sum(each.total_byte_size for each in part.row_groups))
            for total in accumulate(_text_bytes(part.path, expanded, most_unpacked(size))):
                check_expansion(part.path, size, total)
        frame = parts.to_table(columns=wanted).to_pandas()
    frame.attrs = {}  # Remarks that were saved with a frame may no longer hold.
    frame = settle(path, transposed(path, frame) if options.transpose else frame, options, chosen)
    return remark(frame, notes=nested and [f"Lists and records are not read: {quoted(nested)}."])


def _text_bytes(path: str, names: Collection[str], most: int) -> Iterator[int]:
    """The sizes of texts, unpacked in batches of at most `most` bytes.

    Cells may share a text or its start. But none is longer than the chunk that it is stored in.
    """
    with pq.ParquetFile(path) as file:
        for group, j in product(range(file.num_row_groups), range(file.metadata.num_columns)):
            chunk = file.metadata.row_group(group).column(j)
            if chunk.path_in_schema in names and "BYTE_ARRAY" in chunk.physical_type:
                rows = max(most // max(chunk.total_uncompressed_size, 1), 1)
                for batch in file.iter_batches(rows, [group], [chunk.path_in_schema]):
                    yield batch.nbytes
