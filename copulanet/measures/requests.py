"""The seam between what is computed and where.

A *request* is a row of integers, such as the variables of an entropy. A `Quantity` knows how to
answer requests from a table. Measures pass theirs to an `Answer`, and never learn whether the
numbers come from this thread, a cache or a cluster.
"""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from copulanet.arrays import Floats, Hashes, Ints, scramble
from copulanet.tables.ranks import RankedTable

PAD = -1  # Fills the end of a request that is shorter than others in its array.


class Quantity(Protocol):
    """A pure function of a table and a request. It travels to workers, so it must be picklable."""

    @property
    def name(self) -> str:
        """What its tasks are called on the dashboard, in lower case with underscores."""

    @property
    def identity(self) -> str | None:
        """Its version and every setting that an answer depends on, or None if that is unknown.

        Answers are stored under it, so raise the version whenever a change alters an answer.
        """

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        """A rough cost of each request, by which batches are cut."""

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        """A number, or a row of numbers, per request. None may depend on the other requests."""


Answer = Callable[[Quantity, Ints], Floats]
Ask = Callable[[Ints], Floats]  # An `Answer` for one quantity.


def answer_here(table: RankedTable) -> Answer:
    """Answer requests in the calling thread, with no cache."""
    return lambda quantity, requests: quantity.compute(table, requests)


def request_keys(requests: Ints) -> Hashes:
    """A 64-bit hash of each request, which padding does not change."""
    keys = np.zeros(len(requests), dtype=np.uint64)
    for column in requests.T:
        keys = np.where(column == PAD, keys, scramble(keys + column.astype(np.uint64)))
    return keys


def padded(requests: Sequence[Sequence[int]]) -> Ints:
    """Requests of several lengths as one array."""
    array = np.full((len(requests), max(map(len, requests))), PAD, np.int32)
    for row, request in zip(array, requests, strict=True):
        row[: len(request)] = request
    return array


def unpadded(requests: Ints) -> list[list[int]]:
    """Each request as a list, without its padding."""
    return [[item for item in request if item != PAD] for request in requests.tolist()]


def ask_ragged(ask: Ask, questions: Sequence[Sequence[int]]) -> Floats:
    """Put questions of several lengths to a function that takes one length at a time."""
    lengths = np.array([len(question) for question in questions])
    answers = np.empty(len(questions))
    for length in np.unique(lengths):
        batch = np.flatnonzero(lengths == length)
        answers[batch] = ask(np.array([questions[i] for i in batch.tolist()]))
    return answers
