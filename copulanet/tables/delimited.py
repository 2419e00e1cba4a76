"""Reading a table from a file of delimited text.

pandas parses the file once, and that settles every column of plain numbers. Only the other columns
are looked at cell by cell, and only a file that may be faulty is walked line by line.
"""

import re
import warnings
from collections import Counter, deque
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from copulanet.errors import InputError
from copulanet.tables.cells import (
    Column,
    StrayCell,
    as_labels,
    decimal_marks,
    interpret,
    is_numeral,
    simplest,
    tidy,
    truth_spelling,
    without_unit,
)
from copulanet.tables.columns import labelled
from copulanet.tables.layout import Layout, find_layout
from copulanet.tables.options import Chosen, Options
from copulanet.tables.remarks import remark
from copulanet.tables.text_file import TextFile

WIDE = 1000  # Columns. pandas reads a wider table in chunks so short that it crawls.

_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.IGNORECASE)


def read_delimited(file: TextFile, separator: str | None, options: Options) -> pd.DataFrame:
    layout = find_layout(file, separator, options.transpose)
    if options.transpose:
        frame = _read_transposed(layout, options.gaps, options.decimal)
        chosen = options.choice.among(frame.columns)
    else:
        chosen = options.choice.among(filter(None, layout.names))
        frame = _read_upright(layout, chosen, options)
    return remark(chosen.apply(frame), notes=file.notes)


def _read_upright(layout: Layout, chosen: Chosen, options: Options) -> pd.DataFrame:
    gaps = options.gaps
    wanted = {j: name for j, name in enumerate(layout.names) if name in chosen.kept}
    written = [j for j, name in wanted.items() if options.is_verbatim(name, chosen)]
    measured = wanted.keys() - {j for j in written if wanted[j] in chosen.categorical}
    decimal = options.decimal or _guess_decimal(layout, gaps, measured)
    columns = _read_columns(layout, gaps, decimal, written)
    _refuse_totals(layout, columns[layout.first])
    row_names = _find_row_names(layout, columns)
    labels = {j: as_labels(columns[j], gaps) for j in written}
    named = {
        name: labels[j] if j in labels else _interpret(layout, j, columns[j], gaps, decimal)
        for j, name in wanted.items()
    }
    # Where each row gets an answer, leaving a column out must not lose the last rows.
    others = [columns[j] for j, name in enumerate(layout.names) if name and j not in wanted]
    kept = _nonempty_rows(layout, [*named.values(), *(others if options.keep_empty_rows else ())])
    if options.keep_empty_rows and isinstance(kept, np.ndarray):
        kept = slice(np.flatnonzero(kept)[-1] + 1)
    frame = pd.DataFrame(
        {name: simplest(column[kept]) for name, column in named.items()},
        index=None if row_names is None else simplest(row_names[kept]),
        copy=False,
    )
    words = {  # Where pandas read true and false itself, the first row tells their spelling.
        name: truth_spelling(cells if cells.dtype == object else [layout.sample[0].cells[j]], gaps)
        for j, name in wanted.items()
        if (cells := columns[j]).dtype.kind in "bO" and named[name].dtype.kind in "bf"
    }
    return remark(frame, truth_words=words)


def _read_transposed(layout: Layout, gaps: frozenset[str], decimal: str | None) -> pd.DataFrame:
    """Names stay as they are written: a gene may be called 1007_s_at, 0123 or nan."""
    first = layout.first
    observed = range(first + 1, len(layout.names))
    decimal = decimal or _guess_decimal(layout, gaps, observed)
    columns = _read_columns(layout, gaps, decimal)
    labels = (
        _parse(layout, frozenset({""}), usecols=[first], dtype=object)[first].fillna("").map(tidy)
    )
    _refuse_totals(layout, labels[labels != ""].to_numpy(object))
    read = {j: _interpret(layout, j, columns[j], gaps, decimal) for j in observed}
    # Text beside the names, such as a description of each gene, is no observation.
    samples = {
        j: column
        for j, column in read.items()
        if not isinstance(column, pd.Categorical) and (layout.names[j] or pd.notna(column).any())
    }
    if not samples:
        raise InputError(f"{layout.file} has no numbers beside the names in its first column.")
    values = np.array(list(samples.values()), dtype=float)
    kept = (labels != "").to_numpy() | ~np.isnan(values).all(axis=0)
    _check_row_names(layout, labels[kept])
    return labelled(values[:, kept], [layout.names[j] for j in samples], labels[kept].tolist())


def _check_row_names(layout: Layout, names: pd.Series) -> None:
    if names.str.fullmatch(r"-?\d*([.,]\d+(e-?\d+)?)?").all() and not names.str.isdecimal().all():
        raise InputError(
            f"{layout.file} has no names in its first column, where --transpose needs "
            "that of each variable. Add the names, or leave --transpose out."
        )
    first = layout.first
    for name in names[(names == "") | names.duplicated()]:
        *_, row = (row for row in layout.rows() if tidy(row.cells[first]) == name)
        problem = f'"{name}" names an earlier row too' if name else "the row has no name"
        raise layout.file.error(row.line, f"{problem}. Give each row a name of its own.")


