"""Arguments and options that several commands take."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    import pandas as pd

TEST_NAMES = "partial-copula, gaussian, hellinger, kl, chi2, tv, kci, knn."

DataFile = Annotated[
    Path,
    Argument(
        metavar="DATA", help="CSV, TSV, xlsx, Parquet or Zarr, with a column for each variable."
    ),
]
OutputFolder = Annotated[
    Path, Option("--output", "-o", metavar="DIR", file_okay=False, help="Where results go.")
]
OutputTable = Annotated[
    Path, Option("--output", "-o", metavar="CSV", dir_okay=False, help="Where the table goes.")
]
AsJson = Annotated[bool, Option("--json", help="Print the result as a JSON object.")]
CacheFolder = Annotated[
    Path | None,
    Option(metavar="DIR", file_okay=False, help="Answers kept. [default: OUTPUT/cache.zarr]"),
]
Seed = Annotated[
    int, Option(min=0, max=2**32 - 1, metavar="N", help="Decides every random choice.")
]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Make each field of a dataclass argument an option, and pass the command the dataclass."""
    groups: dict[str, Any] = {}
    options: list[Parameter] = []
    for name, parameter in signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            options += signature(groups[name]).parameters.values()
        else:
            options.append(parameter)

    @wraps(command)
    def run(**passed: Any) -> None:
        for name, group in groups.items():
            passed[name] = group(**{field.name: passed.pop(field.name) for field in fields(group)})
        command(**passed)

    flat = Signature([option.replace(kind=Parameter.KEYWORD_ONLY) for option in options])
    run.__signature__ = flat  # type: ignore[attr-defined]
    run.__annotations__ = {option.name: option.annotation for option in options}
    return run


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


@dataclass(frozen=True)
class Reading:
    """How a table's file is read."""

    columns: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Use only these, even if they look like identifiers or dates."),
    ] = None
    drop: Annotated[list[str] | None, Option(metavar="A,B", help="Leave these columns out.")] = None
    categorical: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Columns whose values are codes with no order."),
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Another spelling of an empty cell. May be repeated."),
    ] = None
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The sheet of a workbook that has several tables.")
    ] = None
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="What separates cells, if the file is ambiguous.")
    ] = None
    decimal: Annotated[
        str | None, Option(metavar="CHAR", help="The decimal mark, if the file is ambiguous.")
    ] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The file's text encoding.")] = None

    def read(self, path: Path, **more: Any) -> pd.DataFrame:
        from copulanet.tables.reading import read_table

        options = {name: value for name, value in vars(self).items() if value is not None}
        return read_table(path, **options | more)
