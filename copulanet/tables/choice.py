"""What the user says of a table's columns: which to use, and which are categories."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from copulanet.errors import InputError, unknown_name
from copulanet.tables.cells import tidy
from copulanet.tables.times import holds_times, in_time_order

# Keys of a frame's attrs, which outlive slicing. pandas deep-copies them for each column that is
# taken, so a value is one JSON text, however many names it holds.
_INSISTED = "copulanet.insisted"
_NOTES = "copulanet.notes"


@dataclass(frozen=True)
class Chosen:
    """A choice, in the names of one table."""

    kept: frozenset[str]
    categorical: frozenset[str]
    insisted: frozenset[str]  # Not to be set aside for what they look like.

    def keeps(self, written: str) -> bool:
        return tidy(written) in self.kept

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        if not self.kept.issuperset(frame.columns):
            frame = frame.loc[:, frame.columns.isin(self.kept)]
        if not self.insisted:
            return frame
        frame = frame.copy(deep=False)
        for name in filter(self.insisted.__contains__, frame.columns):
            column = frame[name]
            if name in self.categorical:
                frame[name] = _as_categories(column)
            elif holds_times(column, column.dtype == "category" and not column.cat.ordered):
                frame[name] = in_time_order(column)
        frame.attrs[_INSISTED] = json.dumps(sorted(self.insisted))
        return frame


@dataclass(frozen=True)
class Choice:
    """Each entry is a column's name or, if no column has that name, several with commas between."""

    columns: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()

    def among(self, names: Iterable[str]) -> Chosen:
        known = dict.fromkeys(names)
        columns, drop, categorical = (
            frozenset(_names(entries, known))
            for entries in (self.columns, self.drop, self.categorical)
        )
        kept = frozenset(columns or known) - drop
        if clash := sorted((columns | categorical) - kept):
            wish = "--columns" if clash[0] in columns else "--categorical"
            refusal = "--drop names it" if clash[0] in drop else "--columns leaves it out"
            raise InputError(f'{wish} names "{clash[0]}", but {refusal}. Change one of them.')
        if drop and not kept:
            raise InputError("--drop names every column. Keep some.")
        return Chosen(kept, categorical, columns | categorical)


def insisted(frame: pd.DataFrame) -> set[str]:
    """The columns that were asked for by name when the frame was read."""
    return set(json.loads(frame.attrs.get(_INSISTED, "[]")))


def with_notes(frame: pd.DataFrame, notes: Collection[str]) -> pd.DataFrame:
    """Attach what was assumed in reading a frame, for the notes of a run."""
    if notes:
        frame.attrs[_NOTES] = json.dumps(list(notes))
    return frame


def reading_notes(frame: pd.DataFrame) -> list[str]:
    return json.loads(frame.attrs.get(_NOTES, "[]"))


def _names(entries: Iterable[str], known: Collection[str]) -> Iterator[str]:
    for entry in entries:
        for text in [entry] if tidy(entry) in known else entry.split(","):
            if (name := tidy(text)) not in known:
                raise unknown_name("column", name, known)
            yield name


def _as_categories(column: pd.Series) -> pd.Categorical:
    if column.dtype == "category":
        return pd.Categorical(column, ordered=False)
    return pd.Categorical(np.asarray(column))  # Which makes a sparse column dense.
