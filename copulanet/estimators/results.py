"""The graph of any result: an estimator, a table of edges, an output folder, a model or a file."""

import json
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import networkx as nx
import pandas as pd

from copulanet.errors import InputError, blaming
from copulanet.graphs.edge_lists import read_edges
from copulanet.graphs.equivalence import extend_to_dag
from copulanet.graphs.formats.edges import Edge, graph_of_table, join_edges, list_edges
from copulanet.tables.cells import tidy

if TYPE_CHECKING:
    from copulanet.estimators.base import StructureLearner
    from copulanet.estimators.model import CopulaBayesianNetwork
    from copulanet.model.network import Network

type Result = (
    StructureLearner | CopulaBayesianNetwork | nx.Graph | pd.DataFrame | str | PathLike[str]
)

# A class, and the member of it that was learned or fitted, if the result has one.
_Graphs = tuple[nx.DiGraph, nx.DiGraph | None]


def read_graph(path: str | PathLike[str], *, dag: bool = False) -> nx.DiGraph:
    """The graph in an output folder of `learn` or `network`, a saved model, or a graph's file.

    It has the isolated variables, an undirected edge in both directions, and on each edge the
    `strength` and confidences that are known. With `dag`, it is one DAG of that class.
    """
    return as_graph(Path(path), dag=dag)


def as_graph(result: Result, *, dag: bool = False) -> nx.DiGraph:
    """As `read_graph`, also for a fitted estimator, a networkx graph or a table of edges."""
    graph, member = _graphs(result, dag)
    if (loop := next(nx.nodes_with_selfloops(graph), None)) is not None:
        raise InputError(f'An edge leads from "{loop}" to itself. Remove it.')
    if not dag:
        return graph
    arcs = (extend_to_dag(graph) if member is None else member).edges
    if stray := next((arc for arc in arcs if not graph.has_edge(*arc)), None):
        raise InputError(f"dag.csv has the arc {stray}, and edges.csv does not. Learn again.")
    return join_edges(graph, (Edge(a, b, True, graph.edges[a, b]) for a, b in arcs))


def _graphs(result: Result, dag: bool) -> _Graphs:
    if isinstance(result, str | PathLike):
        return _stored(Path(result).expanduser(), dag)
    if isinstance(result, pd.DataFrame):
        return graph_of_table(result), None
    if isinstance(result, nx.Graph):
        graph = nx.DiGraph(result)
        return join_edges(graph, list_edges(graph), graph.graph.get("kinds", False)), None
    if hasattr(result, "result_"):
        return graph_of_table(result.result_.edges, result.result_.variables), result.result_.dag
    if hasattr(result, "network_"):
        return _of_model(result.network_)
    raise InputError(
        f"This {type(result).__name__} holds no graph. Pass an estimator after its fit, a networkx "
        "graph, a pandas table of edges, or a path."
    )


def _of_model(network: Network) -> _Graphs:
    graph, names = network.dag.copy(), [each.column.name for each in network.variables]
    graph.add_edges_from((names[b], names[a]) for a, b in network.unoriented)
    return graph, network.dag


def _stored(path: Path, dag: bool) -> _Graphs:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return read_edges(path), None
    if (path / "run.json").exists():
        return _of_folder(path, dag)
    if (path / "zarr.json").exists():
        from copulanet.storage.models import load_network

        return _of_model(load_network(path))
    raise InputError(f"{path} is neither a model nor the output of learn or network.")


def _of_folder(folder: Path, dag: bool) -> _Graphs:
    damaged = (
        f"{folder / 'run.json'} is damaged. Run the command again, or pass edges.csv, which "
        "lacks the variables without an edge."
    )
    with blaming(damaged, ValueError, KeyError, TypeError):
        record = json.loads((folder / "run.json").read_bytes())
        names = [tidy(str(name)) for name in record["variables"]]  # As edges.csv gives them.
    if dag and "regulators" in record:
        raise InputError(f"The links in {folder} are not causal, so they have no DAG. Use learn.")
    graph = nx.compose(nx.empty_graph(names, nx.DiGraph), read_edges(folder / "edges.csv"))
    return graph, read_edges(folder / "dag.csv") if dag else None
