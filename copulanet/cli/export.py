"""`copulanet export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from copulanet.errors import InputError


def export(
    result: Annotated[
        Path,
        Argument(metavar="RESULT", help="The output of learn or network, a model, or a graph."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", dir_okay=False, help="Where the graph goes.")
    ],
    format: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="dot, graphml, tetrad (.txt), dagitty, matrix (.csv), svg. [default: by suffix]",
        ),
    ] = None,
    dag: Annotated[
        bool, Option("--dag", help="Write one DAG of the class, with no undirected edge.")
    ] = False,
    rename: Annotated[
        bool, Option("--rename", help="Put underscores in names that the format cannot hold.")
    ] = False,
) -> None:
    """Write a graph for another tool.

    Variables without an edge are kept, and undirected edges stay undirected.
    """
    from copulanet.estimators.results import read_graph
    from copulanet.graphs.formats.edges import list_edges
    from copulanet.interop.export import choose_format, write_graph

    format, graph = choose_format(output, format), read_graph(result, dag=dag)
    _protect(result, output)
    for old, new in write_graph(graph, output, format, rename=rename).items():
        echo(f"Note: {old!r} is written as {new!r}.", err=True)
    directed = [edge.directed for edge in list_edges(graph)]
    echo(
        f"Variables: {len(graph):,}. Edges: {len(directed):,}, of which "
        f"{directed.count(False):,} undirected.\nWrote {output} ({format})"
    )


def _protect(result: Path, output: Path) -> None:
    """A matrix is CSV too, so it could take the place of a table that it cannot stand in for."""
    tables = ("edges.csv", "dag.csv", "ranking.csv", "separating_sets.csv", "run.json")
    if output.resolve() in (result.resolve(), *((result / name).resolve() for name in tables)):
        raise InputError(f"{output} is part of the result that is exported. Choose another name.")
