"""Recognising dates and times, and putting them in order when one is wanted as a variable."""

import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from pandas.tseries.api import guess_datetime_format

from copulanet.errors import InputError

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[ -]{_MONTH}[ -]\d\d(\d\d)?|{_MONTH} \d\d?,? \d{{4}}"
    r"|\d?\d:\d\d:[\d.]+|\d\d:[0-5]\d)([T, ].*)?",
    re.IGNORECASE,
)


def holds_times(column: pd.Series, is_text: bool) -> bool:
    if not is_text:
        return infer_dtype(column) in ("datetime64", "datetime", "date", "time", "period")
    labels = column.dropna().astype(str).unique().tolist()
    return 2 * sum(bool(_TIME.fullmatch(label)) for label in labels) > len(labels)


def in_time_order(column: pd.Series) -> pd.Categorical:
    """Dates as ordered labels, so that a model's samples spell them as the table does.

    >>> in_time_order(pd.Series(["13/01/2024", "02/03/2024", "30/12/2023"])).codes.tolist()
    [1, 2, 0]
    """
    codes, distinct = pd.factorize(column)
    labels = distinct.astype(str)
    with warnings.catch_warnings(action="ignore"):  # Of day and month, which are weighed here.
        readings = list(_readings(labels))
    best = min(readings, key=lambda times: np.count_nonzero(times.isna()))
    remedy = "Write dates as 2024-01-31, or pass --categorical to use them without an order."
    if best.hasnans:
        stray = labels[best.isna()][0]
        raise InputError(f'Column "{column.name}" holds "{stray}", unlike its dates.\n{remedy}')
    _, first, levels = np.unique(best, return_index=True, return_inverse=True)
    for other in readings:
        if not other.hasnans and (np.unique(other, return_inverse=True)[1] != levels).any():
            raise InputError(
                f'Column "{column.name}" holds dates such as "{labels[0]}", whose order depends '
                f"on whether the day or the month comes first.\n{remedy}"
            )
    return pd.Categorical.from_codes(np.append(levels, -1)[codes], labels[first], ordered=True)


def _readings(labels: pd.Index) -> Iterator[pd.DatetimeIndex]:
    """The times if the month comes first, and if the day does. NaT where one does not fit."""
    for day_first in False, True:
        form = _format(labels[0], day_first)
        times = pd.to_datetime(labels, format=form, dayfirst=day_first, utc=True, errors="coerce")
        yield times.tz_convert(None)


def _format(label: str, day_first: bool) -> str:
    if re.match(r"\d{4}\D", label):
        return "ISO8601"
    if short := re.fullmatch(r"\d\d?([/.])\d\d?\1\d\d", label):  # pandas guesses no short years.
        return short[1].join(["%d", "%m", "%y"] if day_first else ["%m", "%d", "%y"])
    return guess_datetime_format(label, dayfirst=day_first) or "mixed"
