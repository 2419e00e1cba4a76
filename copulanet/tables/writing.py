"""Writing files whole or not at all, and tables that are safe to open in a spreadsheet."""

import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd

# A spreadsheet runs neither a lone sign nor a signed number. Text that already looks escaped is
# escaped again, so that reading undoes exactly what writing did.
_FORMULA = re.compile(r"'*\s*(?![+-][\d.]*\Z)[=+\-@]")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write a table as UTF-8 CSV, in which a spreadsheet will take no text for a formula."""
    safe = frame.rename(columns=_escape_formula)
    for j, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            cells = [_escape_formula(cell) for cell in frame.iloc[:, j].tolist()]
            safe.isetitem(j, np.fromiter(cells, dtype=object))
    with replacing(path) as draft:
        safe.to_csv(draft, index=False)


def _escape_formula(cell: Hashable) -> Hashable:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """The text that `write_csv` was given for a cell or a name.

    >>> unescape_formula("'=total"), unescape_formula("'tis")
    ('=total', "'tis")
    """
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
