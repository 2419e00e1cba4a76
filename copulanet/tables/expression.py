"""A table made ready for a network: ordered columns without gaps, the regulators first."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np
import pandas as pd

from copulanet.errors import InputError
from copulanet.tables.columns import Data, as_frame
from copulanet.tables.ranks import GAP, RankedTable
from copulanet.tables.regulators import Regulators, match_regulators
from copulanet.tables.screening import Screened, screen

GRID = 2**24  # The steps of a column's range: as many as single precision tells apart.

_SAMPLE = re.compile(r"(sample|cell|patient|gsm|srr|err|exp(eriment)?|s)[ _.-]?\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Expression:
    """The first `sources` variables of the table are the regulators."""

    screened: Screened
    sources: int
    warnings: tuple[str, ...]  # Signs of a mistake, which are among the notes too.


def prepare(
    data: Data, regulators: Regulators | None = None, seed: int = 0, with_values: bool = False
) -> Expression:
    """Screen a table. `with_values`, its levels are places on a `GRID` over each column's range."""
    start, frame = perf_counter(), as_frame(data)
    listed: set[Hashable]
    if regulators is None:
        listed, warnings = set(frame.columns), list(_signs_of_transposition(frame))
    else:
        listed, warnings = match_regulators(regulators, frame)
    screened = screen(frame, seed, ordered_only=True)
    table = _on_grid(screened) if with_values else screened.table
    is_source = np.array([name in listed for name in table.names])
    if not is_source.any():
        name = min(listed, key=str)
        raise InputError(f'No regulator can be used. Column "{name}": {screened.set_aside[name]}.')
    table = table.select(np.argsort(~is_source, kind="stable").tolist())
    doubts = (*warnings, *_fill_gaps(table))
    ready = replace(screened, table=table, doubts=doubts, seconds=perf_counter() - start)
    return Expression(ready, int(is_source.sum()), tuple(warnings))


def _on_grid(screened: Screened) -> RankedTable:
    """Values reach workers and cache keys in the same way as ranks do."""
    levels = np.empty(screened.table.levels.shape, np.int32)
    for j, row in enumerate(levels):
        values = screened.column_values(j) / 2  # So that the range cannot overflow.
        values -= np.nanmin(values)
        row[:] = np.nan_to_num(np.rint(values / np.nanmax(values) * GRID), nan=GAP)
    return replace(screened.table, levels=levels)


def _fill_gaps(table: RankedTable) -> Iterator[str]:
    """Fill gaps in place. A mean or a median would tie together the columns that share gaps."""
    rng, count = np.random.default_rng(table.seed), 0
    for levels in table.levels:
        if (gaps := levels == GAP).any():
            levels[gaps] = rng.choice(levels[~gaps], gaps.sum())
            count += int(gaps.sum())
    if count:
        yield (
            f"Empty cells: {count:,}. Each takes a value of its column at random, which weakens "
            "that column's links and lets more indirect ones through."
        )


def _signs_of_transposition(frame: pd.DataFrame) -> Iterator[str]:
    """Genes differ in level far more than samples do. And samples are often named as such."""
    if pd.api.types.is_numeric_dtype(frame.index) and pd.api.types.is_float_dtype(frame.iloc[:, 0]):
        return  # The rows have no names that could be those of genes.
    corner = frame.iloc[:500, :100].select_dtypes("number").astype(float)
    values = corner.dropna().to_numpy()
    uneven = min(values.shape) > 2 and values.mean(axis=1).var() > 10 * values.mean(axis=0).var()
    alike = uneven and np.median(np.corrcoef(values[:, values.std(axis=0) > 0].T)) > 0.3
    if alike or 2 * sum(map(_names_a_sample, frame.columns)) > frame.shape[1]:
        yield (
            "The table looks transposed: its columns seem to be samples and its rows genes. "
            "If so, pass --transpose, or in Python the transposed frame."
        )


def _names_a_sample(name: Hashable) -> bool:
    return bool(_SAMPLE.fullmatch(str(name)))
