"""One order for the rows, columns and categories of a table, whatever order they came in.

Learners break ties by index, and rank ties are spread by row number. Doing both on the canonical
table is what makes a result independent of how the table was laid out.

The order comes from colour refinement (Weisfeiler and Leman 1968). A cell's colour starts as its
level, or for a category as its frequency. A row then takes the sum of its cells' colours, and a
column or category the sum of its rows'. No sum depends on an order.

Categories whose rows look alike in every other column keep the order of their labels. With one such
column, either order gives the same table. With several, it may give a mirror image of it.
"""

from dataclasses import replace

import numpy as np

from copulanet.arrays import Hashes, Ints, scramble
from copulanet.tables.ranks import GAP, RankedTable

_REFINEMENTS = 2
_BLOCK = 2**14  # Rows that are hashed at a time, so that every step finds them in the cache.


def canonical(table: RankedTable) -> RankedTable:
    """Reorder a table. Columns that ranks cannot tell apart go in the order of their names."""
    columns = np.zeros(table.width, dtype=np.uint64)
    rows = np.zeros(table.rows, dtype=np.uint64)
    for _ in range(_REFINEMENTS):
        previous, rows = rows, np.zeros_like(rows)
        for j in range(table.width):
            colours = _cell_colours(table, j, previous)
            for block in _blocks(len(rows)):
                rows[block] += scramble(colours[block].astype(np.uint64) + columns[j])
        for j in range(table.width):
            colours = _cell_colours(table, j, previous)
            parts = (colours[block].astype(np.uint64) + rows[block] for block in _blocks(len(rows)))
            columns[j] = np.sum([scramble(part).sum() for part in parts])

    table = table.select(
        sorted(range(table.width), key=lambda j: (columns[j], str(table.names[j])))
    )
    for j in np.flatnonzero(table.categorical).tolist():
        table.levels[j] = _renumber_categories(table.levels[j], rows)
    order = np.argsort(row_hashes(table.levels))
    for levels in table.levels:  # In place, as a table may fill much of the memory.
        levels[:] = levels[order]
    return replace(table)  # Without what was cached about it.


def row_hashes(columns: Ints) -> Hashes:
    """A hash of each row. Equal rows have equal hashes."""
    hashes = np.zeros(columns.shape[1], dtype=np.uint64)
    for block in _blocks(len(hashes)):
        for levels in columns[:, block]:
            hashes[block] = scramble(hashes[block] + levels.astype(np.uint64))
    return hashes


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]


def _cell_colours(table: RankedTable, variable: int, rows: Hashes) -> Hashes | Ints:
    levels = table.levels[variable]
    if table.categorical[variable]:
        return np.where(levels == GAP, 0, _category_colours(levels, rows)[levels])
    return levels


def _category_colours(levels: Ints, rows: Hashes) -> Hashes:
    present = levels != GAP
    colours = np.zeros(levels.max(initial=0) + 1, dtype=np.uint64)
    np.add.at(colours, levels[present], scramble(rows[present]))
    return colours


def _renumber_categories(levels: Ints, rows: Hashes) -> Ints:
    numbers = np.argsort(np.argsort(_category_colours(levels, rows), kind="stable"))
    return np.where(levels == GAP, GAP, numbers[levels])
