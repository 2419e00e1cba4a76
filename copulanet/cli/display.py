"""What `learn` shows on the terminal when it has ended."""

from pathlib import Path

from rich.cells import cell_len, set_cell_size

from copulanet.pipeline.result import LearnedGraph

MOST_EDGES = 50
MOST_NAMES = 20


def summary(graph: LearnedGraph, target: str | None, written: list[Path]) -> str:
    undirected = (graph.edges["kind"] == "undirected").sum()
    paragraphs = [
        f"Variables: {len(graph.variables):,}. Rows: {graph.rows:,}. "
        f"Edges: {len(graph.edges):,}, of which {undirected:,} undirected (--).",
        _edge_list(graph),
    ]
    if isolated := [name for name, degree in graph.dag.degree if not degree]:
        paragraphs.append(f"Without an edge: {_listed(isolated)}")
    if target is not None:
        paragraphs.append(f"Markov blanket of {target}: {_listed(graph.markov_blanket(target))}")
    paragraphs += [
        "\n".join(f"Note: {note}" for note in graph.notes),
        closing(graph.seconds, graph.computed, graph.cached, written),
    ]
    return "\n\n".join(filter(None, paragraphs))


def closing(seconds: float, computed: int, cached: int, written: list[Path]) -> str:
    return (
        f"Learned in {seconds:.2f} s, with {computed:,} answers computed and "
        f"{cached:,} from the cache.\n"
        f"Wrote {', '.join(path.name for path in written)} in {written[0].parent}"
    )


def _edge_list(graph: LearnedGraph) -> str:
    edges = graph.edges.head(MOST_EDGES)
    if edges.empty:
        return ""
    left, right = (max(map(cell_len, edges[end])) for end in ("source", "target"))
    lines = [
        f"  {set_cell_size(source, left)} {'->' if kind == 'directed' else '--'} "
        f"{set_cell_size(target, right)}  {strength:6.3f} nats"
        + ("  confidence {:.2f}, of direction {:.2f}".format(*shares) if shares else "")
        for source, target, kind, strength, *shares in edges.itertuples(index=False)
    ]
    if weaker := len(graph.edges) - len(edges):
        lines.append(f"  and {weaker:,} weaker, in edges.csv")
    return "\n".join(lines)


def _listed(names: list[object]) -> str:
    rest = f" and {len(names) - MOST_NAMES:,} more" if len(names) > MOST_NAMES else ""
    return ", ".join(map(str, names[:MOST_NAMES])) + rest or "none"
