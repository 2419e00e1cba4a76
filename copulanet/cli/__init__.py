"""The `copulanet` command.

A command imports the library inside its function, so that `--help` answers at once.
"""

import atexit
import gc
import sys
from typing import Annotated

import typer

from copulanet import __version__
from copulanet.cli.cache import cache
from copulanet.cli.compare import compare
from copulanet.cli.export import export
from copulanet.cli.fit import alpha, fit
from copulanet.cli.learn import learn
from copulanet.cli.network import network
from copulanet.cli.queries import impute, predict, sample, score
from copulanet.cli.simulate import simulate
from copulanet.cli.test import test
from copulanet.errors import InputError


def _print_version(asked: bool) -> None:
    if asked:
        print(f"copulanet {__version__}")
        raise typer.Exit


app = typer.Typer(
    help="Learn which variables of a table drive which.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    learn,
    fit,
    sample,
    score,
    predict,
    impute,
    alpha,
    simulate,
    compare,
    export,
    network,
    test,
    cache,
):
    app.command()(command)


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command line. A user's mistake ends in one plain message and exit status 2."""
    # A full collection walks all that is imported and frees nearly nothing, so make them rare.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="copulanet")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
