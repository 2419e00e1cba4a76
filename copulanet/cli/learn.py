"""`copulanet learn`."""

from dataclasses import asdict
from typing import Annotated

from typer import Option, echo

from copulanet.cli.learner import Learner
from copulanet.cli.options import (
    CacheFolder,
    DataFile,
    OutputFolder,
    Reading,
    Seed,
    with_option_groups,
)
from copulanet.cli.reporting import Reporting
from copulanet.cli.running import Running


@with_option_groups
def learn(
    data: DataFile,
    output: OutputFolder,
    *,
    learner: Learner,
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="Report this column's Markov blanket.")
    ] = None,
    bootstrap: Annotated[
        int, Option(min=0, metavar="B", help="Give edges a confidence, from this many resamples.")
    ] = 0,
    seed: Seed = 0,
    reading: Reading,
    reporting: Reporting,
    cache: CacheFolder = None,
    running: Running,
) -> None:
    """Learn a causal graph from a table.

    Writes edges.csv, dag.csv, run.json and report.html; miic and pc also write
    separating_sets.csv. The same command resumes a run.
    """
    from copulanet.cli.display import graph_summary
    from copulanet.cli.outputs import write_graph
    from copulanet.pipeline import learning
    from copulanet.tables.screening import screen

    method, frame, knowledge = learner.choose(), reading.read(data), learner.read_knowledge()
    table = screen(frame, seed)
    if target is not None:
        table.require(target)
    cache = cache or output / "cache.zarr"

    with running.start(cache) as venue:
        output.mkdir(parents=True, exist_ok=True)
        graph = learning.learn(table, method, venue, knowledge, bootstrap)
    options = {"data": data, **learner.record(), "bootstrap": bootstrap, "target": target}
    options |= {"seed": seed, **asdict(reading), "cache": cache, **asdict(running)}
    page = reporting.page(graph, data, table.frame, options, target)
    written = write_graph(graph, options | asdict(reporting), page, output)
    echo(graph_summary(graph, target, written))
