"""`copulanet compare`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, echo

from copulanet.cli.options import AsJson

_GRAPH = """\
precision  {precision:.3f}
recall     {recall:.3f}
F-score    {f_score:.3f}
SHD        {shd} ({missing} missing, {extra} extra, {misoriented} misoriented)"""
_RANKING = """\
AUPR   {aupr:.3f} (by chance {chance:.3g})
AUROC  {auroc:.3f}"""


def compare(
    edges: Annotated[Path, Argument(metavar="EDGES", help="A graph, or a ranking of links.")],
    truth: Annotated[Path, Argument(metavar="TRUTH", help="The graph to hold it against.")],
    as_json: AsJson = False,
) -> None:
    """Measure how far a graph or a ranking is from the truth.

    Precision, recall and F-score are those of the skeleton. The structural Hamming distance (SHD)
    counts the pairs whose edge differs. A graph is a list of edges (source, target), an adjacency
    matrix, DOT, GraphML, Tetrad text or dagitty. A DAG whose edges have no "kind" stands for its
    equivalence class.

    A list with a column "weight" and no "kind" is a ranking, and gets its AUPR and AUROC over all
    ordered pairs.
    """
    from copulanet.graphs.edge_lists import read_class, read_ranking, read_true_links
    from copulanet.graphs.metrics import compare_exactly, compare_ranking, spelled_alike

    if (ranking := read_ranking(edges)) is not None:
        names = dict.fromkeys([*ranking["source"], *ranking["target"]])
        real = read_true_links(truth)
        result, layout = asdict(compare_ranking(ranking, real)), _RANKING
    else:
        names, real = read_class(edges), read_class(truth)
        result, layout = asdict(compare_exactly(names, real)), _GRAPH
    if names and real and set(names).isdisjoint(real):
        echo(f"Note: {edges} and {truth} have no variable in common.", err=True)
    for one, other in spelled_alike(names, real):
        echo(f"Note: {one!r} in {edges} and {other!r} in {truth} count as different.", err=True)
    echo(json.dumps(result) if as_json else layout.format(**result))
