"""Setting aside the columns that a learner cannot use, and saying why."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from time import perf_counter

import numpy as np
import pandas as pd

from copulanet.arrays import Floats, Ints
from copulanet.errors import InputError, check_name, quoted
from copulanet.tables.canonical import canonical
from copulanet.tables.columns import Data, as_frame, rank_table
from copulanet.tables.limits import MAX_CATEGORIES, MAX_VARIABLES, MIN_ROWS
from copulanet.tables.ranks import GAP, RankedTable
from copulanet.tables.remarks import insisted, reading_notes
from copulanet.tables.times import holds_times

HOLDS_TIMES = "it holds dates or times"

# Ranks cannot tell a row number from a measurement, and values must not matter, so names decide.
# A bare "index" or "number" counts rows, but "refractive index" and "Reynolds number" do not.
_ROW_LABEL = re.compile(
    r"(?i:#|unnamed: \d+|index|idx|(row|record|serial|obs)[ _.]?(n[or]|num(ber)?|names?|index|id)?"
    r"|nr\.?|no\.|counter|(.*[ _.-])?(id|time[ _]?stamp))|.*[a-z](Id|ID)|No"  # NO is a gas.
)
_DATE_LABEL = re.compile(r"(.*[ _.-])?date(time)?", re.IGNORECASE)  # Saved as serial numbers.
_GLANCE = 512  # Rows, which are enough to tell most columns apart.


@dataclass(frozen=True, eq=False)
class Screened:
    """The usable columns in canonical order, and what the user should know about the table."""

    table: RankedTable
    frame: pd.DataFrame  # The input.
    set_aside: dict[Hashable, str]  # The reason for each column that is not in `table`.
    twins: dict[Hashable, Hashable]  # Of those, each that follows from a column of `table`.
    seconds: float
    doubts: tuple[str, ...] = ()  # About columns that are used all the same.

    def require(self, name: Hashable) -> None:
        """Refuse a name that is not that of a usable column."""
        if name in self.set_aside:
            raise InputError(f'Column "{name}" cannot be used: {self.set_aside[name]}.')
        check_name("column", name, self.frame.columns)

    def values(self) -> Floats:
        """The numbers behind `table.levels`, with NaN for a gap. Categories keep their levels."""
        return np.array([self.column_values(j) for j in range(self.table.width)])

    def column_values(self, variable: int) -> Floats:
        levels, column = self.table.levels[variable], self.frame[self.table.names[variable]]
        numbers = np.unique(pd.to_numeric(column, errors="coerce").dropna())
        if len(numbers) != levels.max() + 1:
            numbers = np.arange(levels.max() + 1)
        return np.append(numbers.astype(float), np.nan)[levels]

    @property
    def notes(self) -> list[str]:
        alike: dict[str, list[Hashable]] = {}
        for name, why in self.set_aside.items():
            alike.setdefault(why, []).append(name)
        notes = [
            f"{'Column' if len(names) == 1 else 'Each of the columns'} "
            f"{quoted(names, most=len(names))} is set aside: {why}."
            for why, names in alike.items()
        ]
        notes += [*reading_notes(self.frame), *self.doubts]
        table = self.table
        if gappy := [name for name, gaps in zip(table.names, table.has_gaps, strict=True) if gaps]:
            notes.append(
                f"Empty cells: {np.count_nonzero(table.levels == GAP):,}, in "
                f"{quoted(sorted(gappy, key=str))}. "
                "Their rows are used wherever those cells are not needed."
            )
        # In canonical order, equal rows are neighbours.
        if repeats := int((table.levels[:, 1:] == table.levels[:, :-1]).all(axis=0).sum()):
            notes.append(
                f"Rows that repeat another: {repeats:,} of {table.rows:,}. They count as "
                "independent, so if they are copies, dependence looks stronger than it is."
            )
        return notes


def screen(data: Data, seed: int = 0, ordered_only: bool = False) -> Screened:
    """Rank a table, set aside what cannot be used, and put the rest in canonical order.

    `ordered_only` is for networks: it also sets aside categories, and keeps the levels narrow.
    """
    start, frame = perf_counter(), as_frame(data)
    if len(frame) < MIN_ROWS:
        raise InputError(f"At least {MIN_ROWS} rows are needed, and the table has {len(frame)}.")
    if frame.shape[1] > MAX_VARIABLES and not ordered_only:
        raise InputError(
            f"The table has {frame.shape[1]:,} columns, and the limit for a causal graph is "
            f"{MAX_VARIABLES:,}. Choose some with --columns, or use copulanet network."
        )
    table, wanted = rank_table(frame, seed, narrow=ordered_only), insisted(frame)
    reasons = {
        j: reason
        for j, (name, column) in enumerate(frame.items())
        if (
            reason := _defect(table, j, column, name in wanted)
            or (_lack_of_order(table, j) if ordered_only else "")
        )
    }
    twins = {}
    for j, original, likeness in _twins(table, [j for j in range(table.width) if j not in reasons]):
        twins[table.names[j]] = table.names[original]
        reasons[j] = f'it has {likeness} "{table.names[original]}"'
    set_aside = {table.names[j]: reasons[j] for j in sorted(reasons)}
    usable = [j for j in range(table.width) if j not in reasons]
    if len(usable) < 2:
        details = "".join(f' Column "{name}": {why}.' for name, why in list(set_aside.items())[:5])
        raise InputError(
            f"At least 2 usable columns are needed, and the table has {len(usable)}.{details}"
        )
    doubts = tuple(_doubts(table, frame, usable, wanted))
    table = canonical(table.select(usable) if reasons else table)
    return Screened(table, frame, set_aside, twins, perf_counter() - start, doubts)


def _defect(table: RankedTable, variable: int, column: pd.Series, is_wanted: bool) -> str | None:
    """Why a column is of no use. One that `is_wanted` is not judged by what it looks like."""
    levels, is_text = table.levels[variable], table.categorical[variable]
    filled, distinct = np.count_nonzero(levels != GAP), levels.max() + 1
    if distinct <= 1:
        return "it is constant" if filled else "it is empty"
    if filled < MIN_ROWS:
        return f"it has only {filled} values"
    if not is_wanted and holds_times(column, is_text):
        return HOLDS_TIMES
    if is_text and (distinct == filled if is_wanted else distinct > filled / 2):
        return (
            f"with {distinct:,} categories in {filled:,} rows, "
            "it looks like an identifier or free text"
        )
    if is_text and distinct > MAX_CATEGORIES:
        return f"it has {distinct:,} categories, and the limit is {MAX_CATEGORIES:,} (merge some)"
    if not is_wanted and distinct > filled / 2 and _ROW_LABEL.fullmatch(str(column.name)):
        return (
            "by its name it is a row number, identifier or timestamp "
            "(to keep it, rename it or list it in --columns)"
        )
    return None


def _lack_of_order(table: RankedTable, variable: int) -> str | None:
    if table.categorical[variable] and table.levels[variable].max() > 1:
        return "it has more than two categories, and a network needs an order"
    return None


def _doubts(
    table: RankedTable, frame: pd.DataFrame, usable: list[int], wanted: set[str]
) -> Iterator[str]:
    for j in usable:
        if table.categorical[j]:
            yield from _misspelt(frame.iloc[:, j])
        elif (name := table.names[j]) not in wanted and _DATE_LABEL.fullmatch(str(name)):
            yield f'Column "{name}" is used as a measurement. If it holds dates, consider --drop.'


def _misspelt(column: pd.Series) -> Iterator[str]:
    """Categories that may be one. They are not merged, as "Aa" and "aa" are two genotypes."""
    spellings: dict[str, list[str]] = {}
    for label in sorted(column.dropna().astype(str).unique()):
        plain = unicodedata.normalize("NFKC", label).casefold().strip(". ")
        spellings.setdefault(plain, []).append(label)
    if alike := [label for group in spellings.values() if len(group) > 1 for label in group]:
        yield (
            f'Column "{column.name}" has categories that are spelled almost alike, and count as '
            f"different: {quoted(alike)}."
        )


def _twins(table: RankedTable, variables: list[int]) -> Iterator[tuple[int, int, str]]:
    """Columns that say just what another does, which would hide each other's edges.

    Of each group the column with the shortest name is kept, as a derived column tends to have the
    longer one. A name, unlike a position, does not change when columns are reordered.
    """
    fingerprint = partial(_fingerprint, has_categories=any(table.categorical))
    if table.rows > _GLANCE:
        glances = {j: fingerprint(table.levels[j], _GLANCE) for j in variables}
        counts = Counter(glances.values())
        variables = [j for j in variables if counts[glances[j]] > 1]
    partitions: dict[bytes, list[int]] = {}
    for j in sorted(variables, key=lambda j: (len(name := str(table.names[j])), name)):
        originals = partitions.setdefault(fingerprint(table.levels[j], table.rows), [])
        for original in originals:
            if likeness := _likeness(table, original, j):
                yield j, original, likeness
                break
        else:
            originals.append(j)


def _fingerprint(levels: Ints, rows: int, has_categories: bool) -> bytes:
    """A hash of the first rows, which twins share.

    It takes their ranks or, if a category could be the twin, how they are grouped.
    """
    head, top = levels[:rows], levels.max()
    if not has_categories or top + 1 == np.count_nonzero(levels != GAP):
        form = min(head.tobytes(), _reversed(head, top).tobytes())
    else:
        form = pd.factorize(head)[0].tobytes()
    return blake2b(form + (head != GAP).tobytes()).digest()


def _likeness(table: RankedTable, a: int, b: int) -> str | None:
    """How two columns with one fingerprint are alike, if they are twins."""
    if table.categorical[a] or table.categorical[b]:
        return "the same groups of rows as"
    if np.array_equal(table.levels[a], table.levels[b]):
        return "the same ranks as"
    if np.array_equal(table.levels[a], _reversed(table.levels[b], table.levels[b].max())):
        return "the reversed ranks of"
    return None


def _reversed(levels: Ints, top: int | np.integer) -> Ints:
    return np.where(levels == GAP, levels, top - levels)
