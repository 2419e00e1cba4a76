"""A table's columns as numbers, and back."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from copulanet.arrays import Floats
from copulanet.errors import InputError, quoted
from copulanet.model.marginals import Levels, Marginal, fit_marginal
from copulanet.model.scores import Cells

UNSEEN = -1.0  # The number of a label that the column did not have.
_MOST_PAIRS = 4096


@dataclass(frozen=True, eq=False)
class Column:
    """A column and its law. Text has `labels`, which are numbered from 0.

    `kind` is "float", "int" or "bool" for numbers, and "ordered" or "category" for labels.
    """

    name: Hashable
    kind: str
    marginal: Marginal
    labels: tuple[Any, ...] = ()

    @property
    def categories(self) -> Levels | None:
        """Its marginal, if it has no order. Two categories have one, whichever it is."""
        unordered = self.kind == "category" and len(self.labels) > 2
        return self.marginal if unordered and isinstance(self.marginal, Levels) else None

    def numbers(self, cells: pd.Series) -> Floats:
        """NaN for an empty cell."""
        if not self.labels:
            return _as_numbers(self.name, cells)
        codes, distinct = pd.factorize(cells)
        known = {_spelling(label): float(i) for i, label in enumerate(self.labels)}
        known |= {label: float(i) for i, label in enumerate(self.labels)}
        found = [known.get(label, known.get(_spelling(label), UNSEEN)) for label in distinct]
        return np.append(found, np.nan)[codes]

    def encode(self, numbers: Floats) -> tuple[Cells, Floats]:
        """As the marginal does, with gaps. A new category is a rare one that says nothing else."""
        known = ~np.isnan(numbers) & ((numbers != UNSEEN) | (not self.labels))
        if known.all():
            return self.marginal.encode(numbers)
        low, high, log_slopes = np.outer([np.nan, np.nan, 0], np.ones(len(numbers)))
        (low[known], high[known]), log_slopes[known] = self.marginal.encode(numbers[known])
        if self.labels and isinstance(self.marginal, Levels):
            log_slopes[numbers == UNSEEN] = -np.log(self.marginal.rows + 1)
        return Cells(low, high), log_slopes

    def values(self, numbers: Floats) -> Any:
        """The inverse of `numbers`, for numbers with no gaps."""
        if self.labels:
            return pd.Categorical.from_codes(
                numbers.astype(int), pd.Index(self.labels), self.kind == "ordered"
            )
        return numbers.astype(self.kind, copy=False)

    def fill(self, cells: pd.Series, numbers: Floats) -> pd.Series:
        """Put the values nearest to `numbers` in the gaps, in the cells' own spelling and dtype."""
        if not (gaps := cells.isna().to_numpy()).any():
            return cells
        if cells.dtype.kind == "m" and not self.labels:
            seconds = self.fill(cells.dt.total_seconds(), numbers)
            return cells.fillna(pd.to_timedelta(seconds, unit="s").astype(cells.dtype))
        values = np.asarray(self.values(self.marginal.nearest(numbers[gaps]))).tolist()
        own = list(cells.cat.categories if cells.dtype == "category" else cells.dropna().unique())
        is_text = self.labels or cells.dtype.kind == "O"
        spelled = {_spelling(value): value for value in own} if is_text else {}
        filled = cells.to_numpy(object, copy=True)
        filled[gaps] = np.fromiter((spelled.get(_spelling(x), x) for x in values), object)
        result = pd.Series(filled, cells.index, name=cells.name)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            new = [x for x in pd.unique(filled[gaps]) if x not in own]
            return result.astype(pd.CategoricalDtype([*own, *new], cells.dtype.ordered))
        holds = cells.dtype.kind == "O" or (
            not self.labels and (cells.dtype.kind == "f" or not np.mod(values, 1).any())
        )
        return result.astype(cells.dtype) if holds else result.infer_objects()

    def describe_range(self) -> str:
        if self.labels:
            return f"was one of {quoted(self.labels)}"
        if isinstance(self.marginal, Levels):
            return "was one of " + ", ".join(f"{value:.12g}" for value in self.marginal.values)
        return "ran from {:.12g} to {:.12g}".format(*self.marginal.span)


