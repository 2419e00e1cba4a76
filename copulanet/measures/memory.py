"""What a process works out once from a table, and keeps for as long as it has the table."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

from copulanet.tables.ranks import RankedTable

_MEMO_BYTES = 64 * 2**20

_Slots = dict[str, tuple[Hashable, Any]]

_kept: WeakKeyDictionary[RankedTable, tuple[RLock, _Slots]] = WeakKeyDictionary()


def remembered[T](table: RankedTable, slot: str, make: Callable[[], T], key: Hashable = None) -> T:
    """The result of `make`, which must not hold on to `table`. A new `key` replaces the old one."""
    lock, slots = _kept.setdefault(table, (RLock(), {}))
    with lock:
        if slot not in slots or slots[slot][0] != key:
            slots[slot] = key, make()
        return slots[slot][1]


def memo[T](function: Callable[..., T], size: int) -> Callable[..., T]:
    """Remember as many results, of about `size` bytes each, as a budget allows."""
    return lru_cache(max(2, _MEMO_BYTES // max(size, 1)))(function)
