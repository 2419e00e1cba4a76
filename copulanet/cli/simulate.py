"""`copulanet simulate`."""

from typing import Annotated

from typer import Option, echo

from copulanet.cli.options import OutputTable, Seed
from copulanet.errors import InputError


def simulate(
    output: OutputTable,
    rows: Annotated[int, Option("--rows", "-n", min=2, metavar="N", help="How many.")] = 2000,
    nodes: Annotated[
        int | None, Option(metavar="N", help="Use a random network of this size. [default: ALARM]")
    ] = None,
    arcs: Annotated[
        int | None, Option(metavar="N", help="Of the random network. [default: 1.2 a node]")
    ] = None,
    mechanism: Annotated[
        str,
        Option(
            metavar="NAME", help="gaussian, student, dirichlet, linear, nonlinear, interaction."
        ),
    ] = "gaussian",
    seed: Seed = 0,
) -> None:
    """Draw a table from a known network.

    The true graph goes beside it: data.csv gets data.truth.csv.
    """
    import networkx as nx
    import numpy as np

    from copulanet.simulation import sampling
    from copulanet.simulation.networks import alarm, random_dag
    from copulanet.tables.writing import replacing, write_csv

    if nodes is None and arcs is not None:
        raise InputError("--arcs is for a random network. Pass --nodes too.")
    rng = np.random.default_rng(seed)
    dag = alarm() if nodes is None else random_dag(nodes, arcs, rng)
    table, truth = sampling.simulate(dag, rows, mechanism, rng), output.with_suffix(".truth.csv")
    with replacing(output) as table_draft, replacing(truth) as truth_draft:
        write_csv(table, table_draft)
        write_csv(nx.to_pandas_edgelist(dag), truth_draft)
    echo(f"Wrote {rows:,} rows of {len(dag):,} variables to {output}, and their graph to {truth}")
