"""A table's columns as positions along an axis, and the few rows that a report carries."""

from dataclasses import dataclass
from math import ceil, isinf, isnan, log10

import numpy as np
import pandas as pd

from copulanet.arrays import Floats, Ints
from copulanet.report.text import label

MOST_CELLS = 250_000
DIGITS = 4


@dataclass(frozen=True, eq=False)
class Positions:
    """Numbers, with NaN for a gap. If there are `labels`, each number is the index of one."""

    values: Floats
    labels: list[str] | None = None


def positions(column: pd.Series) -> Positions:
    """Numbers stand for themselves, even when spelled as text. Anything else goes in its order."""
    if column.dtype.kind in "fiuO" and not isinstance(column.dtype, pd.CategoricalDtype):
        numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
        if (np.isnan(numbers) == column.isna().to_numpy()).all():
            return Positions(np.where(np.isinf(numbers), np.nan, numbers))
        column = column.astype("string")
    codes, levels = pd.factorize(column, sort=True)
    return Positions(np.where(codes < 0, np.nan, codes), [*map(label, levels.astype(str))])


def sample_rows(rows: int, columns: int, most: int) -> Ints:
    """The numbers of at most `most` random rows, and of fewer if there are many columns."""
    count = min(rows, most, MOST_CELLS // columns) if columns else 0
    return np.random.default_rng(0).choice(rows, count, replace=False)


def as_json(column: pd.Series) -> dict[str, object]:
    """A column for the page's script, with no more digits than a plot can show."""
    found = positions(column)
    digits = DIGITS + (_shared_digits(found.values) if found.labels is None else 1)
    values = [None if isnan(x) else _rounded(x, digits) for x in found.values.tolist()]
    return {"values": values, "labels": found.labels}


def _shared_digits(values: Floats) -> int:
    """How many leading digits tell nothing, as in readings from 1000.1 to 1000.9."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 2:
        return 0
    # From the middle half, since one far value would hide how close the others are.
    low, high = distinct[[len(distinct) // 4, -1 - len(distinct) // 4]].tolist()
    largest = max(abs(low), abs(high))
    return max(ceil(-log10(high / largest - low / largest or 1e-17)), 0)


def _rounded(x: float, digits: int) -> float:
    rounded = float(f"{x:.{digits}g}")
    if isinf(rounded):  # Rounded up past the largest float.
        return x
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e6 else rounded
