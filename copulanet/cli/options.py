"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

TEST_NAMES = "partial-copula, gaussian, hellinger, kl, chi2, tv, kci, knn."

DataFile = Annotated[
    Path, Argument(metavar="DATA", help="A CSV or TSV file with a column for each variable.")
]
Missing = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="Another spelling of an empty cell. May be repeated."),
]
Separator = Annotated[
    str | None, Option(metavar="CHAR", help="What separates cells, if the file is ambiguous.")
]
Decimal = Annotated[
    str | None, Option(metavar="CHAR", help="The decimal mark, if the file is ambiguous.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's text encoding.")]
Seed = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="Decides every random choice.")
]
