"""What the text of a cell stands for: a gap, a number, a truth value, a date or a category."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from math import nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from copulanet.arrays import Floats
from copulanet.tables.writing import unescape_formula

Column = NDArray[Any]

# "None" is not here, though pandas has it: it is a common category.
MISSING = frozenset(
    {"", "?", "*", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "null", "NULL"}
)
MANY_NUMBERS = 10  # More distinct numbers than this are measurements, not the names of classes.

_TYPOGRAPHY = str.maketrans("\u2212\uff0e\u2019\xa0\u2009\u202f", "-.'   ")
_UNIT = re.compile(r"\s*([%$€£¥])\s*")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+ ?(Z|[+-][\d:]+)?)?")
_TRUTH = {"false": 0.0, "true": 1.0}


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{thousands} '])\d{{3}}(\1\d{{3}})*"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


@dataclass
class StrayCell(Exception):
    """A cell that does not belong in its column."""

    text: str
    problem: str


def tidy(cell: str) -> str:
    """A name or a cell without padding, and with each accent spelled one way."""
    return unicodedata.normalize("NFC", unescape_formula(cell.strip())).replace("\r\n", "\n")


def decimal_marks(text: str) -> set[str]:
    """The decimal marks under which a text is a number, money and percentages included.

    >>> [sorted(decimal_marks(text)) for text in ("1,234.5", "2,5 %", "1,234", "1.2.3")]
    [['.'], [','], [',', '.'], []]
    """
    digits = _UNIT.sub("", text.translate(_TYPOGRAPHY), count=1)
    return {mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(digits)}


def is_numeral(text: str) -> bool:
    """Whether a text is meant as a number, be it one that cannot be used."""
    unsigned = text.removeprefix("(").removesuffix(")").removesuffix("-")  # As accountants write.
    return bool(decimal_marks(unsigned) or _INFINITY.fullmatch(text))


def interpret(cells: Column, missing: frozenset[str], decimal: str) -> Column | pd.Categorical:
    """A column of text as the kind of value that it holds, or a StrayCell if that is unclear."""
    codes, spellings = pd.factorize(cells)
    labels = [None if (text := tidy(cell)) in missing else text for cell in spellings.tolist()]
    recodes, distinct = pd.factorize(np.array(labels, dtype=object))
    codes = np.append(recodes, -1)[codes]  # The code of a gap, -1, picks the -1 appended.
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    values = _values(distinct.tolist(), counts.tolist(), missing, decimal)
    return pd.api.extensions.take(values, codes, allow_fill=True)


def _values(
    texts: list[str], counts: list[int], missing: frozenset[str], decimal: str
) -> Column | pd.Categorical:
    """The value of each distinct text of a column, given how many cells hold it."""
    numerals = [is_numeral(text) for text in texts]
    if _prevail(numerals, counts) or sum(numerals) > max(MANY_NUMBERS, len(texts) / 2):
        numbers = _numbers(texts, counts, decimal)
        sentinels = [_number(text, decimal) for text in missing]  # So -999 also covers -999.0.
        return np.where(np.isin(numbers, sentinels), nan, numbers)
    if all(text.lower() in _TRUTH for text in texts):
        return np.array([_TRUTH[text.lower()] for text in texts])
    if _prevail([bool(_DATE.fullmatch(text)) for text in texts], counts):
        return _dates(texts)
    return pd.Categorical(texts)


def _prevail(chosen: Sequence[bool], counts: Sequence[int]) -> bool:
    return 2 * np.dot(chosen, counts) >= sum(counts)


def _numbers(texts: list[str], counts: list[int], decimal: str) -> Floats:
    """The numbers of a column, which may all carry one currency or percent sign."""
    units = [unit[1] if (unit := _UNIT.search(text)) else "" for text in texts]
    usual = pd.Series(counts).groupby(units).sum().idxmax() if any(units) else ""
    numbers = np.array([_number(_UNIT.sub("", text, count=1), decimal) for text in texts])
    for text, unit, is_finite in zip(texts, units, np.isfinite(numbers), strict=True):
        if not is_finite:
            raise StrayCell(text, _why_no_number(text, decimal))
        if unit != usual:
            others = f"are in {usual}" if usual else "have no unit"
            raise StrayCell(text, f"but its other values {others}.\nWrite them all alike.")
    return numbers


def _number(text: str, decimal: str) -> float:
    text = text.translate(_TYPOGRAPHY)
    return float(text.translate(_TO_PYTHON[decimal])) if _NUMBER[decimal].fullmatch(text) else nan


def _why_no_number(text: str, decimal: str) -> str:
    marks = decimal_marks(text)
    if decimal in marks or _INFINITY.fullmatch(text):
        return f"but a number must be finite.\n{_correct_or_skip(text)}"
    if marks:
        return (
            f'but the decimal mark is taken to be "{decimal}".\n'
            f'Correct the cell, or pass --decimal "{marks.pop()}" if all numbers are written so.'
        )
    if is_numeral(text):
        return "which may be a negative number.\nIf it is, write the minus sign in front."
    return f"but its other values are numbers.\n{_correct_or_skip(text)}"


def _dates(texts: list[str]) -> Column:
    """Times with a zone are put in UTC, as a column can hold only one zone."""
    dates = pd.to_datetime(pd.Series(texts), format="ISO8601", utc=True, errors="coerce")
    if dates.hasnans:
        text = texts[dates.isna().argmax()]
        raise StrayCell(text, f"but its other values are dates.\n{_correct_or_skip(text)}")
    return dates.dt.tz_localize(None).to_numpy()


def _correct_or_skip(text: str) -> str:
    return f'Correct the cell, or pass --missing "{text}" to read it as empty.'
