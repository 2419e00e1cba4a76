"""What the readers of all formats are told."""

from collections.abc import Collection
from dataclasses import dataclass

from copulanet.tables.choice import Choice, Chosen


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
