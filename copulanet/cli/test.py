"""`copulanet test`."""

# ruff: noqa: PT028  # The command is named test, but is not one of pytest's.

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option, echo

from copulanet.cli.options import TEST_NAMES, AsJson, DataFile, Reading, Seed, with_option_groups
from copulanet.errors import InputError, quoted


@with_option_groups
def test(
    data: DataFile,
    x: Annotated[str, Argument(metavar="X", help="A column.")],
    y: Annotated[str, Argument(metavar="Y", help="Another column.")],
    # An option takes a fixed number of values, so the rest of `--given a b` arrives here.
    more_given: Annotated[list[str] | None, Argument(metavar="--given Z", hidden=True)] = None,
    given: Annotated[
        list[str] | None, Option(metavar="Z ...", help="Columns to condition on. May be repeated.")
    ] = None,
    test: Annotated[str, Option(metavar="NAME", help=TEST_NAMES)] = "partial-copula",
    as_json: AsJson = False,
    seed: Seed = 0,
    *,
    reading: Reading,
) -> None:
    """Test whether two columns are independent, given others.

    A small p-value is evidence that they are not.
    """
    if more_given and not given:
        raise InputError(
            f"A test is of two columns. To condition on {quoted(more_given)}, put --given first."
        )
    from copulanet.estimators.independence import independence_test

    names = [*(given or ()), *(more_given or ())]
    frame = reading.read(data)
    result = independence_test(frame, x, y, names, test, seed)
    if as_json:
        echo(json.dumps({"x": x, "y": y, "given": names, "test": test, **asdict(result)}))
        return
    condition = f" given {quoted(names)}" if names else ""
    echo(f'"{x}" and "{y}"{condition}, on {result.rows:,} of {len(frame):,} rows')
    echo(f"{test}: statistic {result.statistic:.4g}, p-value {result.p_value:.3g}")
