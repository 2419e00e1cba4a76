"""`copulanet cache`."""

from pathlib import Path
from time import localtime, strftime
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from copulanet.errors import quoted

if TYPE_CHECKING:
    from copulanet.storage.upkeep import CachedTable

_DAY_SECONDS = 86_400


def cache(
    folder: Annotated[Path, Argument(metavar="DIR", help="A cache, or the results that hold one.")],
    compact: Annotated[
        bool, Option("--compact", help="Merge segments, and drop damaged ones.")
    ] = False,
    prune: Annotated[
        float | None, Option(min=0, metavar="DAYS", help="Remove what no run has used this long.")
    ] = None,
) -> None:
    """Show what a cache holds, compact it or prune it.

    Runs may use the cache meanwhile.
    """
    from rich.filesize import decimal

    from copulanet.storage import upkeep

    root = upkeep.find_cache(folder)
    before = upkeep.size(root)
    if prune is not None:
        upkeep.prune_cache(root, prune * _DAY_SECONDS)
    if compact and (damaged := upkeep.compact_cache(root)):
        echo(f"Note: Damaged segments that were discarded: {damaged}.")
    was = f", from {decimal(before)}" if compact or prune is not None else ""
    echo(f"{root}: {decimal(upkeep.size(root))}{was}")
    for table in upkeep.list_tables(root):
        echo(f"\n{_describe(table)}")


def _describe(table: CachedTable) -> str:
    from rich.filesize import decimal

    content = f"{table.rows:,} rows of {quoted(sorted(table.names), most=4)}"
    line = "  {:<22} {:>12} {:>9} {:>10}  {}".format
    return "\n".join(
        [
            f"Table {table.digest[:8]}, {decimal(table.size)}: {content if table.rows else '?'}",
            line("quantity", "answers", "segments", "size", "last used"),
            *(
                line(
                    shelf.quantity,
                    f"{shelf.answers:,}",
                    shelf.segments,
                    decimal(shelf.size),
                    strftime("%Y-%m-%d %H:%M", localtime(shelf.last_used)),
                )
                for shelf in table.shelves
            ),
        ]
    )
