"""What `learn` and `network` show on the terminal when they have ended."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from rich.cells import cell_len, set_cell_size

if TYPE_CHECKING:
    from copulanet.pipeline.network.inference import Network
    from copulanet.pipeline.result import LearnedGraph

MOST_EDGES, MOST_LINKS = 50, 20
MOST_NAMES = 20
MOST_NOTES, LONGEST_NOTE = 12, 400  # Of a network, which may have one for each of many genes.


def graph_summary(graph: LearnedGraph, target: str | None, written: list[Path]) -> str:
    def measures(strength: float, *shares: float) -> str:
        confidence = "  confidence {:.2f}, of direction {:.2f}".format(*shares) if shares else ""
        return f"{strength:6.3f} nats{confidence}"

    undirected = (graph.edges["kind"] == "undirected").sum()
    paragraphs = [
        f"Variables: {len(graph.variables):,}. Rows: {graph.rows:,}. "
        f"Edges: {len(graph.edges):,}, of which {undirected:,} undirected (--).",
        _edge_list(graph.edges, MOST_EDGES, measures),
    ]
    if isolated := [name for name, degree in graph.dag.degree if not degree]:
        paragraphs.append(f"Without an edge: {_listed(isolated)}")
    if target is not None:
        paragraphs.append(f"Markov blanket of {target}: {_listed(graph.markov_blanket(target))}")
    return _closed(paragraphs, graph.notes, graph, written)


def network_summary(network: Network, written: list[Path]) -> str:
    chosen = ", ".join(f"{name} {value:.3g}" for name, value in network.chosen.items())
    notes = [shortened(note) for note in network.notes[:MOST_NOTES]]
    if more := len(network.notes) - len(notes):
        notes.append(f"Further notes in run.json: {more:,}.")
    paragraphs = [
        f"Variables: {len(network.variables):,}, of which {network.regulators:,} may be sources. "
        f"Rows: {network.rows:,}.\n"
        f"Links ranked: {len(network.ranking):,}. Edges: {len(network.edges):,} ({chosen}).",
        _edge_list(network.edges, MOST_LINKS, "{:.3f}".format),
    ]
    return _closed(paragraphs, notes, network, written)


def shortened(note: str) -> str:
    """A note may name thousands of genes, and give its reason after them."""
    half = LONGEST_NOTE // 2
    return note if len(note) <= LONGEST_NOTE else f"{note[:half]} [see run.json] {note[-half:]}"


def _closed(
    opening: list[str], notes: Sequence[str], result: LearnedGraph | Network, written: list[Path]
) -> str:
    closing = (
        f"Learned in {result.seconds:.2f} s, with {result.computed:,} answers computed and "
        f"{result.cached:,} from the cache.\n"
        f"Wrote {', '.join(path.name for path in written)} in {written[0].parent}"
    )
    return "\n\n".join(filter(None, [*opening, "\n".join(f"Note: {x}" for x in notes), closing]))


def _edge_list(edges: pd.DataFrame, most: int, measures: Callable[..., str]) -> str:
    shown = edges.head(most).set_index("kind")
    left, right = (max(map(cell_len, shown[end]), default=0) for end in ("source", "target"))
    lines = [
        f"  {set_cell_size(source, left)} {'->' if kind == 'directed' else '--'} "
        f"{set_cell_size(target, right)}  {measures(*numbers)}"
        for kind, source, target, *numbers in shown.itertuples()
    ]
    if weaker := len(edges) - len(shown):
        lines.append(f"  and {weaker:,} weaker, in edges.csv")
    return "\n".join(lines)


def _listed(names: list[object]) -> str:
    rest = f" and {len(names) - MOST_NAMES:,} more" if len(names) > MOST_NAMES else ""
    return ", ".join(map(str, names[:MOST_NAMES])) + rest or "none"
