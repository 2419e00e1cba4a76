"""Answering on some of the rows, where all of them would cost more than they add."""

from dataclasses import dataclass, replace

import numpy as np

from copulanet.arrays import Floats, Ints
from copulanet.measures.memory import remembered
from copulanet.measures.requests import Quantity
from copulanet.tables.ranks import RankedTable


def thinned(table: RankedTable, rows: int) -> RankedTable:
    """At most this many rows, evenly spaced. A canonical table's order is as good as random."""
    if table.rows <= rows:
        return table
    chosen = np.arange(rows) * table.rows // rows
    return remembered(table, f"{rows} rows", lambda: table.on_rows(chosen))


def first_rows(table: RankedTable, rows: int) -> RankedTable:
    """A table of the same size as `thinned`, at no cost. Its levels are good for estimates only."""
    return replace(table, levels=table.levels[:, :rows])


@dataclass(frozen=True)
class Thinned:
    """A quantity, on at most `rows` rows of the table."""

    quantity: Quantity
    rows: int

    @property
    def name(self) -> str:
        return self.quantity.name

    @property
    def identity(self) -> str | None:
        return self.quantity.identity and f"{self.quantity.identity} on {self.rows} rows"

    def seconds(self, table: RankedTable, requests: Ints) -> Floats:
        return self.quantity.seconds(first_rows(table, self.rows), requests)

    def compute(self, table: RankedTable, requests: Ints) -> Floats:
        return self.quantity.compute(thinned(table, self.rows), requests)


def on_rows(quantity: Quantity, table: RankedTable, rows: int) -> Quantity:
    """The quantity itself if the table is short enough, so that both share their answers."""
    return quantity if table.rows <= rows else Thinned(quantity, rows)
