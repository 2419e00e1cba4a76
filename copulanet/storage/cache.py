"""The cache of answers: a Zarr hierarchy that only ever gains whole segments.

    cache.zarr/v1/<table's hash>/ranks
    cache.zarr/v1/<table's hash>/<quantity>-<hash of its identity>/segment-<hash>/{keys,values}

A cache is a convenience. Whatever cannot be read is computed again, whatever cannot be written is
let go, and the run says so.
"""

import os
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from hashlib import blake2b
from pathlib import Path
from time import monotonic
from typing import TypeVar

import zarr

from copulanet.arrays import Floats, Hashes
from copulanet.measures.requests import Quantity
from copulanet.storage.index import Entries, Index, merged
from copulanet.storage.segments import (
    list_segments,
    publishing,
    read_segment,
    withdraw,
    write_segment,
)
from copulanet.storage.tables import read_ranks, write_ranks
from copulanet.tables.ranks import RankedTable

FORMAT = "v1"
SECONDS_BETWEEN_WRITES = 3.0
MAX_SEGMENTS = 100

T = TypeVar("T")


class Cache:
    """One table's part of a cache. Only the coordinator uses it, and several runs may share it."""

    def __init__(self, root: Path, table: RankedTable) -> None:
        self._root = root
        self._table = table
        self._folder = root / FORMAT / table.digest
        self._unwritten: defaultdict[Path, list[Entries]] = defaultdict(list)
        self._last_write = monotonic()
        self._damaged = 0
        self._write_error: OSError | None = None
        self._read(self._folder / "ranks", partial(read_ranks, digest=table.digest))

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._damaged:
            notes.append(
                f"Damaged segments in the cache {self._root}: {self._damaged}. "
                "They were discarded, and what was needed was computed again."
            )
        if self._write_error:
            notes.append(
                f"Could not write the cache {self._root} ({self._write_error.strerror}), "
                "so the next run will compute these answers again."
            )
        return notes

    def load(self, quantity: Quantity) -> Index:
        """Every stored answer of a quantity."""
        index = Index()
        if parts := self._read_all(self._shelf(quantity)).values():
            index.add(*merged(parts))
        return index

    def add(self, quantity: Quantity, keys: Hashes, values: Floats) -> None:
        """Keep answers. They reach the disk within a few seconds, or on `flush`."""
        if quantity.identity is not None:
            self._unwritten[self._shelf(quantity)].append((keys, values))
        if monotonic() - self._last_write > SECONDS_BETWEEN_WRITES:
            self.flush()

    def flush(self) -> None:
        try:
            if self._damaged:  # It may have been the ranks, with no new answer to bring them back.
                self._prepare()
            for shelf, parts in self._unwritten.items():
                self._prepare(shelf)
                write_segment(shelf, *merged(parts))
                if len(list_segments(shelf)) >= MAX_SEGMENTS:
                    self._compact(shelf)
        except OSError as error:
            self._write_error = error
        self._unwritten.clear()
        self._last_write = monotonic()

    def _shelf(self, quantity: Quantity) -> Path:
        identity = blake2b(repr(quantity.identity).encode(), digest_size=8).hexdigest()
        return self._folder / f"{quantity.name}-{identity}"

    def _prepare(self, *shelves: Path) -> None:
        for folder in self._root, self._root / FORMAT, self._folder, *shelves:
            if not (folder / "zarr.json").exists():
                zarr.open_group(folder, mode="a", zarr_format=3)
        if not (self._folder / "ranks").exists():
            with publishing(self._folder / "ranks") as draft:
                write_ranks(self._table, draft)

    def _compact(self, shelf: Path) -> None:
        if parts := self._read_all(shelf):
            whole = write_segment(shelf, *merged(parts.values()))
            for path in parts.keys() - {whole}:
                withdraw(path)

    def _read_all(self, shelf: Path) -> dict[Path, Entries]:
        paths = list_segments(shelf)
        return {path: entries for path in paths if (entries := self._read(path, read_segment))}

    def _read(self, path: Path, read: Callable[[Path], T]) -> T | None:
        try:
            return read(path)
        except Exception:  # Damaged metadata fails in as many ways as it has fields.
            if os.path.exists(path):  # noqa: PTH110  (Path.exists raises on a locked folder.)
                self._damaged += 1
                withdraw(path)
            return None