@dataclass(frozen=True, eq=False)
class Twin:
    """A column that follows from a variable: its numbers are `own` where that has `theirs`."""

    column: Column
    variable: int
    theirs: Floats
    own: Floats

    def follow(self, numbers: Floats) -> Floats:
        return self.column.marginal.nearest(np.interp(numbers, self.theirs, self.own))

    def trace(self, numbers: Floats) -> Floats:
        """The inverse of `follow`. Past the range, it goes on in proportion."""
        order = np.argsort(self.own)
        own, theirs = self.own[order], self.theirs[order]
        beyond = (numbers - np.clip(numbers, own[0], own[-1])) / (own[-1] - own[0])
        return np.interp(numbers, own, theirs) + beyond * (theirs[-1] - theirs[0])


def fit_column(name: Hashable, cells: pd.Series) -> Column:
    """The column of these cells, of which one at least is filled. Common categories come first."""
    cells = cells.dropna()
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        kind, labels = "ordered", list(cells.cat.remove_unused_categories().cat.categories)
    elif (kind := _numeric_kind(cells)) == "category":
        counts = cells.astype(object).value_counts().to_dict()
        labels = sorted(counts, key=lambda x: (-counts[x], str(x)))
    else:
        return Column(name, kind, fit_marginal(_as_numbers(name, cells)))
    codes = pd.Index(labels, dtype=object).get_indexer(pd.Index(cells, dtype=object))
    return Column(name, kind, fit_marginal(1.0 * codes, listed=True), tuple(map(_plain, labels)))


def fit_twin(column: Column, variable: int, theirs: Floats, own: Floats) -> Twin:
    """From the numbers of both, which have their gaps in the same rows."""
    theirs, first = np.unique(theirs[~np.isnan(own)], return_index=True)
    kept = np.arange(len(first))
    if not column.labels and len(kept) > _MOST_PAIRS:  # Densest at the ends, where rows are few.
        kept = np.unique(np.round(np.sin(np.linspace(0, np.pi / 2, _MOST_PAIRS)) ** 2 * kept[-1]))
    kept = kept.astype(int)
    return Twin(column, variable, theirs[kept], own[~np.isnan(own)][first[kept]])


def _numeric_kind(cells: pd.Series) -> str:
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind == "M":
        return "category"
    if cells.dtype.kind == "m":
        return "float"
    numbers = pd.to_numeric(cells, errors="coerce")
    if numbers.isna().any():
        return "category"
    fits = numbers.astype(float).abs().max() < 2**62
    return {"b": "bool", "i": "int", "u": "int"}.get(numbers.dtype.kind * bool(fits), "float")


def _as_numbers(name: Hashable, cells: pd.Series) -> Floats:
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds().to_numpy(float)
    if cells.dtype.kind in "fiub" and not np.isinf(numbers := cells.to_numpy(float)).any():
        return numbers.copy()  # What follows takes ten times as long.
    plain = cells.astype(object) if isinstance(cells.dtype, pd.CategoricalDtype) else cells
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float, na_value=np.nan)
    if (faulty := ~np.isfinite(numbers) & cells.notna().to_numpy()).any():
        row = int(faulty.argmax())
        where = f" in row {cells.index[row]}" if len(cells) > 1 else ""
        raise InputError(f'Column "{name}" takes finite numbers, not "{cells.iloc[row]}"{where}.')
    return numbers


def _plain(label: Any) -> Any:
    """A label as JSON holds it."""
    label = label.item() if isinstance(label, np.number | np.bool_) else label
    return label if isinstance(label, str | int | float) else str(label)


def _spelling(label: Any) -> str:
    """The same for 3, 3.0 and "3": a file's column may be read as any of these.

    Likewise for a date with and without its midnight.
    """
    return str(label).removesuffix(".0").removesuffix(" 00:00:00")
