"""Immutable pieces of a Zarr store, which appear whole or not at all.

Zarr loses updates between two writers, and reads a missing chunk as its fill value. So nothing is
ever updated, and a segment is named by the hash of its content, which is checked on reading.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec

from copulanet.arrays import Floats, Hashes

_CODECS = [ZstdCodec(level=1), Crc32cCodec()]


def write_segment(folder: Path, keys: Hashes, values: Floats) -> Path:
    """Add a group of two arrays, `keys` and `values`, to `folder`."""
    path = folder / _segment_name(folder, keys, values)
    with publishing(path) as draft:
        group = zarr.create_group(draft, zarr_format=3)
        for name, data in ("keys", keys), ("values", values):
            group.create_array(name, data=data, chunks=data.shape, compressors=_CODECS)
    return path


def read_segment(path: Path) -> tuple[Hashes, Floats]:
    keys, values = (
        np.asarray(zarr.open_array(path / name, mode="r", zarr_format=3)[:])
        for name in ("keys", "values")
    )
    if path.name != _segment_name(path.parent, keys, values):
        raise ValueError("The segment does not match its hash.")
    return keys, values


def list_segments(folder: Path) -> list[Path]:
    return sorted(folder.glob("segment-*"))


def _segment_name(folder: Path, keys: Hashes, values: Floats) -> str:
    # The folders name the table and the quantity, so a segment copied elsewhere is not believed.
    header = repr((folder.parts[-2:], keys.dtype.str, values.dtype.str, values.shape))
    content = blake2b(header.encode() + keys.tobytes() + values.tobytes(), digest_size=16)
    return f"segment-{content.hexdigest()}"


@contextmanager
def publishing(path: Path) -> Iterator[Path]:
    """Give a folder to write, which then becomes `path`, unless another run got there first."""
    draft = _hidden_beside(path)
    try:
        yield draft
        draft.rename(path)
    except OSError:
        if not path.exists():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def withdraw(path: Path) -> None:
    """Remove a folder in one step, so that no other run reads half of it."""
    with suppress(OSError):
        shutil.rmtree(path.rename(_hidden_beside(path)))


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex}")
