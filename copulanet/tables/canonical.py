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
from copulanet.compiled import kernel, subroutine
from copulanet.tables.ranks import GAP, RankedTable

_REFINEMENTS = 2
_scramble_one = subroutine(scramble)


def canonical(table: RankedTable) -> RankedTable:
    """Reorder a table. Columns that ranks cannot tell apart go in the order of their names."""
    columns = np.zeros(table.width, dtype=np.uint64)
    rows = np.zeros(table.rows, dtype=np.uint64)
    for _ in range(_REFINEMENTS):
        previous, rows = rows, np.zeros_like(rows)
        for j in range(table.width):
            rows += _blend(_cell_colours(table, j, previous), np.full(table.rows, columns[j]))
        for j in range(table.width):
            columns[j] = _blend(_cell_colours(table, j, previous), rows).sum()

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
    for levels in columns:
        hashes = _blend(levels.astype(np.uint64), hashes)
    return hashes


@kernel
def _blend(colours: Hashes, others: Hashes) -> Hashes:
    """Hash each sum. It overwrites `colours`."""
    for i in range(len(colours)):
        colours[i] = _scramble_one(colours[i] + others[i])
    return colours


def _cell_colours(table: RankedTable, variable: int, rows: Hashes) -> Hashes:
    levels = table.levels[variable]
    if table.categorical[variable]:
        return np.where(levels == GAP, 0, _category_colours(levels, rows)[levels])
    return levels.astype(np.uint64)


def _category_colours(levels: Ints, rows: Hashes) -> Hashes:
    present = levels != GAP
    colours = np.zeros(levels.max(initial=0) + 1, dtype=np.uint64)
    np.add.at(colours, levels[present], scramble(rows[present]))
    return colours


def _renumber_categories(levels: Ints, rows: Hashes) -> Ints:
    numbers = np.argsort(np.argsort(_category_colours(levels, rows), kind="stable"))
    return np.where(levels == GAP, GAP, numbers[levels])
