"""Answers in memory, looked up a batch at a time."""

from collections.abc import Iterable

import numpy as np

from copulanet.arrays import Bools, Floats, Hashes

Entries = tuple[Hashes, Floats]


def merged(parts: Iterable[Entries]) -> Entries:
    """One set of entries, sorted by key, each key once."""
    keys, values = map(np.concatenate, zip(*parts, strict=True))
    keys, first = np.unique(keys, return_index=True)
    return keys, values[first]


class Index:
    """A map from keys to answers, held as a few sorted runs so that adding to it stays cheap."""

    def __init__(self) -> None:
        self._runs: list[Entries] = []

    def add(self, keys: Hashes, values: Floats) -> None:
        parts = [(keys, values)]
        while self._runs and len(self._runs[-1][0]) <= 2 * sum(len(keys) for keys, _ in parts):
            parts.append(self._runs.pop())
        self._runs.append(merged(parts))

    def find(self, keys: Hashes) -> tuple[Bools, Floats]:
        """Which keys are known, and a row of answers in which only theirs mean anything."""
        found = np.zeros(len(keys), dtype=bool)
        answers = np.empty((len(keys), *(self._runs[0][1].shape[1:] if self._runs else ())))
        for known, values in self._runs:
            places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
            hits = known[places] == keys
            answers[hits] = values[places[hits]]
            found |= hits
        return found, answers
