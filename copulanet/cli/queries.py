"""The commands that use a saved model: `sample`, `score`, `predict` and `impute`."""

from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, echo

from copulanet.cli.options import DataFile, OutputTable, Reading, Seed, with_option_groups
from copulanet.errors import InputError, check_name

if TYPE_CHECKING:
    import pandas as pd

    from copulanet.model.network import Network
    from copulanet.model.rows import Rows

Model = Annotated[Path, Argument(metavar="MODEL", help="A folder that `copulanet fit` wrote.")]


def sample(
    model: Model,
    output: OutputTable,
    rows: Annotated[int, Option("--rows", "-n", min=1, metavar="N", help="How many.")] = 1000,
    given: Annotated[
        list[str] | None,
        Option(metavar="X=V", help="Observed: a value, or LOW..HIGH. May be repeated."),
    ] = None,
    do: Annotated[
        list[str] | None, Option(metavar="X=V", help="Set from outside. May be repeated.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Draw rows from a model, given what was observed or what is done."""
    import numpy as np

    from copulanet.model.sampling import Sampler
    from copulanet.tables.writing import write_csv_chunks

    network = _load(model, output)
    sampler = Sampler(network, _parse(network, given or []), _parse(network, do or []))
    write_csv_chunks(sampler.chunks(rows, np.random.default_rng(seed)), output)
    _report(sampler.notes, rows, output)


@with_option_groups
def score(model: Model, data: DataFile, output: OutputTable, *, reading: Reading) -> None:
    """Give the log density, in nats, of each row's filled cells."""

    def answer(rows: Rows) -> pd.DataFrame:
        return rows.frame[[]].assign(log_density=rows.log_density())

    _answer_rows(_load(model, output), data, reading, output, answer)


@with_option_groups
def predict(
    model: Model,
    data: DataFile,
    output: OutputTable,
    *,
    target: Annotated[str, Option(metavar="COLUMN", help="What to predict from the others.")],
    quantile: Annotated[
        list[float] | None, Option(metavar="Q", help="May be repeated. [default: 0.05, 0.5, 0.95]")
    ] = None,
    reading: Reading,
) -> None:
    """Predict a column: its mean or likeliest category, quantiles, and the chance of each level."""
    from copulanet.model.rows import QUANTILES

    network = _load(model, output)
    name, quantiles = _name(network, target), quantile or QUANTILES
    if quantile and name in network.columns and network.columns[name].kind == "category":
        raise InputError(f'The categories of "{name}" have no order, so leave out --quantile.')
    _answer_rows(network, data, reading, output, lambda rows: rows.predict(name, quantiles))


@with_option_groups
def impute(model: Model, data: DataFile, output: OutputTable, *, reading: Reading) -> None:
    """Fill a table's empty cells."""
    from copulanet.tables.remarks import truth_words
    from copulanet.tables.writing import with_whole_numbers

    def answer(rows: Rows) -> pd.DataFrame:
        filled = with_whole_numbers(rows.impute())
        for name, words in truth_words(rows.frame).items():
            filled[name] = filled[name].astype(float).map(words)
        return filled

    _answer_rows(_load(model, output), data, reading, output, answer)


def _load(model: Path, output: Path) -> Network:
    from copulanet.storage.models import load_network

    if model.is_dir() and model.resolve() in output.resolve().parents:
        raise InputError(f"{output} is inside the model. Write it somewhere else.")
    return load_network(model)


def _answer_rows(
    network: Network,
    data: Path,
    reading: Reading,
    output: Path,
    answer: Callable[[Rows], pd.DataFrame],
) -> None:
    import pandas as pd

    from copulanet.model.rows import Rows
    from copulanet.tables.remarks import reading_notes
    from copulanet.tables.writing import write_csv

    if output.exists() and output.samefile(data):
        raise InputError(f"The output would replace the table {data}. Choose another name.")
    numeric = {str(name) for name in network.places if not network.columns[name].labels}
    frame = reading.read(data, numeric=numeric, keep_empty_rows=True)
    # A model that was fitted to an array has numbers for names.
    rows = Rows(network, frame.rename(columns={str(name): name for name in network.names}))
    table = answer(rows)
    if not isinstance(frame.index, pd.RangeIndex):  # The file named its rows.
        table = table.reset_index(names="")
    write_csv(table, output)
    _report([*reading_notes(frame), *rows.notes], len(table), output)


def _report(notes: Iterable[str], rows: int, output: Path) -> None:
    for note in notes:
        echo(f"Note: {note}", err=True)
    echo(f"Wrote {rows:,} rows to {output}")


def _name(network: Network, text: str) -> Hashable:
    names = {str(name): name for name in network.names}
    check_name("column", text, names)
    return names[text]


def _parse(network: Network, settings: list[str]) -> dict[Hashable, Any]:
    """Names and values may hold = and .., so the model's own decide where each is cut."""
    from copulanet.tables.cells import TRUTH

    names, parsed = set(map(str, network.names)), dict[Hashable, Any]()
    for setting in settings:
        cuts = [i for i, character in enumerate(setting) if character == "="]
        if not cuts:
            raise InputError(f'Write "{setting}" as COLUMN=VALUE, or COLUMN=LOW..HIGH.')
        cut = max((i for i in cuts if setting[:i].strip() in names), default=cuts[0])
        name, text = _name(network, setting[:cut].strip()), setting[cut + 1 :].strip()
        if name in parsed:
            raise InputError(f'"{name}" is given or set twice. Keep one.')
        labels = network.columns[name].labels if name in network.columns else ()
        if ".." in text and text not in labels:
            parsed[name] = tuple(end.strip() or None for end in text.split(".."))
        else:
            parsed[name] = text if labels else TRUTH.get(text.lower(), text)
    return parsed
