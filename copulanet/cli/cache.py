"""`copulanet cache`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, echo


def cache(
    folder: Annotated[Path, Argument(metavar="DIR", exists=True, file_okay=False, help="A cache.")],
) -> None:
    """Show a cache's size."""
    from rich.filesize import decimal

    from copulanet.storage.upkeep import size

    echo(f"{folder}: {decimal(size(folder))}")
