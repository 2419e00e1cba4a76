"""`copulanet learn`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from copulanet.cli.options import TEST_NAMES, DataFile, Decimal, Encoding, Missing, Seed, Separator
from copulanet.errors import InputError, unknown_name

if TYPE_CHECKING:
    from distributed import Client

_COMPILING = "Compiling for this machine, which can take half a minute. Later runs skip this."


def learn(
    data: DataFile,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", file_okay=False, help="Where results go.")
    ],
    method: Annotated[str, Option(metavar="order|miic|pc|tabu", help="The learner.")] = "order",
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="Report this column's Markov blanket.")
    ] = None,
    knowledge: Annotated[
        Path | None,
        Option(metavar="FILE", help="Required and forbidden arcs, and tiers: TOML or Tetrad's."),
    ] = None,
    bootstrap: Annotated[
        int, Option(min=0, metavar="B", help="Give edges a confidence, from this many resamples.")
    ] = 0,
    score: Annotated[
        str | None, Option(metavar="flexible|gaussian|bge", help="order, tabu: [default: flexible]")
    ] = None,
    max_parents: Annotated[
        int | None, Option(metavar="N", help="order, tabu: of one variable. [default: 12]")
    ] = None,
    restarts: Annotated[int | None, Option(metavar="N", help="tabu: [default: 8]")] = None,
    test: Annotated[
        str | None, Option(metavar="NAME", help=f"pc: {TEST_NAMES} [default: partial-copula]")
    ] = None,
    significance: Annotated[
        float | None, Option(metavar="P", help="pc: the level of each test. [default: 0.01]")
    ] = None,
    max_given: Annotated[
        int | None, Option(metavar="N", help="pc: the largest conditioning set. [default: 3]")
    ] = None,
    copula: Annotated[
        str | None, Option(metavar="bernstein|gaussian", help="miic: [default: bernstein]")
    ] = None,
    alpha: Annotated[
        float | None,
        Option(metavar="NATS", help="miic: a constant correction. [default: follows the rows]"),
    ] = None,
    degree: Annotated[
        int | None, Option(metavar="K", help="miic: the Bernstein order. [default: MISE rule]")
    ] = None,
    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="Run on threads. [default: one per core]")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, metavar="N", help="Run on local processes, with a dashboard.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on an existing Dask cluster.")
    ] = None,
    cache: Annotated[
        Path | None,
        Option(metavar="DIR", file_okay=False, help="Answers kept. [default: OUTPUT/cache.zarr]"),
    ] = None,
    seed: Seed = 0,
    missing: Missing = None,
    separator: Separator = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Learn a causal graph from a table.

    Writes edges.csv, dag.csv and run.json; miic and pc also write separating_sets.csv. The same
    command resumes a run.
    """
    from copulanet.cli.display import progress_display, summary
    from copulanet.cli.outputs import write_outputs
    from copulanet.compiled import announcing_compilation
    from copulanet.graphs.knowledge_files import read_knowledge
    from copulanet.pipeline import learning
    from copulanet.tables.reading import read_table
    from copulanet.tables.screening import screen

    learner = _choose_method(
        method,
        score=score,
        max_parents=max_parents,
        restarts=restarts,
        test=test,
        significance=significance,
        max_given=max_given,
        copula=copula,
        alpha=alpha,
        degree=degree,
    )
    if sum(each is not None for each in (threads, workers, scheduler)) > 1:
        raise InputError("--threads, --workers and --scheduler each say where to run. Pass one.")
    reading: dict[str, Any] = {"separator": separator, "decimal": decimal, "encoding": encoding}
    frame = read_table(data, missing=missing or (), **reading)
    known = read_knowledge(knowledge) if knowledge else None
    table = screen(frame, seed)
    if target is not None:
        table.require(target)
    output.mkdir(parents=True, exist_ok=True)
    cache = cache or output / "cache.zarr"

    with (
        announcing_compilation(lambda: echo(_COMPILING, err=True)),
        _open_client(workers, scheduler) as client,
        progress_display() as watch,
    ):
        graph = learning.learn(
            table,
            learner,
            knowledge=known,
            bootstrap=bootstrap,
            threads=threads,
            client=client,
            cache=cache,
            watch=watch,
        )
    options = {"data": data, "method": method, **asdict(learner), "knowledge": knowledge}
    options |= {
        "bootstrap": bootstrap,
        "target": target,
        "seed": seed,
        "missing": missing,
        **reading,
        "cache": cache,
    }
    options |= {"threads": threads, "workers": workers, "scheduler": scheduler}
    written = write_outputs(graph, options, target, output)
    echo(summary(graph, target, written))


def _choose_method(name: str, **options: object) -> Any:
    """The method with the options that were passed, of which it must ignore none."""
    from copulanet.pipeline.miic import MiicMethod
    from copulanet.pipeline.pc import PcMethod
    from copulanet.pipeline.scored import OrderMethod, TabuMethod

    methods: dict[str, Any] = {
        "order": OrderMethod,
        "miic": MiicMethod,
        "pc": PcMethod,
        "tabu": TabuMethod,
    }
    if name not in methods:
        raise unknown_name("method", name, methods)
    passed = {option: value for option, value in options.items() if value is not None}
    for option in sorted(passed.keys() - {field.name for field in fields(methods[name])}):
        flag = "--" + option.replace("_", "-")
        raise InputError(
            f"--method {name} does not use {flag}. Leave it out, or change the method."
        )
    return methods[name](**passed)


@contextmanager
def _open_client(workers: int | None, scheduler: str | None) -> Iterator["Client | None"]:
    if workers is None and scheduler is None:
        yield None
        return
    from copulanet.workers.clients import joined_client, local_client

    with local_client(workers) if workers else joined_client(scheduler or "") as client:
        echo(f"Dashboard: {client.dashboard_link}", err=True)
        if not client.nthreads():
            echo("The scheduler has no workers yet. The run starts when one joins.", err=True)
        yield client
