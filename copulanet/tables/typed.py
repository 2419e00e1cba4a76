"""What the readers of files that give each column a type share: Parquet, Zarr and AnnData."""

from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from copulanet.errors import InputError
from copulanet.tables import cells
from copulanet.tables.cells import Column, StrayCell, as_labels, simplest
from copulanet.tables.columns import as_frame, labelled
from copulanet.tables.options import Chosen, Options
from copulanet.tables.remarks import remark


def settle(
    path: Path, frame: pd.DataFrame, options: Options, chosen: Chosen | None = None
) -> pd.DataFrame:
    """Read text and gaps as in a CSV file, so that a table means the same in any format.

    A reader that made the choice of columns, so as not to load the others, passes it on.
    """
    frame = as_frame(frame.rename(columns=lambda name: cells.tidy(str(name))))
    chosen = chosen or options.choice.among(frame.columns)
    frame = frame.loc[:, frame.columns.isin(chosen.kept)]
    numbers = cells.sentinels(options.gaps, options.decimal or ".")
    changed: dict[str, Column | pd.Categorical] = {}
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if dtype == "category":
            labels = frame[name].array
            changed[name] = labels.remove_categories(
                [label for label in labels.categories if label in options.gaps or label in numbers]
            )
        elif dtype.kind in "OU":
            changed[name] = _read_objects(path, frame[name], options, chosen)
        elif dtype.kind == "M" and options.is_verbatim(name, chosen):  # As a model knows dates.
            changed[name] = pd.Categorical(frame[name].astype("string").to_numpy(object))
        elif dtype.kind == "m" and not options.is_verbatim(name, chosen):  # As in a workbook.
            changed[name] = simplest(frame[name].dt.total_seconds().to_numpy())
        elif numbers and dtype.kind in "iuf" and (gaps := frame[name].isin(numbers)).any():
            changed[name] = np.where(gaps, np.nan, frame[name].astype(float))
    words = {
        name: cells.truth_spelling(frame[name], options.gaps)
        for name, dtype in zip(frame.columns, frame.dtypes, strict=True)
        if dtype.kind in "bOU" and not options.is_verbatim(name, chosen)
        if changed.get(name, frame[name]).dtype != "category"
    }
    for name, column in changed.items():
        frame[name] = column
    return remark(chosen.apply(frame), truth_words=words)


def transposed(path: Path, frame: pd.DataFrame) -> pd.DataFrame:
    """Rows as variables, named by the index or else by the first column. Text is skipped."""
    if isinstance(frame.index, pd.RangeIndex):
        if frame.dtypes.iloc[0].kind == "f":
            raise InputError(
                f"{path} has no names in its index or first column, where --transpose needs "
                "that of each variable. Add the names, or leave --transpose out."
            )
        frame = frame.set_index(frame.columns[0])
    frame = frame.select_dtypes(["number", "bool"])
    return labelled(frame.to_numpy(float, na_value=np.nan).T, frame.columns, frame.index)


def _read_objects(
    path: Path, column: pd.Series, options: Options, chosen: Chosen
) -> Column | pd.Categorical:
    kind, values = infer_dtype(column), column.to_numpy(object)
    if kind in ("boolean", "decimal", "date", "time", "empty"):
        return values
    if kind != "string":  # Such as bytes, which can at most be told apart.
        values = column.map(str, na_action="ignore").to_numpy(object)
    if options.is_verbatim(str(column.name), chosen):
        return as_labels(values, options.gaps)
    try:
        return simplest(cells.interpret(values, options.gaps, options.decimal or "."))
    except StrayCell as stray:
        row = np.argmax(as_labels(values, options.gaps) == stray.text) + 1
        raise InputError(f"{path}, row {row}: {stray.message(str(column.name))}") from None
