"""Signs that a table has its genes in rows."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

ADVICE = "If so, add or remove --transpose, or in Python pass the transposed frame."

_SAMPLE = re.compile(r"(sample|cell|patient|gsm|srr|err|exp(eriment)?|s)[ _.-]?\d+", re.IGNORECASE)
_GENE = re.compile(r"(gene|g|ens[a-z]*g)[ _.-]?[\d.]+", re.IGNORECASE)
_GENE_HEADING = re.compile(
    r"(gene|entrez([ _.]?gene)?|probe(set)?)([ _.]?(id|name|symbol))?s?|id_ref", re.IGNORECASE
)


def row_names(frame: pd.DataFrame) -> list[str]:
    """The index or the first column, whichever holds text or is said to hold genes."""
    for labels in frame.index, frame.iloc[:, 0]:
        if not is_numeric_dtype(labels) or _lists_genes(labels):
            return list(map(str, labels))
    return []


def looks_transposed(frame: pd.DataFrame) -> bool:
    """Whether rows have names, and either names or values suggest that they are the genes."""
    rows, columns = row_names(frame), list(map(str, frame.columns))
    if not rows or _mostly(_SAMPLE, rows):
        return False
    return (
        _mostly(_GENE, rows)
        or _lists_genes(frame.index)
        or _lists_genes(frame.iloc[:, 0])
        or _mostly(_SAMPLE, columns)
        or columns[:3] == ["0", "1", "2"]
        or _rows_differ_in_level(frame.iloc[:500, :100].select_dtypes("number"))
    )


def _lists_genes(labels: pd.Index | pd.Series) -> bool:
    """Going by the heading, as Entrez identifiers are plain numbers."""
    return (
        bool(_GENE_HEADING.fullmatch(str(labels.name)))
        and not is_float_dtype(labels)
        and 2 * labels.nunique() > len(labels)
    )


def _mostly(pattern: re.Pattern[str], names: Collection[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(name)) for name in names) > len(names)


def _rows_differ_in_level(corner: pd.DataFrame) -> bool:
    """Genes differ in level far more than samples do, which makes all samples correlate."""
    values = corner.astype(float).to_numpy()
    values = values[np.isfinite(values).all(axis=1)]
    if min(values.shape) < 3:
        return False
    by_row, by_column = values.mean(axis=1).var(), values.mean(axis=0).var()
    return bool(by_row > 10 * by_column and by_row > 0.3 * values.var())
