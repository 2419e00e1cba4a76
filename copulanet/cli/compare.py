"""`copulanet compare`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def compare(
    edges: Annotated[Path, Argument(metavar="EDGES", help="A graph: source, target, maybe kind.")],
    truth: Annotated[Path, Argument(metavar="TRUTH", help="The graph to hold it against.")],
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure how far one graph is from another.

    Precision, recall and F-score are those of the skeleton. The structural Hamming distance (SHD)
    counts the pairs whose edge differs. A file without a column "kind" lists a DAG, and stands for
    its equivalence class.
    """
    from copulanet.graphs.edge_lists import read_class, spelled_alike
    from copulanet.graphs.metrics import compare_exactly

    learned, real = read_class(edges), read_class(truth)
    for one, other in spelled_alike(learned, real):
        echo(f"Note: {one!r} in {edges} and {other!r} in {truth} count as different.", err=True)
    result = compare_exactly(learned, real)
    echo(
        json.dumps(asdict(result))
        if as_json
        else f"precision  {result.precision:.3f}\n"
        f"recall     {result.recall:.3f}\n"
        f"F-score    {result.f_score:.3f}\n"
        f"SHD        {result.shd} ({result.missing} missing, {result.extra} extra, "
        f"{result.misoriented} misoriented)"
    )
