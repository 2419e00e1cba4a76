"""Listing, compacting and pruning a whole cache. All three are safe while runs use it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import time
from typing import Any

import zarr

from copulanet.errors import InputError
from copulanet.storage.cache import FORMAT
from copulanet.storage.segments import Reader, compact, list_drafts, list_segments, withdraw

_DRAFT_SECONDS = 3600  # No run takes this long to write a segment.


@dataclass(frozen=True)
class Shelf:
    """The answers of one quantity with one set of settings, until compacted perhaps some twice."""

    quantity: str
    answers: int
    segments: int
    size: int
    last_used: float


@dataclass(frozen=True)
class CachedTable:
    digest: str
    names: list[str]  # Empty if the ranks cannot be read.
    rows: int
    size: int
    shelves: list[Shelf]


def find_cache(folder: Path) -> Path:
    """The folder itself, or the cache in it if it holds a run's results."""
    for root in folder, folder / "cache.zarr":
        if (root / FORMAT / "zarr.json").is_file():
            return root
    raise InputError(f"There is no cache in {folder}. A run keeps one in OUTPUT/cache.zarr.")


def list_tables(root: Path) -> Iterator[CachedTable]:
    for table in _tables(root):
        ranks, shelves = _array(table / "ranks"), []
        for shelf in _shelves(table):
            with suppress(FileNotFoundError):  # It has just been pruned.
                shelves.append(_describe(shelf))
        names, rows = ([], 0) if ranks is None else (ranks.attrs["names"], ranks.shape[1])
        yield CachedTable(table.name, names, rows, size(table), shelves)


def compact_cache(root: Path) -> int:
    """Merge each shelf's segments and clear what killed runs left. Counts damaged segments."""
    reader = Reader()
    for table in _tables(root):
        for shelf in _shelves(table):
            with suppress(FileNotFoundError):
                used = shelf.stat().st_mtime
                compact(shelf, reader)
                _clear_drafts(shelf)
                os.utime(shelf, (used, used))  # Compacting is not using.
        _clear_drafts(table)
    _clear_drafts(root / FORMAT)
    return reader.damaged


def prune_cache(root: Path, seconds: float) -> None:
    """Remove the shelves that no run has used for this long, and tables that have none left."""
    for table in _tables(root):
        is_idle = _age(table) >= seconds  # A run writes the ranks before its first answers.
        shelves = _shelves(table)
        for shelf in shelves:
            if _age(shelf) >= seconds:
                withdraw(shelf)
        if (shelves or is_idle) and not _shelves(table):
            withdraw(table)


def size(folder: Path) -> int:
    total = 0
    for parent, _, files in folder.walk():
        for name in files:
            with suppress(FileNotFoundError):
                total += (parent / name).stat().st_size
    return total


def _tables(root: Path) -> list[Path]:
    return sorted((root / FORMAT).glob("[0-9a-f]" * 32))


def _shelves(table: Path) -> list[Path]:
    return sorted(table.glob("*-" + "[0-9a-f]" * 16))


def _describe(shelf: Path) -> Shelf:
    keys = [_array(segment / "keys") for segment in list_segments(shelf)]
    answers = sum(array.shape[0] for array in keys if array is not None)
    quantity = shelf.name.rpartition("-")[0]
    return Shelf(quantity, answers, len(keys), size(shelf), shelf.stat().st_mtime)


def _array(path: Path) -> Any:
    with suppress(Exception):  # Damaged metadata fails in as many ways as it has fields.
        return zarr.open_array(path, mode="r", zarr_format=3)


def _age(path: Path) -> float:
    with suppress(FileNotFoundError):
        return time() - path.stat().st_mtime
    return 0


def _clear_drafts(folder: Path) -> None:
    for draft in list_drafts(folder):
        if _age(draft) > _DRAFT_SECONDS:
            shutil.rmtree(draft, ignore_errors=True)
