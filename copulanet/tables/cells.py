"""What the text of a cell stands for: a gap, a number, a truth value or a category.

Dates stay text: unless one is asked for, nothing is gained by guessing what 01/02/2024 means.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from copulanet.arrays import Floats
from copulanet.tables.writing import unescape_formula, with_newlines

Column = NDArray[Any]

# "None" is not here, though pandas has it: it is a common category.
MISSING = frozenset(
    {"", "?", "*", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "null", "NULL"}
)
TRUTH = {"false": 0.0, "true": 1.0}
MANY_NUMBERS = 10  # More distinct numbers than this are measurements, not the names of classes.

_TYPOGRAPHY = str.maketrans("\u2212\uff0e\u2019\xa0\u2009\u202f", "-.'   ")
_UNIT = re.compile(r"\s*([%$€£¥])\s*")
_WORD_UNIT = re.compile(r"(?<=\d)\s*((?:[^\W\d]|°)\D*)$")
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE)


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

    def message(self, column: str) -> str:
        return f'column "{column}" holds "{self.text}", {self.problem}'


def tidy(cell: str) -> str:
    """A name or a cell without padding, and with each accent spelled one way."""
    return unicodedata.normalize("NFC", with_newlines(unescape_formula(cell.strip())))


def decimal_marks(text: str) -> set[str]:
    """The decimal marks under which a text is a number, money and percentages included.

    >>> [sorted(decimal_marks(text)) for text in ("1,234.5", "2,5 %", "1,234", "1.2.3")]
    [['.'], [','], [',', '.'], []]
    """
    digits = _UNIT.sub("", text.translate(_TYPOGRAPHY), count=1)
    return {mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(digits)}


def without_unit(text: str) -> str:
    """A text without the word that follows its last digit.

    >>> without_unit("2,5 kg"), without_unit("1e5")
    ('2,5', '1e5')
    """
    return _WORD_UNIT.sub("", text)


def is_numeral(text: str) -> bool:
    """Whether a text is meant as a number, be it one that cannot be used."""
    unsigned = text.removeprefix("(").removesuffix(")").removesuffix("-")  # As accountants write.
    return bool(decimal_marks(unsigned) or _INFINITY.fullmatch(text))


def as_labels(cells: Column, missing: frozenset[str]) -> pd.Categorical:
    """A column of text as it is written, but for padding and gaps."""
    codes, spellings = pd.factorize(cells)
    labels = [None if (text := tidy(cell)) in missing else text for cell in spellings.tolist()]
    recodes, distinct = pd.factorize(np.array(labels, dtype=object))
    codes = np.append(recodes, -1)[codes]  # The code of a gap, -1, picks the -1 appended.
    return pd.Categorical.from_codes(codes, pd.Index(distinct, dtype=object))


def interpret(cells: Column, missing: frozenset[str], decimal: str) -> Column | pd.Categorical:
    """A column of text as the kind of value that it holds, or a StrayCell if that is unclear."""
    labels = as_labels(cells, missing)
    codes, distinct = labels.codes, labels.categories
    counts = np.bincount(codes[codes >= 0], minlength=len(distinct))
    values = _values(distinct.tolist(), counts.tolist(), missing, decimal)
    return pd.api.extensions.take(values, codes, allow_fill=True)  # type: ignore[return-value]


def truth_spelling(cells: Iterable[object], missing: frozenset[str]) -> list[str]:
    """False and true in the letter case of the first filled cell, if that is one of them.

    >>> truth_spelling(["NA", "TRUE"], MISSING), truth_spelling(["1"], MISSING)
    (['FALSE', 'TRUE'], [])
    """
    texts = (tidy(str(cell)) for cell in cells if cell is not None)
    word = next((text for text in texts if text not in missing), "")
    case = str.upper if word.isupper() else str.title if word.istitle() else str.lower
    return [*map(case, TRUTH)] if word.lower() in TRUTH else []


def simplest(column: Column | pd.Categorical) -> Column | pd.Categorical:
    """Whole numbers as integers, so that neither "12.0" nor an empty row changes a dtype."""
    if isinstance(column, pd.Categorical) or column.dtype.kind not in "fb":
        return column
    for part in (column[:32], column):  # The first few values rule out most columns.
        if not np.all((np.abs(part) <= 2**53) & (part == np.rint(part))):
            return column
    return column.astype(np.int64)


def sentinels(missing: frozenset[str], decimal: str) -> list[float]:
    """The spellings of a gap that are numbers, so that -999 also covers -999.0."""
    return [x for text in missing if not isnan(x := _number(text, decimal))]


def _values(
    texts: list[str], counts: list[int], missing: frozenset[str], decimal: str
) -> Column | pd.Categorical:
    """The value of each distinct text of a column, given how many cells hold it."""
    unit = _unit_pattern(texts)
    numerals = [is_numeral(text if unit is _UNIT else unit.sub("", text)) for text in texts]
    if 2 * np.dot(numerals, counts) >= sum(counts) or _are_many(sum(numerals), texts):
        numbers = _numbers(texts, counts, decimal, unit)
        return np.where(np.isin(numbers, sentinels(missing, decimal)), nan, numbers)
    if all(text.lower() in TRUTH for text in texts):
        return np.array([TRUTH[text.lower()] for text in texts])
    return pd.Categorical(np.array(texts, dtype=object))


def _are_many(count: int, texts: list[str]) -> bool:
    return count > max(MANY_NUMBERS, len(texts) / 2)


def _unit_pattern(texts: list[str]) -> re.Pattern[str]:
    """What finds a column's unit: the word that its numbers share, or else a currency or "%"."""
    words = Counter(found[1] for text in texts if (found := _WORD_UNIT.search(text)))
    for word, count in words.most_common(1):
        if count == len(texts) > 2 or _are_many(count, texts):
            return re.compile(rf"\s*({re.escape(word)})$")
    return _UNIT


def _numbers(texts: list[str], counts: list[int], decimal: str, pattern: re.Pattern[str]) -> Floats:
    """The numbers of a column, which may all carry one unit."""
    units = [found[1] if (found := pattern.search(text)) else "" for text in texts]
    usual = pd.Series(counts).groupby(units).sum().idxmax() if any(units) else ""
    numbers = np.array([_number(pattern.sub("", text, count=1), decimal) for text in texts])
    for text, unit, is_finite in zip(texts, units, np.isfinite(numbers), strict=True):
        if unit != usual and (is_finite or (usual and is_numeral(without_unit(text)))):
            others = f"are in {usual}" if usual else "have no unit"
            raise StrayCell(text, f"but its other values {others}.\nWrite them all alike.")
        if not is_finite:
            problem = _why_no_number(text, decimal_marks(pattern.sub("", text)), decimal)
            if not is_numeral(text) and np.isfinite(numbers).sum() <= MANY_NUMBERS:
                problem += "\nIf the numbers are codes, name the column in --categorical."
            raise StrayCell(text, problem)
    return numbers


def _number(text: str, decimal: str) -> float:
    text = text.translate(_TYPOGRAPHY)
    return float(text.translate(_TO_PYTHON[decimal])) if _NUMBER[decimal].fullmatch(text) else nan


def _why_no_number(text: str, marks: set[str], decimal: str) -> str:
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


def _correct_or_skip(text: str) -> str:
    return f'Correct the cell, or pass --missing "{text}" to read it as empty.'
