"""What the user tells the readers of all formats, such as the columns to use."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from copulanet.errors import InputError, check_name
from copulanet.tables.cells import tidy
from copulanet.tables.remarks import remark
from copulanet.tables.times import holds_times, in_time_order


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
        return remark(frame, insisted=sorted(self.insisted))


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


@dataclass(frozen=True)
class Options:
    """See `read_table`. `gaps` holds every spelling of a missing value."""

    choice: Choice
    gaps: frozenset[str]
    decimal: str | None
    transpose: bool
    numeric: Collection[str] | None
    keep_empty_rows: bool

    def is_verbatim(self, name: str, chosen: Chosen) -> bool:
        """Whether a column's text is a label even where it spells a number."""
        return name in chosen.categorical or (self.numeric is not None and name not in self.numeric)


def _names(entries: Iterable[str], known: Collection[str]) -> Iterator[str]:
    for entry in entries:
        for text in [entry] if tidy(entry) in known else entry.split(","):
            check_name("column", name := tidy(text), known)
            yield name


def _as_categories(column: pd.Series) -> pd.Categorical:
    if column.dtype == "category":
        return pd.Categorical(column, ordered=False)
    return pd.Categorical(np.asarray(column))  # Which makes a sparse column dense.