def _guess_decimal(layout: Layout, gaps: frozenset[str], columns: Collection[int]) -> str:
    """The mark that the first rows bear out: 1,5 is evidence, but 1,500 could be either."""
    lines = {
        (j, row.cells[j]): row.line
        for row in reversed(layout.sample)
        for j in sorted(columns)[:WIDE]
        if j < len(row.cells) and row.cells[j] not in gaps
    }
    marks = {(j, cell): each for j, cell in lines if (each := decimal_marks(without_unit(cell)))}
    if votes := Counter(min(each) for each in marks.values() if len(each) == 1):
        return max(".,", key=votes.__getitem__)
    has_whole = {j for j, cell in marks if cell.isdecimal()}
    for j, cell in sorted(marks, key=lines.__getitem__):
        # Points group thousands only where commas are decimal, and so cannot separate cells.
        may_group = layout.separator == ";" or (layout.separator != "," and j in has_whole)
        if "," in cell or ("." in cell and may_group):
            raise layout.file.error(
                lines[j, cell],
                f'column "{layout.names[j]}" holds "{cell}", which may have decimals or thousands.'
                '\nPass --decimal "." or --decimal "," to say which is the decimal mark.',
            )
    return "."


def _read_columns(
    layout: Layout, gaps: frozenset[str], decimal: str, written: Iterable[int] = ()
) -> list[Column]:
    """Each column as finite numbers or truth values, or else, and if `written`, as text."""
    width, separators = len(layout.names), layout.file.measure(layout.separator, len(layout.names))
    parse = partial(
        _parse, layout, gaps, decimal=decimal, dtype=dict.fromkeys(written, object) or None
    )
    try:
        frame = parse()
    except pd.errors.ParserError:
        layout.check_widths(layout.rows())
        frame = parse(usecols=range(width))  # Spare separators.
    else:
        # pandas pads a short row without a word. Counting separators is the quick way to tell.
        with layout.file.open() as text:
            above = "".join(islice(text, layout.header.last_line)).count(layout.separator)
        if separators != above + len(frame) * (width - 1):
            layout.check_widths(layout.rows())
    columns: list[Column] = [column.to_numpy() for _, column in frame.items()]
    if unsettled := [j for j, column in enumerate(columns) if not _is_settled(column)]:
        texts = _parse(layout, gaps, usecols=unsettled, dtype=object)
        for j in unsettled:
            columns[j] = texts[j].to_numpy()
    return columns


def _parse(layout: Layout, gaps: frozenset[str], **options: Any) -> pd.DataFrame:
    file, skip = layout.file, layout.header.last_line
    with file.open() as text, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # Such columns are read again.
        warnings.simplefilter("ignore", pd.errors.ParserWarning)  # Widths are checked apart.
        for _ in range(skip):
            text.readline()
        # Given a path, pandas reads on several threads, but it may count other lines than we do.
        direct = file.is_plain and skip == 1 and text.newlines in ("\n", "\r\n")
        return pd.read_csv(
            file.path if direct else text,
            skiprows=skip if direct else 0,
            sep=r"\s+" if layout.separator == " " else layout.separator,
            header=None,
            names=range(len(layout.names)),
            index_col=False,
            skipinitialspace=True,
            na_values=list(gaps),
            keep_default_na=False,
            low_memory=len(layout.names) < WIDE,
            compression=None,
            **options,
        )


def _is_settled(column: Column) -> bool:
    """Whether pandas gave usable values or the text itself, as opposed to a mixture."""
    if column.dtype.kind == "f":
        return not np.isinf(column).any()
    return column.dtype.kind in "iub" or infer_dtype(column) == "string"


def _refuse_totals(layout: Layout, labels: Column) -> None:
    """A spreadsheet's last row of sums would pass for an observation, the largest of all."""
    if labels.dtype != object or not (labels := labels[pd.notna(labels)]).size:
        return
    if _TOTAL.fullmatch(label := labels[-1].strip()) and labels[-1] not in labels[:-1]:
        first = layout.first
        (row,) = deque((row for row in layout.rows() if row.cells[first] == label), maxlen=1)
        raise layout.file.error(
            row.line,
            f'the row "{label}" seems to sum up the others.\n'
            "Delete it or, if it is an observation, give it another label.",
        )


def _find_row_names(layout: Layout, columns: list[Column]) -> Column | None:
    """Of the columns that have no name, the first may label the rows. Others must be empty."""
    unnamed = [j for j, name in enumerate(layout.names) if not (name or pd.isna(columns[j]).all())]
    for j in unnamed:
        is_measured = columns[j].dtype.kind == "f" and (columns[j] % 1 > 0).any()
        if j != unnamed[0] or any(layout.names[:j]) or is_measured:
            raise layout.file.error(
                layout.header.line, f"column {j + 1} has values but no name. Name or delete it."
            )
    return columns[unnamed[0]] if unnamed else None


def _interpret(
    layout: Layout, j: int, column: Column, gaps: frozenset[str], decimal: str
) -> Column | pd.Categorical:
    try:
        return interpret(column, gaps, decimal) if column.dtype == object else column
    except StrayCell as stray:
        rows = (row for row in layout.rows() if tidy(row.cells[j]) == stray.text)
        row = next(rows, layout.header)
        message = stray.message(layout.names[j])
        if len(row.cells) > 1 and not any(is_numeral(without_unit(cell)) for cell in row.cells):
            message += "\nIf the line holds units, a note or a second header, delete it instead."
        raise layout.file.error(row.line, message) from None


def _nonempty_rows(layout: Layout, columns: Iterable[Column | pd.Categorical]) -> Column | slice:
    kept = np.array(False)
    for column in columns:
        kept = kept | ~pd.isna(column)
        if kept.all():
            return slice(None)  # Which selects them without a copy.
    if not kept.any():
        raise InputError(f"{layout.file} has no values below its header.")
    return kept
