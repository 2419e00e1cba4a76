"""A table made ready for a network: ordered columns without gaps, the regulators first."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from copulanet.errors import InputError, quoted
from copulanet.tables.columns import Data, as_frame
from copulanet.tables.ranks import GAP, RankedTable
from copulanet.tables.regulators import Regulators, match_regulators
from copulanet.tables.screening import Screened, screen
from copulanet.tables.transposition import ADVICE, looks_transposed

GRID = 2**24  # The steps of a column's range: as many as single precision tells apart.

_TRANSPOSED = f"The table looks transposed, with genes in rows and samples in columns. {ADVICE}"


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
        listed, warnings = set(frame.columns), [_TRANSPOSED] if looks_transposed(frame) else []
    else:
        listed, warnings = match_regulators(regulators, frame)
    screened = screen(frame, seed, ordered_only=True)
    table = _on_grid(screened) if with_values else screened.table
    is_source = np.array([name in listed for name in table.names])
    if not is_source.any():
        name = min(listed, key=str)
        raise InputError(f'No regulator can be used. Column "{name}": {screened.set_aside[name]}.')
    if regulators is not None and (lost := sorted(listed & screened.set_aside.keys(), key=str)):
        warnings.append(
            f"Regulators that are set aside: {len(lost):,} of {len(listed):,}, {quoted(lost)}. "
            "The notes say why."
        )
    table = table.select(np.argsort(~is_source, kind="stable").tolist())
    table = replace(table, categorical=(False,) * table.width)  # Two categories are in order.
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
