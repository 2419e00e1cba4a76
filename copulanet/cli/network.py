"""`copulanet network`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from copulanet.cli.options import (
    TEST_NAMES,
    CacheFolder,
    OutputFolder,
    Reading,
    Seed,
    flag,
    with_option_groups,
)
from copulanet.cli.reporting import Reporting
from copulanet.cli.running import Running

_METHODS = (
    "bayes, relevance, aracne, clr, pairwise, precision, glasso, lasso, blanket, genie3, tigress"
)


@dataclass(frozen=True)
class Settings:
    """The settings of all network methods."""

    threshold: Annotated[
        float | None,
        Option(metavar="WEIGHT", help="Edges weigh more than this. [default: the method's own]"),
    ] = None
    chains: Annotated[
        int | None, Option(metavar="N", help="bayes: more give smoother weights. [default: 12]")
    ] = None
    estimator: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="relevance, aracne, clr: adaptive, bernstein, bins, gaussian, knn. "
            "[default: adaptive; for clr, gaussian]",
        ),
    ] = None
    bins: Annotated[
        int | None, Option(metavar="N", help="--estimator bins: [default: cube root of the rows]")
    ] = None
    tolerance: Annotated[
        float | None,
        Option(metavar="SHARE", help="aracne: spare a link this close to the next. [default: 0]"),
    ] = None
    significance: Annotated[
        float | None,
        Option(
            metavar="P",
            help="relevance, aracne, precision, glasso, lasso, blanket: the chance of any edge "
            "among independent columns. [default: 0.01]",
        ),
    ] = None
    test: Annotated[
        str | None, Option(metavar="NAME", help=f"pairwise: {TEST_NAMES} [default: gaussian]")
    ] = None
    fdr: Annotated[
        float | None, Option(metavar="SHARE", help="pairwise: of false edges. [default: 0.01]")
    ] = None
    penalty: Annotated[
        float | None, Option(metavar="L", help="glasso, lasso: [default: chosen from the data]")
    ] = None
    rule: Annotated[
        str | None,
        Option(
            metavar="and|or",
            help="lasso, blanket: whether both ends must select an edge. "
            "[default: and; for blanket, or]",
        ),
    ] = None
    target: Annotated[
        str | None,
        Option(metavar="COLUMN", help="lasso, blanket, genie3, tigress: only this one's links."),
    ] = None
    trees: Annotated[int | None, Option(metavar="N", help="genie3: [default: 1000]")] = None
    resamples: Annotated[
        int | None, Option(metavar="N", help="tigress: splits into halves. [default: 500]")
    ] = None


@dataclass(frozen=True)
class MatrixReading(Reading):
    transpose: Annotated[
        bool, Option("--transpose", help="Genes are in rows, with their names in the first column.")
    ] = False


@with_option_groups
def network(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A table, or AnnData, with a column for each gene.")
    ],
    output: OutputFolder,
    *,
    method: Annotated[str, Option(metavar="NAME", help=f"{_METHODS}.")] = "bayes",
    regulators: Annotated[
        Path | None,
        Option(metavar="FILE", help="The columns that links may start from, a name a line."),
    ] = None,
    max_links: Annotated[
        int, Option(min=1, metavar="N", help="The most links in ranking.csv.")
    ] = 100_000,
    settings: Settings,
    seed: Seed = 0,
    reading: MatrixReading,
    reporting: Reporting,
    cache: CacheFolder = None,
    running: Running,
) -> None:
    """Rank the links of a gene network, or of any undirected network. They are not causal.

    Writes ranking.csv, edges.csv, run.json and report.html. The same command resumes a run.
    """
    from copulanet.cli.display import network_summary, shortened
    from copulanet.cli.outputs import write_network
    from copulanet.pipeline.network.inference import check, infer
    from copulanet.pipeline.network.methods import choose_method
    from copulanet.tables.expression import prepare

    chosen = choose_method(method, vars(settings), flag)
    expression = prepare(reading.read(data), regulators, seed, chosen.needs_values)
    for warning in expression.warnings:  # Before the run, which may be long.
        echo(f"Warning: {shortened(warning)}", err=True)
    check(expression, chosen, max_links)
    output.mkdir(parents=True, exist_ok=True)
    cache = cache or output / "cache.zarr"

    with running.start(cache) as venue:
        found = infer(expression, chosen, max_links, venue)
    options = {"data": data, "method": method, **asdict(chosen), "regulators": regulators}
    options |= {"max_links": max_links, "seed": seed, **asdict(reading), "cache": cache}
    options |= asdict(running)
    settled = options | {name: f"{value:.4g}" for name, value in found.chosen.items()}
    page = reporting.page(found, data, expression.screened.frame, settled, settings.target)
    echo(network_summary(found, write_network(found, options | asdict(reporting), page, output)))
