"""The `copulanet` command.

A command imports the library inside its function, so that `--help` answers at once.
"""

import sys

import typer

from copulanet.errors import InputError

app = typer.Typer(
    help="Learn which variables of a table drive which.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    """Run the command line. A user's mistake ends in one plain message and exit status 2."""
    try:
        app(prog_name="copulanet")
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
