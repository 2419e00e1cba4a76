"""`copulanet fit` and `copulanet alpha`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from copulanet.cli.learner import Learner
from copulanet.cli.options import DataFile, Reading, Seed, flag, with_option_groups
from copulanet.cli.running import Running
from copulanet.errors import InputError

if TYPE_CHECKING:
    from copulanet.model.network import Network


@with_option_groups
def fit(
    data: DataFile,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The folder that the model becomes.")
    ],
    *,
    dag: Annotated[
        Path | None,
        Option(metavar="FILE", help="A graph to fit: edges.csv, or any format that export writes."),
    ] = None,
    local: Annotated[
        str,
        Option(
            metavar="auto|neural|gaussian|student|bernstein",
            help="The local copulas. auto chooses for each family.",
        ),
    ] = "auto",
    learner: Learner,
    seed: Seed = 0,
    reading: Reading,
    cache: Annotated[
        Path | None, Option(metavar="DIR", file_okay=False, help="Keep the learner's answers.")
    ] = None,
    running: Running,
) -> None:
    """Fit a network that can be sampled and queried. It learns the graph, unless given one."""
    from copulanet.graphs.edge_lists import read_edges
    from copulanet.pipeline import fitting, learning
    from copulanet.storage.models import check_destination, save_network
    from copulanet.tables.remarks import truth_words
    from copulanet.tables.screening import screen
    from copulanet.tables.writing import with_whole_numbers

    if dag:
        defaults = vars(Learner()) | {"cache": None}
        for name, value in (vars(learner) | {"cache": cache}).items():
            if value != defaults[name]:
                raise InputError(f"With --dag nothing is learned, so leave out {flag(name)}.")
    fitting.check_copula(local)
    check_destination(output)
    method, graph, knowledge = learner.choose(), dag and read_edges(dag), learner.read_knowledge()
    frame = with_whole_numbers(reading.read(data))
    table = screen(frame.astype(dict.fromkeys(truth_words(frame), "boolean")), seed)
    with running.start(cache) as venue:
        if graph is None:
            graph = learning.learn(table, method, venue, knowledge)
        network = fitting.fit(table, graph, local, venue)
    save_network(network, output)
    echo(_summary(network, table.table.rows, output))


@with_option_groups
def alpha(
    data: DataFile,
    *,
    values: Annotated[
        list[float] | None,
        Option("--try", metavar="NATS", help="May be repeated. [default: 0.005, 0.01 ... 0.1]"),
    ] = None,
    folds: Annotated[int, Option(metavar="K", help="Of the cross-validation.")] = 10,
    seed: Seed = 0,
    reading: Reading,
    running: Running,
) -> None:
    """Choose the --alpha of --method miic, by cross-validation."""
    from copulanet.pipeline.alpha import ALPHAS, choose_alpha
    from copulanet.tables.screening import screen

    table = screen(reading.read(data), seed)
    with running.start(None) as venue:
        choice = choose_alpha(table, values or ALPHAS, folds, venue)
    reasons = {
        "likelihood": "it makes held-out rows likeliest",
        "plateau": "the likelihood has no peak, and the arcs' longest plateau starts there",
    }
    echo(choice.curves.to_string(index=False, float_format="{:.3f}".format))
    echo("".join(f"\nNote: {note}" for note in table.notes))
    echo(f"Use --method miic --alpha {choice.alpha:g}: {reasons[choice.rule]}.")


def _summary(network: Network, rows: int, output: Path) -> str:
    laws = Counter(each.law.name for each in network.variables if each.parents)
    paragraphs = [
        f"Variables: {len(network.variables):,}. Rows: {rows:,}. "
        f"Arcs: {network.dag.number_of_edges():,}, of which {len(network.unoriented):,} could "
        "point either way.\nLocal copulas: "
        + (", ".join(f"{count:,} {name}" for name, count in laws.most_common()) or "none"),
        "\n".join(f"Note: {note}" for note in network.notes),
        f"Wrote the model to {output}",
    ]
    return "\n\n".join(filter(None, paragraphs))
