"""Immutable pieces of a Zarr store, which appear whole or not at all.

Zarr loses updates between two writers, and reads a missing chunk as its fill value. So nothing is
ever updated, and a segment is named by the hash of its content, which is checked on reading.
"""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

import numpy as np
import zarr
from zarr.codecs import Crc32cCodec, ZstdCodec

from copulanet.arrays import Floats, Hashes
from copulanet.storage.index import Entries, merged

CODECS = [ZstdCodec(level=1), Crc32cCodec()]
_SPARE_BYTES = 32 * 2**20


def write_segment(folder: Path, keys: Hashes, values: Floats) -> Path:
    """Add a group of two arrays, `keys` and `values`, to `folder`."""
    path = folder / _segment_name(folder, keys, values)
    require_room(folder, keys.nbytes + values.nbytes)
    with publishing(path) as draft:
        group = zarr.create_group(draft, zarr_format=3)
        for name, data in ("keys", keys), ("values", values):
            group.create_array(name, data=data, chunks=data.shape, compressors=CODECS)
    return path


def read_segment(path: Path) -> Entries:
    keys, values = (
        np.asarray(zarr.open_array(path / name, mode="r", zarr_format=3)[:])
        for name in ("keys", "values")
    )
    if path.name != _segment_name(path.parent, keys, values):
        raise ValueError("The segment does not match its hash.")
    return keys, values


def list_segments(folder: Path) -> list[Path]:
    return sorted(folder.glob("segment-*"))


class Reader:
    """Reads what it can, and withdraws and counts what is damaged."""

    def __init__(self) -> None:
        self.damaged = 0

    def segments(self, folder: Path) -> dict[Path, Entries]:
        """All that `folder` holds, also if another run merges its segments meanwhile."""
        tried: dict[Path, Entries | None] = {}
        while untried := [path for path in list_segments(folder) if path not in tried]:
            tried |= {path: self.attempt(path, read_segment) for path in untried}
        return {path: entries for path, entries in tried.items() if entries}

    def attempt[T](self, path: Path, read: Callable[[Path], T]) -> T | None:
        try:
            return read(path)
        except MemoryError, PermissionError:  # It may be sound, and another user's.
            return None
        except Exception:  # Damaged metadata fails in as many ways as it has fields.
            if path.exists():
                self.damaged += 1
                withdraw(path)
            return None


def compact(folder: Path, reader: Reader) -> None:
    """Merge a folder's segments. The whole appears before its parts go."""
    if len(parts := reader.segments(folder)) > 1:
        whole = write_segment(folder, *merged(parts.values()))
        for path in parts.keys() - {whole}:
            withdraw(path)


def require_room(folder: Path, size: int) -> None:
    """A cache must not take the last of a disk, on which the results may yet have to go."""
    disk = shutil.disk_usage(folder)
    if disk.total and disk.free < size + _SPARE_BYTES:  # Some file systems report no size.
        raise OSError(errno.ENOSPC, "The disk is full, or nearly")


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


def list_drafts(folder: Path) -> list[Path]:
    """What is being published or withdrawn in `folder`, or was when its run was killed."""
    return list(folder.glob("." + "[0-9a-f]" * 32))


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{uuid4().hex}")
