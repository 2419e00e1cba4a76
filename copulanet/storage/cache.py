"""The cache of answers: a Zarr hierarchy that only ever gains whole segments.

    cache.zarr/v1/<table's hash>/ranks
    cache.zarr/v1/<table's hash>/<quantity>-<hash of its identity>/segment-<hash>/{keys,values}

A cache is a convenience. Whatever cannot be read is computed again, whatever cannot be written is
let go, and the run says so.
"""

import logging
import os
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path
from threading import Lock, Timer

import zarr
from zarr.errors import ContainsGroupError

from copulanet.arrays import Floats, Hashes
from copulanet.measures.requests import Quantity
from copulanet.storage.index import Entries, Index, merged
from copulanet.storage.segments import (
    Reader,
    compact,
    list_segments,
    publishing,
    require_room,
    write_segment,
)
from copulanet.storage.tables import read_ranks, write_ranks
from copulanet.tables.ranks import RankedTable

FORMAT = "v1"
SECONDS_BETWEEN_WRITES = 3.0
MAX_SEGMENTS = 100

logger = logging.getLogger(__name__)


class Cache:
    """One table's part of a cache. Only the coordinator uses it, and several runs may share it."""

    def __init__(self, root: Path, table: RankedTable) -> None:
        self._root = root
        self._table = table
        self._folder = root / FORMAT / table.digest
        self._unwritten: dict[Path, list[Entries]] = {}
        self._timer: Timer | None = None
        self._adding, self._writing = Lock(), Lock()
        self._write_failure: str | None = None
        self._reader = Reader()
        self._reader.attempt(self._folder / "ranks", partial(read_ranks, digest=table.digest))

    @property
    def notes(self) -> list[str]:
        notes = [self._write_failure] if self._write_failure else []
        if damaged := self._reader.damaged:
            notes.append(
                f"Damaged segments in the cache {self._root}: {damaged}. "
                "They were discarded, and what was needed was computed again."
            )
        return notes

    def load(self, quantity: Quantity) -> Index:
        """Every stored answer of a quantity."""
        index, shelf = Index(), self._shelf(quantity)
        with suppress(OSError):
            os.utime(shelf)  # Pruning goes by the time of last use.
        if parts := self._reader.segments(shelf).values():
            index.add(*merged(parts))
        return index

    def add(self, quantity: Quantity, keys: Hashes, values: Floats) -> None:
        """Keep answers. Another thread writes them within a few seconds, unless `flush` does."""
        if quantity.identity is None:
            return
        with self._adding:
            self._unwritten.setdefault(self._shelf(quantity), []).append((keys, values))
            if self._timer is None:
                self._timer = Timer(SECONDS_BETWEEN_WRITES, self.flush)
                self._timer.start()

    def flush(self) -> None:
        with self._writing:
            try:
                self._write(self._take_unwritten())
            except OSError as error:
                if not self._write_failure:  # A long run should not learn this at its end.
                    self._write_failure = (
                        f"Could not write the cache {self._root} ({error.strerror}), "
                        "so the next run will compute these answers again."
                    )
                    logger.warning(self._write_failure)

    def _take_unwritten(self) -> dict[Path, list[Entries]]:
        with self._adding:
            if self._timer:
                self._timer.cancel()
            taken, self._unwritten, self._timer = self._unwritten, {}, None
        return taken

    def _write(self, shelves: dict[Path, list[Entries]]) -> None:
        if shelves or self._reader.damaged:  # The damage may have been to the ranks.
            self._prepare(*shelves)
        for shelf, parts in shelves.items():
            write_segment(shelf, *merged(parts))
            if len(list_segments(shelf)) >= MAX_SEGMENTS:
                compact(shelf, self._reader)

    def _shelf(self, quantity: Quantity) -> Path:
        identity = blake2b(repr(quantity.identity).encode(), digest_size=8).hexdigest()
        return self._folder / f"{quantity.name}-{identity}"

    def _prepare(self, *shelves: Path) -> None:
        for folder in self._root, self._root / FORMAT, self._folder, *shelves:
            if not (folder / "zarr.json").exists():
                with suppress(ContainsGroupError):  # Another run got there first.
                    zarr.create_group(folder, zarr_format=3)
        if not (self._folder / "ranks").exists():
            require_room(self._folder, self._table.levels.nbytes)
            with publishing(self._folder / "ranks") as draft:
                write_ranks(self._table, draft)
